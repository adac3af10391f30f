"""Every release opens, resumes and merges the files of release 1.1, and repeats their studies."""

import gzip
import shutil

import pytest
from cluster_tools import DONE, ROOT, assert_close, assert_exit

import bvsweep

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(params=["ridge", "forest", "tuned-lasso", "folds"])
def unpack(request, work):
    stem = FIXTURES / "version-2" / request.param
    shutil.copyfile(f"{stem}.ini", work.study)
    shutil.copy(FIXTURES / "version-1" / "shapes" / "table.csv", work.folder)

    def to(destination, ending=""):
        with gzip.open(f"{stem}{ending}.h5.gz") as packed:
            destination.write_bytes(packed.read())
        return destination

    return to


def test_the_result_opens_and_is_repeated(work, unpack):
    old = unpack(work.output)
    assert "Best cell" in work.command("show", old).stdout
    assert bvsweep.open(old).attrs["format_version"] == 2
    assert_close(work.make("new.h5"), old)


@pytest.mark.slow(after=1)
def test_the_result_is_resumed(work, unpack):
    goal = ("--trials", 2 * bvsweep.open(unpack(work.output)).attrs["trials"])
    assert_exit(work.run(*goal, "--resume", ranks=2), DONE)
    assert_close(work.output, work.make("straight.h5", *goal))


@pytest.mark.slow(after=1)
def test_an_old_shard_merges_with_a_new_one(work, unpack):
    old = unpack(work.folder / "0.h5", "-shard-0")
    assert_exit(work.merge(old, work.make("1.h5", "--shard", "1/2")), DONE)
    assert_close(work.output, unpack(work.folder / "whole.h5"))
