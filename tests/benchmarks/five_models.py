"""Five models with their defaults on 20,000 rows of 10 inputs, beside a scikit-learn script.

The script makes the same fits, with paths and shared searches, and reads every depth off one tree.
It does one fold on one core, and its processor time is scaled to all folds and trials.

Usage: five_models.py BUILD_DIR
"""

import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from map_peers import knn, standardized
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import lasso_path
from sklearn.tree import DecisionTreeRegressor
from table_calibration import friedman
from threadpoolctl import threadpool_limits
from timing import timed
from trees_peer import node_values_by_depth

ROWS, FOLDS = 20_000, 10


def ridge(x, y, points, penalties):
    x, points = standardized(x, points)
    values, vectors = np.linalg.eigh(x.T @ x)
    return (y @ x @ vectors / (values + penalties[:, None])) @ (points @ vectors).T + y.mean()


def lasso(x, y, points, penalties):
    x, points = standardized(x, points)
    weights = lasso_path(x, y - y.mean(), alphas=penalties[::-1], precompute=True)[1]
    return (points @ weights).T + y.mean()


def by_depth(trees, points):
    points = points.astype(np.float32)
    return np.mean(
        [
            node_values_by_depth(own.tree_, own.tree_.value.ravel())[:, own.apply(points)]
            for own in trees
        ],
        axis=0,
    )


PEERS_OF_MODELS = {
    "ridge": ridge,
    "lasso": lasso,
    "knn": lambda x, y, points, _: knn(x, y, points),
    "tree": lambda x, y, points, _: by_depth(
        [DecisionTreeRegressor(max_depth=12).fit(x, y)], points
    ),
    "forest": lambda x, y, points, _: by_depth(
        RandomForestRegressor(max_depth=12).fit(x, y), points
    ),
}


def one_fold(peer, x, y, penalties):
    """Its time, and the least loss at the whole pool with its standard error."""
    pool = ROWS - ROWS // FOLDS
    start = time.process_time()
    for rows in (slice(pool // 2), slice(pool // 2, pool), slice(pool)):
        losses = (peer(x[rows], y[rows], x[pool:], penalties) - y[pool:]) ** 2
    best = losses[losses.mean(axis=1).argmin()]
    return time.process_time() - start, best.mean(), best.std() / np.sqrt(len(best))


def main(build):
    x, y = friedman(np.random.default_rng(0), ROWS)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        table, names = Path(folder) / "table.csv", ",".join("abcdefghijy")
        np.savetxt(table, np.column_stack([x, y]), delimiter=",", header=names, comments="")
        study = ["--data", table, "--target", "y", "--learner", ",".join(PEERS_OF_MODELS)]
        command = [Path(build).resolve() / "bvsweep", "run", *study, "--ranks", 2]
        own = timed([*command, "-o", f"{folder}/own.h5"], {"BVSWEEP_ISA": "avx2"})
        peer_seconds, gaps = 0, []
        with h5py.File(f"{folder}/own.h5") as file:
            for name, peer in PEERS_OF_MODELS.items():
                model = file["models"][name]
                seconds, loss, error = one_fold(peer, x, y, model["lambda_"][()])
                peer_seconds += seconds * FOLDS * model.attrs["trials"].item()
                gaps.append(abs(model["loss"][()].min() - loss) / error)
    print(f"bvsweep: {own.seconds:.0f} s on two ranks, {own.cpu_seconds:.0f} s of processor time")
    print(f"scikit-learn: {peer_seconds:.0f} s, {peer_seconds / own.cpu_seconds:.1f} times as much")
    print(f"answers within {max(gaps):.1f} standard errors")
    if max(gaps) > 5:
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
