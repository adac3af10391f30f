"""No zeroed sector or flipped bit of a result goes unnoticed, in either reader."""

import os

import h5py
import netCDF4
import pytest
from cluster_tools import BAD_INPUT, DONE, assert_exit

import bvsweep

EDGE = 40  # bytes at each end, which hold HDF5's superblock and the seal


@pytest.fixture
def result(work):
    work.study.write_text("complexity = 1\nlambda = 1\ntrials = 300\n")
    return work.make("small.h5")


def zeroed_sectors(content, size):
    for at in range(0, len(content), size):
        if any(sector := content[at : at + size]):
            yield at, bytes(len(sector))


def flipped_bits(content, stride):
    """A bit of every `stride`th byte, and of every byte at the edges."""
    edges = [*range(EDGE), *range(len(content) - EDGE, len(content))]
    for at in {*edges, *range(0, len(content), stride)}:
        yield at, bytes([content[at] ^ 1 << at % 8])


def each_damage(path, stride):
    """Yields while the file has one damage, and then mends it."""
    content = path.read_bytes()
    damages = [*zeroed_sectors(content, 512), *zeroed_sectors(content, 4096)]
    with path.open("r+b") as file:
        for at, wrong in damages + list(flipped_bits(content, stride)):
            os.pwrite(file.fileno(), wrong, at)
            yield at
            os.pwrite(file.fileno(), content[at : at + len(wrong)], at)


@pytest.mark.slow
def test_python_reports_every_sector_and_every_byte(result):
    for _ in each_damage(result, stride=1):
        with pytest.raises(bvsweep.FormatError, match="is damaged"):
            bvsweep.open(result)
    assert bvsweep.open(result).attrs["trials"] == 300


@pytest.mark.slow
def test_the_program_reports_every_sector_and_bits_throughout(work, result):
    for _ in each_damage(result, stride=1021):
        assert_exit(work.command("show", result), BAD_INPUT, "is damaged")
    assert_exit(work.command("show", result), DONE)


def annotate_with_h5py(path):
    with h5py.File(path, "r+") as file:
        file.attrs["note"] = "mine"


def annotate_with_netcdf(path):
    with netCDF4.Dataset(path, "a") as file:
        file.note = "mine"


@pytest.mark.parametrize("annotate", [annotate_with_h5py, annotate_with_netcdf])
def test_a_result_that_its_owner_has_annotated_still_opens(work, result, annotate):
    annotate(result)
    assert bvsweep.open(result).attrs["note"] == "mine"
    assert_exit(work.run("--resume", "--trials", 600, "--output", result), DONE)
