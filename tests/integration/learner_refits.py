"""Refits the training sets that a result kept, for learners that are known by their predictions."""

import numpy as np
from numpy.testing import assert_allclose
from program_driver import BOOTSTRAP, write_table
from refit_oracle import training_sets

FRIEDMAN = "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5"


def tables(cli, train, test):
    """Writes two tables whose last column is the target, and returns the options that name them."""
    names = [*(f"x{i}" for i in range(1, train.shape[1])), "y"]
    write_table(cli.folder / "train.csv", names, train)
    write_table(cli.folder / "test.csv", names, test)
    return f"{BOOTSTRAP} --data train.csv --test-data test.csv --target y"


def smooth_rows(count, inputs, seed):
    """The inputs are exact in single precision, to which scikit-learn's trees round them."""
    random = np.random.default_rng(seed)
    x = random.integers(2**20, size=(count, inputs)) / 2**20
    y = np.sin(5 * x[:, 0]) + x[:, -1] * x.sum(axis=1) + random.normal(0, 0.3, count)
    return np.column_stack([x, y])


def refits(result, points, fit):
    """The predictions as (K, λ, trial, point), and the mean training loss as (K, λ).

    `fit(x, y, K, λ)` returns a function that predicts.
    """
    sets = training_sets(result)
    assert len(sets) == result.attrs["trials"]
    shape = len(result["K"]), len(result["lambda_"]), len(sets)
    predictions, train_losses = np.empty((*shape, len(points))), np.empty(shape)
    for k, penalty, trial in np.ndindex(shape):
        x, y = sets[trial]
        predict = fit(x, y, int(result["K"][k]), result["lambda_"][penalty])
        predictions[k, penalty, trial] = predict(points)
        train_losses[k, penalty, trial] = np.mean((predict(x) - y) ** 2)
    return predictions, train_losses.mean(axis=-1)


def assert_same_at_points(result, fit):
    predictions, train_loss = refits(result, result["pointwise/x"][:, None], fit)
    assert_allclose(result["fits/prediction"][0, 0, 0], predictions, 1e-10, 1e-12)
    assert_allclose(result["train_loss"][0, 0, 0], train_loss, 1e-10, 1e-20)


def assert_same_on_table(result, test, fit):
    predictions, train_loss = refits(result, test[:, :-1], fit)
    expected = {
        "loss": np.mean((predictions - test[:, -1]) ** 2, axis=(2, 3)),
        "bias2": np.mean((predictions.mean(axis=2) - test[:, -1]) ** 2, axis=2),
        "variance": np.mean(predictions.var(axis=2), axis=2),
        "train_loss": train_loss,
    }
    for name, values in expected.items():
        assert_allclose(result[name][0, 0, 0], values, 1e-9, 1e-20, err_msg=name)
