"""A default forest on 20,000 rows of 10 inputs, beside scikit-learn doing the same fits."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from table_calibration import friedman
from timing import timed

ROWS, TRIALS, FOLDS = 20_000, 3, 10


def peer_seconds(x, y):
    """One fold's three fits at full depth, on one core, scaled to all folds and trials."""
    pool = ROWS - ROWS // FOLDS
    start = time.process_time()
    for rows in (slice(pool), slice(pool // 2), slice(pool // 2, pool)):
        RandomForestRegressor(100).fit(x[rows], y[rows]).predict(x[pool:])
    return (time.process_time() - start) * TRIALS * FOLDS


def main():
    x, y = friedman(np.random.default_rng(0), ROWS)
    with tempfile.TemporaryDirectory() as folder:
        table, names = Path(folder) / "table.csv", ",".join("abcdefghijy")
        np.savetxt(table, np.column_stack([x, y]), delimiter=",", header=names, comments="")
        study = ["--data", table, "--target", "y", "--learner", "forest", "-o", f"{folder}/f.h5"]
        own = timed(["mpirun", "-n", "2", Path(sys.argv[1]) / "bvsweep", "run", *study])
    peer = peer_seconds(x, y)
    print(f"bvsweep: {own.seconds:.0f} s on two ranks, {own.cpu_seconds:.0f} s of processor time")
    print(f"scikit-learn: {peer:.0f} s, {peer / own.cpu_seconds:.1f} times as much")


if __name__ == "__main__":
    main()
