"""Tuning inside each trial, against scikit-learn's searches on the kept training sets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import BOOTSTRAP, STUDIES, Result, write_table
from refit_oracle import fourier, fourier_truth, svd_ridge, training_sets, uniform_rule
from sklearn.linear_model import Lasso, Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

LINEAR = "--beta 2,-1,rep:0:6,rep:0.3:4 --inputs normal:1:2"


def kept(trials):
    return f"--trials {trials} --keep-fits {trials}"


def row_groups(x, y):
    """Numbers the distinct rows in the order in which they first appear."""
    numbers = {}
    return np.array(
        [numbers.setdefault((*row, t), len(numbers)) for row, t in zip(x, y, strict=True)]
    )


def validation_score(model, x, y, folds):
    return np.mean((cross_val_predict(model, x, y, cv=PredefinedSplit(folds)) - y) ** 2)


def left_out_score(features, y, groups, lambdas, intercept="free"):
    errors = []
    for out in groups == np.unique(groups)[:, None]:
        fits = svd_ridge(features[~out], y[~out], lambdas, intercept)
        errors.append(fits[:, :1] + fits[:, 1:] @ features[out].T - y[out])
    return np.mean(np.hstack(errors) ** 2, axis=1)


def assert_tuned_statistics(result, predictions, scores, index=(0, 0, 0)):
    """`predictions` has those of each trial's pick at the nodes of the Fourier problem's rule."""
    nodes, weights = uniform_rule(0, 10)
    expected = {
        "bias2": (predictions.mean(axis=0) - fourier_truth(nodes)) ** 2 @ weights,
        "variance": predictions.var(axis=0) @ weights,
        "loss": np.mean((predictions - fourier_truth(nodes)) ** 2 @ weights) + 0.8**2,
        "score": np.mean(scores),
    }
    for name, value in expected.items():
        assert_allclose(result[f"tuned/{name}"][index], value, rtol=1e-7, err_msg=name)
    regret = expected["loss"] - result["loss"][index].min()
    assert_allclose(result["tuned/regret"][index], regret, rtol=1e-6, atol=1e-12)


@pytest.fixture
def table(tmp_path):
    rows = np.random.default_rng(0).standard_normal((30, 9)) * np.arange(1, 10)
    rows[:, -1] += rows[:, :3].sum(axis=1)
    write_table(tmp_path / "t.csv", [*"abcdefgh", "y"], rows)
    return f"{BOOTSTRAP} --data t.csv --test-data t.csv --target y"


def test_leave_one_out_picks_and_fits_as_ridgecv_does(vector_cli):
    result = vector_cli.run("-K 2,13,30 --lambda log:1e-2:1e2:9 --tune loo", kept(20))
    nodes, _ = uniform_rule(0, 10)
    for k, size in enumerate(result["K"]):
        search = RidgeCV(alphas=result["lambda_"], store_cv_results=True)
        predictions, scores, picks = [], [], []
        for trial, (x, y) in enumerate(training_sets(result)):
            search.fit(fourier(x, size), y)
            own = result["fits/score"][0, 0, 0, k, :, trial]
            assert_allclose(own, search.cv_results_.mean(axis=0), rtol=1e-7)
            predictions.append(search.predict(fourier(nodes, size)))
            scores.append(-search.best_score_)
            picks.append(result["lambda_"] == search.alpha_)
        assert_array_equal(result["fits/chosen"][0, 0, 0, k].T, picks)
        assert_allclose(result["tuned/chosen"][0, 0, 0, k], np.mean(picks, axis=0))
        assert_tuned_statistics(result, np.array(predictions), scores, (0, 0, 0, k))


def test_tuning_both_axes_takes_the_best_search_of_any_size(cli):
    result = cli.run("-K 1:6 --lambda 0.1,1,10 --tune loo --tune-over both", kept(30))
    nodes, _ = uniform_rule(0, 10)
    predictions, scores = [], []
    for x, y in training_sets(result):
        searches = {k: RidgeCV(alphas=[0.1, 1, 10]).fit(fourier(x, k), y) for k in result["K"]}
        k = max(searches, key=lambda k, searches=searches: searches[k].best_score_)
        predictions.append(searches[k].predict(fourier(nodes, k)))
        scores.append(-searches[k].best_score_)
    assert_tuned_statistics(result, np.array(predictions), scores)


def test_tuning_the_size_of_a_basis_that_is_not_nested(cli):
    result = cli.run("--basis gaussian --width 0.7 -K 6,9,14 --lambda 0.1 --tune loo", kept(20))
    nodes, _ = uniform_rule(0, 10)

    def bumps(x, k):
        return np.exp(-0.5 * ((x - np.linspace(0, 10, k)) / 0.7) ** 2)

    predictions, scores = [], []
    for x, y in training_sets(result):
        searches = {k: RidgeCV(alphas=[0.1]).fit(bumps(x, k), y) for k in result["K"]}
        k = max(searches, key=lambda k, searches=searches: searches[k].best_score_)
        predictions.append(searches[k].predict(bumps(nodes, k)))
        scores.append(-searches[k].best_score_)
    assert_tuned_statistics(result, np.array(predictions), scores)


@pytest.mark.parametrize("scaled", [False, True])
def test_copies_of_a_row_leave_together(vector_cli, table, scaled):
    grid = "--samples 8,25 -K 2,8 --lambda 0,0.5,20 --intercept free,penalized,none"
    result = vector_cli.run(table, grid, "--tune loo", "--standardize" * scaled, kept(3))
    for i, n, _, k in np.ndindex(result["loss"].shape[:-1]):
        for trial, (inputs, y) in enumerate(training_sets(result, n)):
            x = inputs[:, : result["K"][k]]
            x = x / x.std(axis=0) if scaled else x  # once, by all the rows
            groups = row_groups(inputs, y)
            expected = left_out_score(x, y, groups, result["lambda_"], result["intercept"][i])
            assert_allclose(result["fits/score"][i, n, 0, k, :, trial], expected, rtol=1e-6)
    assert groups.max() + 1 < len(groups)


def test_rows_of_leverage_near_one_keep_their_digits(cli):
    result = cli.run("--samples 29,34 -K 13 --lambda log:1e-9:1e-2:8 --tune loo", kept(15))
    for n in range(2):
        for trial, (x, y) in enumerate(training_sets(result, n)):
            expected = left_out_score(fourier(x, 13), y, np.arange(len(y)), result["lambda_"])
            assert_allclose(result["fits/score"][0, n, 0, 0, :, trial], expected, rtol=1e-6)


def test_a_row_alone_in_its_category_is_predicted_by_the_least_norm_fit(cli, tmp_path):
    rng = np.random.default_rng(1)
    rows = np.column_stack([np.eye(9)[rng.integers(9, size=60)], rng.normal(5, 1, (60, 4))])
    rows[:, -1] += rows[:, 0]
    write_table(tmp_path / "t.csv", [*"abcdefghijkl", "y"], rows)
    study = f"{BOOTSTRAP} --data t.csv --test-data t.csv --target y --samples 14,30"
    study += " -K 12 --lambda 0,1e-7,1e-3"
    result = cli.run(study, "--tune loo", kept(25))
    for n in range(2):
        for trial, (x, y) in enumerate(training_sets(result, n)):
            expected = left_out_score(x, y, row_groups(x, y), result["lambda_"])
            assert_allclose(result["fits/score"][0, n, 0, 0, :, trial], expected, rtol=1e-6)


def test_generalised_cross_validation_follows_its_formula(cli):
    grid = "--samples 9,40 -K 12 --lambda 0.01,0.1,3 --lambda-scale mean --tune gcv"
    result = cli.run(LINEAR, grid, kept(4))
    for n, at, trial in np.ndindex(2, 3, 4):
        x, y = training_sets(result, n)[trial]
        hat = Ridge(result["lambda_"][at] * len(y)).fit(x, np.eye(len(y))).predict(x)
        expected = np.mean((y - hat @ y) ** 2) / (1 - np.trace(hat) / len(y)) ** 2
        assert result["fits/score"][0, n, 0, 0, at, trial] == pytest.approx(expected, rel=1e-8)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("learner", ["ridge", "lasso"])
@pytest.mark.parametrize("bootstrap", [False, True])
def test_folds_hold_copies_together_and_are_standardised_inside(cli, table, learner, bootstrap):
    options = f"--learner {learner} --samples 23 -K 8 --lambda 0.05,0.5,3 --standardize --tune cv:4"
    result = cli.run(table if bootstrap else LINEAR, options, kept(4))
    for trial, (x, y) in enumerate(training_sets(result)):
        folds, scores = row_groups(x, y) % 4, []
        for alpha in result["lambda_"]:
            model = Ridge(alpha) if learner == "ridge" else Lasso(alpha, tol=1e-13, max_iter=10**6)
            scores.append(
                validation_score(make_pipeline(StandardScaler(), model), x[:, :8], y, folds)
            )
        assert_allclose(result["fits/score"][0, 0, 0, 0, :, trial], scores, rtol=1e-7)
        assert result["fits/chosen"][0, 0, 0, 0, :, trial].argmax() == np.argmin(scores)


def test_a_fold_for_each_row_is_leave_one_out(cli):
    study = "--samples 15 -K 1,3,9 --lambda 0.1,1,10 --tune-over both --trials 40 --tune"
    folds, closed = cli.run(study, "cv:15"), cli.run(study, "loo")
    for name in ["chosen", "score", "loss", "variance"]:
        assert_allclose(folds[f"tuned/{name}"], closed[f"tuned/{name}"], rtol=1e-9)


def test_ties_go_to_the_simpler_model(cli):
    grid = "-K 2,5 --lambda 1e3,1e4 --tune cv:3 --tune-over both --trials 20"
    assert_array_equal(
        cli.run("--learner lasso", LINEAR, grid)["tuned/chosen"].ravel(), [0, 1, 0, 0]
    )


def test_tuning_leaves_the_surfaces_as_they_are(cli):
    study = "-K 0:5 --lambda 0.1,1,10 --trials 300"
    plain, tuned = cli.run(study), cli.run(study, "--tune loo")
    for name in ["bias2", "variance", "loss", "loss_se"]:
        assert_allclose(tuned[name], plain[name], rtol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    "study",
    [
        "-K 0:6 --lambda 0.1,1,10 --tune loo --tune-over both",
        f"--learner lasso {LINEAR} --covariance ar1:0.5 --samples 10 --lambda 0.01,0.3 --tune cv:3",
        "--learner lasso --l1-ratio 0.5 TABLE --lambda 0.01,0.3 --tune cv:3",
    ],
)
def test_ranks_resumes_and_shards_give_the_same_bits(cli, tmp_path, table, study):
    study = study.replace("TABLE", table) + " --keep-fits 2"
    whole = cli.run(study, "--trials 700")
    assert not cli.run(study, "--trials 700", ranks=3).differences(whole)

    part = cli.run(study, "--trials 150")
    resumed = cli.call("run", study, "--trials 700 --resume -o", part.path)
    assert not Result(part.path, resumed).differences(whole)

    shards = [cli.run(study, f"--trials 700 --shard {i}/2").path for i in (1, 0)]
    merged = cli.call("merge", *shards, "-o merged.h5")
    assert not Result(tmp_path / "merged.h5", merged).differences(whole)


@pytest.mark.slow
def test_the_lasso_wins_on_the_sparse_truth_and_ridge_on_the_dense_one(cli):
    def tuned_loss(options):
        return cli.run(STUDIES / "sparse-and-dense.ini", "--trials 100", options)[
            "tuned/loss"
        ].item()

    assert tuned_loss("") < 0.8 * tuned_loss("--learner ridge")
    dense = "--beta rep:0.295:50"
    assert tuned_loss(f"{dense} --learner ridge") < 0.9 * tuned_loss(dense)


@pytest.mark.slow
def test_tuned_ridge_removes_the_peak_of_double_descent(cli):
    result = cli.run(STUDIES / "tuned-descent.ini", "--trials 200")
    unpenalised, tuned = result["loss"][0, 0, 0, :, 0], result["tuned/loss"][0, 0, 0]
    assert result["K"][unpenalised.argmax()] == 40
    assert tuned.max() < unpenalised.max() / 100
    floored = cli.run(STUDIES / "tuned-descent.ini", "--trials 200 --lambda log:1:100:9")
    rises = np.diff(floored["tuned/loss"][0, 0, 0])
    assert np.all(rises < 2 * floored["tuned/loss_se"][0, 0, 0, 1:])


def test_leave_one_out_costs_something_and_flatters_itself(cli):
    result = cli.run(STUDIES / "cost-of-tuning.ini", "--trials 2000")
    assert result["tuned/regret"].item() > 4 * result["tuned/regret_se"].item() > 0
    assert result["tuned/score"].item() < result["loss"].min()
    assert result["K"][result["tuned/chosen"].sum(axis=-1).argmax()] == 3
