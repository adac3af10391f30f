"""What replacing an output keeps: links, permissions, and the work of other runs."""

import fcntl
import shutil
import stat

import pytest
from cluster_tools import BAD_INPUT, DONE, FAILURE, assert_exit, saved_trials


def test_links_to_a_file_that_is_not_there_yet_are_kept(work):
    (work.folder / "scratch").mkdir()
    work.output.symlink_to("scratch/next.h5")
    (work.folder / "scratch" / "next.h5").symlink_to("../real.h5")
    assert_exit(work.run("--trials", 300), DONE)
    assert work.output.is_symlink()
    assert saved_trials(work.folder / "real.h5") == 300


@pytest.mark.parametrize("target", ["my study.h5", "no folder/a.h5", "no folder/../my study.h5"])
def test_a_link_that_leads_nowhere_is_refused(work, target):
    work.output.symlink_to(target)
    assert_exit(work.run(), BAD_INPUT, "--output", "cannot be written")
    assert work.output.is_symlink()


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444], ids=oct)
def test_the_mode_is_kept(work, mode):
    work.make(work.output.name, "--trials", 300).chmod(mode)
    assert_exit(work.run("--trials", 600, "--resume"), DONE)
    assert stat.S_IMODE(work.output.stat().st_mode) == mode


def test_the_lock_is_of_the_kind_that_holds_across_nodes(work):
    with (work.folder / f".{work.output.name}.lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert_exit(work.run(), BAD_INPUT, "another bvsweep is writing")


@pytest.mark.slow
def test_where_locks_do_not_hold_a_run_gives_way_and_keeps_its_trials(work):
    other = work.make("other.h5", "--trials", 300)
    rare = work.start("--trials", 10**9, "--checkpoint-every", "1s")
    rare.wait_until(work.leftovers, "the lock")
    rare.process.stderr.readline()  # it has begun, and has found no output
    shutil.copy(other, work.output)  # as a run on another node would
    done = rare.finish()
    assert_exit(done, FAILURE, "another bvsweep has written")
    assert work.output.read_bytes() == other.read_bytes()
    (aside,) = work.folder.glob(f"{work.output.name}.*")
    assert aside.name in done.stderr
    assert_exit(work.command("show", aside), DONE)
    assert work.leftovers() == []
