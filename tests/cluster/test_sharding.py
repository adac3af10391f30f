"""--shard and merge."""

import itertools

import pytest
from cluster_tools import (
    BAD_INPUT,
    DONE,
    INCOMPLETE,
    assert_exit,
    assert_same_bits,
    attributes,
    saved_trials,
)


def make_shards(work, count, *options):
    return [
        work.make(f"shard {index}.h5", "--shard", f"{index}/{count}", *options)
        for index in range(count)
    ]


def test_shards_merge_in_any_order(work):
    shards = make_shards(work, 3)
    assert [attributes(shard)["shard"] for shard in shards] == ["0/3", "1/3", "2/3"]
    straight = work.make("straight.h5")
    for order in itertools.permutations(shards):
        assert_exit(work.merge(*order, "--force"), DONE)
        assert_same_bits(work.output, straight)
    assert "shard" not in attributes(work.output)


@pytest.mark.slow
def test_shards_may_have_different_numbers_of_ranks(work):
    shards = [work.make(f"{i}.h5", "--shard", f"{i}/2", ranks=i + 2) for i in range(2)]
    assert_exit(work.merge(*shards), DONE)
    work.assert_matches_straight_run()


def test_there_may_be_more_shards_than_blocks(work):
    assert_exit(work.merge(*reversed(make_shards(work, 4, "--trials", 5))), DONE)
    work.assert_matches_straight_run("--trials", 5)


@pytest.mark.slow
def test_shards_extend_to_more_trials(work):
    make_shards(work, 3, "--trials", 1500)
    assert_exit(work.merge(*make_shards(work, 3, "--resume")), DONE)
    work.assert_matches_straight_run()


def test_a_merged_result_extends_to_more_trials(work):
    assert_exit(work.merge(*make_shards(work, 3, "--trials", 4500)), DONE)
    assert_exit(work.run("--resume"), DONE)
    work.assert_matches_straight_run()


@pytest.mark.slow
def test_missing_shards_are_named_and_can_be_merged_in_later(work):
    shards = make_shards(work, 5)
    assert_exit(work.merge(shards[4], shards[1]), INCOMPLETE, "missing shards (of 5): 0, 2-3")
    assert attributes(work.output)["status"] == "partial"
    assert saved_trials(work.output) == saved_trials(shards[1]) + saved_trials(shards[4])

    partial = work.output.rename(work.folder / "partial.h5")
    assert_exit(work.merge(shards[3], partial, shards[0], shards[2]), DONE)
    work.assert_matches_straight_run()


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("present", [0, 1])
def test_resuming_a_partial_merge_does_the_missing_shards(work, present):
    assert_exit(work.merge(work.make("shard.h5", "--shard", f"{present}/3")), INCOMPLETE)
    assert_exit(work.run("--resume", ranks=2), DONE)
    work.assert_matches_straight_run()


def test_an_unfinished_shard_is_named_and_can_be_finished(work):
    first, second = work.make("0.h5", "--shard", "0/2"), work.folder / "1.h5"
    stopped = work.run("--shard", "1/2", "--output", second, "--time-limit", "0.000001s")
    assert_exit(stopped, INCOMPLETE)
    assert_exit(work.merge(second, first), INCOMPLETE, "unfinished shards (of 2): 1")
    work.make(second.name, "--shard", "1/2", "--resume")
    assert_exit(work.merge(second, first, "--force"), DONE)
    work.assert_matches_straight_run()


@pytest.mark.slow
def test_a_merge_of_shards_that_were_stopped_midway_resumes(work):
    shards = []
    for index in range(2):
        assert_exit(work.start_endless("--shard", f"{index}/2").stop(), INCOMPLETE)
        shards.append(work.output.rename(work.folder / f"{index}.h5"))
    assert_exit(work.merge(*shards), INCOMPLETE, "unfinished shards (of 2): 0-1")
    goal = ("--trials", 2 * max(map(saved_trials, shards)) + 2501)
    assert_exit(work.run(*goal, "--resume"), DONE)
    work.assert_matches_straight_run(*goal)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--shard", "0/2"], "overlap"),
        (["--shard", "1/3"], "overlap"),
        ([], "overlap"),
        (["--shard", "1/2", "--seed", 6], "seed"),
        (["--shard", "1/2", "--lambda", 1], "lambda"),
        (["--shard", "1/2", "--trials", 5000], "trials"),
    ],
)
def test_an_overlapping_or_foreign_shard_is_refused(work, options, phrase):
    done = work.merge(work.make("own.h5", "--shard", "0/2"), work.make("other.h5", *options))
    assert_exit(done, BAD_INPUT, "other.h5", phrase)
    assert not work.output.exists()
    assert work.leftovers() == []


def test_shards_of_different_data_are_refused(work):
    work.study.write_text(
        "data = table.csv\ntarget = y\nlambda = 1\nresample = bootstrap\ntrials = 100\n"
    )
    shards = []
    for index in range(2):
        rows = "".join(f"{x},{x % 3 + index}\n" for x in range(20))
        (work.folder / "table.csv").write_text("x,y\n" + rows)
        shards.append(work.make(f"{index}.h5", "--shard", f"{index}/2"))
    assert_exit(work.merge(*shards), BAD_INPUT, "has changed")


def test_merge_replaces_neither_a_result_nor_its_own_input(work):
    shards = make_shards(work, 2)
    work.output.write_text("notes")
    assert_exit(work.merge(*shards), BAD_INPUT, "--force")
    assert work.output.read_text() == "notes"
    assert_exit(work.command("merge", *shards, "--force", "-o", shards[0]), BAD_INPUT, "input")


@pytest.mark.parametrize("options", [["2/2"], ["0/0"], ["1"], ["0/2", "--precision", 0.1]], ids=str)
def test_an_impossible_shard_is_refused(work, options):
    assert_exit(work.run("--shard", *options), BAD_INPUT, "shard")
    assert not work.output.exists()
