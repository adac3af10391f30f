"""--estimator and --truth python: against the built-in learners, known answers and mlxtend."""

import shutil

import numpy as np
import pytest
from mlxtend.evaluate import bias_variance_decomp
from program_driver import STUDIES, write_table
from sklearn.tree import DecisionTreeRegressor

RIDGE = "--estimator sklearn.linear_model.Ridge(lambda_)"
STATISTICS = ("bias2", "variance", "loss", "loss_se", "train_loss")
MODELS = """
import random
import numpy as np

class Dice:
    '''Adds a draw from every generator that a fit can reach.'''

    def __init__(self, seed=0, random_state=None, inner=None):
        self.seed, self.random_state, self.inner, self.fits = seed, random_state, inner, 0

    def fit(self, X, y):
        self.fits += 1
        assert self.fits == 1
        own = [np.random.default_rng(s).normal() for s in (self.seed, self.random_state)]
        self.level = y.mean() + sum(own) + np.random.normal() + random.gauss(0, 1)
        if self.inner:
            self.inner.fit(X, y)
        X[:] = y[:] = np.nan

    def predict(self, X):
        level = self.level + (self.inner.level if self.inner else 0)
        X[:] = np.nan
        return np.full((len(X), 1), level)

SHARED = Dice()

def make(K, seed):
    return Dice(seed + K, inner=SHARED)

class Constant:
    def __init__(self, value):
        self.value = value
    def fit(self, X, y):
        pass
    def predict(self, X):
        return np.full(len(X), self.value)

class Classifier(Constant):
    _estimator_type = "classifier"
"""


@pytest.fixture(autouse=True)
def _folder(cli, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (cli.folder / "models.py").write_text(MODELS)
    shutil.copy(STUDIES / "houses.csv", cli.folder)


def assert_agree(left, right, names=STATISTICS):
    for name in names:
        np.testing.assert_allclose(left[name], right[name], rtol=1e-8, err_msg=name)


@pytest.mark.slow
def test_ridge_equals_the_built_in_one_with_folds_and_tuning(cli):
    study = "--data houses.csv --target price --samples 30 --lambda 1,1e4 --trials 16"
    study += " --test-folds 2 --tune cv:3"
    tuned = ("tuned/loss", "tuned/score", "tuned/chosen")
    assert_agree(
        cli.run(study, RIDGE, ranks=2), cli.run(study, "--standardize=no"), STATISTICS + tuned
    )


@pytest.mark.slow
def test_the_intercept_is_passed_on(cli):
    study = "--data houses.csv --target price --lambda 1 --intercept free,none --trials 16"
    ridge = "--estimator sklearn.linear_model.Ridge(lambda_,fit_intercept=bool(intercept))"
    assert_agree(cli.run(study, ridge), cli.run(study, "--standardize=no"))


def test_neighbours_equal_the_built_in_ones(cli):
    study = "--truth x1*x2 --dim 2 --samples 30 -K 1,4 --test-size 64 --trials 32"
    sent = cli.run(study, "--estimator sklearn.neighbors.KNeighborsRegressor(K)")
    assert_agree(sent, cli.run(study, "--learner knn"))


@pytest.mark.slow
def test_a_table_agrees_with_mlxtend(cli):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(120, 2))
    y = np.sin(6 * x[:, 0]) + x[:, 1] + rng.normal(0, 0.3, 120)
    write_table(cli.folder / "a.csv", "aby", np.c_[x, y][:80])
    write_table(cli.folder / "b.csv", "aby", np.c_[x, y][80:])
    result = cli.run(
        "--data a.csv --test-data b.csv --target y --resample bootstrap --trials 500",
        "--estimator sklearn.tree.DecisionTreeRegressor(max_depth=3)",
    )
    tree = DecisionTreeRegressor(max_depth=3, random_state=0)
    expected = bias_variance_decomp(tree, x[:80], y[:80], x[80:], y[80:], "mse", 500, 0)
    for name, value in zip(("loss", "bias2", "variance"), expected, strict=True):
        # The two draw different samples, so each has this standard error.
        assert abs(result.cell(name) - value) < 4 * np.sqrt(2) * result.cell(f"{name}_se"), name
        assert result.cell(f"{name}_se") < 0.03 * value


@pytest.mark.slow
def test_a_random_estimator_gives_the_same_bits_on_any_ranks(cli):
    study = "--estimator models.make(K,seed) -K 1,2 --samples 5,9 --trials 100 --split-variance"
    study += " --at 1 --keep-fits 2"
    one = cli.run(study)
    assert one.differences(cli.run(study, ranks=3)) == []
    assert "loss" in one.differences(cli.run(study, "--seed 1"))


@pytest.mark.slow
def test_each_generator_draws_anew_in_each_fit(cli):
    study = "--truth 0 --sigma 0 --samples 2 --trials 2000 --split-variance"
    result = cli.run(study, "--estimator models.Dice(seed)")
    for name in ("variance", "variance_learner"):  # of four independent normal numbers
        assert abs(result.cell(name) - 4) < 4 * result.cell(f"{name}_se") < 0.7


def test_a_python_truth_equals_its_formula(cli):
    study = "--dim 2 --basis linear --lambda 0.1 --trials 100"
    sent = cli.run(study, "--truth 'python:lambda X: np.sin(X[:, 0]) * X[:, 1]'", ranks=2)
    assert_agree(sent, cli.run(study, "--truth sin(x1)*x2"))


def test_a_module_is_found_beside_its_study(cli):
    (cli.folder / "far").mkdir()
    (cli.folder / "models.py").rename(cli.folder / "far" / "models.py")
    study = "truth = python:np.sqrt\nestimator = models.Constant(K)\ncomplexity = 0, 2\n"
    (cli.folder / "far" / "a.ini").write_text(study)
    result = cli.run("far/a.ini --trials 8 --inputs uniform:1:4")
    np.testing.assert_allclose(result["bias2"].ravel(), [2.5, 2.5 - 4 * 14 / 9 + 4], rtol=1e-9)


@pytest.mark.slow
def test_the_shipped_study_runs(cli):
    result = cli.run(STUDIES / "boosting.ini", "-K 3,30 --trials 8")
    assert result.cell("bias2", n=90, K=30) < result.cell("bias2", n=90, K=3)
    assert "sklearn " in result.attrs["estimator_packages"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--estimator absent.Model()", "no module 'absent'"),
        ("--estimator models.Konstant(1)", "did you mean 'Constant'"),
        ("--estimator Ridge()", "needs its module"),
        ("--estimator models.Constant(1", "not a Python expression"),
        ("--estimator models.Constant(lambda) --lambda 1", "spelled lambda_"),
        ("--estimator models.Constant(K)", "uses K, which is not given"),
        ("--estimator models.Constant(1) -K 1,2", "does not use K"),
        ("--estimator models.Constant(1/(K-2)) -K 1:3", "with K = 2: ZeroDivisionError"),
        ("--estimator models.Constant", "call it"),
        ("--estimator 3", "no fit method"),
        ("--estimator models.Classifier(1)", "is a classifier"),
        ("--estimator sklearn.pipeline.make_pipeline(sklearn.svm.SVC())", "is a classifier"),
        ("--estimator models.Constant(1) --python absent", "--python 'absent': it cannot be"),
        ("--estimator models.Constant(1) --python false", "exited with status 1"),
        ("--estimator '<Ridge(), 0123456789ab>'", "object of a Python session"),
        ("--estimator models.Constant(1) --basis relu", "applies to --learner"),
        ("--learner python", "needs --estimator"),
        ("--python python3", "applies only with"),
        ("--truth python:3", "not a function"),
        ("--truth python:np.sin --dim 2 --basis linear", "shape (8, 2)"),
        ("--truth python:np.log --inputs uniform:-1:1", "not finite"),
    ],
)
def test_a_slip_is_refused_before_the_sweep(cli, options, phrase):
    assert phrase in cli.refusal("run", options)


def test_a_slip_is_reported_once_by_two_ranks(cli):
    assert "no module 'absent'" in cli.refusal("run --estimator absent.Model()", ranks=2)


def test_a_built_in_learner_needs_no_python(cli, monkeypatch):
    monkeypatch.setenv("BVSWEEP_PYTHON", "absent")
    assert cli.run("-K 1 --lambda 1 --trials 8").attrs["trials"] == 8
    assert "BVSWEEP_PYTHON 'absent'" in cli.refusal("run --estimator models.Constant(1)")
