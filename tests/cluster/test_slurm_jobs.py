"""The shipped scripts, submitted to a real SLURM."""

import csv
import shutil
import sys

import pytest
from cluster_tools import (
    BAD_INPUT,
    DONE,
    ENDLESS,
    OFTEN,
    ROOT,
    STUDY,
    assert_exit,
    attributes,
    saved_trials,
    wait_for,
)

TWO_NODES = ("--nodes=2", "--ntasks=2")
EACH_LAUNCHER = pytest.mark.parametrize("launcher", ["srun", "mpirun"])


class Jobs:
    """The scripts and the program, installed under a path with spaces."""

    def __init__(self, slurm, work):
        self.slurm = slurm
        self.work = work
        self.scripts = shutil.copytree(ROOT / "jobs" / "slurm", work.folder / "job scripts")
        self.program = self.scripts / "bvsweep"  # proctrack/linuxproc loses a name with spaces
        self.program.symlink_to(work.program)

    def set_trials(self, trials):
        self.work.study.write_text(f"{STUDY}trials = {trials}\n")

    def set_site(self, text):
        with (self.scripts / "site.sh").open("a") as site:
            site.write(text + "\n")

    def attempt(self, *words, launcher="srun", **variables):
        env = {"BVSWEEP_PROGRAM": str(self.program), "BVSWEEP_LAUNCHER": launcher, **variables}
        return self.slurm.run(self.scripts / "submit.sh", *words, cwd=self.work.folder, env=env)

    def submit(self, *words, **how):
        done = self.attempt(*words, **how)
        assert_exit(done, DONE)
        assert "a run here would refuse" not in done.stderr
        return done.stdout.split()

    def submit_endless(self, launcher="srun"):
        self.set_trials(ENDLESS)
        (job,) = self.submit(*TWO_NODES, self.work.study, *OFTEN, launcher=launcher)
        self.wait_for_checkpoint(job, self.work.output)
        return job

    def wait_for_checkpoint(self, job, path):
        def has_saved():
            assert self.slurm.describe(job)["JobState"] in ("PENDING", "RUNNING"), self.logs()
            return saved_trials(path) > 0

        wait_for(has_saved, "a checkpoint")

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.work.folder.glob("slurm-*.out")))

    def assert_ends(self, job, status, restarts=0):
        end = self.slurm.wait_for_end(job)
        assert (end["ExitCode"], end["Restarts"]) == (f"{status}:0", str(restarts)), self.logs()


@pytest.fixture
def jobs(slurm, work):
    return Jobs(slurm, work)


@EACH_LAUNCHER
def test_a_warned_job_saves_requeues_itself_and_ends_with_the_same_bits(
    jobs, slurm, work, launcher
):
    job = jobs.submit_endless(launcher)
    assert slurm.describe(job)["NumNodes"] == "2"
    slurm.allow_starts(False)
    slurm.warn(job)
    slurm.wait_for_requeue(job)
    saved = saved_trials(work.output)
    jobs.set_trials(saved + 2501)
    slurm.allow_starts(True)

    jobs.assert_ends(job, DONE, restarts=1)
    assert f"holds {saved:,} trials" in jobs.logs()
    assert f"Resuming after {saved:,} trials" in jobs.logs()
    assert attributes(work.output)["ranks"] == 2
    work.assert_matches_straight_run()


def test_a_cancelled_job_stays_cancelled_and_can_be_resumed(jobs, slurm, work):
    job = jobs.submit_endless()
    slurm.ask("scancel", job)
    end = slurm.wait_for_end(job)
    assert (end["JobState"], end["Restarts"]) == ("CANCELLED", "0")
    work.assert_resumes_to_the_same_bits()


def test_a_job_gives_up_after_its_last_requeue(jobs, work):
    jobs.set_site("max_requeues=0")
    (job,) = jobs.submit(*TWO_NODES, work.study, "--trials", ENDLESS, "--time-limit", "0.1s")
    jobs.assert_ends(job, 75)
    assert "submit it again" in jobs.logs()


def test_a_job_that_fails_is_not_requeued(jobs, work):
    jobs.set_site("check_before_submitting=no")
    work.output.write_text("notes")
    (job,) = jobs.submit(*TWO_NODES, work.study)
    jobs.assert_ends(job, BAD_INPUT)
    assert "not a bvsweep result" in jobs.logs()


def test_the_merge_waits_for_a_requeued_shard(jobs, slurm, work):
    # Shard 1 is the last task, whose id is that of the array.
    jobs.set_trials(ENDLESS)
    array, merge = jobs.submit("--shards=2", work.study, *OFTEN)
    shards = [work.folder / "my study.shards" / f"{index}-of-2.h5" for index in range(2)]
    for index, shard in enumerate(shards):
        jobs.wait_for_checkpoint(f"{array}_{index}", shard)
    slurm.allow_starts(False)
    slurm.warn(f"{array}_1")
    slurm.wait_for_requeue(f"{array}_1")
    assert slurm.describe(f"{array}_0")["JobState"] == "RUNNING"
    slurm.warn(f"{array}_0")
    slurm.wait_for_requeue(f"{array}_0")
    jobs.set_trials(2 * max(map(saved_trials, shards)) + 2501)
    slurm.allow_starts(True)

    jobs.assert_ends(merge, DONE)
    for index in range(2):
        jobs.assert_ends(f"{array}_{index}", DONE, restarts=1)
    work.assert_matches_straight_run()


def test_an_array_with_a_gap_merges_to_a_partial_result_and_is_completed_later(jobs, work):
    work.output = work.folder / "all shards.h5"
    options = ("--trials", 9001, "--truth", "sin(x) * 2")
    words = ("--ntasks=2", work.study, *options, "-o", work.output.name)
    _, merge = jobs.submit("--shards=3", "--array=0,2", *words, launcher="mpirun")
    jobs.assert_ends(merge, 75)
    assert "missing shards (of 3): 1." in jobs.logs()
    assert attributes(work.output)["status"] == "partial"

    _, merge = jobs.submit("--shards=3", "--array=1", *words, launcher="mpirun")
    jobs.assert_ends(merge, DONE)
    work.assert_matches_straight_run(*options)


@EACH_LAUNCHER
def test_the_scaling_job_writes_its_table(jobs, work, launcher):
    (job,) = jobs.submit("--scaling", "--nodes=2", "--ntasks=3", work.study, launcher=launcher)
    jobs.assert_ends(job, DONE)
    (table,) = work.folder.glob("my study-scaling*")
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["ranks"], row["same_result"]) for row in rows] == [(r, "yes") for r in "123"]
    for row in rows:
        speedup = float(rows[0]["seconds"]) / float(row["seconds"])
        assert float(row["speedup"]) == pytest.approx(speedup, rel=0.02, abs=1e-3)
        assert float(row["efficiency"]) == pytest.approx(speedup / int(row["ranks"]), 0.02, 1e-3)


def test_site_settings_reach_the_job_and_the_command_line_overrides_them(jobs, slurm, work):
    site = work.folder / "my site.sh"
    site.write_text(
        "sbatch_options=(--account=physics --time=30)\n"
        "load_modules() { export BVSWEEP_ISA=baseline; }\n"
    )
    (job,) = jobs.submit("--time=20", work.study, BVSWEEP_SITE=str(site))
    jobs.assert_ends(job, DONE)
    described = slurm.describe(job)
    assert (described["Account"], described["TimeLimit"]) == ("physics", "00:20:00")
    assert attributes(work.output)["instruction_set"] == "baseline"


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ([], "no study file"),
        (["--nodes", "2", "my study.ini"], "one word"),
        (["my study.ini", "--lamda", "1"], "did you mean '--lambda'"),
        (["my study.ini", "--force"], "afresh"),
        (["my study.ini", "--output"], "needs a value"),
        (["--shards=0", "my study.ini"], "needs a count"),
        (["--shards=1002", "my study.ini"], "allows 1001 tasks"),
        (["--array=0-3", "my study.ini"], "needs --shards"),
        (["--shards=2", "my study.ini", "--precision", "0.1"], "precision"),
        (["--shards=2", "my study.ini", "-o", "my study.ini"], "would replace it"),
        (["--scaling=1,x", "my study.ini"], "numbers of ranks"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_queued(jobs, slurm, words, phrase):
    assert_exit(jobs.attempt(*words), BAD_INPUT, phrase)
    assert slurm.ask("squeue", "--noheader") == ""


def test_the_output_that_is_checked_is_the_one_that_the_job_will_write(jobs, slurm, work):
    other = work.make("other.h5", "--seed", 6)
    assert_exit(jobs.attempt(work.study, "-o", other), BAD_INPUT, "different study")
    other.rename(work.output)
    (job,) = jobs.submit(work.study, "-o", other)
    jobs.assert_ends(job, DONE)


def test_the_warning_passes_a_launcher_that_is_a_shell_script(jobs, slurm, work):
    mpirun = work.folder / "mpirun"  # as Intel MPI's is
    mpirun.write_text('#!/bin/sh\nmpiexec "$@"\nstatus=$?\nexit $status\n')
    mpirun.chmod(0o755)
    jobs.set_site("max_requeues=0")
    job = jobs.submit_endless(str(mpirun))
    slurm.warn(job)
    jobs.assert_ends(job, 75)
    assert f"holds {saved_trials(work.output):,} trials" in jobs.logs()


def test_an_array_never_replaces_more_trials_or_another_study(jobs, slurm, work):
    study = work.study.rename(work.folder / "-x.ini")
    work.study, work.output = study, work.folder / "-x.h5"
    words = ("--shards=2", "./-x.ini", "--trials", 3000)
    jobs.assert_ends(jobs.submit(*words)[1], DONE)

    slurm.allow_starts(False)
    _, merge = jobs.submit(*words)
    refined = work.make(work.output.name, "--resume", "--trials", 9000).read_bytes()
    slurm.allow_starts(True)
    jobs.assert_ends(merge, BAD_INPUT)
    assert work.output.read_bytes() == refined

    assert_exit(jobs.attempt(*words), BAD_INPUT, "9,000")
    assert_exit(jobs.attempt(*words[:-1], 9000, "--seed", 6), BAD_INPUT, "different study")


def test_an_estimator_runs_on_two_nodes_with_the_same_bits(jobs, work):
    tree = "sklearn.tree.ExtraTreeRegressor(max_depth=K)"
    work.study.write_text(f"estimator = {tree}\ncomplexity = 1, 3\npython = {sys.executable}\n")
    (job,) = jobs.submit(*TWO_NODES, work.study, "--trials", 100)
    jobs.assert_ends(job, DONE)
    assert attributes(work.output)["ranks"] == 2
    work.assert_matches_straight_run("--trials", 100)
