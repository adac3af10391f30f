"""Times the network learner beside JAX on one core, and checks that their answers agree.

bvsweep is timed as a whole process. JAX is timed from its first training to its last prediction,
without its start and its compilation. They take turns, and each one's least processor time counts.

BVSWEEP_ISA chooses one vector path in place of all.

Usage: network.py BUILD_DIR [WORKLOAD...]
"""

import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from timing import timed, vector_paths

PEERS = ["jax"]
CORE = max(os.sched_getaffinity(0))
REPEATS = 3
STEPS, RATE, SIGMA = 1000, 0.01, 0.3
# With XLA's name for the nearest set of instructions.
PATHS = {"avx512": "AVX512", "avx2": "AVX2", "baseline": "SSE4_2"}


@dataclass
class Workload:
    """f = sin(pi x1), with inputs that are uniform on [-1, 1], and tanh units."""

    inputs: int
    samples: int
    widths: tuple
    decays: tuple
    test_points: int
    trials: int
    peer_trials: int
    peer_batch: int  # the trials under one vmap; the fastest size that was tried


WORKLOADS = {
    "small": Workload(1, 50, (4, 16, 64), (0.001, 0.01, 0.1, 1), 512, 400, 64, 8),
    "large": Workload(20, 1000, (256,), (1,), 10_000, 12, 4, 1),
}


def jax_trainer(work, width):
    """Compiles a function from a batch of training sets to the errors, by trial and decay."""
    import jax
    import jax.numpy as jnp

    def predict(network, x):
        w, b, a, c = network
        return jnp.tanh((x * w if work.inputs == 1 else x @ w) + b) @ a + c

    def objective(network, x, y, decay):
        w, _, a, _ = network
        penalty = decay * (jnp.sum(w**2) + jnp.sum(a**2))
        return (jnp.sum((predict(network, x) - y) ** 2) + penalty) / (2 * len(y))

    def error(start, x, y, points, decay):
        def step(state, t):
            network, means, squares = state
            slopes = jax.grad(objective)(network, x, y, decay)
            means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, means, slopes)
            squares = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, squares, slopes)
            length = RATE * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
            network = jax.tree.map(
                lambda p, m, v: p - length * m / (jnp.sqrt(v) + 1e-8), network, means, squares
            )
            return (network, means, squares), None

        zeros = jax.tree.map(jnp.zeros_like, start)
        (network, _, _), _ = jax.lax.scan(step, (start, zeros, zeros), jnp.arange(1.0, STEPS + 1))
        return jnp.mean((predict(network, points) - jnp.sin(jnp.pi * points[:, 0])) ** 2)

    def errors(start, x, y, points):
        return jax.vmap(partial(error, start, x, y, points))(jnp.float32(np.array(work.decays)))

    example = draw_batch(work, width, np.random.default_rng(0))
    return jax.jit(jax.vmap(errors)).lower(*example).compile()


def draw_batch(work, width, random):
    def uniform(bound, *shape):
        return random.uniform(-bound, bound, (work.peer_batch, *shape)).astype(np.float32)

    inner, outer = np.sqrt(6 / (work.inputs + width)), np.sqrt(6 / (width + 1))
    hidden_layer = uniform(inner, work.inputs, width), uniform(inner, width)
    start = (*hidden_layer, uniform(outer, width), uniform(outer))
    x = uniform(1, work.samples, work.inputs)
    y = np.sin(np.pi * x[..., 0]) + SIGMA * random.standard_normal(x.shape[:2], np.float32)
    return start, x, y, uniform(1, work.test_points, work.inputs)


def run_peer(name):
    """Prints JAX's seconds a trial, and the loss by width, trial and decay."""
    work, random = WORKLOADS[name], np.random.default_rng(1)
    seconds, losses = 0, []
    for width in work.widths:
        train = jax_trainer(work, width)
        count = work.peer_trials // work.peer_batch
        batches = [draw_batch(work, width, random) for _ in range(count)]
        start = time.process_time()
        losses.append((np.concatenate([train(*batch) for batch in batches]) + SIGMA**2).tolist())
        seconds += time.process_time() - start
    print(json.dumps({"seconds": seconds / work.peer_trials, "losses": losses}))


def largest_gap(result, work, losses):
    """In standard errors of the difference, since the two draw different trials."""
    with h5py.File(result) as file:
        own, own_error = file["loss"][0, 0, 0], file["loss_se"][0, 0, 0]
    error = np.hypot(own_error, np.std(losses, axis=1, ddof=1) / np.sqrt(work.peer_trials))
    return np.max(np.abs(own - np.mean(losses, axis=1)) / error)


def compare(name, path, build, result):
    work = WORKLOADS[name]
    options = {
        "learner": "network",
        "truth": "sin(pi*x1)",
        "dim": work.inputs,
        "inputs": "uniform:-1:1",
        "samples": work.samples,
        "sigma": SIGMA,
        "complexity": ",".join(map(str, work.widths)),
        "lambda": ",".join(map(str, work.decays)),
        "standardize": "no",
        "steps": STEPS,
        "learning-rate": RATE,
        "trials": work.trials,
        "output": result,
    }
    command = [build / "bvsweep", "run", "--force", *(f"--{k}={v}" for k, v in options.items())]
    flags = f"--xla_cpu_max_isa={PATHS[path]} --xla_cpu_multi_thread_eigen=false"
    own_turns, peer_turns = [], []
    for _ in range(REPEATS):
        own_turns.append(timed(command, {"BVSWEEP_ISA": path}, CORE))
        peer = timed([sys.executable, __file__, "--peer", name], {"XLA_FLAGS": flags}, CORE)
        peer_turns.append(json.loads(peer.output))
    own = min(own_turns, key=lambda turn: turn.cpu_seconds)
    seconds = own.cpu_seconds / work.trials
    peer_seconds = min(turn["seconds"] for turn in peer_turns)
    gap = largest_gap(result, work, peer_turns[0]["losses"])
    print(
        f"{name}, {path}: bvsweep {seconds * 1e3:,.1f} ms a trial, {own.megabytes:.0f} MB; "
        f"JAX {peer_seconds * 1e3:,.1f} ms, {peer_seconds / seconds:.1f}x; "
        f"answers within {gap:.1f} standard errors",
        flush=True,
    )
    return gap < 5


def main(build, *names):
    with tempfile.TemporaryDirectory() as folder:
        agreed = [
            compare(name, path, Path(build).resolve(), Path(folder) / "result.h5")
            for name in names or WORKLOADS
            for path in os.environ.get("BVSWEEP_ISA", "").split() or vector_paths()
        ]
    if not all(agreed):
        raise SystemExit("the answers disagree")


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        run_peer(sys.argv[2])
    else:
        main(*sys.argv[1:])
