"""Every basis, and --standardize, against scikit-learn on the kept training sets."""

from functools import partial

import numpy as np
import pytest
import refit_oracle as oracle
from refit_oracle import assert_matches, refit
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler

LOW, HIGH = -1.0, 2.0
BASES = ["fourier", "polynomial", "legendre", "gaussian", "bspline", "linear", "relu"]
SIZES = {"linear": "1", "bspline": "3,7", "gaussian": "1,6"}
STUDY = "--truth 'exp(x/2) * cos(3*x)' --sigma 0.3 --trials 3 --keep-fits 3 --at=-1.5,0.3,2,2.5"


def truth(x):
    return np.exp(x[:, 0] / 2) * np.cos(3 * x[:, 0])


def legendre(x, k):
    return np.polynomial.legendre.legvander((2 * x[:, 0] - LOW - HIGH) / (HIGH - LOW), k)[:, 1:]


def gaussian(x, k, width=None):
    centres = np.linspace(LOW, HIGH, k) if k > 1 else np.array([(LOW + HIGH) / 2])
    width = width or (HIGH - LOW) / max(k - 1, 1)
    return rbf_kernel(x, centres[:, None], gamma=0.5 / width**2)


def bspline(x, k):
    return SplineTransformer(n_knots=k - 1, include_bias=False).fit([[LOW], [HIGH]]).transform(x)


ONE_DRAW = "--redraw-features=no"


def relu(x, k, weights):
    return np.maximum(0, weights[:k, 0] + x @ weights[:k, 1:].T)


def basis_and_kinks(name, result):
    if name == "relu":
        weights = result["basis/weights"]
        return partial(relu, weights=weights), -weights[:, 0] / weights[:, 1]
    if name == "bspline":
        return bspline, np.concatenate([np.linspace(LOW, HIGH, k - 1) for k in result["K"]])
    smooth = {
        "fourier": oracle.fourier,
        "polynomial": lambda x, k: PolynomialFeatures(k, include_bias=False).fit_transform(x),
        "legendre": legendre,
        "gaussian": gaussian,
        "linear": oracle.linear,
    }
    return smooth[name], ()


def sklearn_ridge(features, y, lambdas, intercept, standardize=False):
    free = intercept == "free"
    scaler = StandardScaler(with_mean=free, with_std=standardize).fit(features)
    design = scaler.transform(features)
    if not free:
        design = np.column_stack([np.full(len(y), float(intercept == "penalized")), design])
    targets = np.tile(y[:, None], len(lambdas))
    model = Ridge(alpha=lambdas, fit_intercept=free, solver="svd").fit(design, targets)
    weights = model.coef_[:, 0 if free else 1 :] / (scaler.scale_ if standardize else 1)
    offset = model.intercept_ - weights @ scaler.mean_ if free else model.coef_[:, 0]
    return np.column_stack([offset, weights])


def run_basis(cli, name, *options):
    return cli.run(STUDY, ONE_DRAW, f"--basis {name} -K {SIZES.get(name, '2,6')}", *options)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("name", BASES)
@pytest.mark.slow(after=3)
def test_a_basis_matches_scikit_learn(cli, name, standardize):
    grid = "--samples 5,40 --lambda 1e-3,2 --intercept free,penalized,none"
    result = run_basis(cli, name, grid, "--inputs uniform:-1:2", "--standardize" * standardize)
    basis, kinks = basis_and_kinks(name, result)
    rule = oracle.uniform_rule(LOW, HIGH, kinks)
    solver = partial(sklearn_ridge, standardize=standardize)
    assert_matches(result, refit(result, basis, truth, rule, solver=solver))


MEASURES = {
    "--inputs uniform:-1:2": partial(oracle.uniform_rule, LOW, HIGH),
    "--inputs normal:0.5:0.5": partial(oracle.normal_rule, 0.5, 0.5),
    "--inputs grid:-1:2": lambda _: oracle.even_rule(np.linspace(LOW, HIGH, 50)),
    "--inputs uniform:-1:2 --test-inputs uniform:-2:4": partial(oracle.uniform_rule, -2, 4),
    "--inputs grid:-1:2 --test-inputs normal:1:0.7": partial(oracle.normal_rule, 1, 0.7),
}


@pytest.mark.slow
@pytest.mark.parametrize("inputs", MEASURES)
@pytest.mark.parametrize("name", BASES)
def test_the_average_over_x_holds_nine_digits(cli, name, inputs):
    result = run_basis(cli, name, inputs, "--lambda 0.01,1")
    basis, kinks = basis_and_kinks(name, result)
    assert_matches(result, refit(result, basis, truth, MEASURES[inputs](kinks)), rtol=1e-9)


@pytest.mark.parametrize("name", ["fourier", "legendre", "gaussian", "bspline", "relu"])
@pytest.mark.slow(after=1)
def test_a_basis_without_a_penalty_on_every_vector_path(vector_cli, name):
    grid = "--inputs uniform:-1:2 --samples 3,60 --lambda 0 --intercept free,penalized,none"
    result = run_basis(vector_cli, name, grid)
    basis, kinks = basis_and_kinks(name, result)
    assert_matches(result, refit(result, basis, truth, oracle.uniform_rule(LOW, HIGH, kinks)))


@pytest.mark.parametrize("grid", ["-K 5:40:5 --lambda 0,0.1", "-K 30 --lambda 0,log:1e-6:1:30"])
def test_relu_features_that_are_dead_or_collinear(vector_cli, grid):
    result = vector_cli.run(
        STUDY, ONE_DRAW, "--inputs uniform:-1:2 --basis relu --samples 12,45", grid
    )
    basis, kinks = basis_and_kinks("relu", result)
    assert_matches(result, refit(result, basis, truth, oracle.uniform_rule(LOW, HIGH, kinks)))


@pytest.mark.parametrize(
    ("name", "option", "basis"),
    [
        ("fourier", "--period 3.5", partial(oracle.fourier, period=3.5)),
        ("gaussian", "--width 0.11", partial(gaussian, width=0.11)),
    ],
)
def test_period_and_width(cli, name, option, basis):
    result = run_basis(cli, name, option, "--inputs uniform:-1:2 --lambda 0.01,1")
    assert_matches(result, refit(result, basis, truth, oracle.uniform_rule(LOW, HIGH)), rtol=1e-9)


@pytest.mark.parametrize("name", BASES)
@pytest.mark.slow(after=2)
def test_k_zero_is_the_intercept_alone(cli, name):
    result = cli.run(STUDY, ONE_DRAW, f"--basis {name} -K 0 --lambda 0,5")
    means = result["fits/targets"][0, 0].mean(axis=1)
    np.testing.assert_allclose(result["fits/coefficients"][0, 0, 0, 0, :, :, 0], [means, means])


def test_the_seed_fixes_one_sequence_of_relu_features(cli):
    study = f"--basis relu {ONE_DRAW} --lambda 1 --trials 1"
    short, long = (cli.run(study, f"-K {k}")["basis/weights"] for k in (4, 9))
    assert np.array_equal(short, long[:4])
    assert not np.isin(cli.run(study, "-K 4 --seed 1")["basis/weights"], short).any()


@pytest.mark.parametrize("name", ["linear", "relu"])
def test_several_inputs_at_fixed_test_points(cli, name):
    problem = "--dim 3 --truth 'x1*x2 + sin(x3)' --inputs uniform:-1:2 --test-size 200000"
    result = cli.run(
        problem, ONE_DRAW, f"--basis {name} -K 1,3 --lambda 0.1,3 --trials 5 --keep-fits 5"
    )
    assert "200,000" in result.attrs["test_rule"]
    axis, weights = oracle.uniform_rule(LOW, HIGH, panels=2)
    nodes = np.stack(np.meshgrid(*[axis] * 3), axis=-1).reshape(-1, 3)
    rule = nodes, np.einsum("i,j,k->ijk", *[weights] * 3).ravel()
    basis, _ = basis_and_kinks(name, result)
    expected = refit(result, basis, lambda x: x[:, 0] * x[:, 1] + np.sin(x[:, 2]), rule)
    assert_matches(result, {key: expected[key] for key in ("fits/coefficients", "train_loss")})
    for key in ("bias2", "variance", "loss"):  # 200,000 random points are good to about 0.5%
        np.testing.assert_allclose(result[key], expected[key], rtol=0.02, err_msg=key)


def test_a_linear_truth_is_averaged_exactly_under_shifted_inputs(cli):
    problem = "--dim 4 --beta 3,-1,0,3 --basis linear --inputs normal:1:2 --test-inputs uniform:2:5"
    result = cli.run(problem, "-K 0:4 --lambda 0,9 --intercept free,none --trials 9 --keep-fits 9")
    nodes, weights = oracle.standard_normal_rule(4)
    rule = 3.5 + nodes * 3 / np.sqrt(12), weights
    expected = refit(result, oracle.linear, lambda x: x @ [3, -1, 0, 3], rule)
    assert_matches(result, expected, rtol=1e-9)
