"""Estimators that fail, print or never end, and the resuming and merging of their runs."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest
from cluster_tools import (
    BAD_INPUT,
    DONE,
    ENDLESS,
    FAILURE,
    INCOMPLETE,
    assert_exit,
    assert_same_bits,
    attributes,
    descendants,
    saved_trials,
    wait_for,
)

pytestmark = pytest.mark.slow

STUDY = """\
estimator = models.Mean(K)
complexity = 1, 2
samples = 4
"""

# The fault is set by a variable, so that a run can be resumed without it.
MODELS = """
import itertools, os, signal, subprocess, sys, time, warnings
import numpy as np

__version__ = os.environ.get("VERSION", "1")
open("imported", "w").close()
fits = itertools.count()

class Mean:
    def __init__(self, K):
        self.K = K

    def fit(self, X, y):
        self.level = y.mean() / self.K + np.random.normal()
        if self.K == 2 and next(fits) >= int(os.environ.get("SOUND_FITS", 0)):
            exec(os.environ.get("FAULT", ""))

    def predict(self, X):
        return np.full(len(X), self.level)

def hang():
    child = subprocess.Popen(["sleep", "600"])
    for pid in (os.getpid(), child.pid):
        open(f"{pid}.pid", "w").close()
    sum(range(10**15))  # no signal handler runs during this call

def hang_once():
    try:
        open("hung", "x").close()
    except FileExistsError:
        return
    open(f"{os.getpid()}.pid", "w").close()
    time.sleep(600)

def detach():
    child = subprocess.Popen(["sleep", "600"], start_new_session=True, close_fds=False)
    open(f"{child.pid}.pid", "w").close()
"""


@pytest.fixture(autouse=True)
def _study(work):
    work.study.write_text(f"{STUDY}python = {sys.executable}\n")
    (work.folder / "models.py").write_text(MODELS)
    yield
    for pid in filter(is_alive, hung_processes(work)):
        os.kill(pid, signal.SIGKILL)


def hung_processes(work):
    return [int(path.stem) for path in work.folder.glob("*.pid")]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("fault", "phrase", "tracebacks"),
    [
        ("raise ValueError('no luck')", "ValueError: no luck", 1),
        ("sys.exit(0)", "SystemExit", 1),
        ("self.level = np.nan", "predict returned NaN", 0),
        ("self.predict = lambda X: np.zeros(3)", "returned shape (3,)", 0),
        ("os.kill(os.getpid(), signal.SIGKILL)", "killed by signal 9", 0),
        ("os._exit(0)", "exited with status 0", 0),
    ],
)
def test_a_failed_fit_stops_the_run(work, fault, phrase, tracebacks):
    done = work.run("--trials", 3000, ranks=2, env={"FAULT": fault, "SOUND_FITS": "20"})
    assert_exit(done, FAILURE, phrase)
    assert re.search(r"trial \d+, K = 2: ", done.stderr)
    assert done.stderr.count("bvsweep: error: ") == 1
    assert done.stderr.count("Traceback") == tracebacks


def test_prints_break_nothing_and_a_warning_appears_once_with_its_count(work):
    chatter = "print('fitting'); os.write(1, b'\\0' * 999); warnings.warn(f'gap {y[0]**2}')"
    done = work.run("--trials", 100, ranks=2, env={"FAULT": chatter})
    assert_exit(done, DONE)
    assert (done.stderr.count("fitting"), done.stdout.count("fitting")) == (100, 0)
    (line,) = [line for line in (done.stdout + done.stderr).splitlines() if "UserWarning" in line]
    assert re.search(r"\b100\b", line)


@pytest.mark.parametrize(
    ("ranks", "number"), [(2, signal.SIGUSR1), (1, signal.SIGINT), (1, signal.SIGKILL)]
)
def test_a_signal_ends_a_long_fit_and_no_process_outlives_its_rank(work, ranks, number):
    started = work.start("-K", 2, ranks=ranks, env={"FAULT": "hang()"})
    started.wait_until(lambda: len(hung_processes(work)) == 2 * ranks, "the long fits")
    done = started.stop(number)
    wait_for(lambda: not any(map(is_alive, hung_processes(work))), "the workers to end")
    if number != signal.SIGKILL:
        assert_exit(done, INCOMPLETE)
        assert attributes(work.output)["status"] == "partial"


def test_the_launcher_does_not_wait_for_a_detached_child(work):
    assert_exit(work.run("--trials", 8, ranks=2, env={"FAULT": "detach()"}), DONE)
    assert sum(map(is_alive, hung_processes(work))) == 8


def test_a_fit_that_hangs_is_named_while_the_run_goes_on(work):
    fault = {"FAULT": "hang_once()", "SOUND_FITS": "40"}
    started = work.start("--trials", ENDLESS, "--time-limit", "100s", ranks=2, env=fault)
    line = next(line for line in started.process.stderr if "warning: the fit" in line)
    named = re.search(r"the fit of trial (\d+), n = 4, K = 2 on rank (\d) is still running", line)
    assert named, line
    assert hung_processes(work)[0] in descendants(started.ranks()[int(named[2])])
    assert_exit(started.stop(), INCOMPLETE, f"the fit of trial {named[1]}, ", "was stopped")
    assert saved_trials(work.output) <= int(named[1])


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_saves_and_ends_when_the_python_that_called_it_is_killed(work, ranks):
    call = f"bvsweep.run({str(work.study)!r}, output={str(work.output)!r}, ranks={ranks}, "
    call += f"trials={ENDLESS}, program={work.program!r})"
    (scratch := work.folder / "scratch").mkdir()
    caller = work.spawn(
        [sys.executable, "-c", f"import bvsweep; {call}"],
        {"FAULT": "open('fitted', 'w').close()", "SOUND_FITS": "500", "TMPDIR": str(scratch)},
    )
    caller.wait_until((work.folder / "fitted").exists, "some fits")
    others = list(descendants(caller.process.pid))
    caller.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, others)), "the run to end")
    assert saved_trials(work.output) > 0
    assert list(scratch.glob("bvsweep-*")) == []


def test_shards_merge_to_the_same_bits_and_only_run_evaluates_code(work):
    shards = [work.make(f"{i}.h5", "--trials", 200, "--shard", f"{i}/2") for i in range(2)]
    whole = work.make("whole.h5", "--trials", 200)
    (work.folder / "imported").unlink()
    assert_exit(work.merge(*shards), DONE)
    assert_exit(work.command("show", work.output), DONE)
    assert_same_bits(work.output, whole)
    work.study.write_text("complexity = 1\n")
    assert_exit(work.run("--resume"), BAD_INPUT, "cannot resume")
    assert not (work.folder / "imported").exists()


def test_resume_and_merge_notice_another_version_or_source(work):
    first = work.make("0.h5", "--trials", 200, "--shard", "0/2")
    second = work.make("1.h5", "--trials", 200, "--shard", "1/2", env={"VERSION": "2"})
    assert_exit(work.merge(first, second), BAD_INPUT, "models 1", "models 2")
    before = work.make(work.output.name, "--trials", 50).read_bytes()
    more = ("--trials", 100, "--resume")
    assert_exit(work.run(*more, env={"VERSION": "2"}), BAD_INPUT, "models 1", "models 2")
    (work.folder / "models.py").write_text(MODELS.replace("y.mean()", "y.max()"))
    assert_exit(work.run(*more), BAD_INPUT, "source")
    assert work.output.read_bytes() == before
    (work.folder / "models.py").write_text("# A comment changes nothing.\n" + MODELS)
    assert_exit(work.run(*more), DONE)
