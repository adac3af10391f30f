"""Times neighbours, a wide forest and a wide elastic net at real sizes, beside their peers.

A fit takes nine tenths of the rows, and predicts the rest. bvsweep also finds its training loss,
and the peers do not. It is timed as a whole process on one core, with AVX2, and a peer without its
imports. They take turns, and each one's least processor time counts.

Usage: real_sizes.py BUILD_DIR [WORKLOAD]...
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from scipy.spatial import cKDTree
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import enet_path
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
from timing import timed
from trees_peer import friedman

CORE = max(os.sched_getaffinity(0))
REPEATS = 3
TRUTH = "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2"


def running_means(y, nearest):
    return (np.cumsum(y[nearest], axis=1) / np.arange(1, 31)).T


def brute_force(x, y, points):
    search = NearestNeighbors(n_neighbors=30, algorithm="brute").fit(x)
    return running_means(y, search.kneighbors(points, return_distance=False))


def k_d_tree(x, y, points):
    return running_means(y, cKDTree(x).query(points, 30)[1])


def forest(x, y, points):
    return RandomForestRegressor(max_depth=12, max_features=10).fit(x, y).predict(points)[None]


# The rows, the inputs, bvsweep's options and trials, and the peer.
WORKLOADS = {
    "knn-10": (20_000, 10, "knn -K 1:30", 100, brute_force),
    "knn-3": (100_000, 3, "knn -K 1:30", 30, k_d_tree),
    "knn-200": (5_000, 200, "knn -K 1:30", 100, brute_force),
    "forest": (2_000, 1000, "forest -K 12 --split-inputs 10", 4, forest),
}


def compare(build, folder, name):
    rows, inputs, learner, trials, peer = WORKLOADS[name]
    random, tested = np.random.default_rng(0), rows // 10
    x = random.random((rows, inputs))
    truth = friedman(np.pad(x[:, :3], [(0, 0), (0, 2)]))
    y = truth + random.normal(size=rows)
    command = [build / "bvsweep", "run", "--truth", TRUTH, "--dim", inputs, "--sigma", 1]
    command += ["--inputs", "uniform:0:1", "--samples", rows - tested, "--test-size", tested]
    command += [
        "--learner",
        *learner.split(),
        "--trials",
        trials,
        "--force",
        "-o",
        folder / "own.h5",
    ]
    own_turns, peer_turns = [], []
    for _ in range(REPEATS):
        own_turns.append(timed(command, {"BVSWEEP_ISA": "avx2"}, CORE).cpu_seconds / trials)
        start = time.process_time()
        losses = (peer(x[tested:], y[tested:], x[:tested]) - truth[:tested]) ** 2 + 1
        peer_turns.append(time.process_time() - start)
    with h5py.File(folder / "own.h5") as file:
        gaps = (file["loss"][()].ravel() - losses.mean(axis=1)) / losses.std(axis=1)
    gap = np.abs(gaps).max() * np.sqrt(tested / 2)
    return report(name, min(own_turns), min(peer_turns), peer.__name__, gap)


def elastic_net(build, folder, _name):
    rows, inputs, slopes, trials = 200, 5000, 5, 40
    penalties = np.geomspace(1e-3, 10, 26)
    command = [build / "bvsweep", "run", "--learner", "lasso", "--l1-ratio", 0.1, "--sigma", 1]
    command += ["--beta", f"rep:1:{slopes},rep:0:{inputs - slopes}", "--inputs", "normal:0:1"]
    command += ["--samples", rows, "--lambda", "log:1e-3:1e1:26", "--trials", trials]
    command += ["--force", "-o", folder / "own.h5"]
    random, beta = np.random.default_rng(0), np.arange(inputs) < slopes
    own_turns, peer_turns, losses = [], [], []
    for _ in range(REPEATS):
        own_turns.append(timed(command, {"BVSWEEP_ISA": "avx2"}, CORE).cpu_seconds / trials)
        x = np.asfortranarray(random.normal(size=(rows, inputs)))
        y = x @ beta + random.normal(size=rows)
        start = time.process_time()
        means = x.mean(axis=0)
        weights = enet_path(x - means, y - y.mean(), l1_ratio=0.1, alphas=penalties[::-1])[1].T
        peer_turns.append(time.process_time() - start)
        losses.append(1 + (y.mean() - weights @ means) ** 2 + ((weights - beta) ** 2).sum(axis=1))
    with h5py.File(folder / "own.h5") as file:
        gaps = file["loss"][()].ravel() - np.mean(losses, axis=0)[::-1]
        gap = np.abs(gaps / file["loss_se"][()].ravel()).max() / np.sqrt(1 + trials / REPEATS)
    return report("elastic-net", min(own_turns), min(peer_turns), "enet_path", gap)


def report(name, seconds, peer_seconds, peer, gap):
    print(
        f"{name}: {seconds * 1e3:,.0f} ms a fit, {peer_seconds / seconds:.2f}x {peer}; "
        f"answers within {gap:.1f} standard errors",
        flush=True,
    )
    return gap < 5


def main(build, *names):
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        agreed = [
            (compare if name in WORKLOADS else elastic_net)(
                Path(build).resolve(), Path(folder), name
            )
            for name in names or [*WORKLOADS, "elastic-net"]
        ]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
