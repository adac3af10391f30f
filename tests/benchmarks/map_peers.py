"""The contests of `speed_map`. A peer returns its predictions, or P(y = 1), for each setting."""

from collections.abc import Callable
from dataclasses import dataclass

import lightgbm
import numpy as np
from scipy.interpolate import make_smoothing_spline
from sklearn import ensemble, linear_model, neighbors, neural_network, tree
from sklearn.metrics.pairwise import rbf_kernel

PENALTIES = np.geomspace(1e-2, 1e2, 10)
LASSO_PENALTIES = np.geomspace(1e-2, 1, 10)


@dataclass(frozen=True)
class Contest:
    options: Callable
    peer: Callable
    classifies: bool = False
    applies: Callable = lambda rows, inputs: True


def standardized(x, points):
    mean, deviation = x.mean(axis=0), x.std(axis=0)
    return (x - mean) / deviation, (points - mean) / deviation


def predictions(kinds, x, y, points, **options):
    """`kinds` are a regressor and a classifier."""
    if y.dtype.kind == "f":
        return kinds[0](**options).fit(x, y).predict(points)
    return kinds[1](**options).fit(x, y).predict_proba(points)[:, 1]


def shifted_solutions(gram, side):
    values, vectors = np.linalg.eigh(gram)
    return vectors @ ((side @ vectors)[:, None] / (values[:, None] + PENALTIES))


def ridge(x, y, points):
    x, points = standardized(x, points)
    if len(x) >= x.shape[1]:
        weights = shifted_solutions(x.T @ x, (y - y.mean()) @ x)
    else:
        weights = x.T @ shifted_solutions(x @ x.T, y - y.mean())
    return (points @ weights).T + y.mean()


def lasso(x, y, points):
    x, points = standardized(x, points)
    weights = linear_model.lasso_path(x, y - y.mean(), alphas=LASSO_PENALTIES[::-1])[1]
    return (points @ weights).T + y.mean()


def logistic(x, y, points):
    x, points = standardized(x, points)
    model = linear_model.LogisticRegression(warm_start=True)
    return [
        model.set_params(C=1 / penalty).fit(x, y).predict_proba(points)[:, 1]
        for penalty in PENALTIES[::-1]
    ]


def knn(x, y, points):
    x, points = standardized(x, points)
    search = neighbors.NearestNeighbors(algorithm="kd_tree" if x.shape[1] < 8 else "brute").fit(x)
    nearest = search.kneighbors(points, 30, return_distance=False)
    return (np.cumsum(y[nearest], axis=1) / np.arange(1, 31)).T


def cart(*data):
    return predictions(
        (tree.DecisionTreeRegressor, tree.DecisionTreeClassifier), *data, max_depth=8
    )


def split_inputs(inputs):
    return int(np.sqrt(inputs))


def forest(x, *rest):
    kinds = ensemble.RandomForestRegressor, ensemble.RandomForestClassifier
    return predictions(
        kinds, x, *rest, n_estimators=10, max_depth=8, max_features=split_inputs(x.shape[1])
    )


def boosting(x, y, points):
    options = {"max_depth": 3, "num_leaves": 8, "min_data_in_leaf": 1, "min_data_in_bin": 1}
    options |= {"num_threads": 1, "verbose": -1, "force_col_wise": True}
    options["objective"] = "l2" if y.dtype.kind == "f" else "binary"
    return lightgbm.train(options, lightgbm.Dataset(x, y), 100).predict(points)


def kernel(x, y, points):
    x, points = standardized(x, points)
    duals = shifted_solutions(rbf_kernel(x), y - y.mean())
    return (rbf_kernel(points, x) @ duals).T + y.mean()


def spline(x, y, points):
    places, which, copies = np.unique(x[:, 0], return_inverse=True, return_counts=True)
    means = np.bincount(which, y) / copies
    return [make_smoothing_spline(places, means, copies, lam)(points[:, 0]) for lam in (0.01, 1)]


def network(x, y, points):
    x, points = standardized(x, points)
    kinds = neural_network.MLPRegressor, neural_network.MLPClassifier
    options = {"hidden_layer_sizes": 32, "activation": "tanh", "alpha": 1, "shuffle": False}
    options |= {"batch_size": len(x), "learning_rate_init": 0.01, "max_iter": 50, "tol": 0}
    return predictions(
        kinds,
        x.astype(np.float32),
        y.astype(np.float32 if y.dtype.kind == "f" else int),
        points.astype(np.float32),
        **options,
    )


def given(options):
    return lambda inputs: "--learner " + options.format(split_inputs(inputs))


PATH = "--lambda log:1e-2:1e2:10"
BOTH = {
    "knn": ("knn -K 1:30", knn),
    "tree": ("tree -K 8", cart),
    "forest": ("forest -K 8 --trees 10 --split-inputs {}", forest),
    "boosting": ("boosting -K 100", boosting),
    "network": ("network -K 32 --lambda 1 --steps 50", network),
}
CONTESTS = {
    "ridge": Contest(given(f"ridge {PATH}"), ridge),
    "lasso": Contest(given("lasso --lambda log:1e-2:1:10"), lasso),
    "kernel": Contest(given(f"kernel {PATH}"), kernel, applies=lambda rows, inputs: rows <= 1000),
    "spline": Contest(
        given("spline --lambda 0.01,1"), spline, applies=lambda rows, inputs: inputs == 1
    ),
    **{name: Contest(given(options), peer) for name, (options, peer) in BOTH.items()},
    "logistic": Contest(given(f"logistic {PATH}"), logistic, True),
    **{
        f"{name}-classes": Contest(given(options), peer, True)
        for name, (options, peer) in BOTH.items()
    },
}
