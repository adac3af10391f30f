"""Every release opens, resumes and merges the files of release 2.0."""

import gzip
import shutil

import numpy as np
import pytest
from cluster_tools import DONE, ROOT, assert_close, assert_exit, statistics

import bvsweep

FIXTURES = ROOT / "tests" / "fixtures"
# A Python estimator's file goes on only with the versions of the packages that wrote it.
BUILT_IN = ["ridge", "axes", "models", "classes", "smoothers"]
THEIR_PATH = {"BVSWEEP_ISA": "baseline"}


def unpack(work, name, destination, part=""):
    shutil.copyfile(FIXTURES / "version-3" / f"{name}.ini", work.study)
    shutil.copy(FIXTURES / "version-1" / "shapes" / "table.csv", work.folder)
    with gzip.open(FIXTURES / "version-3" / f"{name}{part}.h5.gz") as packed:
        destination.write_bytes(packed.read())
    return destination


@pytest.mark.parametrize("name", [*BUILT_IN, "python"])
def test_every_dataset_is_read(work, name):
    data = bvsweep.open(unpack(work, name, work.output))
    assert data.attrs["format_version"] == 3
    for path, stored in statistics(work.output).items():
        np.testing.assert_array_equal(data[path].values.astype(stored.dtype), stored)
    assert bvsweep.explain(data)
    assert "Best cell" in work.command("show", work.output).stdout


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("name", BUILT_IN)
def test_it_is_extended_as_a_straight_run(work, name):
    more = ("--trials", 2222 if name != "models" else 9)
    unpack(work, name, work.output)
    assert_exit(work.run(*more, "--resume", ranks=2), DONE)
    assert_close(work.output, work.make("straight.h5", *more, env=THEIR_PATH))


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("name", BUILT_IN)
def test_its_shard_and_a_new_one_give_its_numbers(work, name):
    old = unpack(work, name, work.folder / "old.h5", "-shard-0")
    assert_exit(work.merge(old, work.make("new.h5", "--shard=1/2", env=THEIR_PATH)), DONE)
    assert_close(work.output, unpack(work, name, work.folder / "whole.h5"))
