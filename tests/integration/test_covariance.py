"""Correlated inputs: the draws, the test average, matrix files and their refusals."""

import gzip
import hashlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from refit_oracle import assert_matches, linear, refit, standard_normal_rule

BETA = np.array([1, -2, 0, 0.5, 3])
STUDY = "--beta 1,-2,0,0.5,3 --samples 30"
SMALL = f"{STUDY} -K 5 --lambda 1 --trials 8"
POSITIONS = np.arange(5)
MIXING = np.random.default_rng(0).standard_normal((5, 5)) * [1, 0.1, 3, 1, 20]
DENSE = MIXING.T @ MIXING
MATRICES = {
    "ar1:0.6": 0.6 ** np.abs(POSITIONS[:, None] - POSITIONS),
    "ar1:-1": (-1.0) ** np.abs(POSITIONS[:, None] - POSITIONS),
    "equal:0.4": 0.4 + 0.6 * np.eye(5),
    "equal:-0.25": -0.25 + 1.25 * np.eye(5),
    "equal:1": np.ones((5, 5)),
    "power:1.5": np.diag((POSITIONS + 1) ** -1.5),
    "dense.txt": DENSE,
    "singular.txt": MIXING[:2].T @ MIXING[:2] * np.outer(POSITIONS != 1, POSITIONS != 1),
}


@pytest.fixture(params=MATRICES)
def spec(request, tmp_path):
    if request.param.endswith(".txt"):
        np.savetxt(tmp_path / request.param, MATRICES[request.param])
    return request.param


@pytest.mark.slow(after=1)
def test_the_inputs_are_the_independent_draws_times_a_root_of_the_matrix(cli, spec):
    kept = f"{STUDY} -K 1 --lambda 1 --trials 9 --keep-fits 9"
    draws = cli.run(kept, "--inputs normal:0:1")["fits/inputs"].reshape(-1, 5)
    inputs = cli.run(kept, "--inputs normal:2:3 --covariance", spec)["fits/inputs"].reshape(-1, 5)
    root = np.linalg.lstsq(draws, (inputs - 2) / 3)[0]
    assert_allclose(2 + 3 * draws @ root, inputs, atol=1e-10)
    assert_allclose(root.T @ root, MATRICES[spec], atol=1e-10)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize("learner", ["", "--learner lasso --l1-ratio 0 --lambda-scale sum"])
def test_the_test_average_is_exact(cli, spec, learner):
    inputs = f"--inputs normal:0:1 --test-inputs normal:0.5:2 --covariance {spec}"
    result = cli.run(STUDY, learner, inputs, "-K 0,1,3,4 --lambda 0.1,5 --trials 9 --keep-fits 9")
    values, vectors = np.linalg.eigh(MATRICES[spec])
    points, weights = standard_normal_rule(5)
    points = 0.5 + 2 * points @ (vectors * np.sqrt(values.clip(0))).T
    assert_matches(result, refit(result, linear, lambda x: x @ BETA, (points, weights)))
    assert result.attrs["test_rule"] == "exact"


def test_sampled_test_points_have_the_covariance_too(cli):
    # The model is zero, so the loss is the mean of (x1 x3)^2, which is 1 + 2 rho^4.
    study = "--dim 3 --truth x1*x3 --basis linear -K 0 --intercept none --lambda 0 --sigma 0"
    result = cli.run(study, "--covariance ar1:0.9 --test-size 400000 --trials 2")
    assert result.cell("loss") == pytest.approx(1 + 2 * 0.9**4, abs=4 * np.sqrt(60 / 400_000))


@pytest.mark.parametrize("kind", ["ar1:0.9", "equal:0.5", "power:2"])
@pytest.mark.slow(after=1)
def test_least_squares_has_the_same_variance_for_any_covariance(cli, kind):
    study = "--beta rep:1:8 --samples 30 --sigma 2 -K 8 --lambda 0 --intercept none"
    result = cli.run(study, f"--covariance {kind} --trials 20000")
    assert abs(result.cell("variance") - 4 * 8 / (30 - 8 - 1)) < 4 * result.cell("variance_se")
    assert abs(result.cell("bias2_unbiased")) < 4 * result.cell("bias2_se")


def test_the_interpolation_threshold_is_predicted_only_for_inputs_of_full_rank(cli):
    study = "--beta rep:1:9 --samples 10 -K 9 --lambda 0 --trials 2 --covariance"
    assert "variance is infinite" in cli.run(study, "equal:0.9").stderr
    assert "variance is infinite" not in cli.run(study, "equal:1").stderr


def test_many_structured_inputs_need_no_matrix(cli):
    study = "--beta rep:1:20000 --covariance ar1:0.5 --samples 4 --sigma 0 --intercept none"
    result = cli.run(study, "-K 20000 --lambda 1e30 --trials 2")
    assert result.cell("loss") == pytest.approx(3 * 20_000 - 4)  # the sum of the matrix


def saved_forms():
    frame = pd.DataFrame(DENSE)
    names = ["age", "dose, mg", "x 3", "d", "e"]
    named = pd.DataFrame(DENSE, names, names)
    plain = frame.to_csv(header=False, index=False)
    yield plain
    yield plain.replace(",", ", ")
    yield plain.replace(",", ",\t")
    yield plain.replace(",", "   ").rstrip()
    yield "\ufeff" + plain.replace("\n", "\r\n") + ",,,,\r\n\r\n"
    yield "# made by savetxt\n" + plain.replace(",", " ") + "# the end\n"
    yield frame.to_csv()
    yield frame.to_csv(index=False)
    yield named.to_csv()
    yield named.to_csv(header=False)
    yield named.to_csv(sep=";", decimal=",")
    yield named.to_csv(sep="\t", decimal=",", index=False)
    yield named.to_csv(sep=" ", index_label=False, quoting=2)  # as R's write.table


@pytest.mark.slow
def test_a_matrix_is_read_as_people_save_it(cli, tmp_path):
    np.savetxt(tmp_path / "matrix", DENSE)
    expected = cli.run(SMALL, "--covariance matrix")["loss"]
    forms = [text.encode() for text in saved_forms()]
    for form in [*forms, gzip.compress(forms[0])]:
        (tmp_path / "matrix").write_bytes(form)
        assert_array_equal(cli.run(SMALL, "--covariance matrix")["loss"], expected, repr(form))


def test_a_singular_matrix_may_be_rounded_to_six_digits(cli, tmp_path):
    np.savetxt(tmp_path / "exact", MATRICES["singular.txt"])
    np.savetxt(tmp_path / "rounded", MATRICES["singular.txt"], fmt="%g")
    # Their draws differ, but the variance of the truth is the same.
    study = f"{STUDY} -K 0 --lambda 0 --intercept none --trials 2 --covariance"
    assert_allclose(cli.run(study, "rounded")["loss"], cli.run(study, "exact")["loss"], rtol=1e-4)


def test_the_file_lies_beside_the_study_and_may_move_but_not_change(cli, tmp_path):
    folder = tmp_path / "studies"
    folder.mkdir()
    np.savetxt(folder / "m.txt", DENSE)
    (folder / "s.ini").write_text("covariance = m.txt\n")
    study = f"studies/s.ini {STUDY} -K 5 --lambda 1"
    whole = cli.run(study, "--trials 400", ranks=2)
    checksum = hashlib.sha256((folder / "m.txt").read_bytes()).hexdigest()
    assert whole.attrs["covariance_sha256"] == checksum
    part = cli.run(study, "--trials 100")
    shard = cli.run(study, "--trials 400 --shard 1/2")

    (folder / "m.txt").rename(tmp_path / "moved.txt")
    assert cli.call("show", part.path).returncode == 0
    np.savetxt(folder / "m.txt", 2 * DENSE)
    assert "covariance" in cli.refusal("run", study, "--trials 400 --resume -o", part.path)
    other = cli.run(study, "--trials 400 --shard 0/2")
    assert "covariance" in cli.refusal("merge", shard.path, other.path, "-o merged.h5")
    assert other.attrs["problem"] != whole.attrs["problem"]

    resumed = cli.call("run", study, "--covariance moved.txt --trials 400 --resume -o", part.path)
    assert_array_equal(type(part)(part.path, resumed)["loss"], whole["loss"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 0\n0 1\n", ["2 lines", "3 by 3"]),
        ("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", ["4 lines", "3 by 3"]),
        ("", ["0 lines"]),
        ("1\n0 1\n0 0 1\n", ["line 1", "1 value"]),
        ("1 0 0\n0 nan 0\n0 0 1\n", ["line 2", "nan"]),
        ("1,0,0\n0,,0\n0,0,1\n", ["line 2", "not a number"]),
        ("1 0.5 0\n0.4 1 0\n0 0 1\n", ["not symmetric", "0.4", "0.5"]),
        ("1 0 0\n0 -1 0\n0 0 1\n", ["semi-definite", "row 2"]),
        ("1 0 0.1\n0 1 0\n0.1 0 0\n", ["semi-definite", "inputs 1 and 3"]),
        ("1 .9 -.9\n.9 1 .9\n-.9 .9 1\n", ["semi-definite", "-0.8"]),
    ],
)
@pytest.mark.slow(after=5)
def test_a_bad_matrix_is_refused(cli, tmp_path, text, words):
    path = tmp_path / ("längerer Pfad " * 9) / "m.txt"  # too long to be shown whole
    path.parent.mkdir()
    path.write_text(text)
    message = cli.refusal("run --beta 1,2,3 --covariance", path)
    assert all(word in message for word in ["covariance", "m.txt", *words]), message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--beta 1,2,3 --covariance ar1:1.1", ["1.1"]),
        ("--beta 1,2,3 --covariance equal:-0.6", ["semi-definite", "-1/2"]),
        ("--beta 1,2,3 --covariance ar2:0.5", ["ar1:RHO"]),
        ("--beta 1,2,3 --covariance power:1:2", ["power:A"]),
        ("--beta 1,2,3 --covariance ar1:0.5 --inputs uniform:0:1", ["normal", "--inputs"]),
        ("--beta 1,2,3 --covariance ar1:0.5 --test-inputs uniform:0:1", ["--test-inputs"]),
        ("--covariance ar1:0.5", ["several inputs"]),
        ("--beta rep:1:9000 --covariance m.txt", ["up to"]),
        ("--data t.csv --target y --covariance ar1:0.5", ["--data"]),
    ],
)
@pytest.mark.slow(after=5)
def test_bad_options_are_refused(cli, options, words):
    message = cli.refusal("run", options)
    assert all(word in message for word in ["covariance", *words]), message
