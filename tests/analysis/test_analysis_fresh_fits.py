"""No fit starts from earlier training, and every draw follows the run's seed."""

import numpy as np
import pytest
import sklearn
from lightgbm import LGBMRegressor
from own_models import Committee, Descent, Draw, Forking, Solved, Wrapper
from sklearn.ensemble import GradientBoostingRegressor, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import ExtraTreeRegressor
from xgboost import XGBRegressor

import bvsweep

ROWS = np.random.default_rng(0).normal(size=(80, 4))
X, Y = ROWS[:, :3], ROWS[:, 3]
NOISE = {"data": X[:40], "target": Y[:40], "test_data": X[40:], "test_target": Y[40:]}
NOISE |= {"resample": "bootstrap", "trials": 8}
NOTHING = {"truth": "0", "sigma": 0, "n": 2, "test_size": 16}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")]


@pytest.fixture(autouse=True)
def _environment(program, monkeypatch, tmp_path):
    monkeypatch.setenv("BVSWEEP_PROGRAM", program)
    monkeypatch.chdir(tmp_path)


def booster():
    return GradientBoostingRegressor(n_estimators=20, learning_rate=1, warm_start=True)


def loss(estimator, **options):
    return bvsweep.run(estimator=estimator, **NOISE | options)["loss"].item()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Wrapper(booster()),
        lambda: Wrapper(make_pipeline(StandardScaler(), SGDRegressor(warm_start=True))),
        lambda: Wrapper(XGBRegressor(n_estimators=5, subsample=0.5)),
        lambda: LGBMRegressor(n_estimators=5, min_child_samples=3, verbose=-1),
        Solved,
    ],
    ids=["booster", "pipeline", "xgboost", "lightgbm", "own class"],
)
def test_a_model_that_saw_the_test_rows_scores_as_a_new_one(make):
    fitted = make().fit(X, Y)
    before = fitted.predict(X)
    assert loss(fitted) == loss(make()) == loss(lambda: fitted, ranks=2)
    np.testing.assert_array_equal(fitted.predict(X), before)


def outside(model):
    class Uses:
        def fit(self, X, y):
            model.fit(X, y)

        def predict(self, X):
            return model.predict(X)

    return Uses()


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: Descent().fit(X, Y), "Descent has weights already"),
        (lambda: Wrapper(Descent()).fit(X, Y), "Wrapper has weights already"),
        (lambda: outside(booster().fit(X, Y)), "GradientBoostingRegressor lives outside"),
        (lambda: outside(SGDRegressor(warm_start=True)), "SGDRegressor lives outside"),
        (lambda: outside(Descent()), "Descent lives outside"),
    ],
)
@pytest.mark.slow
def test_a_model_that_would_train_on_is_refused_with_the_function_to_give(make, fault):
    with pytest.raises(bvsweep.RunError, match=rf"(?s){fault}.*def make\(\):"):
        loss(make())


@pytest.mark.parametrize("make", [Ridge, lambda: SGDRegressor(random_state=1), Solved])
def test_a_model_outside_the_estimator_may_be_fitted_from_scratch(make):
    assert loss(outside(make().fit(X, Y))) == loss(make())


def test_a_frozen_part_keeps_its_fit():
    ridge = Ridge().fit(X, Y)
    expected = np.mean((ridge.predict(X[40:]) - Y[40:]) ** 2)
    assert loss(Wrapper(FrozenEstimator(ridge))) == pytest.approx(expected, rel=1e-12)


def voting(member, size, **options):
    return VotingRegressor([(str(number), member) for number in range(size)], **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda K: voting(Draw(), K),
        lambda K: voting(Draw("global"), K, n_jobs=2),
        lambda K: voting(Draw("entropy"), K),
        lambda K: voting(Draw("module"), K),
        lambda K: Committee(Draw(), K),
        lambda K: Committee(Draw(), K, "deepcopy"),
        lambda K: Committee(Draw(), K, "parameters"),
        lambda K: Committee(Draw(), K, "handed on"),
    ],
    ids=["references", "jobs", "entropy", "module", "clone", "deepcopy", "parameters", "handed on"],
)
def test_members_draw_apart_and_alike_on_any_ranks(make):
    one, two = (
        bvsweep.run(estimator=make, K=[1, 5], trials=300, ranks=ranks, **NOTHING)
        for ranks in (1, 2)
    )
    assert one["variance"].equals(two["variance"])
    variance, error = one["variance"].values.ravel(), one["variance_se"].values.ravel()
    assert np.all(np.abs(variance - [1, 1 / 5]) < 4 * error)
    assert np.all(error < 0.15 * variance)


@pytest.mark.parametrize(
    "make",
    [
        lambda K: voting(ExtraTreeRegressor(), K),
        lambda K: Committee(ExtraTreeRegressor(), K, "handed on"),
        lambda K: voting(XGBRegressor(n_estimators=2, subsample=0.5), K),
        lambda K: voting(
            LGBMRegressor(n_estimators=2, extra_trees=True, min_child_samples=2, verbose=-1), K
        ),
        lambda K: Committee(XGBRegressor(n_estimators=2, subsample=0.5), K, "parameters"),
    ],
    ids=["trees", "handed on", "xgboost", "lightgbm", "xgboost made in the fit"],
)
@pytest.mark.slow
def test_averaging_random_members_divides_their_own_variance(make):
    data = bvsweep.run(estimator=make, K=[1, 4], split_variance=True, **NOISE | {"trials": 100})
    own, error = (data[f"variance_learner{end}"].values.ravel() for end in ("", "_se"))
    assert abs(own[0] / 4 - own[1]) < 4 * np.hypot(error[0] / 4, error[1]) < own[0] / 2


def test_a_seed_that_the_user_sets_is_kept():
    data = bvsweep.run(estimator=voting(Draw(random_state=3), 2), trials=8, **NOTHING)
    assert data["bias2"].item() == pytest.approx(np.random.default_rng(3).normal() ** 2)
    assert data["variance"].item() == pytest.approx(0, abs=1e-20)


def test_processes_of_a_fits_own_are_said_not_to_repeat():
    with pytest.warns(bvsweep.BvsweepWarning, match="cannot be repeated"):
        loss(Forking())


def test_scikit_learns_settings_reach_the_workers_and_a_resume_checks_them():
    by_name = FunctionTransformer(lambda frame: frame[["x1"]])
    by_position = FunctionTransformer(lambda array: array[:, [1]])
    with sklearn.config_context(transform_output="pandas"):
        named = loss(make_pipeline(StandardScaler(), by_name, Ridge()), ranks=2)
        loss(Ridge(), output="a.h5")
    expected = loss(make_pipeline(StandardScaler(), by_position, Ridge()))
    assert named == pytest.approx(expected, rel=1e-12)
    with pytest.raises(bvsweep.InputError, match="transform_output=pandas"):
        loss(Ridge(), output="a.h5", resume=True, trials=16)
