"""Options as people type and paste them, and formulas at the ends of their range."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

SMALL = "-K 1 --lambda 1 --trials 4"
PLAIN = "truth = 1 - 2*x*pi + (x <= 0)\ninputs = uniform:-1:1\nlambda-scale = mean # why\n"
PASTED = {
    "no-break spaces": PLAIN.replace(" ", "\u00a0"),
    "thin spaces": PLAIN.replace(" # why", "").replace(" ", "\u2009"),
    "en dashes": PLAIN.replace("-", "\u2013"),
    "minus signs": PLAIN.replace("-", "\u2212"),
    "signs": PLAIN.replace("*", "\u00d7").replace("pi", "\u03c0").replace("<=", "\u2264"),
    "zero-width spaces": PLAIN.replace("\n", "\n\u200b").replace("2", "\u200b2"),
}


@pytest.fixture(scope="module")
def plain(module_cli):
    (module_cli.folder / "study.ini").write_text(PLAIN)
    return module_cli.run("study.ini", SMALL)


@pytest.mark.parametrize("form", PASTED)
@pytest.mark.slow(after=2)
def test_pasted_text_means_what_it_looks_like(cli, tmp_path, plain, form):
    (tmp_path / "study.ini").write_bytes(PASTED[form].encode())
    assert cli.run("study.ini", SMALL).differences(plain) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--truth x\u00b2", ["'\u00b2'", "x^2"]),
        ("--truth " + "x+" * 10_000 + "x", ["20,001 characters", "at most"]),
        ("-K 1\u20135", ["A:B"]),
        ("\u2013trials 5", ["dash", "--trials"]),
        ("--standardize=no --standardize", ["--standardize", "on and off"]),
        ("--standardize=yes --standardize=no", ["--standardize", "on and off"]),
        ("--sigma rep:1", ["rep:VALUE:COUNT"]),
        ("--sigma rep:1:2.5", ["whole"]),
        ("--sigma rep:1:1e5,2", ["at most"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
@pytest.mark.slow(after=5)
def test_refusals_name_the_cause(cli, options, words):
    message = cli.refusal("run", options)
    assert [word for word in words if word not in message] == [], message


def test_a_flag_may_be_repeated(cli):
    once = cli.run(SMALL, "--standardize")
    assert cli.run(SMALL, "--standardize=yes --standardize").differences(once) == []


def test_rep_repeats_a_value(cli):
    study = f"--basis linear --dim 5 {SMALL} --beta"
    assert cli.run(study, "rep:1.5:2,7,rep:0:2").differences(cli.run(study, "1.5,1.5,7,0,0")) == []


@pytest.mark.parametrize(
    ("truth", "inputs", "function"),
    [
        ("asinh(x)", "-1e7:-1e6", np.arcsinh),
        ("atanh(x)", "1e-12:1e-11", np.arctanh),
        ("log(x*1e-300)", "1e-20:1e-9", lambda x: np.log(x * 1e-300)),
    ],
)
@pytest.mark.slow(after=1)
def test_functions_are_right_to_rounding(vector_cli, truth, inputs, function):
    source = f"--truth '{truth}' --inputs grid:{inputs} --sigma 0 --basis linear"
    result = vector_cli.run(source, "-K 0 --lambda 0 --trials 1 --keep-fits 1")
    expected = function(result["fits/inputs"].ravel())
    assert_allclose(result["fits/targets"].ravel(), expected, rtol=1e-14)
