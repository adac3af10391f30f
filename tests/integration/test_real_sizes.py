"""The methods that only large or wide data reach, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program_driver import write_table
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def split_study(folder, x, y, tested):
    """One fit to all rows but the first `tested`, which it predicts."""
    rows, names = np.column_stack([x, y]), [*(f"x{i}" for i in range(x.shape[1])), "y"]
    return [
        *("--data", write_table(folder / "train.csv", names, rows[tested:])),
        *("--test-data", write_table(folder / "test.csv", names, rows[:tested])),
        f"--target y --groups none --samples {len(y) - tested}",
    ]


@pytest.mark.parametrize(("rows", "inputs"), [(420, 210), (230, 330), (230, 209)])
@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.slow(after=1)
def test_ridge_with_hundreds_of_inputs_and_many_penalties(vector_cli, rows, inputs, intercept):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, inputs)).cumsum(axis=1) * random.lognormal(0, 3, inputs)
    x[:, 1] = 1 - 2 * x[:, 0]
    y = x[:, 5] / x[:, 5].std() + random.normal(size=rows)
    study = split_study(vector_cli.folder, x, y, 20)
    result = vector_cli.run(*study, f"--lambda log:1e-6:1e3:10 --trials 1 --intercept {intercept}")
    is_free = intercept == "free"
    for index, penalty in enumerate(result["lambda_"]):
        ridge = Ridge(penalty, solver="svd", fit_intercept=is_free)
        model = make_pipeline(StandardScaler(with_mean=is_free), ridge).fit(x[20:], y[20:])
        squares = (model.predict(x) - y) ** 2
        assert_allclose(result["loss"].ravel()[index], squares[:20].mean(), rtol=1e-6)
        assert_allclose(
            result["train_loss"].ravel()[index], squares[20:].mean(), rtol=1e-5, atol=1e-14
        )


@pytest.mark.parametrize("ratio", [0.05, 0.5, 0.99])
@pytest.mark.parametrize("penalties", ["log:1e-3:3:8", "0.002"])
@pytest.mark.slow(after=2)
def test_an_elastic_net_with_many_more_inputs_than_rows(vector_cli, ratio, penalties):
    study = "--learner lasso --beta rep:1:3,rep:0:297 --covariance ar1:0.7 --samples 30"
    result = vector_cli.run(
        study, f"--l1-ratio {ratio} --lambda {penalties} --trials 1 --keep-fits 1"
    )
    x, y = result["fits/inputs"][0, 0], result["fits/targets"][0, 0, 0]
    assert not result["ill_conditioned"].any()
    for penalty, fit in zip(
        result["lambda_"], result["fits/coefficients"][0, 0, 0, 0, :, 0], strict=True
    ):
        assert_lasso_conditions(x, y, fit, penalty, ratio)
    peer = ElasticNet(penalty, l1_ratio=ratio, tol=1e-12, max_iter=10**6).fit(x, y)
    assert_allclose(fit[1:], peer.coef_, atol=1e-5)


def assert_lasso_conditions(x, y, fit, penalty, ratio):
    weights, residuals = fit[1:], y - fit[0] - x @ fit[1:]
    pull = x.T @ residuals / len(y) - penalty * (1 - ratio) * weights
    chosen = weights != 0
    assert_allclose(pull[chosen], penalty * ratio * np.sign(weights[chosen]), atol=1e-9)
    assert np.all(np.abs(pull[~chosen]) <= penalty * ratio + 1e-9)


@pytest.mark.parametrize(
    ("rows", "correlation", "ratio"),
    [(270, 0.5, 1), (600, 0, 0.5), (600, 0, 1), (600, 0.99, 1), (330, 0.9, 0.9), (270, 0.99, 1)],
)
@pytest.mark.slow(after=2)
def test_a_lasso_that_leaps_along_a_coarse_grid_equals_one_that_follows_a_fine_one(
    cli, rows, correlation, ratio
):
    study = f"--learner lasso --beta rep:1:5,rep:0:315 --covariance ar1:{correlation} --sigma 3"
    study += f" --samples {rows} --l1-ratio {ratio} --trials 2 --keep-fits 2"
    coarse = cli.run(study, "--lambda 0,log:1e-5:10:7")
    fine = cli.run(study, "--lambda 0,log:1e-5:10:241")
    fits = coarse["fits/coefficients"][0, 0, 0, 0]
    shared = [0, *range(1, 242, 40)]
    assert not coarse["ill_conditioned"].any()
    assert_allclose(fits, fine["fits/coefficients"][0, 0, 0, 0, shared], atol=1e-7)
    assert_allclose(coarse["nonzero"], fine["nonzero"][..., shared])
    assert_allclose(coarse["train_loss"], fine["train_loss"][..., shared], rtol=1e-7, atol=1e-12)
    x, y = coarse["fits/inputs"][0, 0], coarse["fits/targets"][0, 0, 0]
    for penalty, fit in zip(coarse["lambda_"], fits[:, 0], strict=True):
        assert_lasso_conditions(x, y, fit, penalty, ratio)


def test_the_first_of_equal_columns_takes_the_weight_of_a_large_lasso(cli):
    random = np.random.default_rng(0)
    x = random.normal(size=(410, 300))
    x[:, 280:] = x[:, 100:120]
    y = x[:, :3].sum(axis=1) + 3 * random.normal(size=410)
    study = split_study(cli.folder, x, y, 10)
    result = cli.run(*study, "--learner lasso --lambda log:1e-3:1:7 --trials 1 --keep-fits 1")
    weights = result["fits/coefficients"][0, 0, 0, 0, :, 0, 1:]
    assert weights[0, 100:120].any()
    assert not weights[:, 280:].any()
    assert not result["ill_conditioned"].any()


@pytest.mark.parametrize(
    ("rows", "classes", "unit"), [(811, 2, 1), (150, 3, 1), (811, 2, 1e45), (150, 2, 1e-45)]
)
@pytest.mark.slow(after=1)
def test_logistic_keeps_its_digits_with_hundreds_of_inputs(vector_cli, rows, classes, unit):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 203)) * random.lognormal(0, 1, 203)
    x[:, 1] = 2 * x[:, 0]
    y = np.argmax(x[:, 2 : 2 + classes] + random.gumbel(size=(rows, classes)), axis=1)
    penalties = np.geomspace(0.1, 100, 4)
    result = vector_cli.run(
        *split_study(vector_cli.folder, x * unit, y, 20),
        "--learner logistic --standardize=no --metric brier --trials 1",
        "--lambda " + ",".join(map(str, penalties * unit**2)),
    )
    assert not result["ill_conditioned"].any()
    for loss, penalty in zip(result["loss"].ravel(), penalties, strict=True):
        peer = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-13)
        chances = peer.fit(x[20:], y[20:]).predict_proba(x[:20])
        squares = ((chances - np.eye(classes)[y[:20]]) ** 2).sum(axis=1)
        assert_allclose(loss, squares.mean() / 2, rtol=1e-7)


@pytest.mark.parametrize("classifies", [False, True])
def test_the_sampled_training_loss_of_neighbours_is_unbiased(cli, classifies):
    random = np.random.default_rng(0)
    x = random.random((1550, 3))
    x[50:250] = x[250:450]
    y = x[:, 0] + random.normal(size=1550) * x[:, 1]
    y = (y > 0.5) * 1.0 if classifies else y
    study = [*split_study(cli.folder, x, y, 50), "--learner knn -K 2 --standardize=no"]
    result = cli.run(*study, "--trials 400", "--metric brier" * classifies)
    lone = (x[50:, None] == x[None, 50:]).all(axis=-1).sum(axis=1) == 1
    # Two neighbours of a row that has a copy are those two, and any other's may be half a pair.
    places, sites = np.unique(x[50:], axis=0, return_inverse=True)
    means = np.bincount(sites.ravel(), y[50:]) / np.bincount(sites.ravel())
    second = KNeighborsRegressor(2).fit(places, means).kneighbors(x[50:])[1][:, 1]
    fitted = np.where(lone, (y[50:] + means[second]) / 2, means[sites.ravel()])
    squares = (fitted - y[50:]) ** 2
    assert abs(result["train_loss"].item() - squares.mean()) < 4 * squares.std() / np.sqrt(
        400 * 100
    )
