"""Each classifier against scikit-learn's refit of the kept training sets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

PLANE = "--dim 2 --inputs normal:0:1 --at lin:-2:2:5 --trials 4 --keep-fits 4 --metric brier"
PROBLEMS = {
    "two classes": "--probability '1/(1+exp(x2-2*x1))' --samples 60",
    "four classes": "--probability 'exp(x1);exp(x2);exp(-x1);1' --samples 90",
    "one of three missing": "--probability 'exp(x1);1e-9;exp(x2)' --samples 60",
    "one of four missing": "--probability 'exp(x1);1e-9;exp(x2);1' --samples 60",
}
problems = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)


def logistic(penalty, **options):
    return LogisticRegression(
        C=1 / penalty, solver="newton-cg", tol=1e-12, max_iter=1000, **options
    )


def refits(result, model):
    """As `[trial][class][point]`."""
    axes = [
        result[f"pointwise/{name}"] for name in ("x", "x1", "x2") if f"pointwise/{name}" in result
    ]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    fits = np.zeros((len(result["fits/trial"]), len(result["class_"]), len(points)))
    sets = zip(
        fits, result["fits/inputs"][0], result["fits/targets"][0, 0].astype(int), strict=True
    )
    for fit, inputs, labels in sets:
        fit[np.unique(labels)] = model.fit(inputs, labels).predict_proba(points).T
    return fits


def kept(result, k=0, penalty=0):
    fits = result["fits/prediction"][0, 0, 0, k, penalty]
    return fits.reshape(*fits.shape[:2], -1)


@problems
@pytest.mark.slow(after=1)
def test_logistic_follows_its_path(vector_cli, problem):
    result = vector_cli.run(PLANE, problem, "--learner logistic --lambda 0,log:1e-2:1e2:9")
    assert not result["caution"].any()
    for index, penalty in enumerate(result["lambda_"]):
        assert_allclose(
            kept(result, 0, index), refits(result, logistic(penalty or 1e-30)), atol=2e-7
        )


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("--intercept none", logistic(2, fit_intercept=False)),
        ("--intercept penalized", LogisticRegression(C=0.5, solver="liblinear", tol=1e-12)),
        ("--standardize", make_pipeline(StandardScaler(), logistic(2))),
        ("--lambda-scale mean", logistic(120)),
    ],
)
@pytest.mark.slow(after=1)
def test_logistic_has_the_modes_of_ridge(cli, options, model):
    result = cli.run(PLANE, PROBLEMS["two classes"], "--learner logistic --lambda 2", options)
    assert_allclose(kept(result), refits(result, model), atol=1e-6)


def test_logistic_takes_a_basis(cli):
    from sklearn.preprocessing import PolynomialFeatures

    study = "--probability 'x^2' --inputs uniform:-1:1 --basis polynomial -K 1,3 --lambda 0.1"
    result = cli.run(study, "--at lin:-1:1:7 --trials 3 --keep-fits 3")
    for index, degree in enumerate(result["K"]):
        model = make_pipeline(PolynomialFeatures(degree, include_bias=False), logistic(0.1))
        assert_allclose(kept(result, index), refits(result, model), atol=1e-7)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("classes", "inputs", "samples"), [(2, 2100, 100), (5, 200, 100), (3, 30, 100), (10, 210, 1200)]
)
def test_logistic_solves_many_unknowns(vector_cli, classes, inputs, samples):
    weights = ";".join(f"exp(x{c + 1})" for c in range(classes))
    study = f"--probability '{weights}' --dim {inputs} --inputs normal:0:1 --samples {samples}"
    result = vector_cli.run(
        study, "--lambda 0.5 --metric log --trials 1 --keep-fits 1 --test-size 9"
    )
    x, y = result["fits/inputs"][0, 0], result["fits/targets"][0, 0, 0].astype(int)
    own = logistic(0.5).fit(x, y).predict_proba(x)[np.arange(samples), y]
    assert_allclose(result["train_loss"], -np.log(own).mean(), rtol=1e-6)


@pytest.mark.parametrize("classes", ["x>0", "x<-0.3;abs(x)<=0.3;x>0.3", "x>0?1:0.5*(x>-0.001)"])
@pytest.mark.slow(after=1)
def test_separable_classes_are_marked_without_a_penalty(cli, classes):
    study = f"--probability '{classes}' --inputs uniform:-1:1"
    result = cli.run(study, "--lambda 0,1 --metric zero-one,log --trials 50")
    assert result["caution"][0].ravel().tolist() == [3, 0]
    assert "separable" in result.stderr
    assert np.isfinite(result["loss"]).all()
    assert result["error_rate"][0].ravel()[0] < 0.05


@problems
@pytest.mark.slow(after=1)
def test_neighbours_give_the_shares_of_the_classes(vector_cli, problem):
    result = vector_cli.run(
        PLANE,
        problem,
        "--learner knn -K 1,7,60 --samples 700"
        if "four c" in problem
        else "--learner knn -K 1,7,60",
    )
    for index, count in enumerate(result["K"]):
        assert_allclose(
            kept(result, index), refits(result, KNeighborsClassifier(count)), atol=1e-12
        )


@problems
@pytest.mark.slow(after=1)
def test_a_tree_splits_by_gini_and_is_pruned_by_it(cli, problem):
    study = [PLANE, problem.replace("--samples ", "--samples 1"), "--learner tree --min-leaf 9"]
    result = cli.run(*study, "-K 1,3 --lambda 0,0.01")
    for k, depth in enumerate(result["K"]):
        for index, cost in enumerate(result["lambda_"]):
            model = DecisionTreeClassifier(max_depth=depth, ccp_alpha=cost, min_samples_leaf=9)
            # Counts often tie, and the programs then choose apart, at the same impurity.
            draws = [refits(result, model.set_params(random_state=seed)) for seed in range(12)]
            gaps = np.abs(np.array(draws) - kept(result, k, index)).max(axis=(2, 3))
            assert np.mean(gaps.min(axis=0) < 1e-12) >= 0.5
            sets = zip(result["fits/inputs"][0], result["fits/targets"][0, 0], strict=True)
            ginis = [
                1 - np.mean(np.sum(model.fit(x, y).predict_proba(x) ** 2, axis=1)) for x, y in sets
            ]
            assert_allclose(result["train_loss"][0, 0, 0, k, index], np.mean(ginis) / 2)


@pytest.mark.slow
def test_a_forest_has_the_mean_of_scikit_learns(cli):
    from sklearn.ensemble import RandomForestClassifier

    study = [PLANE, PROBLEMS["four classes"], "--learner forest --trees 1000 --split-inputs 1 -K 3"]
    result = cli.run(*study)
    model = RandomForestClassifier(1000, max_depth=3, max_features=1, random_state=0)
    gaps = kept(result) - refits(result, model)
    assert np.sqrt(np.mean(gaps**2)) < 0.015  # each mean of 1,000 trees is off by under 0.01


@problems
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.slow(after=2)
def test_a_network_reaches_the_optimum_of_scikit_learns(vector_cli, problem):
    result = vector_cli.run(
        PLANE, problem, "--learner network -K 20 --lambda 3 --standardize=no --steps 4000"
    )
    model = MLPClassifier(
        (20,), "tanh", solver="lbfgs", alpha=3, tol=1e-10, max_iter=5000, random_state=0
    )
    assert_allclose(kept(result), refits(result, model), atol=0.02)


@problems
@pytest.mark.slow
def test_a_python_classifier_equals_the_built_in_one(cli, problem):
    own = cli.run(PLANE, problem, "--learner knn -K 5")
    other = cli.run(PLANE, problem, "--estimator 'sklearn.neighbors.KNeighborsClassifier(5)'")
    for name in ("fits/prediction", "loss", "bias2", "train_loss", "error_rate"):
        assert_allclose(other[name], own[name], atol=1e-9)


@pytest.mark.slow
def test_a_classifier_without_probabilities_gives_votes(cli):
    study = PLANE.replace("brier", "zero-one"), PROBLEMS["four classes"]
    result = cli.run(*study, "--estimator 'sklearn.linear_model.RidgeClassifier()'")
    assert set(np.unique(kept(result))) == {0, 1}
    assert_allclose(kept(result).sum(axis=1), 1)


@pytest.mark.parametrize(
    "model",
    [
        "--learner logistic",
        "--learner network --steps 9",
        "--estimator 'xgboost.XGBClassifier(n_estimators=2)'",
    ],
)
@pytest.mark.slow
def test_training_sets_that_lack_classes_are_ordinary(cli, model):
    result = cli.run("--probability '1;1;1' --samples 2 --metric brier --trials 30", model)
    assert np.isfinite(result["loss"]).all()
