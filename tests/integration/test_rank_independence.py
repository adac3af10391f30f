"""The same bits on any number of ranks, and again from the study that a result stores."""

import pytest
from program_driver import STUDIES

RANKED = {
    "fourier": (STUDIES / "fourier.ini", "--trials 1237 --at 1,8.96 --split-variance"),
    "wide": (
        "--dim 30 --beta 1 --inputs normal:0:1 --basis linear -K 0:30:3 --samples 10,25",
        "--sigma 0,1 --lambda 0,1 --intercept free,penalized,none --trials 301 --keep-fits 70",
    ),
    "splines": (STUDIES / "splines.ini", "--trials 131 --noise student:4 --standardize"),
    "bumps on grids": ("--basis gaussian -K 2:6 --inputs grid:0:1 --samples 9,20 --trials 40",),
    "table": (STUDIES / "table.ini", "--trials 777 --keep-fits 3"),
    "two trials": ("--trials 2 --at 3 --keep-fits 2",),
    "precision": ("--precision 0.002 -K 0:3,13 --lambda 0,1",),
}


@pytest.fixture(scope="module")
def serial(module_cli):
    return {name: module_cli.run(*study) for name, study in RANKED.items()}


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("name", "ranks"),
    [
        *[("fourier", ranks) for ranks in (1, 2, 3, 7)],
        ("wide", 3),
        ("splines", 2),
        ("bumps on grids", 3),
        ("table", 3),
        ("two trials", 7),
        ("precision", 2),
        ("precision", 7),
    ],
)
def test_ranks_change_no_bit_and_repeat_no_message(cli, serial, name, ranks):
    result = cli.run(*RANKED[name], ranks=ranks)
    assert result.attrs["ranks"] == ranks
    assert result.attrs["trials"] == serial[name].attrs["trials"]
    assert result.differences(serial[name]) == []
    assert result.warnings == serial[name].warnings
    assert result.stdout.splitlines()[1:] == serial[name].stdout.splitlines()[1:]
    assert (result.stdout + result.stderr).count("Study:") == 1


@pytest.mark.slow
def test_sixty_four_ranks(cli):
    study = "-K 0:3 --lambda 0,1 --samples 20 --trials 4100 --at 2"
    assert cli.run(study, ranks=64).differences(cli.run(study)) == []


@pytest.mark.slow(after=2)
@pytest.mark.parametrize("name", RANKED)
def test_the_stored_study_reproduces_the_run(cli, tmp_path, serial, name):
    path = tmp_path / "stored.ini"
    path.write_text(serial[name].attrs["study"])
    again = cli.run(path)
    assert again.differences(serial[name]) == []
    assert again.attrs["study"] == serial[name].attrs["study"]


def test_the_stored_study_finds_a_table_given_by_a_relative_path(cli, tmp_path):
    (tmp_path / "my #1 table.csv").write_text('"a, b",y\n1,2\n2,3\n4,9\n5,8\n')
    first = cli.run("""--data 'my #1 table.csv' --target y --features '"a, b"' --test-folds 2""")
    path = tmp_path / "elsewhere" / "stored.ini"
    path.parent.mkdir()
    path.write_text(first.attrs["study"])
    assert cli.run(path).differences(first) == []
