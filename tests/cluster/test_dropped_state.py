"""--drop-state leaves the sums out of a finished file, and only of a finished one."""

import h5py
import pytest
from cluster_tools import BAD_INPUT, DONE, INCOMPLETE, assert_exit, assert_same_bits

import bvsweep

TRIALS = ("--trials", 2500)


def has_state(path):
    with h5py.File(path) as file:
        return "state" in file


@pytest.fixture
def dropped(work):
    return work.make(work.output.name, *TRIALS, "--drop-state", ranks=2)


@pytest.mark.slow
def test_the_file_is_smaller_and_holds_the_same_results(work, dropped):
    whole = work.make("whole.h5", *TRIALS)
    assert not has_state(dropped)
    assert dropped.stat().st_size < whole.stat().st_size
    assert_same_bits(dropped, whole)
    assert (
        work.command("show", dropped, "--csv").stdout == work.command("show", whole, "--csv").stdout
    )
    assert bvsweep.open(dropped)["loss"].equals(bvsweep.open(whole)["loss"])


def test_it_can_be_neither_extended_nor_merged(work, dropped):
    before = dropped.read_bytes()
    assert_exit(work.run(*TRIALS, "--resume", "--drop-state"), DONE)
    assert_exit(work.run("--trials", 5000, "--resume"), BAD_INPUT, "--drop-state")
    assert_exit(work.command("merge", dropped, "-o", "merged.h5"), BAD_INPUT, "--drop-state")
    assert dropped.read_bytes() == before


def test_resuming_a_finished_run_drops_its_state(work):
    work.make(work.output.name, *TRIALS)
    assert_exit(work.run(*TRIALS, "--resume", "--drop-state"), DONE)
    assert not has_state(work.output)
    work.assert_matches_straight_run(*TRIALS)


def test_a_stopped_run_keeps_its_sums(work):
    assert_exit(work.start_endless("--drop-state").stop(), INCOMPLETE)
    work.assert_resumes_to_the_same_bits()


def test_only_the_merge_of_all_shards_drops_them(work):
    assert_exit(work.run("--shard", "0/2", "--drop-state"), BAD_INPUT, "merge")
    shards = [work.make(f"{index}.h5", *TRIALS, "--shard", f"{index}/2") for index in range(2)]
    assert_exit(work.merge(shards[0], "--drop-state"), INCOMPLETE)
    assert has_state(work.output)
    assert_exit(work.merge(*shards, "--drop-state", "--force"), DONE)
    assert not has_state(work.output)
    work.assert_matches_straight_run(*TRIALS)
