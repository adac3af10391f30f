"""The peers of learners.py. Each maps training sets to predictions, as (trial, cell, point).

Saves each cell's loss, and its standard errors from the trials and from the test points. Prints the
processor time of a trial.

Usage: learners_peer.py PEER SAMPLES TRIALS OUTPUT
"""

import sys
import time

import numpy as np
from trees_peer import friedman, node_values_by_depth

POINTS = 1000
BATCH = 20
ROUNDS = np.arange(10, 301, 10)
PENALTIES = np.geomspace(1e-5, 10, 32)


def each_trial(function):
    return lambda x, y, points: np.array(
        [function(*rows, points) for rows in zip(x, y, strict=True)]
    )


def newton(x, y, points):
    """All trials of a batch at once, each λ from the solution of the last. Gives votes."""
    x, points = (np.insert(rows, 0, 1, axis=-1) for rows in (x, points))
    across = np.ascontiguousarray(x.mT)
    weights, path = np.zeros((len(x), x.shape[-1], 1)), []
    for penalty in np.geomspace(100, 0.01, 20):
        ridge = np.diag(penalty * (np.arange(x.shape[-1]) > 0))
        step = np.inf
        while np.max(np.abs(step)) > 1e-4:
            p = 1 / (1 + np.exp(-x @ weights))
            hessian = (across * (p * (1 - p)).mT) @ x + ridge
            step = np.linalg.solve(hessian, across @ (p - y[..., None]) + ridge @ weights)
            weights = weights - step
        path.append(weights[..., 0])
    return np.stack(path[::-1], axis=1) @ points.T > 0


@each_trial
def gini_tree(x, y, points):
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=10).fit(x.astype("f"), y, check_input=False).tree_
    votes = (np.sign(tree.value[:, 0, 1] - 0.5) + 1) / 2
    return node_values_by_depth(tree, votes).take(tree.apply(points.astype("f")), axis=1)


@each_trial
def lightgbm(x, y, points):
    import lightgbm

    options = {"max_depth": 3, "num_leaves": 8, "min_data_in_leaf": 1, "min_data_in_bin": 1}
    options |= {"num_threads": 1, "verbose": -1, "force_col_wise": True}
    model = lightgbm.train(options, lightgbm.Dataset(x, y), ROUNDS[-1])
    return np.cumsum([model.predict(points, end - 10, 10) for end in ROUNDS], axis=0)


@each_trial
def xgboost(x, y, points):
    import xgboost

    options = {"max_depth": 3, "eta": 0.1, "lambda": 0, "base_score": y.mean(), "nthread": 1}
    model = xgboost.train(options, xgboost.DMatrix(x, y), ROUNDS[-1])
    parts = [model.inplace_predict(points, (end - 10, end)) - y.mean() for end in ROUNDS]
    return np.cumsum(parts, axis=0) + y.mean()


@each_trial
def histograms(x, y, points):
    from sklearn.ensemble import HistGradientBoostingRegressor

    model = HistGradientBoostingRegressor(
        max_iter=ROUNDS[-1], max_depth=3, min_samples_leaf=1, early_stopping=False
    )
    return list(model.fit(x, y).staged_predict(points))[9::10]


@each_trial
def gradient_boosting(x, y, points):
    from sklearn.ensemble import GradientBoostingRegressor

    return list(
        GradientBoostingRegressor(n_estimators=ROUNDS[-1]).fit(x, y).staged_predict(points)
    )[9::10]


@each_trial
def eigh(x, y, points):
    values, vectors = np.linalg.eigh(np.exp(-12.5 * (x - x.T) ** 2))
    weights = (y @ vectors / (values + PENALTIES[:, None])) @ vectors.T
    kernel = x - points.T
    kernel *= kernel
    kernel *= -12.5
    return weights @ np.exp(kernel, out=kernel)


@each_trial
def scipy_spline(x, y, points):
    from scipy.interpolate import make_smoothing_spline

    order = np.argsort(x[:, 0])
    return [
        make_smoothing_spline(x[order, 0], y[order], lam=lam)(points[:, 0]) for lam in PENALTIES
    ]


def problem_of(peer, random):
    """How to draw inputs, the truth, and the noise's deviation, which classes lack."""
    if peer in ("newton", "gini_tree"):
        return (
            lambda m: random.normal(size=(m, 20)),
            lambda x: 1 / (1 + np.exp(-x.sum(1) / 2)),
            None,
        )
    if peer in ("eigh", "scipy_spline"):
        return lambda m: random.random((m, 1)), lambda x: np.sin(2 * np.pi * x[:, 0]), 0.3
    return lambda m: random.random((m, 10)), friedman, 1


def main(peer, samples, trials, output):
    random = np.random.default_rng(0)
    draw, truth_at, sigma = problem_of(peer, random)
    points = draw(POINTS)
    truth = truth_at(points)

    def losses(count, size):
        x = draw(count * size)
        y = truth_at(x)
        y = y + sigma * random.normal(size=len(y)) if sigma else 1.0 * (random.random(len(y)) < y)
        fits = globals()[peer](x.reshape(count, size, -1), y.reshape(count, size), points)
        return (fits - truth) ** 2 + sigma**2 if sigma else truth + fits * (1 - 2 * truth)

    losses(1, 200)  # for its imports
    by_point, by_trial = 0, []
    start = time.process_time()
    for first in range(0, int(trials), BATCH):
        batch = losses(min(BATCH, int(trials) - first), int(samples))
        by_point += batch.sum(axis=0)
        by_trial += list(batch.mean(axis=2))
    print((time.process_time() - start) / len(by_trial))
    trial_error = np.std(by_trial, axis=0, ddof=1) / np.sqrt(len(by_trial))
    point_error = np.std(by_point / len(by_trial), axis=1, ddof=1) / np.sqrt(POINTS)
    np.save(output, [np.mean(by_trial, axis=0), trial_error, point_error])


if __name__ == "__main__":
    main(*sys.argv[1:])
