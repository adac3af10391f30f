"""Times bvsweep beside its peers, each as a whole process on one core, and checks their answers.

The programs take turns, and each one's fastest turn counts. bvsweep runs on the processor's widest
vector path and, if that is AVX-512, on AVX2 too.

Usage: compare.py BUILD_DIR [WORKLOAD...]
"""

import os
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from timing import timed, vector_paths
from workloads import MAIN, NEARBY, REFERENCE, write_table

HERE = Path(__file__).parent
CORE = max(os.sched_getaffinity(0))
MLXTEND_TRIALS = 20
REPEATS = 3


def largest_gap(result, peer, peer_trials):
    """In standard errors, over the cells with light tails. The two draw different trials."""
    with h5py.File(result) as file:
        light = file["tail_shape"][0, 0, 0] < 0.4
        widening = np.sqrt(1 + file.attrs["trials"] / peer_trials)
        gaps = [
            np.abs(file[name][0, 0, 0] - values) / (widening * file[f"{name}_se"][0, 0, 0])
            for name, values in zip(("loss", "variance"), peer, strict=True)
        ]
    return max(gap[light].max() for gap in gaps)


def run_peers(name, workload, build, folder):
    """Yields each peer's name, its seconds a trial, and its surfaces if they are comparable."""
    trials = workload.peer_trials
    for method in ["eigh", "solve"] if len(workload.lambdas) <= 8 else ["eigh"]:
        command = [sys.executable, HERE / "numpy_peer.py", name, method, folder / "peer.npy"]
        seconds = timed(command, core=CORE).seconds
        yield f"NumPy {method}", seconds / trials, np.load(folder / "peer.npy")
    if workload is REFERENCE:
        run = timed([build / "eigen_peer", trials], core=CORE)
        surfaces = np.loadtxt(run.output.splitlines()).T.reshape(2, len(workload.sizes), -1)
        yield "Eigen LLT", run.seconds / trials, surfaces
        run = timed([sys.executable, HERE / "mlxtend_peer.py", MLXTEND_TRIALS], core=CORE)
        yield "mlxtend", run.seconds / MLXTEND_TRIALS, None


def reference_multiply_adds():
    """For one trial: the QR and the Gram matrix, then for each lambda one Cholesky factor and
    for each K a back substitution and a product with the test factor."""
    sizes = 2 * np.array(REFERENCE.sizes) + 1
    p = sizes[-1]
    each_lambda = p**3 / 6 + np.sum(sizes**2)
    return REFERENCE.samples * p**2 + p**3 / 6 + len(REFERENCE.lambdas) * each_lambda


def timed_paths(workload):
    if "BVSWEEP_ISA" in workload.environment:
        return [workload.environment["BVSWEEP_ISA"]]
    *wide, baseline = vector_paths()
    return wide or [baseline]


def compare(name, workload, build, folder):
    command = [build / "bvsweep", "run", *workload.arguments(folder / "table.csv")]
    command += ["--trials", workload.trials, "--force"]
    own_turns, peer_turns = {path: [] for path in timed_paths(workload)}, []
    for _ in range(REPEATS):
        for path, turns in own_turns.items():
            turns.append(timed([*command, "-o", folder / path], {"BVSWEEP_ISA": path}, CORE))
        peer_turns.append(list(run_peers(name, workload, build, folder)))
    seconds = []
    for path, turns in own_turns.items():
        own = min(turns, key=lambda turn: turn.seconds)
        seconds.append(own.seconds / workload.trials)
        print(f"{name}: {path} {seconds[-1] * 1e6:,.1f} µs a trial, {own.megabytes:.0f} MB")
    agrees = True
    for turns in zip(*peer_turns, strict=True):
        peer, peer_seconds, surfaces = min(turns, key=lambda turn: turn[1])
        line = f"  {peer:<12}{peer_seconds * 1e6:>12,.1f} µs"
        line += "".join(f" {peer_seconds / own:>9,.1f}x" for own in seconds)
        if surfaces is not None:
            gap = max(
                largest_gap(folder / path, surfaces, workload.peer_trials) for path in own_turns
            )
            agrees &= gap < 5
            line += f"   answers within {gap:.1f} standard errors"
        print(line, flush=True)
    if workload is REFERENCE:
        peak = float(timed([build / "peak"], core=CORE).output)
        share = reference_multiply_adds() / seconds[0] / peak
        print(f"  {share:.0%} of the measured peak of {peak / 1e9:.1f} G multiply-adds a second")
    return agrees


def main(build, *names):
    workloads = MAIN | NEARBY
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_table(folder)
        agreed = [
            compare(name, workloads[name], Path(build).resolve(), folder)
            for name in names or workloads
        ]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
