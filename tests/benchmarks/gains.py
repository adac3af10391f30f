"""Times this build beside an older one, each as a whole process on one core.

They take turns on the same vector path, and the median of the turns' ratios counts. Both make the
same draws, so their reliable cells must agree to rounding. BVSWEEP_ISA chooses the path.

Usage: gains.py BUILD_DIR OLD_PROGRAM [WORKLOAD...]
"""

import os
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
from timing import timed
from workloads import MAIN, NEARBY, REFERENCE, write_table

CORE = max(os.sched_getaffinity(0))
REPEATS = 5
HARD_FITS = "--basis polynomial -K 0:40 --samples 10,30,300 --trials 64"


def studies(table):
    """The options and the environment of each."""
    named = {
        name: ([*workload.arguments(table), "--trials", workload.trials], workload.environment)
        for name, workload in (MAIN | NEARBY).items()
    }
    tuned = replace(REFERENCE, lambdas=REFERENCE.lambdas[1:]).arguments(table)
    return named | {
        "hard fits": (HARD_FITS.split(), {}),
        "loo": ([*tuned, "--tune=loo", "--trials", 30_000], {}),
    }


def largest_gap(results):
    with h5py.File(results[0]) as old, h5py.File(results[1]) as new:
        reliable = (old["caution"][()] == 0) & (new["caution"][()] == 0)
        return np.max(np.abs(new["loss"][()] / old["loss"][()] - 1), where=reliable, initial=0)


def compare(name, options, environment, programs, folder):
    results = [folder / "old.h5", folder / "new.h5"]
    turns = [
        [
            timed([program, "run", *options, "-o", result, "--force"], environment, CORE)
            for program, result in zip(programs, results, strict=True)
        ]
        for _ in range(REPEATS)
    ]
    old, new = (min(own, key=lambda turn: turn.seconds) for own in zip(*turns, strict=True))
    gains = [before.seconds / after.seconds for before, after in turns]
    gap = largest_gap(results)
    print(
        f"{name}: {statistics.median(gains):.2f}x ({min(gains):.2f} to {max(gains):.2f}); "
        f"at best {old.seconds:.2f} s to {new.seconds:.2f} s; "
        f"{old.megabytes:.0f} MB to {new.megabytes:.0f} MB; losses within {gap:.0e}",
        flush=True,
    )
    return gap < (1e-3 if name == "hard fits" else 1e-6)  # reliable cells promise four digits


def main(build, old_program, *names):
    programs = [old_program, Path(build).resolve() / "bvsweep"]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        known = studies(write_table(folder))
        agreed = [compare(name, *known[name], programs, folder) for name in names or known]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
