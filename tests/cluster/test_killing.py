"""A run that is killed outright loses only the work since its last checkpoint."""

import os
import random
import signal
import time

import h5py
import pytest
from cluster_tools import (
    DONE,
    ENDLESS,
    INCOMPLETE,
    assert_close,
    assert_exit,
    attributes,
    is_running,
    saved_trials,
    wait_for,
)

pytestmark = pytest.mark.slow


def test_twenty_kills_at_random_moments_change_no_bit(work):
    moments = random.Random(5)
    saved = 0
    for _ in range(20):
        # It saves so often that many kills land in the middle of a save.
        run = work.start("--trials", ENDLESS, "--resume", "--checkpoint-every", "0.002s")
        if moments.random() < 0.75:  # the others die while they start up
            saved = run.wait_for_checkpoint(work.output, beyond=saved)
        time.sleep(moments.uniform(0, 0.08))
        assert_exit(run.stop(signal.SIGKILL), -signal.SIGKILL)
        assert saved_trials(work.output) >= saved
        saved = saved_trials(work.output)
    work.assert_resumes_to_the_same_bits(ranks=2)


@pytest.mark.parametrize("rank", [0, 2])
def test_the_death_of_one_rank_ends_the_run_and_leaves_a_checkpoint(work, rank):
    run = work.start_endless(ranks=3)
    ranks = run.ranks()
    os.kill(ranks[rank], signal.SIGKILL)
    assert run.finish().returncode not in (DONE, INCOMPLETE)
    wait_for(lambda: not any(map(is_running, ranks.values())), "the other ranks to end")
    work.assert_resumes_to_the_same_bits(ranks=2)


def test_a_checkpoint_holds_the_statistics_of_the_trials_that_it_claims(work):
    work.start_endless().stop(signal.SIGKILL)
    assert attributes(work.output)["status"] == "partial"
    assert_close(work.output, work.make("straight.h5", "--trials", saved_trials(work.output)))


def test_the_output_can_be_read_while_it_is_being_replaced(work):
    run = work.start_endless()
    with h5py.File(work.output) as held:
        trials = held.attrs["trials"]
        for _ in range(5):
            shown = work.command("show", work.output)
            assert_exit(shown, DONE)
            assert "Partial" in shown.stdout
        run.wait_for_checkpoint(work.output, beyond=trials)
        assert held.attrs["trials"] == trials
        assert (held["loss"][()] > 0).all()
