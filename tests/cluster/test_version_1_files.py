"""Every release shows, resumes and merges the files that the first one wrote."""

import gzip
import shutil

import h5py
import pytest
from cluster_tools import DONE, ROOT, assert_close, assert_exit, attributes

import bvsweep

FIXTURES = ROOT / "tests" / "fixtures" / "version-1"


def unpack(name, destination):
    destination.write_bytes(gzip.decompress((FIXTURES / f"{name}.h5.gz").read_bytes()))
    return destination


@pytest.fixture
def result(work):
    return unpack("result", work.output)


@pytest.fixture(autouse=True)
def _their_study(work):
    shutil.copyfile(FIXTURES / "study.ini", work.study)


def test_the_result_is_shown(work, result):
    assert attributes(result)["format_version"] == 1
    done = work.command("show", result)
    assert_exit(done, DONE)
    assert "Complete: 2,500 trials" in done.stdout


def test_the_same_study_still_gives_the_same_numbers(work, result):
    assert_close(work.make("new.h5"), result)


def test_the_result_is_resumed(work, result):
    assert_exit(work.run("--trials", 5000, "--resume"), DONE)
    assert_close(work.make("straight.h5", "--trials", 5000), work.output)


def test_the_shards_are_merged(work):
    shards = [unpack(f"shard-{index}", work.folder / f"{index}.h5") for index in range(2)]
    assert_exit(work.merge(*shards), DONE)
    assert_close(work.output, unpack("result", work.folder / "result.h5"))


def test_an_old_shard_is_resumed_and_merged_with_a_new_one(work):
    unpack("shard-0", work.folder / "0.h5")
    shards = [
        work.make(f"{index}.h5", "--shard", f"{index}/2", "--trials", 5000, "--resume")
        for index in range(2)
    ]
    assert_exit(work.merge(*shards), DONE)
    assert_close(work.make("straight.h5", "--trials", 5000), work.output)


SHAPES = ["wide", "not-nested", "table", "fixed-points", "split-variance"]
UPGRADE_STEPS = {
    "table": "resample = bootstrap\ngroups = none\n",
    "fixed-points": "redraw-features = no\n",
}
NEEDS_NEW_SUMS = {"loss_test_se", "excess_loss_se", "variance_noise_se", "paired"}


def take_study(work, shape):
    shutil.copyfile(FIXTURES / "shapes" / f"{shape}.ini", work.study)
    work.study.write_text(work.study.read_text() + UPGRADE_STEPS.get(shape, ""))
    shutil.copy(FIXTURES / "shapes" / "table.csv", work.folder)


def assert_nothing_is_invented(path):
    with h5py.File(path) as file:
        assert not NEEDS_NEW_SUMS & file.keys()
        assert "excess_loss" in file


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow(after=2)
def test_each_shape_opens_and_is_repeated(work, shape):
    take_study(work, shape)
    old = unpack(f"shapes/{shape}", work.output)
    assert "Best cell" in work.command("show", old).stdout
    assert bvsweep.open(old).attrs["trials"] == 2100
    assert_close(work.make("new.h5"), old)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_resumed(work, shape):
    take_study(work, shape)
    unpack(f"shapes/{shape}", work.output)
    assert_exit(work.run("--trials", 4000, "--resume", ranks=2), DONE)
    assert_close(work.make("straight.h5", "--trials", 4000), work.output)
    assert_nothing_is_invented(work.output)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_merges_with_a_new_shard(work, shape):
    take_study(work, shape)
    old = unpack(f"shapes/{shape}-shard-0", work.folder / "0.h5")
    new = work.make("1.h5", "--shard", "1/2")
    for order in ([old, new], [new, old]):
        assert_exit(work.merge(*order, "--force"), DONE)
        assert_close(work.output, unpack(f"shapes/{shape}", work.folder / "whole.h5"))
        assert_nothing_is_invented(work.output)


def test_a_partial_shard_is_finished_and_merged(work):
    take_study(work, "wide")
    assert attributes(unpack("shapes/partial-shard", work.folder / "1.h5"))["status"] == "partial"
    shards = [
        work.make(f"{index}.h5", "--shard", f"{index}/2", "--trials", 250_000, "--resume")
        for index in range(2)
    ]
    assert_exit(work.merge(*shards), DONE)
    assert_close(work.make("straight.h5", "--trials", 250_000), work.output)
