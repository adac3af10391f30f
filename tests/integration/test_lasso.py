"""The lasso and the elastic net against scikit-learn, their optimality conditions and theory."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import BOOTSTRAP, write_table
from refit_oracle import (
    assert_matches,
    fourier,
    fourier_truth,
    linear,
    polynomial,
    refit,
    standard_normal_rule,
    training_sets,
    uniform_rule,
)
from scipy.optimize import linprog, minimize
from sklearn.linear_model import ElasticNet

NOT_OPTIMAL = 3
MODES = "--intercept free,penalized,none"
BETA = np.array([2, -1, 0, 0, 0.5] + [0] * 25)
SPARSE = "--learner lasso --beta 2,-1,0,0,0.5,rep:0:25 --inputs normal:0:1 --sigma 0.5"


def kept(trials):
    return f"--trials {trials} --keep-fits {trials}"


def scikit_learn(ratio, standardize=False):
    """A solver for `refit`, which gives it penalties on the scale of the RSS."""

    def solve(features, y, lambdas, intercept):
        scales = np.r_[1, features.std(axis=0) if standardize else np.ones(features.shape[1])]
        design = np.column_stack([np.full(len(y), intercept == "penalized"), features]) / scales
        model = ElasticNet(
            l1_ratio=ratio, fit_intercept=intercept == "free", tol=1e-14, max_iter=10**6
        )
        fits = []
        for penalty in lambdas:
            model.set_params(alpha=penalty / len(y)).fit(design, y)
            fits.append(model.coef_ / scales + model.intercept_ * np.eye(len(scales))[0])
        return np.array(fits)

    return solve


def largest_miss(features, y, fit, alpha, ratio):
    """Of the optimality conditions with a free intercept, as a share of |column| |y|."""
    features, y, weights = features - features.mean(axis=0), y - y.mean(), fit[1:]
    penalty = alpha * len(y)
    pulls = features.T @ (y - features @ weights) - penalty * (1 - ratio) * weights
    at_bound = np.abs(pulls - penalty * ratio * np.sign(weights))
    misses = np.where(weights == 0, np.abs(pulls) - penalty * ratio, at_bound)
    lengths = np.linalg.norm(features, axis=0)
    return np.max(misses[lengths > 0] / lengths[lengths > 0], initial=0) / np.linalg.norm(y)


def table_study(folder, columns, y):
    names = [*(f"x{j}" for j in range(columns.shape[1])), "y"]
    write_table(folder / "table.csv", names, np.column_stack([columns, y]))
    return f"{BOOTSTRAP} --learner lasso --data table.csv --test-data table.csv --target y"


@pytest.mark.parametrize("ratio", [1, 0.4])
def test_tall_and_wide_fits_equal_scikit_learns(vector_cli, ratio):
    grid = f"--samples 12,45 -K 0,3,30 --lambda 0.01,0.2,50 {MODES}"
    result = vector_cli.run(SPARSE, grid, f"--l1-ratio {ratio}", kept(3))
    rule = standard_normal_rule(30)
    solver = scikit_learn(ratio)
    expected = refit(result, linear, lambda x: x @ BETA, rule, solver=solver, mean_scale=True)
    assert_matches(result, expected)
    assert NOT_OPTIMAL not in result["caution"]

    chosen = np.nan_to_num(expected["fits/coefficients"][..., 1:]) != 0
    assert_allclose(result["nonzero"], chosen.sum(axis=-1).mean(axis=-1))
    assert_allclose(result["true_positives"], chosen[..., BETA != 0].sum(axis=-1).mean(axis=-1))
    assert_allclose(result["false_positives"], chosen[..., BETA == 0].sum(axis=-1).mean(axis=-1))


@pytest.mark.parametrize("ratio", [1, 0.7])
def test_standardised_fourier_fits_on_the_sum_scale_equal_scikit_learns(cli, ratio):
    grid = f"-K 1,5 --lambda 0.5,8 --lambda-scale sum {MODES} --standardize --at 1,7"
    result = cli.run(f"--learner lasso --l1-ratio {ratio}", grid, kept(4))
    solver = scikit_learn(ratio, standardize=True)
    assert_matches(
        result, refit(result, fourier, fourier_truth, uniform_rule(0, 10), solver=solver)
    )
    assert "true_positives" not in result


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    "basis", ["fourier", "polynomial", "legendre", "gaussian", "bspline", "relu"]
)
@pytest.mark.parametrize("options", ["--lambda 0", "--lambda 0.01,1 --l1-ratio 0"])
def test_without_an_absolute_penalty_every_basis_gives_ridges_surfaces(cli, basis, options):
    study = f"--basis {basis} -K 0,4,5 --samples 80 --lambda-scale mean {MODES} --trials 8"
    lasso = cli.run("--learner lasso", study, options)
    ridge = cli.run(study, options.removesuffix("--l1-ratio 0"))
    # Some random features are collinear, and then only the fit to the training rows is unique.
    is_unique = basis != "relu" or "l1-ratio" in options
    for name in ["train_loss", "bias2", "variance"] if is_unique else ["train_loss"]:
        assert_allclose(lasso[name], ridge[name], rtol=1e-7, atol=1e-20, err_msg=name)


def test_soft_thresholding_on_an_orthogonal_design(cli):
    # On this grid, sin x and cos x are orthogonal, with the squared length n/2.
    n, amplitude = 16, np.sqrt(2)
    grid = f"--inputs grid:0:{2 * np.pi * (n - 1) / n!r} --samples {n} --sigma {np.sqrt(n)}"
    # In units of sigma^2/n, which is 1: (mu, t) and the squared bias and variance of one weight.
    exact = {
        (0, 1): (0, 0.150680),
        (1, 1): (0.371549, 0.353316),
        (3, 1): (0.983105, 0.960228),
        (2, 2): (2.563409, 0.340854),
    }
    for (mean, threshold), (bias2, variance) in exact.items():
        result = cli.run(
            f"--learner lasso --truth '{mean * amplitude}*(sin(x) + cos(x))' -K 1 --intercept none",
            f"{grid} --lambda {threshold / amplitude} --trials 40000",
        )
        for name, value in [("bias2_unbiased", bias2), ("variance", variance)]:
            error = result.cell(name.removesuffix("_unbiased") + "_se")
            assert abs(result.cell(name) - 2 * value) < 4 * error, (mean, threshold, name)


@pytest.mark.parametrize("ratio", [1, 0.5, 0.01])
@pytest.mark.slow(after=1)
def test_ties_copies_and_collinear_columns_meet_the_conditions(cli, tmp_path, ratio):
    rng = np.random.default_rng(0)
    indicators = [np.eye(levels)[rng.integers(levels, size=40)] for levels in (2, 3, 4, 6)]
    columns = np.column_stack([*indicators, rng.integers(2, size=(40, 12)), np.ones(40)])
    study = table_study(tmp_path, columns, columns[:, 2] + rng.integers(3, size=40))
    grid = f"--samples 10,25,80 --lambda 0,1e-7,1e-3,0.03,0.1 --l1-ratio {ratio}"
    result = cli.run(study, grid, kept(40))
    assert NOT_OPTIMAL not in result["caution"]
    for n in range(3):
        for trial, (x, y) in enumerate(training_sets(result, n)):
            fits = result["fits/coefficients"][0, n, 0, 0, :, trial]
            for alpha, fit in zip(result["lambda_"], fits, strict=True):
                assert largest_miss(x, y, fit, alpha, ratio) < 1e-8


def test_the_first_of_equal_columns_takes_the_weight_and_the_elastic_net_shares_it(cli, tmp_path):
    x = np.random.default_rng(1).standard_normal((30, 3))
    study = table_study(tmp_path, np.column_stack([x, x[:, 0], -3 * x[:, 1]]), x @ [1, 2, 0])
    options = f"{study} --standardize --lambda 0,0.01,0.1 {kept(20)}"
    lasso = cli.run(options)["fits/coefficients"]
    assert np.all(lasso[..., 1:3] > 0)
    assert not lasso[..., 4:].any()
    net = cli.run(options, "--l1-ratio 0.5")["fits/coefficients"]
    assert_allclose(net[..., 4], net[..., 1], rtol=1e-4)
    assert_allclose(-3 * net[..., 5], net[..., 2], rtol=1e-4)


def test_no_penalty_gives_the_interpolant_with_the_least_absolute_weights(cli):
    result = cli.run(SPARSE, "--samples 12 --lambda 0 --intercept none", kept(10))
    fits = result.cell("fits/coefficients")
    for (x, y), fit in zip(training_sets(result), fits, strict=True):
        parts = linprog(np.ones(60), A_eq=np.hstack([x, -x]), b_eq=y).x
        assert_allclose(fit[1:], parts[:30] - parts[30:], atol=1e-8)
    assert result.cell("nonzero") == 12


def test_no_penalty_gives_the_interpolant_with_the_least_elastic_penalty(cli):
    result = cli.run(SPARSE, "--samples 12 --lambda 0 --intercept none --l1-ratio 0.5", kept(4))
    for (x, y), fit in zip(training_sets(result), result.cell("fits/coefficients"), strict=True):

        def weights(duals, x=x):
            return np.sign(x.T @ duals) * np.maximum(np.abs(x.T @ duals) - 1, 0)

        def dual_objective(duals, x=x, y=y):
            w = weights(duals)
            return w @ w / 2 - y @ duals, x @ w - y

        best = minimize(dual_objective, np.zeros(12), jac=True, tol=1e-12)
        assert_allclose(fit[1:], weights(best.x), atol=1e-6)


def test_an_exact_fit_counts_no_weight_of_rounding_error(cli):
    result = cli.run(
        SPARSE.replace("--sigma 0.5", "--sigma 0 --samples 25,60 --lambda 0 --trials 500")
    )
    assert_array_equal(result["true_positives"][0, 1], 3)
    assert_array_equal(result["false_positives"][0, 1], 0)
    assert result.cell("loss", n=60) < 1e-24


def test_a_fit_is_optimal_or_else_its_cell_is_marked(cli):
    grid = "--basis polynomial -K 2:20:2 --lambda 0,1e-6,0.01 --truth 'sin(x)'"
    result = cli.run("--learner lasso", grid, kept(10))
    marked = result["ill_conditioned"][0, 0, 0] > 0
    assert marked[-1].all()
    assert not marked[:4].any()
    assert any("optimal" in warning for warning in result.warnings)
    for k, at in np.argwhere(~marked):
        size, alpha = result["K"][k], result["lambda_"][at]
        fits = result["fits/coefficients"][0, 0, 0, k, at, :, : size + 1]
        for (x, y), fit in zip(training_sets(result), fits, strict=True):
            assert largest_miss(polynomial(x.astype(np.longdouble), size), y, fit, alpha, 1) < 1e-8


def test_a_cell_does_not_depend_on_the_rest_of_the_grid(cli):
    whole = cli.run(SPARSE, "--samples 20 -K 4,17,30 --lambda 0,0.003,0.05,1", kept(6))
    alone = cli.run(SPARSE, "--samples 20 -K 17 --lambda 0.003", kept(6))
    fits = whole.cell("fits/coefficients", K=17, lambda_=0.003)
    assert_allclose(fits[:, :18], alone.cell("fits/coefficients"), rtol=1e-12)


def test_the_defaults_are_all_inputs_and_the_mean_scale(cli):
    result = cli.run("--learner lasso --beta 1,0,2 --samples 1,2,9 --trials 4")
    assert list(result["K"]) == [3]
    assert "lambda-scale = mean" in result.attrs["study"]
    assert not result["nonzero"][0, 0].any()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--learner lasso --l1-ratio 1.5", ["l1-ratio", "1.5"]),
        ("--learner lasso --l1-ratio 0.1,1.5", ["l1-ratio"]),
        ("--l1-ratio 0.5", ["l1-ratio", "lasso"]),
        ("--learner lasso --tune loo", ["tune", "cv:5"]),
    ],
)
def test_bad_options_are_refused(cli, options, words):
    message = cli.refusal("run", options)
    assert all(word in message for word in words), message
