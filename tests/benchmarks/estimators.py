"""Times --estimator beside a plain Python loop of the same fits and predictions.

Each is a whole process, with its start. They take turns, and each one's fastest turn counts. Then
they share the cores at the same time. A drift in the machine's pace is then alike for both, so
their processor times show a few per cent that turns cannot.

Usage: estimators.py BUILD_DIR [ESTIMATOR...]
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from timing import timed

HERE = Path(__file__).parent
CORES = sorted(os.sched_getaffinity(0))[-2:]
REPEATS = 3
TRAINING_ROWS, TEST_ROWS, INPUTS = 200, 100, 5

# The expression, its values of K, and the trials for one core.
ESTIMATORS = {
    "tree": ("sklearn.tree.DecisionTreeRegressor(max_depth=K)", "2,4,6,8", 2048),
    "pipeline": (
        "sklearn.pipeline.make_pipeline("
        "sklearn.preprocessing.PolynomialFeatures(K), sklearn.linear_model.Ridge())",
        "1,2,3",
        2048,
    ),
    "boosting": ("sklearn.ensemble.GradientBoostingRegressor(n_estimators=K)", "10,30", 256),
}


def write_tables(folder):
    rng = np.random.default_rng(0)
    header = ",".join([*(f"x{i}" for i in range(INPUTS)), "y"])
    for name, rows in (("training.csv", TRAINING_ROWS), ("test.csv", TEST_ROWS)):
        x = rng.uniform(size=(rows, INPUTS))
        y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 5 * x[:, 2] + rng.normal(size=rows)
        np.savetxt(folder / name, np.c_[x, y], delimiter=",", header=header, comments="")


def side_by_side(commands, cores):
    """Seconds on the clock and on the processors, and what the first command printed."""

    def processor_seconds():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = np.array([time.perf_counter(), processor_seconds()])
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda command, core: timed(command, core=core), commands, cores))
    return np.array([time.perf_counter(), processor_seconds()]) - start, runs[0].output


def processor_seconds_of(command, core):
    return timed(command, core=core).cpu_seconds


def compare(name, ranks, build, folder):
    expression, sizes, trials = ESTIMATORS[name]
    tables, result = (folder / "training.csv", folder / "test.csv"), folder / "result.h5"
    own = [build / "bvsweep", "run", "--data", tables[0], "--test-data", tables[1], "--target", "y"]
    own += ["--resample", "bootstrap"]
    own += ["--estimator", expression, "-K", sizes, "--trials", trials * ranks]
    own += ["--python", sys.executable, "-o", result, "--force"]
    if ranks > 1:
        own = ["mpirun", "-n", ranks, *own]
    loop = [sys.executable, HERE / "loop_peer.py", expression, sizes, trials, *tables]
    own_turns, loop_turns = [], []
    for _ in range(REPEATS):
        own_turns.append(side_by_side([own], [CORES[0] if ranks == 1 else None])[0])
        seconds, printed = side_by_side([loop] * ranks, CORES)
        loop_turns.append(seconds)
    own_best, loop_best = np.min(own_turns, axis=0), np.min(loop_turns, axis=0)
    with ThreadPoolExecutor(1 + ranks) as pool:
        cores = [CORES[0] if ranks == 1 else None, *CORES]
        shared = list(pool.map(processor_seconds_of, [own, *[loop] * ranks], cores))
    with h5py.File(result) as file:
        losses, errors = file["loss"][()].ravel(), file["loss_se"][()].ravel()
    gap = np.max(np.abs(losses - np.array(printed.split(), float)) / errors) / np.sqrt(1 + ranks)
    print(
        f"{name}, {ranks} rank(s): {loop_best[1] / ranks / trials / len(losses) * 1e3:.2f} ms a "
        f"fit; bvsweep {own_best[0]:.1f} s, loop {loop_best[0]:.1f} s, ratio "
        f"{own_best[0] / loop_best[0]:.3f} (in processor time {own_best[1] / loop_best[1]:.3f}, "
        f"and on shared cores {shared[0] / sum(shared[1:]):.3f}); "
        f"answers within {gap:.1f} standard errors",
        flush=True,
    )
    return gap < 5


def main(build, *names):
    with tempfile.TemporaryDirectory() as temporary:
        write_tables(Path(temporary))
        agreed = [
            compare(name, ranks, Path(build).resolve(), Path(temporary))
            for name in names or ESTIMATORS
            for ranks in (1, 2)
        ]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
