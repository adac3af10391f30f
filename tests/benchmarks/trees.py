"""Times `tree`, `forest` and `knn` beside their peers, and checks the answers.

bvsweep is timed as a whole process on one core, and keeps to AVX2. A peer is timed over its trials,
without its imports. They take turns, and each one's least processor time counts. `growth` times
bvsweep alone, on more samples and points and on a large table.

Usage: trees.py BUILD_DIR [tree|forest|knn|growth]...
"""

import os
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import trees_peer as peer
from timing import timed

CORE = max(os.sched_getaffinity(0))
REPEATS = 3
FRIEDMAN = "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5"
PROBLEM = ["--truth", FRIEDMAN, "--dim", peer.INPUTS, "--inputs", "uniform:0:1", "--sigma", 1]

# For each learner: its options, its trials, and each peer's function and trials.
WORKLOADS = {
    "tree": (["-K", f"1:{peer.DEPTHS}"], 10_000, {"one_tree": 1500}),
    "forest": (
        ["-K", f"1:{peer.DEPTHS}", "--trees", peer.TREES],
        400,
        {"bagged_trees": 40, "forest_by_depth": 6},
    ),
    "knn": (["-K", f"1:{peer.NEIGHBOURS}"], 3000, {"argsort": 400, "packed_sort": 800}),
}


def sized(samples, points):
    return [*PROBLEM, "--samples", samples, "--test-size", points]


def run_own(build, folder, learner, source, trials):
    command = [build / "bvsweep", "run", "--learner", learner, *WORKLOADS[learner][0], *source]
    command += ["--trials", trials, "-o", folder / "result.h5", "--force"]
    return timed(command, {"BVSWEEP_ISA": "avx2"}, CORE)


def largest_gap(folder, function):
    """In standard errors. The two draw different trials, and different test points."""
    loss, trial_error, point_error = np.load(folder / f"{function}.npy")
    with h5py.File(folder / "result.h5") as file:
        own, own_error = (file[name][0, 0, 0, :, 0] for name in ("loss", "loss_se"))
    return np.max(np.abs(own - loss) / np.sqrt(own_error**2 + trial_error**2 + 2 * point_error**2))


def compare(build, folder, learner):
    _, trials, peers = WORKLOADS[learner]
    own_turns, peer_turns = [], {function: [] for function in peers}
    for _ in range(REPEATS):
        own_turns.append(run_own(build, folder, learner, sized(peer.SAMPLES, peer.POINTS), trials))
        for function, count in peers.items():
            command = [sys.executable, peer.__file__, function, count, folder / f"{function}.npy"]
            peer_turns[function].append(float(timed(command, core=CORE).output))
    own = min(own_turns, key=lambda turn: turn.cpu_seconds)
    seconds = own.cpu_seconds / trials
    print(f"{learner}: bvsweep {seconds * 1e6:,.0f} µs a trial, {own.megabytes:.0f} MB")
    gaps = {function: largest_gap(folder, function) for function in peers}
    for function, turns in peer_turns.items():
        timing = f"{min(turns) * 1e6:>10,.0f} µs {min(turns) / seconds:>7.1f}x"
        print(f"  {function:<16}{timing}   answers within {gaps[function]:.1f} standard errors")
    return max(gaps.values()) < 5


def growth(build, folder):
    random = np.random.default_rng(0)
    x = random.random((100_000, peer.INPUTS))
    rows = np.column_stack([x, peer.friedman(x) + random.normal(size=len(x))])
    header = ",".join([*(f"x{i}" for i in range(peer.INPUTS)), "y"])
    np.savetxt(folder / "table.csv", rows, "%.8g", ",", header=header, comments="")
    table = ["--data", folder / "table.csv", "--target", "y", "--resample", "bootstrap"]
    for learner, (_, trials, _) in WORKLOADS.items():
        print(f"{learner}:")
        for name, source, count in [
            ("the workload", sized(peer.SAMPLES, peer.POINTS), trials // 2),
            ("10x the samples", sized(10 * peer.SAMPLES, peer.POINTS), trials // 20),
            ("10x the points", sized(peer.SAMPLES, 10 * peer.POINTS), trials // 10),
            ("100,000 rows", table, 4),
        ]:
            own = run_own(build, folder, learner, source, count)
            timing = f"{own.cpu_seconds / count * 1e3:>10,.2f} ms a trial"
            print(f"  {name:<16}{timing}, {own.megabytes:.0f} MB", flush=True)
    return True


def main(build, *names):
    with tempfile.TemporaryDirectory() as temporary:
        places = Path(build).resolve(), Path(temporary)
        agreed = [
            growth(*places) if name == "growth" else compare(*places, name)
            for name in names or [*WORKLOADS, "growth"]
        ]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
