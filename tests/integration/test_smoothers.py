"""Smoothing splines, kernel ridge and the degrees of freedom, against independent refits."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program_driver import write_table
from scipy.interpolate import make_smoothing_spline
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

SINE = "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --sigma 0.3"
KEPT = "--at lin:-0.2:1.2:15 --trials 3 --keep-fits 3"
TABLE = "--data table.csv --target y --resample bootstrap --test-fraction 0.1 --standardize=no"


def training_sets(result):
    return zip(result["fits/inputs"][0], result["fits/targets"][0, 0], strict=True)


def spline_fit(x, y, penalty, points):
    """SciPy's, with equal inputs merged, and straight past the end knots."""
    knots, knot_of, counts = np.unique(x, return_inverse=True, return_counts=True)
    spline = make_smoothing_spline(knots, np.bincount(knot_of.ravel(), y) / counts, counts, penalty)
    inside = np.clip(points.ravel(), knots[0], knots[-1])
    return spline(inside) + spline(inside, 1) * (points.ravel() - inside)


def kernel_fit(x, y, penalty, points, width=0.2):
    """With a free intercept."""
    ones = np.ones((len(x), 1))
    gram = rbf_kernel(x, gamma=0.5 / width**2) + penalty * np.eye(len(x))
    weights = np.linalg.solve(np.block([[gram, ones], [ones.T, np.zeros((1, 1))]]), np.append(y, 0))
    return rbf_kernel(points, x, gamma=0.5 / width**2) @ weights[:-1] + weights[-1]


def plain_kernel_fit(x, y, penalty, points):
    return KernelRidge(alpha=penalty, kernel="rbf", gamma=12.5).fit(x, y).predict(points)


SMOOTHERS = {
    "--learner spline": spline_fit,
    "--learner kernel --width 0.2": kernel_fit,
    "--learner kernel --width 0.2 --intercept none": plain_kernel_fit,
}


@pytest.mark.parametrize("source", ["formula", "table"])
@pytest.mark.parametrize("learner", SMOOTHERS)
@pytest.mark.slow(after=1)
def test_fits_scores_and_df_are_those_of_refits(vector_cli, learner, source):
    random = np.random.default_rng(0)
    write_table(
        vector_cli.folder / "table.csv", "xy", np.c_[random.random(41).round(1), random.random(41)]
    )
    study = (
        f"{SINE} --samples 29"
        if source == "formula"
        else TABLE.replace("--standardize=no", "--standardize=no" * ("kernel" in learner))
    )
    options = study, KEPT, learner, "--lambda 1e-4,1e-2,3"
    result, by_gcv = vector_cli.run(*options, "--tune=loo"), vector_cli.run(*options, "--tune=gcv")
    fit = SMOOTHERS[learner]
    for index, penalty in enumerate(result["lambda_"]):
        cell, traces, squares = (0, 0, 0, 0, index), [], []
        for trial, (x, y) in enumerate(training_sets(result)):
            expected = fit(x, y, penalty, result["pointwise/x"][:, None])
            assert_allclose(result["fits/prediction"][cell][trial], expected, atol=1e-6)
            traces.append(sum(fit(x, unit, penalty, x) @ unit for unit in np.eye(len(y))))
            squares.append(np.mean((y - fit(x, y, penalty, x)) ** 2))
            missed = [
                y[i] - fit(x[y != y[i]], y[y != y[i]], penalty, x[[i]]) for i in range(len(y))
            ]
            assert_allclose(
                result["fits/score"][cell][trial], np.mean(np.square(missed)), rtol=1e-6
            )
        assert_allclose(result["df"][cell], np.mean(traces), rtol=1e-6)
        assert_allclose(result["train_loss"][cell], np.mean(squares), rtol=1e-6)
        assert_allclose(
            by_gcv["fits/score"][cell], squares / (1 - np.array(traces) / len(y)) ** 2, rtol=1e-6
        )


@pytest.mark.parametrize(
    ("learner", "known"),
    [
        (
            "kernel --width 0.2 --intercept none --lambda 0.01,1",
            [[7.637, 4.358], [0.000060, 0.007430], [0.015458, 0.007187]],
        ),
        ("spline --lambda 1e-4,1e-2", [[9.804, 3.904], [0.000051, 0.041491], [0.016798, 0.010557]]),
    ],
)
def test_the_sine_has_its_known_split(cli, learner, known):
    result = cli.run(SINE, "--learner", learner)
    df, bias, variance = known
    assert_allclose(result["df"].ravel(), df, atol=0.01)
    assert np.all(np.abs(result["bias2_unbiased"] - bias) < 4 * result["bias2_se"] + 2e-6)
    assert np.all(np.abs(result["variance"] - variance) < 4 * result["variance_se"])


def exact_spline_values(x, y, penalty):
    """Reinsch's equations (R + λQᵀQ)c = Qᵀy and f = y − λQc, in exact arithmetic."""
    x, y = (np.array([Fraction(value) for value in values]) for values in (x, y))
    gaps, penalty = np.diff(x), Fraction(penalty)
    second = np.diff(np.diff(np.eye(len(x), dtype=object), axis=0) / gaps[:, None], axis=0)
    system = (
        np.diag((gaps[:-1] + gaps[1:]) / 3)
        + np.diag(gaps[1:-1] / 6, 1)
        + np.diag(gaps[1:-1] / 6, -1)
    )
    system = np.column_stack([system + penalty * second @ second.T, second @ y])
    for i in range(len(system)):
        pivot_row = system[i] / system[i, i]
        system = system - np.outer(system[:, i], pivot_row)
        system[i] = pivot_row
    return (y - penalty * second.T @ system[:, -1]).astype(float)


def test_nearly_equal_inputs_cost_a_spline_no_digits(cli):
    x = [0, 1e-13, 0.2, 0.2 + 1e-15, 0.2 + 1e-9, 0.5, 0.9, 1 - 1e-12, 1]
    inputs = (
        f"--inputs 'python:lambda rng, m: numpy.resize({x}, m)' --samples 9 --at 0,0.2,0.5,0.9,1"
    )
    result = cli.run(
        inputs, "--learner spline --lambda 0,1e-20,1e-6,1,1e12 --trials 1 --keep-fits 1"
    )
    for own, penalty in zip(result["fits/prediction"].squeeze(), result["lambda_"], strict=True):
        expected = exact_spline_values(x, result["fits/targets"].ravel(), penalty)
        assert_allclose(own, expected[[0, 2, 5, 6, 8]], atol=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.slow(after=1)
def test_the_default_penalties_run_from_a_line_to_interpolation_in_any_unit(cli, unit):
    random = np.random.default_rng(0)
    write_table(cli.folder / "table.csv", "xy", random.random((300, 2)) * [unit, 1])
    for source in (
        f"--truth 1 --inputs uniform:{unit}:{3 * unit} --trials 20",
        "--data table.csv --target y",
    ):
        result = cli.run("--learner spline", source)
        df = result["df"][0, -1].ravel()
        assert df[0] > 0.8 * result["n"][-1]
        assert df[-1] < 2.01


@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize("learner", ["spline", "kernel"])
def test_one_or_two_rows_are_interpolated(cli, learner, samples):
    result = cli.run(f"--learner {learner} --samples {samples} --lambda 0 --trials 5")
    assert_allclose(result["df"], samples)
    assert_allclose(result["train_loss"], 0, atol=1e-15)


def test_a_kernel_without_a_penalty_interpolates_or_is_marked(cli):
    result = cli.run("--learner kernel --dim 5 --truth x1 --lambda 0 --width 3,300 --trials 5")
    assert result["caution"].ravel().tolist() == [0, 3]
    assert result["train_loss"].ravel()[0] < 1e-15


def test_the_default_width_follows_each_training_set(vector_cli):
    study = (
        "--learner kernel --dim 3 --truth x1*x2 --inputs normal:1e4:5 --samples 211 --lambda 0.1"
    )
    result = vector_cli.run(study, "--trials 1 --keep-fits 1")
    ((x, y),) = training_sets(result)
    x, y = x - x.mean(axis=0), y - y.mean()
    fitted = kernel_fit(x, y, 0.1, x, np.sqrt(x.var(axis=0).sum() / 2))
    assert_allclose(result["train_loss"], np.mean((y - fitted) ** 2), rtol=1e-7)


def test_ridge_has_the_trace_of_its_hat_matrix(vector_cli):
    study = "--beta 1 --dim 30 --samples 12,40 --sigma 1,2 -K 0,5,30 --lambda 0,1,50"
    result = vector_cli.run(study, "--intercept free,none --trials 4 --keep-fits 4")
    for cell in np.ndindex(result["df"].shape):
        is_free = result["intercept"][cell[0]] == "free"
        x = result["fits/inputs"][cell[1], :, : result["n"][cell[1]], : result["K"][cell[3]]]
        squares = np.linalg.svd(x - is_free * x.mean(axis=1, keepdims=True), compute_uv=False) ** 2
        shares = np.where(squares > 1e-9, squares / (squares + result["lambda_"][cell[4]]), 0)
        assert_allclose(result["df"][cell], is_free + shares.sum(axis=1).mean(), rtol=1e-9)


def test_degrees_of_freedom_that_rounding_hides_are_unknown(cli):
    result = cli.run("--basis polynomial -K 2,13 --lambda 0,1 --trials 3")
    assert_allclose(result["df"].ravel()[[0, 2]], [3, 14])
    assert np.isnan(result["df"].ravel()).tolist() == [False, False, False, True]


def test_neighbours_have_n_over_k_degrees_of_freedom_but_for_ties(cli):
    assert_allclose(cli.run("--learner knn -K 1,4,99 --trials 3")["df"].ravel(), [50, 12.5, 1])
    tied = "--inputs 'python:lambda rng, m: numpy.arange(m) % 10'"
    assert_allclose(cli.run(tied, "--learner knn -K 1,25 --trials 3")["df"].ravel(), [10, 2])


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        ("--learner spline --dim 2 --truth x1", "one input"),
        ("--learner kernel --width 0", "--width"),
        ("--learner kernel --width=-1", "--width"),
        ("--learner kernel --intercept penalized", "--intercept"),
        ("--learner kernel --samples 1e6", "TB of memory"),
    ],
)
def test_bad_input_is_refused_by_name(cli, study, cause):
    assert cause in cli.refusal("run", study)
