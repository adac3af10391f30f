"""A file that cannot be trusted is refused clearly and left as it is."""

import h5py
import pytest
from cluster_tools import BAD_INPUT, DONE, assert_exit


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip_a_bit_in(name):
    def flip(path):
        with h5py.File(path) as file:
            chunk = file[name].id.get_chunk_info(0)
        content = bytearray(path.read_bytes())
        content[chunk.byte_offset + chunk.size // 2] ^= 4
        path.write_bytes(content)

    return flip


def set_attribute(name, value):
    def change(path):
        with h5py.File(path, "r+") as file:
            file.attrs[name] = value

    return change


def change_the_seed(path):
    path.write_bytes(path.read_bytes().replace(b"= 5\n", b"= 7\n"))


def remove_the_state(path):
    with h5py.File(path, "r+") as file:
        del file["state"]


DAMAGES = {
    "truncated": (truncate, "damaged or truncated"),
    "last byte lost": (lambda path: path.write_bytes(path.read_bytes()[:-1]), "truncated"),
    "bit in the sums": (flip_a_bit_in("state/body_packed"), "damaged"),
    "bit in a surface": (flip_a_bit_in("loss"), "damaged"),
    "bit in the fits": (flip_a_bit_in("fits/coefficients"), "damaged"),
    "edited study": (change_the_seed, "damaged"),
    "edited trials": (set_attribute("trials", 7), "damaged"),
    "no state": (remove_the_state, "damaged"),
    "empty": (lambda path: path.write_bytes(b""), "not a bvsweep result"),
    "text": (lambda path: path.write_text("notes\n"), "not a bvsweep result"),
    "other HDF5": (lambda path: h5py.File(path, "w").close(), "not a bvsweep result"),
    "newer": (set_attribute("format_version", 99), "upgrade"),
}


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(("damage", "phrase"), DAMAGES.values(), ids=DAMAGES)
def test_every_command_refuses_the_file(work, damage, phrase):
    path = work.make("bad.h5", "--trials", 3000)
    damage(path)
    before = path.read_bytes()
    for done in (
        work.run("--resume", "--output", path),
        work.command("show", path),
        work.merge(path),
    ):
        assert_exit(done, BAD_INPUT, "bad.h5", phrase)
        assert len(done.stderr.splitlines()) == 1
    assert path.read_bytes() == before
    assert not work.output.exists()
    assert work.leftovers() == []


@pytest.mark.parametrize("later", ["learner = oracle", "wishes = 3"])
def test_a_study_of_a_later_release_is_not_called_damaged(work, later):
    with h5py.File(work.make(work.output.name, "--trials", 300, "--drop-state"), "r+") as file:
        file.attrs["study"] = later
    assert_exit(work.command("show", work.output), BAD_INPUT, "newer", "upgrade bvsweep")


def test_many_ranks_refuse_the_file_once(work):
    truncate(work.make(work.output.name))
    done = work.run("--resume", ranks=3)
    assert_exit(done, BAD_INPUT)
    assert done.stderr.count("damaged or truncated") == 1


def test_force_replaces_a_damaged_file(work):
    truncate(work.make(work.output.name))
    assert_exit(work.run("--force"), DONE)
    work.assert_matches_straight_run()
