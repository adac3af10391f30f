"""Every release opens, resumes and merges the files of release 1.1, and repeats their studies."""

import gzip
import shutil

import numpy as np
import pytest
from cluster_tools import (
    AS_IN_RELEASE_1,
    DONE,
    ROOT,
    assert_close,
    assert_exit,
    attributes,
    statistics,
)

import bvsweep

FIXTURES = ROOT / "tests" / "fixtures"
TABLES = {"folds": (), "tuned-table": (), "ridge-folds": ("-K", "0:2")}
CURRENT = ["ridge", "forest", "tuned-lasso", "lasso", "knn", "tree", "network", *TABLES]
# A network computes in single precision, so only the files' own vector path repeats it closely.
THEIR_PATH = {"BVSWEEP_ISA": "baseline"}
OUTDATED = {"subsample": "disjoint halves", "levels": "is now read as"}


def unpack(work, name, destination):
    stem = FIXTURES / "version-2" / name.removesuffix("-shard-0")
    if stem.with_suffix(".ini").exists():
        shutil.copyfile(stem.with_suffix(".ini"), work.study)
    shutil.copy(FIXTURES / "version-1" / "shapes" / "table.csv", work.folder)
    shutil.copy(FIXTURES / "version-2" / "levels.csv", work.folder)
    destination.write_bytes(gzip.decompress((stem.parent / f"{name}.h5.gz").read_bytes()))
    return destination


def upgrade_steps(name):
    """What the changelog tells a user to add, to start the same study afresh."""
    if name == "network":
        return ("--standardize=no",)
    return (*AS_IN_RELEASE_1, *TABLES[name]) if name in TABLES else ()


@pytest.mark.parametrize("name", [*CURRENT, *OUTDATED, "python"])
@pytest.mark.slow(after=3)
def test_the_result_opens_whole(work, name):
    old = unpack(work, name, work.output)
    assert "Best cell" in work.command("show", old).stdout
    data = bvsweep.open(old)
    assert data.attrs["format_version"] == 2
    for path, values in statistics(old).items():
        np.testing.assert_array_equal(data[path].values.astype(values.dtype), values)
    assert bvsweep.explain(data)


@pytest.mark.slow
def test_an_estimators_study_is_repeated(work):
    """Release 1.1 gave so few trials of a slow fit too small a `variance_se`."""
    old, new = statistics(unpack(work, "python", work.output)), statistics(work.make("new.h5"))
    for name in ("loss", "loss_se", "bias2", "bias2_se", "variance"):
        np.testing.assert_allclose(new[name], old[name], rtol=1e-9)


@pytest.mark.parametrize("name", CURRENT)
@pytest.mark.slow(after=4)
def test_the_study_is_repeated(work, name):
    old = unpack(work, name, work.output)
    assert_close(work.make("new.h5", *upgrade_steps(name), env=THEIR_PATH), old)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("name", CURRENT)
def test_the_same_command_resumes_it_twice(work, name):
    trials = attributes(unpack(work, name, work.output))["trials"]
    assert_exit(work.run("--trials", 2 * trials, "--resume", ranks=2), DONE)
    assert_exit(work.run("--trials", 3 * trials, "--resume"), DONE)
    straight = work.make(
        "straight.h5", "--trials", 3 * trials, *upgrade_steps(name), env=THEIR_PATH
    )
    assert_close(work.output, straight)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("name", CURRENT)
def test_an_old_shard_merges_with_a_new_one(work, name):
    old = unpack(work, f"{name}-shard-0", work.folder / "0.h5")
    new = work.make("1.h5", "--shard", "1/2", *upgrade_steps(name), env=THEIR_PATH)
    assert_exit(work.merge(old, new), DONE)
    assert_close(work.output, unpack(work, name, work.folder / "whole.h5"))


@pytest.mark.slow
def test_a_partial_shard_is_finished(work):
    unpack(work, "knn", work.folder / "unused.h5")
    assert attributes(unpack(work, "partial-shard", work.output))["status"] == "partial"
    goal = ("--shard", "1/2", "--trials", 400_000)
    assert_exit(work.run(*goal, "--resume"), DONE)
    assert_close(work.output, work.make("straight.h5", *goal))


@pytest.mark.parametrize("name", OUTDATED)
def test_other_numbers_are_not_added_to_it(work, name):
    before = unpack(work, name, work.output).read_bytes()
    assert_exit(work.run("--trials", 5000, "--resume"), 2, OUTDATED[name])
    assert work.output.read_bytes() == before
