"""Fresh fits and seeded draws with the real CatBoost, skorch and Keras."""

import copy
import os

import keras
import numpy as np
import pytest
import torch
from catboost import CatBoostRegressor
from sklearn.ensemble import VotingRegressor
from skorch import NeuralNetRegressor

import bvsweep
from bvsweep.sending.digest import Digest

ROWS = np.random.default_rng(0).normal(size=(60, 4))
X, Y = ROWS[:, :3], ROWS[:, 3]
NOISE = {"data": X[:30], "target": Y[:30], "test_data": X[30:], "test_target": Y[30:]}
NOISE |= {"resample": "bootstrap", "trials": 8}
pytestmark = pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")


@pytest.fixture(autouse=True)
def _environment(program, monkeypatch, tmp_path):
    monkeypatch.setenv("BVSWEEP_PROGRAM", program)
    monkeypatch.chdir(tmp_path)


def run(estimator, **options):
    return bvsweep.run(estimator=estimator, split_variance=True, **NOISE | options)


def assert_random_and_alike_on_any_ranks(estimator):
    one, two = run(estimator), run(estimator, ranks=2)
    assert one["variance_learner"].item() > 1e-4
    assert one["loss"].equals(two["loss"])


def assert_refused(estimator, example, **options):
    with pytest.raises(bvsweep.RunError, match=rf"(?s)fresh one.*def make\(\):.*{example}"):
        run(estimator, **options)


def catboost(**options):
    return CatBoostRegressor(iterations=5, learning_rate=0.5, depth=2, verbose=0, **options)


def test_catboost_is_seeded_anew_and_leaves_no_folder():
    assert_random_and_alike_on_any_ranks(catboost())
    assert run(catboost(random_seed=1))["variance_learner"].item() < 1e-20
    assert os.listdir() == []


def test_a_fitted_catboost_scores_as_a_new_one():
    assert run(catboost().fit(X, Y))["loss"].equals(run(catboost())["loss"])


def test_catboosts_in_an_ensemble_draw_apart():
    member = catboost()
    data = run(
        lambda K: VotingRegressor([(str(i), member) for i in range(K)]), K=[1, 4], trials=100
    )
    own, error = (data[f"variance_learner{end}"].values.ravel() for end in ("", "_se"))
    assert abs(own[0] / 4 - own[1]) < 4 * np.hypot(error[0] / 4, error[1]) < own[0] / 2


def skorch_makers():
    """Local, so that the workers need not import this file, and so every framework."""

    class Net(torch.nn.Sequential):
        def __init__(self):
            layers = torch.nn.Linear(3, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1)
            super().__init__(*layers, torch.nn.Flatten(0))
            self.double()

    return Net, lambda module, **options: NeuralNetRegressor(
        module, max_epochs=2, train_split=None, verbose=0, **options
    )


Net, regressor = skorch_makers()


@pytest.mark.parametrize(
    "make",
    [
        lambda: regressor(Net),
        lambda: regressor(Net, warm_start=True).fit(X, Y),
        lambda: lambda: regressor(Net()),
    ],
    ids=["class", "fitted", "function"],
)
def test_skorch_draws_its_weights_anew(make):
    assert_random_and_alike_on_any_ranks(make())


def test_a_fitted_skorch_scores_as_a_new_one():
    fitted = regressor(Net, warm_start=True).fit(X, Y)
    assert run(fitted)["loss"].equals(run(regressor(Net, warm_start=True))["loss"])


def test_one_module_for_all_fits_is_refused():
    net = Net()
    assert_refused(lambda lambda_: regressor(net, lr=lambda_), "skorch", lambda_=0.1)
    assert_refused(regressor(net), "skorch")
    assert_refused(lambda: regressor(copy.deepcopy(net)), "skorch")


def test_frozen_layers_may_be_shared():
    base = torch.nn.Linear(3, 3).double().requires_grad_(False)
    assert_random_and_alike_on_any_ranks(lambda: regressor(torch.nn.Sequential(base, Net())))


def test_a_tensor_counts_by_its_values():
    first, same, other = (Digest(torch.full([3], value)).text for value in (1.0, 1.0, 2.0))
    assert first == same != other


@pytest.fixture
def make_keras():
    def make():
        layers = keras.layers.Dense(8, "relu"), keras.layers.Dropout(0.5), keras.layers.Dense(1)
        model = keras.Sequential(list(layers))
        model.compile("sgd", "mse", run_eagerly=True)
        return model

    return make


def test_a_function_makes_keras_models_anew(make_keras):
    assert_random_and_alike_on_any_ranks(make_keras)


@pytest.mark.parametrize("state", ["new", "built", "fitted"])
def test_a_keras_model_is_refused(make_keras, state):
    model = make_keras()
    if state == "built":
        model.build((None, 3))
    if state == "fitted":
        model.fit(X, Y, verbose=0)
    assert_refused(model, "keras.Sequential")


def test_a_keras_model_within_or_beside_a_class_is_refused(make_keras):
    model = make_keras()
    model.fit(X, Y, verbose=0)

    class Within:
        def __init__(self, model):
            self.model = model

        def fit(self, X, y):
            self.model.fit(X, y, verbose=0)

        def predict(self, X):
            return self.model.predict(X, verbose=0)

    class Beside:
        def fit(self, X, y):
            model.fit(X, y, verbose=0)

        def predict(self, X):
            return model.predict(X, verbose=0)

    assert_refused(Within(model), "keras.Sequential")
    assert_refused(Beside(), "keras.Sequential")
