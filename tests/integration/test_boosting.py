"""Gradient boosting against scikit-learn's refit of the kept training sets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

FRIEDMAN = (
    "--truth '10*sin(pi*x1*x2) + 20*(x3-0.5)^2 + 10*x4 + 5*x5' --dim 10 "
    "--inputs uniform:0:1 --sigma 1"
)
KEPT = "--learner boosting --at lin:-1:1:9 --inputs uniform:-1:1 --trials 3 --keep-fits 3"


def training_sets(result):
    return zip(result["fits/inputs"][0], result["fits/targets"][0, 0], strict=True)


def test_every_number_of_rounds_rate_and_depth_is_scikit_learns(cli):
    study = "--truth 'sin(4*x)' -K 1,7,40 --learning-rate 0.1,0.7 --depth 1,4 --min-leaf 2"
    result = cli.run(KEPT, study)
    assert result.attrs["dimensions"].startswith("learning_rate depth")
    for i, j in np.ndindex(2, 2):
        model = GradientBoostingRegressor(
            n_estimators=40,
            learning_rate=result["learning_rate"][i],
            max_depth=result["depth"][j],
            min_samples_leaf=2,
        )
        for trial, (x, y) in enumerate(training_sets(result)):
            stages = np.array(list(model.fit(x, y).staged_predict(result["pointwise/x"][:, None])))
            own = result["fits/prediction"][i, j, 0, 0, 0, :, 0, trial]
            assert_allclose(own, stages[result["K"] - 1], atol=1e-9)


@pytest.mark.parametrize("samples", [60, 700, 6000])
@pytest.mark.parametrize("rounding", ["", ".round(1)"])
@pytest.mark.slow(after=1)
def test_many_inputs_are_split_as_scikit_learn_does(vector_cli, samples, rounding):
    inputs = f"--inputs 'python:lambda rng, m: rng.random((m, 10)).astype(\"f\"){rounding}'"
    study = FRIEDMAN.replace("--inputs uniform:0:1", inputs), f"--samples {samples} -K 0,25"
    result = vector_cli.run(*study, "--learner boosting --trials 1 --keep-fits 1 --test-size 9")
    ((x, y),) = training_sets(result)
    model = GradientBoostingRegressor(n_estimators=25).fit(x, y)
    assert_allclose(result["train_loss"].ravel(), [y.var(), model.train_score_[-1]], rtol=1e-9)


@pytest.mark.parametrize("options", [{"max_depth": 5}, {"min_samples_leaf": 150}])
def test_deep_trees_and_large_leaves_on_many_rows_are_scikit_learns(cli, options):
    study = "--depth 5" if "max_depth" in options else "--min-leaf 150"
    result = cli.run(KEPT, "--truth 'sin(4*x)' --noise student:3 --samples 2000 -K 30", study)
    model = GradientBoostingRegressor(n_estimators=30, **options)
    for own, (x, y) in zip(result["fits/prediction"].squeeze(), training_sets(result), strict=True):
        assert_allclose(own, model.fit(x, y).predict(result["pointwise/x"][:, None]), atol=1e-9)


@pytest.mark.parametrize("classes", ["(1+x)/2", "exp(x);1;exp(-x)", "exp(x);1e-9;exp(-x)"])
@pytest.mark.slow(after=1)
def test_classes_are_boosted_as_scikit_learn_does(cli, classes):
    result = cli.run(
        KEPT, f"--probability '{classes}' -K 20 --depth 1 --samples 300 --metric brier"
    )
    model = GradientBoostingClassifier(n_estimators=20, max_depth=1)
    for own, (x, y) in zip(
        result["fits/prediction"][0, 0, 0, 0, 0], training_sets(result), strict=True
    ):
        expected = model.fit(x, y).predict_proba(result["pointwise/x"][:, None])
        assert_allclose(own[np.unique(y).astype(int)], expected.T, atol=1e-9)


def test_friedman_has_its_known_split(cli):
    result = cli.run(FRIEDMAN, "--learner boosting --samples 200 -K 10,100,300 --trials 60")
    # Known from long runs of scikit-learn, to within 0.015.
    for name, known in [("bias2", [9.401, 1.860, 1.634]), ("variance", [0.795, 1.414, 1.495])]:
        value = result["bias2_unbiased" if name == "bias2" else name].ravel()
        error = np.hypot(result[f"{name}_se"], result["loss_test_se"]).ravel()
        assert np.all(np.abs(value - known) < 4 * error)


def test_a_class_that_is_fitted_exactly_stays_finite(cli):
    study = (
        "--probability 'x>5' --learner boosting -K 3000 --learning-rate 2 --metric log --trials 2"
    )
    assert np.isfinite(cli.run(study)["loss"]).all()


@pytest.mark.parametrize(
    "option", ["--learning-rate 0", "--learning-rate=-1", "--learning-rate 3", "--depth 0"]
)
def test_a_bad_setting_is_refused_by_name(cli, option):
    assert option[:7] in cli.refusal("run --learner boosting", option)
