"""`--ranks` starts the ranks itself, and behaves as one process would."""

import os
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
    STUDY,
    assert_exit,
    attributes,
    descendants,
    is_running,
    saved_trials,
    wait_for,
)


def as_a_user(work, *options):
    """Without the settings that the tests give Open MPI, and with no mpirun on the PATH."""
    unset = [f"--unset={name}" for name in os.environ if name.startswith(("OMPI_", "PRTE_"))]
    return work.run(*options, prefix=["env", *unset, "PATH=/nowhere"])


@pytest.mark.parametrize("ranks", [2, 5])
@pytest.mark.slow
def test_the_ranks_give_the_bits_of_one_process_and_say_no_more(work, ranks):
    study = ("--trials", 3000, "--tune", "loo", "--quiet")
    done = as_a_user(work, *study, "--ranks", ranks)
    alone = work.run(*study, "-o", "alone.h5")
    assert (done.returncode, done.stdout, done.stderr) == (DONE, alone.stdout, alone.stderr)
    assert attributes(work.output)["ranks"] == ranks
    work.assert_matches_straight_run(*study)


@pytest.mark.parametrize("count", [1, 2])
def test_all_counts_the_processors_that_may_be_used(work, count):
    allowed = sorted(os.sched_getaffinity(0))[:count]
    prefix = ["taskset", "--cpu-list", ",".join(map(str, allowed))]
    assert_exit(work.run("--trials", 300, "--ranks", "all", prefix=prefix), DONE)
    assert attributes(work.output)["ranks"] == len(allowed)


def test_a_study_file_sets_the_ranks_unless_the_command_or_a_launcher_does(work):
    work.study.write_text(f"{STUDY}trials = 300\nranks = 3\n")
    made = [work.make("a.h5"), work.make("b.h5", "--ranks", 1), work.make("c.h5", ranks=2)]
    assert [attributes(path)["ranks"] for path in made] == [3, 1, 2]


def test_the_ranks_read_a_study_from_a_pipe(work):
    command = '"$0" run <(cat "$1") --ranks 2 --trials 300 -o "$2"'
    done = work.spawn(["bash", "-c", command, work.program, work.study, work.output]).finish()
    assert_exit(done, DONE)
    work.assert_matches_straight_run("--trials", 300)


@pytest.mark.slow
def test_the_ranks_find_the_python_of_the_path(work):
    work.study.write_text("estimator = sklearn.dummy.DummyRegressor()\ntrials = 8\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert_exit(work.run("--ranks", 2, env={"PATH": path}), DONE)


@pytest.mark.parametrize("count", ["0", "-1", "1.5", "many", "1e6"])
def test_a_bad_count_is_refused(work, count):
    assert_exit(work.run(f"--ranks={count}"), BAD_INPUT, "--ranks", "a whole number", "'all'")


def test_bad_input_is_told_once_and_without_the_launchers_remarks(work):
    done, alone = (work.run("--sigma=-1", "--ranks", ranks) for ranks in (2, 1))
    assert (done.returncode, done.stderr) == (BAD_INPUT, alone.stderr)


def test_it_is_refused_under_a_launcher(work):
    done = work.run("--ranks", 2, ranks=2)
    assert_exit(done, BAD_INPUT)
    assert done.stderr.count("leave out one of the two") == 1


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGUSR1"])
def test_a_signal_saves_the_run(work, name):
    done = work.start_endless("--ranks", 2).stop(signal.Signals[name])
    assert_exit(done, INCOMPLETE, f"holds {saved_trials(work.output):,} trials")
    work.assert_resumes_to_the_same_bits()


def test_a_signal_that_comes_before_the_ranks_is_not_lost(work):
    run = work.start("--trials", ENDLESS, "--ranks", 2)
    run.wait_until(lambda: any(descendants(run.process.pid)), "the launcher")
    assert_exit(run.stop(signal.SIGTERM), INCOMPLETE)


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["a rank", "the command"])
def test_no_rank_outlives_a_kill(work, victim):
    run = work.start_endless("--ranks", 2)
    ranks = run.ranks()
    os.kill(ranks[1] if victim == "a rank" else run.process.pid, signal.SIGKILL)
    assert run.finish().returncode == (FAILURE if victim == "a rank" else -signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, ranks.values())), "the ranks to end")
    work.assert_resumes_to_the_same_bits()
