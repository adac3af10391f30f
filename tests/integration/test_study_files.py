"""Study files as people save them, and how they combine with the command line."""

import pytest
from numpy.testing import assert_allclose

CLEAN = """\
truth = sin(x) + x/2
complexity = 1:3
lambda = 0, 0.5
lambda-scale = mean
standardize = yes
trials = 20
"""
SAVED_AS = {
    "plain": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "double quotes": CLEAN.replace("= ", '= "').replace("\n", '"\n'),
    "single quotes": CLEAN.replace("= ", "= '").replace("\n", "'\n"),
    "no spaces": CLEAN.replace(" ", "").rstrip(),
    "more spaces": CLEAN.replace(" ", " \t ").replace("\n", "  \n\n  "),
    "comments": "# a study\n; of mine\n" + CLEAN.replace("\n", "  # why = because\n"),
    "capitals": CLEAN.replace("lambda", "LAMBDA").replace("mean", "Mean").replace("tr", "Tr"),
    "other spellings": CLEAN.replace("complexity", "K").replace("a-s", "a_s").replace("20", "2e1"),
}


@pytest.fixture(scope="module")
def typed(module_cli):
    model = "-K 1:3 --lambda 0,0.5 --lambda-scale mean --standardize"
    return module_cli.run("--truth 'sin(x) + x/2' --trials 20", model)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_study_file_equals_its_command_line(cli, tmp_path, typed, form):
    (tmp_path / "study.ini").write_bytes(SAVED_AS[form].encode())
    assert cli.run("study.ini").differences(typed) == []


def test_the_command_line_overrides_the_file(cli, tmp_path, typed):
    (tmp_path / "study.ini").write_text(CLEAN.replace("1:3", "7").replace("20", "5"))
    assert cli.run("-K 1:3 study.ini --trials=20").differences(typed) == []


def test_the_output_is_named_after_the_study_in_the_current_folder(cli, tmp_path):
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies" / "my study.v2.ini").write_text(CLEAN)
    assert cli.call("run 'studies/my study.v2.ini'").returncode == 0
    assert cli.call("run --trials 1").returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"studies", "my study.v2.h5", "bvsweep.h5"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sigma = -1", ["sigma", "-1"]),
        ("sigmaa = 1", ["sigmaa", "did you mean"]),
        ("sigma 1", ["="]),
        ("sigma =", ["sigma"]),
        ("trials = 30", ["trials"]),
        ("split-variance = maybe", ["split-variance", "maybe"]),
        ("noise-scale = 1 +", ["noise-scale"]),
    ],
)
@pytest.mark.slow(after=3)
def test_a_faulty_line_is_refused_by_its_number(cli, tmp_path, line, words):
    (tmp_path / "study.ini").write_text(CLEAN + line + "\n")
    message = cli.refusal("run study.ini")
    assert [word for word in ["study.ini", "7", *words] if word not in message] == [], message


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3,1,3,2,", [1, 2, 3]),
        ("2:10:4, 0", [0, 2, 6, 10]),
        ("0:5:2", [0, 2, 4]),
        ("lin:0:1:5", [0, 0.25, 0.5, 0.75, 1]),
        ("log:1e-2:100:5, 1, 0.1", [0.01, 0.1, 1, 10, 100]),
        ("lin:0:1:11, 0.3, 0.7", [i / 10 for i in range(11)]),
    ],
)
@pytest.mark.slow(after=2)
def test_lists_are_expanded_and_sorted_without_duplicates(cli, text, values):
    assert_allclose(cli.run(f"--lambda '{text}' -K 0 --trials 1")["lambda_"], values, rtol=1e-15)


def test_inputs_lie_beside_the_study_and_the_output_in_the_current_folder(cli, tmp_path):
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies" / "t.csv").write_text("x,y\n1,2\n2,3\n4,9\n")
    study = "data = t.csv\ntest-data = t.csv\ntarget = y\ntrials = 4\noutput = out.h5\n"
    (tmp_path / "studies" / "s.ini").write_text(study)
    assert cli.call("run studies/s.ini").returncode == 0
    assert (tmp_path / "out.h5").exists()


@pytest.mark.parametrize("text", ["", "# truth = x\n\n[study]\n"])
def test_a_study_file_that_sets_nothing_gets_a_warning(cli, tmp_path, text):
    (tmp_path / "study.ini").write_text(text)
    result = cli.run("study.ini -K 1 --lambda 1 --trials 4", ranks=2)
    assert sum("'study.ini' sets no option" in line for line in result.warnings) == 1
