"""Measures how time and memory scale with ranks and with the study, and models many ranks.

Usage: scaling.py BUILD_DIR
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
from timing import timed

MANY_TRIALS = ["--trials", 300_000]
TWO_RANK_STUDIES = {
    "many trials": f"--trials {MANY_TRIALS[1]}",
    "5 trials, 6,400 cells": "--basis gaussian --samples 2000 -K 2:400:2 --trials 5",
    "8 trials, 25,600 cells": "--samples 500 -K 1:100 --lambda log:1e-3:1e2:256 --trials 8",
    "8 trials, 102,400 cells": "--samples 500 -K 1:200 --lambda log:1e-3:1e2:512 --trials 8",
}
TURNS = 5  # the runs alternate, because a machine's pace drifts
CORES = sorted(os.sched_getaffinity(0))[:2]

# The model's assumptions: a commodity interconnect, the default checkpoint interval, and about half
# of the last and shortest assignment spent waiting. The sums are reduced before they are packed.
BANDWIDTH, CHECKPOINT_SECONDS, PLAIN_OVER_PACKED = 1e9, 300, 3


class Runner:
    def __init__(self, build, folder):
        self.program, self.result = Path(build).resolve() / "bvsweep", Path(folder) / "result.h5"

    def __call__(self, arguments, ranks=None):
        launcher = ["mpirun", "-n", ranks, "--bind-to", "core"] if ranks else []
        return self.timed(launcher, arguments, self.result)

    def side_by_side(self, arguments):
        """The mean time of two separate one-rank runs at once, which is the machine's own limit."""

        def on(core):
            launcher = ["taskset", "-c", core, "mpirun", "-n", 1, "--bind-to", "none"]
            return self.timed(launcher, arguments, self.result.with_stem(str(core))).seconds

        with ThreadPoolExecutor() as pool:
            return statistics.mean(pool.map(on, CORES))

    def timed(self, launcher, arguments, result):
        result.unlink(missing_ok=True)  # or the run would pay for removing the last one's
        return timed([*launcher, self.program, "run", *arguments, "-o", result])


def median_and_range(values, form):
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def two_ranks(run):
    for name, options in TWO_RANK_STUDIES.items():
        arguments = options.split()
        plain, shared = [], []
        for _ in range(TURNS):
            one, two = run(arguments, 1).seconds, run(arguments, 2).seconds
            plain.append(one / two / 2)
            shared.append(run.side_by_side(arguments) / two / 2)
        print(
            f"{name}: 2 ranks reach {median_and_range(plain, '.0%')} against a run alone, "
            f"{median_and_range(shared, '.0%')} against two runs side by side",
            flush=True,
        )


def slow_rank(run):
    hog = ["taskset", "-c", str(CORES[1]), "sha256sum", "/dev/zero"]
    hogs = [subprocess.Popen(hog) for _ in range(3)]
    try:
        speedups = [run(MANY_TRIALS, 1).seconds / run(MANY_TRIALS, 2).seconds for _ in range(TURNS)]
    finally:
        for process in hogs:
            process.kill()
            process.wait()
    print(
        f"one of 2 ranks at quarter speed: {median_and_range(speedups, '.2f')} times one rank; "
        "ideal 1.25, even split 0.5"
    )


def tenfold(run):
    for option, small, large, trials in (
        ("--trials", 50_000, 500_000, []),
        ("--samples", 1000, 10_000, ["--trials", 4096]),
        ("--lambda", "log:1e-4:1e2:32", "log:1e-4:1e2:320", ["--trials", 20_480]),
    ):
        before, after = run([option, small, *trials]), run([option, large, *trials])
        print(
            f"10x {option}: {after.seconds / before.seconds:.1f}x the time, "
            f"{before.megabytes:.0f} MB to {after.megabytes:.0f} MB"
        )


def model(run):
    start_and_save = run(["--trials", 64], 1).seconds
    trial = (run(MANY_TRIALS, 1).seconds - start_and_save) / MANY_TRIALS[1]
    with h5py.File(run.result) as file:
        state = PLAIN_OVER_PACKED * file["state/body_packed"].nbytes
    print(
        f"model, from {trial * 1e6:.1f} µs a trial, {state / 1e6:.1f} MB of sums "
        f"and {start_and_save:.2f} s to start and save:"
    )
    for ranks in (1000, 10_000):
        depth = math.ceil(math.log2(ranks))
        waiting = max(0.25, 2.5e-4 * ranks) / 32
        exchange = start_and_save + depth * state / BANDWIDTH
        steady = 1 + exchange / CHECKPOINT_SECONDS
        compute = 1e9 * trial / ranks
        whole = compute * steady + waiting + exchange
        print(
            f"  {ranks:,} ranks: {1 / steady:.0%} in a long run, "
            f"{compute / whole:.0%} for 1e9 trials ({compute:.1f} s a rank)"
        )


def main(build):
    with tempfile.TemporaryDirectory() as folder:
        for measure in (two_ranks, slow_rank, tenfold, model):
            measure(Runner(build, folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
