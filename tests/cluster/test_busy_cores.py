"""Ranks that get little of their cores save the trials that progress has shown."""

import os
import re
import signal
import time

import pytest
from cluster_tools import INCOMPLETE, assert_exit, saved_trials

pytestmark = pytest.mark.slow

STUDY = """\
dim = 4
truth = x1*x2
test-size = 300
samples = 30
learner = lasso
basis = linear
tune = cv:2
trials = 1e7
"""


def trials_shown(text):
    return [int(count.replace(",", "")) for count in re.findall(r"([\d,]+) of [\d,]+ trials", text)]


def test_two_oversubscribed_runs_side_by_side(work):
    work.study.write_text(STUDY)
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    names = ["a.h5", "b.h5"]
    runs = [work.start("-o", name, ranks=3, prefix=one_core) for name in names]
    shown = [
        next(n for line in run.process.stderr for n in trials_shown(line) if n) for run in runs
    ]
    for name, run, first in zip(names, runs, shown, strict=True):
        done = run.stop()
        assert_exit(done, INCOMPLETE)
        assert saved_trials(work.folder / name) >= 0.9 * max([first, *trials_shown(done.stderr)])


@pytest.mark.parametrize("slowed", [0, 1])
def test_a_rank_that_is_mostly_halted_holds_up_no_checkpoint(work, slowed):
    work.study.write_text(STUDY)
    run = work.start("--checkpoint-every", "0.5s", ranks=3)
    run.wait_for_checkpoint(work.output)
    rank = run.ranks()[slowed]
    seen = set()

    def has_saved_thrice():
        os.kill(rank, signal.SIGSTOP)
        time.sleep(0.2)
        os.kill(rank, signal.SIGCONT)
        seen.add(saved_trials(work.output))
        return len(seen) > 3

    run.wait_until(has_saved_thrice, "checkpoints")
    done = run.stop()
    assert_exit(done, INCOMPLETE)
    assert saved_trials(work.output) >= 0.9 * max(trials_shown(done.stderr))
    work.assert_resumes_to_the_same_bits()
