"""The peers of `tree`, `forest` and `knn`, on Friedman's first function.

Saves each K's loss, and its standard errors from the trials and from the test points. Prints the
processor time of a trial.

Usage: trees_peer.py PEER TRIALS OUTPUT
"""

import sys
import time

import numpy as np

SAMPLES = 200
INPUTS = 10
POINTS = 1000
DEPTHS = 10
TREES = 50
NEIGHBOURS = 50


def friedman(x):
    wave = 10 * np.sin(np.pi * x[:, 0] * x[:, 1])
    return wave + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def node_values_by_depth(tree, values):
    """For each depth and node, the value of its ancestor at that depth."""
    inner = np.flatnonzero(tree.children_left >= 0)
    parents = np.zeros(tree.node_count, int)
    parents[tree.children_left[inner]] = parents[tree.children_right[inner]] = inner
    depths = tree.compute_node_depths() - 1
    ancestors = [np.arange(tree.node_count)]
    for depth in range(DEPTHS - 1, 0, -1):
        ancestors.append(np.where(depths > depth, parents[ancestors[-1]], ancestors[0]))
    return values[np.array(ancestors[::-1])]


def cut_tree(x, y, points, state, weights=None):
    """Grows one tree, and reads each depth's predictions off the ancestors of the leaves."""
    from sklearn.tree import DecisionTreeRegressor

    model = DecisionTreeRegressor(max_depth=DEPTHS, random_state=state)
    tree = model.fit(x, y, sample_weight=weights, check_input=False).tree_
    return node_values_by_depth(tree, tree.value[:, 0, 0]).take(tree.apply(points), axis=1)


def one_tree(x, y, points, state):
    return cut_tree(x.astype(np.float32), y, points.astype(np.float32), state)


def bagged_trees(x, y, points, state):
    x, points = x.astype(np.float32), points.astype(np.float32)
    draws = state.randint(SAMPLES, size=(TREES, SAMPLES))
    weights = (np.bincount(rows, minlength=SAMPLES).astype(float) for rows in draws)
    return sum(cut_tree(x, y, points, state, counts) for counts in weights) / TREES


def forest_by_depth(x, y, points, state):
    from sklearn.ensemble import RandomForestRegressor

    forests = (
        RandomForestRegressor(TREES, max_depth=depth, random_state=state)
        for depth in range(1, DEPTHS + 1)
    )
    return np.array([forest.fit(x, y).predict(points) for forest in forests])


def shifted_distances(x, points):
    distances = points @ (-2 * x.T)
    distances += np.sum(x * x, axis=1)
    return distances


def running_means(y, nearest):
    return (np.cumsum(y[nearest], axis=1) / np.arange(1, NEIGHBOURS + 1)).T


def argsort(x, y, points, _):
    return running_means(y, np.argsort(shifted_distances(x, points), axis=1)[:, :NEIGHBOURS])


def packed_sort(x, y, points, _):
    """Puts the row's number in the last bits of its distance, since `sort` outruns `argsort`."""
    distances = shifted_distances(x, points)
    bits = distances.view(np.int64)
    bits &= ~255
    bits |= np.arange(SAMPLES)
    distances.sort(axis=1)
    return running_means(y, bits[:, :NEIGHBOURS] & 255)


def main(peer, trials, output):
    predict = globals()[peer]
    state = np.random.RandomState(0)
    points = state.rand(POINTS, INPUTS)
    truth = friedman(points)
    predict(points[:SAMPLES], truth[:SAMPLES], points, state)  # for its imports
    by_point, by_trial = 0, []
    start = time.process_time()
    for _ in range(int(trials)):
        x = state.rand(SAMPLES, INPUTS)
        errors = predict(x, friedman(x) + state.randn(SAMPLES), points, state) - truth
        errors *= errors
        by_point += errors
        by_trial.append(errors.mean(axis=1))
    print((time.process_time() - start) / len(by_trial))
    trial_error = np.std(by_trial, axis=0, ddof=1) / np.sqrt(len(by_trial))
    point_error = np.std(by_point / len(by_trial), axis=1, ddof=1) / np.sqrt(POINTS)
    np.save(output, [np.mean(by_trial, axis=0) + 1, trial_error, point_error])


if __name__ == "__main__":
    main(*sys.argv[1:])
