"""When a checkpoint cannot be written, the last good one stays."""

import resource
import shutil
import subprocess

import pytest
from cluster_tools import ENDLESS, FAILURE, OFTEN, assert_exit, saved_trials

pytestmark = pytest.mark.slow

UNSHARE = ("unshare", "--mount", "--map-root-user")

# $1 bytes, $2 the result, and then the command. The disk vanishes with the namespace.
ON_A_SMALL_DISK = """
mount -t tmpfs -o "size=$1" tmpfs disk && cp "$2" disk/result.h5 || exit 99
result=$2
shift 2
"$@"
status=$?
ls -A disk > listing
cp disk/result.h5 "$result"
exit $status
"""


@pytest.fixture
def small_disk(work):
    (work.folder / "disk").mkdir()
    probe = [*UNSHARE, "mount", "-t", "tmpfs", "tmpfs", work.folder / "disk"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip("mounting a small disk needs the right to create a mount namespace")
    return lambda size: [*UNSHARE, "sh", "-c", ON_A_SMALL_DISK, "sh", size, work.output]


@pytest.mark.parametrize(("room", "ranks"), [(0.1, 1), (0.5, 2), (0.9, 1)])
def test_a_full_disk_keeps_the_last_checkpoint(work, small_disk, room, ranks):
    work.start_endless().stop()
    before = work.output.read_bytes()
    prefix = small_disk(int(len(before) * (1 + room)))
    if ranks > 1:
        prefix += ["mpirun", "-n", ranks]
    done = work.run("--trials", ENDLESS, "--resume", *OFTEN, "-o", "disk/result.h5", prefix=prefix)
    assert_exit(done, FAILURE, "No space left on device", "the earlier file is intact")
    assert done.stderr.count("cannot write") == 1
    assert (work.folder / "listing").read_text() == "result.h5\n"
    assert work.output.read_bytes() == before
    work.assert_resumes_to_the_same_bits()


def test_a_quota_that_runs_out_midway_keeps_the_last_checkpoint(work):
    run = work.start_endless()
    saved = saved_trials(work.output)
    limit = work.output.stat().st_size // 2
    resource.prlimit(run.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    assert_exit(run.finish(), FAILURE, "File too large", "the earlier file is intact")
    assert saved_trials(work.output) >= saved
    assert work.leftovers() == []
    work.assert_resumes_to_the_same_bits()


def test_a_merge_that_cannot_be_written_leaves_nothing(work):
    shards = [work.make(f"{index}.h5", "--shard", f"{index}/2") for index in range(2)]
    command = ["prlimit", "--fsize=20000", work.program, "merge", *shards, "-o", work.output]
    assert_exit(work.spawn(command).finish(), FAILURE, "cannot write", "File too large")
    assert not work.output.exists()
    assert work.leftovers() == []
