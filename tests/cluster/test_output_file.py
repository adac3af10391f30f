"""What replacing an output keeps: links, permissions, and the work of other runs."""

import fcntl
import shutil
import signal
import stat
import sys

import pytest
from cluster_tools import (
    BAD_INPUT,
    DONE,
    ENDLESS,
    FAILURE,
    INCOMPLETE,
    OFTEN,
    assert_exit,
    saved_trials,
)

FAILING_MODEL = """
import time

fits = 0

class Model:
    def fit(self, X, y):
        global fits
        fits += 1
        time.sleep(0.03)
        if fits > 30:
            raise ValueError("no luck")

    def predict(self, X):
        return X[:, 0]
"""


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
@pytest.mark.slow(after=1)
def test_the_mode_is_kept(work, mode):
    work.make(work.output.name, "--trials", 300).chmod(mode)
    assert_exit(work.run("--trials", 600, "--force"), DONE)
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


def files_beside(work):
    return list(work.folder.glob(f"{work.output.name}.*"))


@pytest.mark.slow
@pytest.mark.parametrize(("options", "ranks"), [((), 1), (OFTEN, 1), (OFTEN, 2)])
def test_force_never_replaces_a_result_by_a_failed_run(work, options, ranks):
    before = work.make(work.output.name, "--trials", 300).read_bytes()
    (work.folder / "failing.py").write_text(FAILING_MODEL)
    work.study.write_text(f"estimator = failing.Model()\npython = {sys.executable}\ntrials = 100\n")
    done = work.run("--force", *options, ranks=ranks)
    (failed,) = files_beside(work)
    assert_exit(done, FAILURE, "no luck", "is left as it was", failed.name)
    assert work.output.read_bytes() == before
    assert 0 < saved_trials(failed) <= 30 * ranks
    assert work.leftovers() == []


@pytest.mark.parametrize("ending", ["SIGUSR1", "SIGKILL"])
def test_a_forced_run_keeps_the_earlier_result_until_it_has_ended_well(work, ending):
    before = work.make(work.output.name, "--trials", 300).read_bytes()
    run = work.start("--trials", ENDLESS, "--force", *OFTEN)
    run.wait_for_checkpoint(work.output, beyond=300)
    is_killed = run.stop(signal.Signals[ending]).returncode != INCOMPLETE
    assert is_killed == (ending == "SIGKILL")
    assert [path.read_bytes() for path in files_beside(work)] == [before] * is_killed


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("c.txt", "--dim 2 --beta 1 --basis linear --covariance c.txt"),
        ("c.txt", "--data ./c.txt --no-header --target 1"),
        ("c.txt", "--data other.txt --test-data c.txt --no-header --target 1"),
        ("c.txt", "--estimator c.Model() --python-objects c.txt"),
        ("c.py", "--estimator c.Model()"),
    ],
)
def test_an_output_never_replaces_an_input(work, name, options):
    (work.folder / name).write_text("1 0\n0 1\n")
    done = work.command("run", *options.split(), "-o", name, "--force")
    assert_exit(done, BAD_INPUT, f"--output '{name}'", "choose another name")
    assert (work.folder / name).read_text() == "1 0\n0 1\n"


def test_a_merge_never_replaces_its_list_of_files(work):
    listed = f"{work.make('part.h5', '--trials', 300)}\n"
    work.output.write_text(listed)
    assert_exit(work.merge("--files-from", work.output, "--force"), BAD_INPUT, "also an input")
    assert work.output.read_text() == listed


def test_a_name_with_a_line_break_replaces_no_other_file(work):
    before = work.make(work.output.name, "--trials", 300).read_bytes()
    assert_exit(work.run("-o", "my\nstudy.h5", "--force"), BAD_INPUT, "line break")
    assert work.output.read_bytes() == before


def test_a_read_only_result_is_not_added_to(work):
    before = work.make(work.output.name, "--trials", 300).read_bytes()
    work.output.chmod(0o444)
    assert_exit(work.run("--trials", 600, "--resume"), BAD_INPUT, "read-only")
    more = work.make("more.h5", "--trials", 600)
    assert_exit(work.merge(more, "--update"), BAD_INPUT, "read-only")
    assert_exit(work.run("--trials", 300, "--resume"), DONE)
    assert work.output.read_bytes() == before
