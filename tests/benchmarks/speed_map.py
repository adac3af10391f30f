"""Times every learner beside its peer, on tables from 100 to 100,000 rows and 1 to 1,000 inputs.

Both fit nine tenths of the rows on one core, with AVX2, and predict the rest. bvsweep's time is its
result's `wall_time` for each trial, which leaves out starting and reading the table. A peer's is
its least processor time. Each cell of the table is the peer's time over bvsweep's; a star marks one
whose least losses differ by more than a fifth.

Usage: speed_map.py BUILD_DIR [LEARNER]...
"""

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import h5py
import map_peers
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import timed

CORE = max(os.sched_getaffinity(0))
SHAPES = [
    (rows, inputs)
    for rows in (100, 1000, 10_000, 100_000)
    for inputs in (1, 10, 100, 1000)
    if rows * inputs <= 1e7
]
PEER_SECONDS = 0.3  # that bvsweep's trials would take at the peer's pace


def write_tables(folder, rows, inputs):
    """The training rows and the test rows, with a target `y` and its class."""
    random = np.random.default_rng(0)
    x = random.random((rows, inputs)).round(6)
    y = np.sin(6 * x[:, 0]) + 2 * x[:, -1] * x[:, inputs // 2] + random.normal(0, 0.5, rows)
    table = pd.DataFrame(x).add_prefix("x").assign(y=y.round(6))
    table["label"] = (table["y"] > table["y"].median()).astype(int)
    parts = table[rows // 10 :], table[: rows // 10]
    for target, other in (("y", "label"), ("label", "y")):
        for name, part in zip(("train", "test"), parts, strict=True):
            part.drop(columns=other).to_csv(folder / f"{name}-{target}.csv", index=False)
    return parts


def time_peer(peer, train, test, target):
    x, points = (np.ascontiguousarray(part.filter(like="x")) for part in (train, test))
    turns = []
    while len(turns) < 5 and sum(turns) < 0.2:
        start = time.process_time()
        predictions = np.atleast_2d(peer(x, train[target].to_numpy(), points))
        turns.append(time.process_time() - start)
    return min(turns), ((predictions - test[target].to_numpy()) ** 2).mean(axis=1).min()


def ratio(build, folder, contest, train, test):
    target = "label" if contest.classifies else "y"
    inputs = train.shape[1] - 2
    if not contest.applies(len(train), inputs):
        return ""
    seconds, loss = time_peer(contest.peer, train, test, target)
    trials = int(np.clip(PEER_SECONDS / seconds, 3, 1000))
    command = [build / "bvsweep", "run", *contest.options(inputs).split(), "--target", target]
    command += ["--data", folder / f"train-{target}.csv", "--samples", len(train)]
    command += ["--test-data", folder / f"test-{target}.csv", "--groups", "none"]
    command += ["--metric", "brier"] * contest.classifies
    timed(
        [*command, "--trials", trials, "--force", "-o", folder / "own.h5"],
        {"BVSWEEP_ISA": "avx2"},
        CORE,
    )
    with h5py.File(folder / "own.h5") as file:
        own_seconds = file.attrs["wall_time"].item() / trials
        own_loss = file["loss"][()].min()
    # The few test rows of a small table cannot compare two random learners.
    disagrees = abs(own_loss / loss - 1) > 0.2 and len(test) >= 100
    return f"{float(f'{seconds / own_seconds:.2g}'):g}" + "*" * bool(disagrees)


def main(build, *names):
    contests = {name: map_peers.CONTESTS[name] for name in names or map_peers.CONTESTS}
    print("| Rows | Inputs |", " | ".join(contests), "|\n|" + "--:|" * (len(contests) + 2))
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1):
        warnings.simplefilter("ignore")  # of peers that stop at their limit of steps
        for rows, inputs in SHAPES:
            parts = write_tables(Path(temporary), rows, inputs)
            cells = [
                ratio(Path(build).resolve(), Path(temporary), contest, *parts)
                for contest in contests.values()
            ]
            print(f"| {rows:,} | {inputs:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
