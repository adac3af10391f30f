"""Starting the program, waiting for it, and comparing what it writes."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DONE, FAILURE, BAD_INPUT, INCOMPLETE = 0, 1, 2, 75

# Seconds after which something counts as hung. No test waits for it to pass.
PATIENCE = 120

# These take an hour or so, and a test can interrupt the run whenever it likes.
ENDLESS = 10**9
OFTEN = ("--checkpoint-every", "0.05s")

# Small, but with every kind of dataset, and with both tall and wide fits.
STUDY = """\
samples = 12
complexity = 0, 2, 7
lambda = 0, 0.1, 10
intercept = free, none
at = 1, 8.96
keep-fits = 3
split-variance = yes
seed = 5
"""


AS_IN_RELEASE_1 = ("--resample", "bootstrap", "--standardize=no", "--groups", "none")


def clean_environment():
    """Without the variables of a real cluster, or of a job that the tests may run in."""
    foreign = ("SLURM", "SBATCH_", "SRUN_", "SQUEUE_", "SCANCEL_", "PMI", "BVSWEEP_")
    return {name: value for name, value in os.environ.items() if not name.startswith(foreign)}


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def attributes(path):
    with h5py.File(path) as file:
        return dict(file.attrs)


def saved_trials(path):
    return int(attributes(path)["trials"]) if path.exists() else 0


def statistics(path):
    """Every dataset outside `state`, by name."""
    found = {}

    def collect(name, item):
        if isinstance(item, h5py.Dataset) and "state" not in name.split("/"):
            found[name] = item[()].astype("S") if item.dtype == object else item[()]

    with h5py.File(path) as file:
        file.visititems(collect)
    return found


def assert_same_bits(path, reference):
    for name in ("status", "trials", "warnings"):
        assert attributes(path)[name] == attributes(reference)[name], name
    got, expected = statistics(path), statistics(reference)
    assert "loss" in expected
    assert got.keys() == expected.keys()
    assert [name for name in got if got[name].tobytes() != expected[name].tobytes()] == []


def assert_close(path, reference):
    """The file may have datasets that the reference, from an older release, lacks."""
    got = statistics(path)
    for name, expected in statistics(reference).items():
        if name in ("tail_shape", "caution"):  # version 1 judged a tail that the bias could hide
            continue
        if name.endswith("bias2_se") and attributes(reference)["format_version"] < 3:
            # Near a bias of 0, its lower bound has risen by this factor. Elsewhere it is the same.
            ratio = np.divide(got[name], expected, out=np.ones_like(expected), where=expected > 0)
            assert np.all((ratio > 1 - 1e-6) & (ratio < np.sqrt(0.9 / 0.5) + 1e-6)), name
        elif expected.dtype.kind == "f":
            np.testing.assert_allclose(got[name], expected, rtol=1e-6, atol=1e-9, err_msg=name)
        else:
            np.testing.assert_array_equal(got[name], expected, err_msg=name)


def assert_exit(done, status, *phrases):
    assert done.returncode == status, done.stderr
    for phrase in phrases:
        assert phrase in done.stderr


def descendants(parent):
    children = subprocess.run(["pgrep", "--parent", str(parent)], capture_output=True).stdout
    for child in map(int, children.split()):
        yield child
        yield from descendants(child)


def is_running(process):
    try:
        return bool(os.listdir(f"/proc/{process}/fd"))  # a zombie has no open files
    except OSError:
        return False


class Started:
    """A command that runs in the background."""

    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(self.process.args, self.process.poll(), stdout, stderr)

    def stop(self, number=signal.SIGUSR1):
        self.process.send_signal(number)
        return self.finish()

    def wait_until(self, condition, what):
        def holds():
            assert self.process.poll() is None, self.finish().stderr
            return condition()

        return wait_for(holds, what)

    def wait_for_checkpoint(self, path, beyond=0):
        self.wait_until(lambda: saved_trials(path) > beyond, "a checkpoint")
        return saved_trials(path)

    def ranks(self):
        """The process ids of mpirun's ranks, by rank."""
        found = {}
        for process in descendants(self.process.pid):
            with contextlib.suppress(OSError):  # it ended meanwhile
                environment = Path(f"/proc/{process}/environ").read_bytes()
                if rank := re.search(rb"(?:^|\0)(?:OMPI_COMM_WORLD|PMI)_RANK=(\d+)", environment):
                    found.setdefault(int(rank[1]), process)
        return found

    def kill(self):
        if self.process.poll() is None:
            for rank in self.ranks().values():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(rank, signal.SIGKILL)
            self.stop(signal.SIGKILL)


class Workspace:
    """A folder with a study file, in which the program runs."""

    def __init__(self, program, folder):
        folder.mkdir()
        self.program = program
        self.folder = folder
        self.study = folder / "my study.ini"
        self.study.write_text(STUDY)
        self.output = folder / "my study.h5"
        self._started = []

    def spawn(self, command, env=None):
        environment = clean_environment() | (env or {})
        self._started.append(Started(command, cwd=self.folder, env=environment))
        return self._started[-1]

    def start(self, *options, ranks=1, prefix=(), env=None):
        if ranks > 1:
            prefix = ["mpiexec", "-n", ranks, *prefix]  # a signal would kill Intel's mpirun
        return self.spawn([*prefix, self.program, "run", self.study, *options], env)

    def start_endless(self, *options, **how):
        """Returns once the run has saved some trials of its own."""
        before = saved_trials(self.output)
        started = self.start("--trials", ENDLESS, "--resume", *OFTEN, *options, **how)
        started.wait_for_checkpoint(self.output, beyond=before)
        return started

    def run(self, *options, **how):
        return self.start(*options, **how).finish()

    def command(self, *words):
        return self.spawn([self.program, *words]).finish()

    def merge(self, *words):
        return self.command("merge", *words, "--output", self.output)

    def make(self, name, *options, **how):
        path = self.folder / name
        assert_exit(self.run(*options, "--output", path, **how), DONE)
        return path

    def assert_matches_straight_run(self, *options):
        assert_same_bits(self.output, self.make("straight.h5", "--force", *options))

    def assert_resumes_to_the_same_bits(self, *options, ranks=1):
        assert attributes(self.output)["status"] == "partial"
        goal = ("--trials", saved_trials(self.output) + 2501, *options)
        assert_exit(self.run(*goal, "--resume", ranks=ranks), DONE)
        self.assert_matches_straight_run(*goal)
        assert self.leftovers() == []

    def leftovers(self):
        return sorted(path.name for path in self.folder.glob(".*"))

    def close(self):
        for started in self._started:
            started.kill()
