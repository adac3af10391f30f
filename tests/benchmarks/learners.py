"""Times classifiers, boosting and smoothers beside their peers, and checks the answers.

bvsweep is timed as a whole process on one core, and keeps to AVX2. A peer is timed over its trials,
without its imports. They take turns, and each one's least processor time counts.

Usage: learners.py BUILD_DIR [WORKLOAD]...
"""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import h5py
import learners_peer as peer
import numpy as np
from timing import timed

CORE = max(os.sched_getaffinity(0))
REPEATS = 3
LOGITS = "+".join(f"x{i}" for i in range(1, 21))
CLASSES = f"--probability '1/(1+exp(-({LOGITS})/2))' --dim 20 --inputs normal:0:1"
FRIEDMAN = (
    "--truth '10*sin(pi*x1*x2) + 20*(x3-0.5)^2 + 10*x4 + 5*x5' --dim 10 --inputs uniform:0:1 "
    "--sigma 1 --learner boosting -K 10:300:10"
)
SINE = "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --sigma 0.3 --lambda log:1e-5:1e1:32"
BOOSTERS = ("lightgbm", "xgboost", "histograms", "gradient_boosting")

# The study, its n, its trials, and each peer's trials.
WORKLOADS = {
    "logistic": (f"{CLASSES} --lambda log:1e-2:1e2:20", 200, 4000, {"newton": 500}),
    "gini": (f"{CLASSES} --learner tree -K 1:10", 200, 8000, {"gini_tree": 500}),
    "boosting-200": (FRIEDMAN, 200, 600, dict.fromkeys(BOOSTERS, 8)),
    "boosting-2000": (FRIEDMAN, 2000, 100, dict.fromkeys(BOOSTERS[:3], 8)),
    "boosting-20000": (FRIEDMAN, 20000, 10, dict.fromkeys(BOOSTERS[:3], 4)),
    "kernel": (f"{SINE} --learner kernel --width 0.2 --intercept none", 200, 1500, {"eigh": 200}),
    "spline": (f"{SINE} --learner spline", 200, 5000, {"scipy_spline": 20}),
}


def largest_gap(folder, function, is_binned):
    """In standard errors. The two draw different trials, and different test points."""
    loss, trial_error, point_error = np.load(folder / f"{function}.npy")
    with h5py.File(folder / "result.h5") as file:
        own, own_error = (file[name][()].ravel() for name in ("loss", "loss_se"))
    binning = 0.01 * loss * is_binned
    return np.max(
        np.abs(own - loss)
        / np.sqrt(own_error**2 + trial_error**2 + 2 * point_error**2 + binning**2)
    )


def compare(build, folder, name):
    study, samples, trials, peers = WORKLOADS[name]
    command = [
        build / "bvsweep",
        "run",
        *shlex.split(study),
        "--samples",
        samples,
        "--trials",
        trials,
    ]
    command += ["--test-size", peer.POINTS, "-o", folder / "result.h5", "--force"]
    own_turns, peer_turns = [], {function: [] for function in peers}
    for _ in range(REPEATS):
        own_turns.append(timed(command, {"BVSWEEP_ISA": "avx2"}, CORE))
        for function, count in peers.items():
            script = [sys.executable, peer.__file__, function, samples, count, folder / function]
            peer_turns[function].append(float(timed(script, core=CORE).output))
    own = min(own_turns, key=lambda turn: turn.cpu_seconds)
    seconds = own.cpu_seconds / trials
    print(f"{name}: bvsweep {seconds * 1e6:,.0f} µs a trial, {own.megabytes:.0f} MB")
    gaps = {function: largest_gap(folder, function, function in BOOSTERS[:3]) for function in peers}
    for function, turns in peer_turns.items():
        timing = f"{min(turns) * 1e6:>10,.0f} µs {min(turns) / seconds:>7.1f}x"
        print(
            f"  {function:<18}{timing}   answers within {gaps[function]:.1f} standard errors",
            flush=True,
        )
    return max(gaps.values()) < 5


def main(build, *names):
    with tempfile.TemporaryDirectory() as folder:
        agreed = [compare(Path(build).resolve(), Path(folder), name) for name in names or WORKLOADS]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
