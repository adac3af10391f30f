"""Bad input gets one message that names the cause, exit status 2, and writes nothing."""

import pytest

TABLE = "--data table.csv --target y"
REFUSED = {
    "--sigma -1": ["--sigma", "-1"],
    "--sigma nan": ["--sigma", "nan"],
    "--lambda inf": ["--lambda", "inf"],
    "--lambda 1e999": ["--lambda", "1e999"],
    "--lambda=-0.5": ["--lambda", "-0.5"],
    "--lambda log:0:1:5": ["--lambda", "log:0:1:5"],
    "--lambda lin:0:1:0": ["--lambda", "lin:0:1:0"],
    "--lambda lin:0:1:1e12": ["--lambda"],
    "--lambda ''": ["--lambda"],
    "--lambda": ["--lambda"],
    "-K 5:2": ["--complexity", "5:2"],
    "-K 1.5": ["--complexity", "1.5"],
    "-K 0:9:0": ["--complexity", "0:9:0"],
    "-K 1000000": ["--complexity"],
    "--samples 0": ["--samples", "0"],
    "--trials 0": ["--trials", "0"],
    "--trials 2.5": ["--trials", "2.5"],
    "--trials 1e30": ["--trials", "1e30"],
    "--trials 10x": ["--trials", "10x"],
    "--seed -1": ["--seed", "-1"],
    "--seed 18446744073709551616": ["--seed"],
    "--precision 0": ["--precision"],
    "--basis fourrier": ["--basis", "fourrier", "fourier", "bspline", "relu"],
    "--intercept yes": ["--intercept", "free", "penalized", "none"],
    "--lambda-scale median": ["--lambda-scale", "sum", "mean"],
    "--noise cauchy": ["--noise", "laplace"],
    "--noise student:2": ["--noise", "variance"],
    "--inputs uniform:1:1": ["--inputs", "empty"],
    "--inputs normal:0:-1": ["--inputs", "positive"],
    "--inputs uniform:0": ["--inputs", "uniform:A:B"],
    "--lamda 1": ["--lamda", "--lambda"],
    "-z": ["-z"],
    "--truth 'sin(x'": ["--truth", "sin(x"],
    "--truth 'y + 1'": ["--truth", "y"],
    "--truth 'x = 3'": ["--truth"],
    "--truth '2 < x < 5'": ["--truth", "&&"],
    "--truth '3*(1 + 1 <= x < 2*pi)'": ["--truth", "&&"],
    "--truth 'sin(2x)'": ["--truth", "2*x"],
    "--truth 'x1 + x2'": ["--truth", "x2", "--dim"],
    "--truth '0,5*x'": ["--truth"],
    "--truth 'log(x - 5)'": ["--truth", "finite"],
    "--truth 'sqrt(x)' --inputs normal:5:1": ["--truth", "finite"],
    "--truth '1/x' --inputs grid:0:1": ["--truth", "finite"],
    "--truth 'sqrt(x)' --at=-1": ["--truth", "finite"],
    "--truth 'sqrt(x)' --inputs uniform:-1:1 --test-inputs uniform:0:1": ["--truth", "finite"],
    "--noise-scale 'sqrt(x - 5)'": ["--noise-scale", "finite"],
    "--truth x3 --dim 2 --basis linear -K 1": ["--truth", "x3"],
    "--truth x --beta 1": ["--beta", "--truth"],
    "--beta 1,2 --dim 3 --basis linear": ["--beta", "--dim"],
    "--beta 1 --dim 2 --basis fourier": ["fourier"],
    "--beta 1 --dim 2 --basis linear -K 3": ["--complexity"],
    "--beta 1 --dim 2 --basis linear -K 1 --at 0": ["--at"],
    "--basis bspline -K 2": ["--complexity", "3"],
    "--basis legendre --period 3": ["--period", "fourier"],
    "--width 1": ["--width", "gaussian"],
    "--period 0": ["--period"],
    "--target y": ["--target", "--data"],
    "--data table.csv": ["--target"],
    "--data absent.csv --target y": ["absent.csv"],
    f"{TABLE} --sigma 1": ["--sigma", "--data"],
    f"{TABLE} --test-fraction 1": ["--test-fraction"],
    f"{TABLE} --test-fraction 0.5 --test-data table.csv": ["--test-fraction", "--test-data"],
    f"{TABLE} --test-fraction 0.3 --samples 9": ["--samples", "9"],
    f"{TABLE} --features x,y": ["--features", "--target"],
    "--samples 1e6 --keep-fits 1e6 --trials 1e6": ["memory"],
    "-K 0:9999 --lambda lin:0:1:100 --at lin:0:1:10000": ["memory"],
    "--output absent/result.h5": ["absent"],
    "--output . --force": ["'.'"],
    "--output table.csv": ["table.csv", "--force"],
    "absent.ini": ["absent.ini"],
    "--sigma 0.1 0.5": ["'0.5'", "commas"],
    "--standardize no": ["'no'", "flag"],
    "--standardize=perhaps": ["--standardize", "perhaps"],
    "--lambda log:-4:2:7": ["--lambda", "exponents"],
    "-K 1-10": ["--complexity", "A:B"],
    "-n 20": ["--samples"],
}


@pytest.fixture(autouse=True)
def _table(tmp_path):
    (tmp_path / "table.csv").write_text("x,y\n1,2\n2,3\n4,9\n5,8\n")


@pytest.mark.slow(after=4)
@pytest.mark.parametrize("options", REFUSED)
def test_a_bad_option_is_refused_by_name(cli, options):
    message = cli.refusal("run", options)
    assert [word for word in REFUSED[options] if word not in message] == [], message


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    "options",
    ["--lamda 1", "--truth 'log(x - 5)'", "--data absent.csv --target y", "--output table.csv"],
)
def test_ranks_refuse_with_one_voice(cli, options):
    assert cli.refusal("run", options, ranks=3) == cli.refusal("run", options)


@pytest.mark.parametrize("options", ["--sigma -1", "--truth 'log(x - 5)'"])
def test_a_dry_run_refuses_what_a_run_would(cli, options):
    assert cli.refusal("run --dry-run", options) == cli.refusal("run", options)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "run, show and merge"),
        ("sweep", "'sweep'"),
        ("plot result.h5", "bvsweep-plot"),
        ("show", "one result file"),
        ("show absent.h5", "absent.h5"),
        ("show table.csv", "not a bvsweep result"),
    ],
)
def test_a_bad_command(cli, words, cause):
    assert cause in cli.refusal(words)


def test_an_unknown_vector_path_is_refused_with_the_choices(cli):
    message = cli.on_path("mmx").refusal("run")
    assert all(word in message for word in ("BVSWEEP_ISA", "mmx", "baseline"))


def test_a_result_is_not_taken_for_a_study(cli):
    result = cli.run("-K 1 --trials 4")
    assert "is a result, not a study" in cli.refusal("run --resume", result.path)
