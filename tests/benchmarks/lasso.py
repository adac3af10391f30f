"""Times the lasso and leave-one-out tuning beside their peers, and checks the answers.

Each program is a whole process on one core; bvsweep keeps to AVX2. They take turns, and each one's
least CPU time counts. A peer's leaves out that of a run with two trials, which is its imports.

Usage: lasso.py BUILD_DIR ["50 inputs"|"500 inputs"|loo]...
"""

import os
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import lasso_peer as peer
import numpy as np
from timing import timed
from workloads import REFERENCE

PEERS = ["spams-bin"]
CORE = max(os.sched_getaffinity(0))
REPEATS = 3


@dataclass(frozen=True)
class Contest:
    options: list[str]
    dataset: str
    trials: int
    peer_function: str
    size: int
    peer_trials: int


def lasso(inputs: int, trials: int, peer_trials: int) -> Contest:
    options = ["--learner", "lasso", "--beta", f"rep:1:{peer.SLOPES},rep:0:{inputs - peer.SLOPES}"]
    options += ["--covariance", f"ar1:{peer.RHO}", "--samples", str(peer.SAMPLES), "--sigma", "1"]
    options += ["--lambda", ",".join(map(str, peer.LASSO_LAMBDAS[inputs]))]
    return Contest(options, "loss", trials, "spams_lars", inputs, peer_trials)


PENALISED = replace(REFERENCE, lambdas=REFERENCE.lambdas[1:]).arguments(None)
CONTESTS = {
    "50 inputs": lasso(50, 40_000, 5000),
    "500 inputs": lasso(500, 3000, 500),
    "loo": Contest([*PENALISED, "--tune", "loo"], "tuned/loss", 50_000, "numpy_loo", 13, 5000),
}


def largest_gap(folder: Path, dataset: str) -> float:
    """In standard errors. The two draw different trials."""
    loss, error = np.load(folder / "peer.npy")
    with h5py.File(folder / "result.h5") as file:
        own, own_error = file[dataset][()].ravel(), file[f"{dataset}_se"][()].ravel()
    return float(np.max(np.abs(own - loss) / np.hypot(own_error, error)))


def compare(name: str, build: Path, folder: Path) -> bool:
    contest = CONTESTS[name]
    command = [build / "bvsweep", "run", *contest.options, "--trials", contest.trials]
    command += ["-o", folder / "result.h5", "--force"]

    def time_peer(trials: int) -> float:
        words = [contest.peer_function, contest.size, trials, folder / "peer.npy"]
        return timed([sys.executable, peer.__file__, *words], core=CORE).cpu_seconds

    own_turns, start_turns, peer_turns = [], [], []
    for _ in range(REPEATS):
        own_turns.append(timed(command, {"BVSWEEP_ISA": "avx2"}, CORE))
        start_turns.append(time_peer(2))
        peer_turns.append(time_peer(contest.peer_trials))
    own = min(own_turns, key=lambda turn: turn.cpu_seconds)
    seconds = own.cpu_seconds / contest.trials
    peer_seconds = (min(peer_turns) - min(start_turns)) / contest.peer_trials
    gap = largest_gap(folder, contest.dataset)
    print(f"{name}: bvsweep {seconds * 1e6:,.0f} µs a trial, {own.megabytes:.0f} MB")
    timing = f"{peer_seconds * 1e6:>10,.0f} µs {peer_seconds / seconds:>7.1f}x"
    print(
        f"  {contest.peer_function:<12}{timing}   answers within {gap:.1f} standard errors",
        flush=True,
    )
    return gap < 5


def main(build: str, *names: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        agreed = [compare(name, Path(build).resolve(), Path(folder)) for name in names or CONTESTS]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
