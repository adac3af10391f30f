"""Signals and --time-limit save the run and end it with status 75."""

import os
import signal

import pytest
from cluster_tools import (
    DONE,
    ENDLESS,
    INCOMPLETE,
    assert_exit,
    attributes,
    saved_trials,
)

pytestmark = pytest.mark.slow

# One block of these takes minutes.
SLOW_TRIALS = ("--samples", "1e6", "-K", 500, "--lambda", 1, "--trials", 8)


@pytest.mark.parametrize("name", ["SIGUSR1", "SIGTERM", "SIGINT"])
def test_a_signal_saves_the_run(work, name):
    done = work.start_endless().stop(signal.Signals[name])
    assert_exit(done, INCOMPLETE, f"holds {saved_trials(work.output):,} trials", "--resume")
    work.assert_resumes_to_the_same_bits()


def test_a_signal_saves_a_run_that_has_had_no_checkpoint(work):
    run = work.start("--trials", ENDLESS)
    assert any("%" in line for line in run.process.stderr)  # reads up to the first progress line
    assert not work.output.exists()
    assert_exit(run.stop(), INCOMPLETE)
    assert saved_trials(work.output) > 0
    work.assert_resumes_to_the_same_bits()


def test_mpirun_passes_the_warning_on(work):
    done = work.start_endless(ranks=3).stop()
    assert_exit(done, INCOMPLETE)
    assert done.stderr.count("stopped early") == 1
    work.assert_resumes_to_the_same_bits()


def test_a_signal_that_reaches_only_one_rank_stops_them_all(work):
    run = work.start_endless(ranks=2)
    os.kill(run.ranks()[1], signal.SIGUSR1)
    assert_exit(run.finish(), INCOMPLETE)
    work.assert_resumes_to_the_same_bits()


def test_a_second_signal_does_not_abort_the_save(work):
    run = work.start_endless()
    run.process.send_signal(signal.SIGTERM)
    run.process.send_signal(signal.SIGINT)
    assert_exit(run.stop(signal.SIGTERM), INCOMPLETE, "stopped early")
    work.assert_resumes_to_the_same_bits()


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_time_limit_saves_the_run(work, ranks):
    assert_exit(work.run("--trials", ENDLESS, "--time-limit", "0.6s", ranks=ranks), INCOMPLETE)
    work.assert_resumes_to_the_same_bits()


def test_a_run_that_is_stopped_before_its_first_trial_can_be_shown_and_resumed(work):
    assert_exit(work.run("--time-limit", "0.000001s"), INCOMPLETE)
    assert saved_trials(work.output) == 0
    assert "Partial: 0 trials" in work.command("show", work.output).stdout
    work.assert_resumes_to_the_same_bits()


@pytest.mark.parametrize(("ranks", "kept"), [(1, 0), (1, 1), (2, 0)])
def test_the_time_limit_does_not_wait_for_a_slow_trial(work, ranks, kept):
    work.study.write_text(f"keep-fits = {kept}\n")
    assert_exit(work.run(*SLOW_TRIALS, "--time-limit", "1s", ranks=ranks), INCOMPLETE)
    assert (attributes(work.output)["status"], saved_trials(work.output)) == ("partial", 0)


def test_a_time_limit_that_is_not_reached_changes_nothing(work):
    assert_exit(work.run("--time-limit", "01:00:00"), DONE)
    work.assert_matches_straight_run()


@pytest.mark.parametrize("how", ["--resume", "--force"])
def test_a_run_that_is_stopped_before_it_gains_a_trial_leaves_the_file_alone(work, how):
    before = work.make(work.output.name, "--trials", 500).read_bytes()
    done = work.run("--trials", 5000, how, "--time-limit", "0.000001s")
    assert_exit(done, INCOMPLETE, "left as it was")
    assert work.output.read_bytes() == before
