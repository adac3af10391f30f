"""The program in a job's shell, as one task of many, and in a script under mpirun."""

import os
import shlex
import sys

import pytest
from cluster_tools import BAD_INPUT, DONE, assert_exit, attributes

RANK = "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}}"

# Gives a command the terminal that `srun --pty` needs.
IN_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"


def script(work, text):
    return ["bash", "-c", text.replace("BVSWEEP", shlex.quote(work.program))]


def run_in_job(slurm, work, *command):
    done = slurm.run(*command, cwd=work.folder)
    assert done.returncode == DONE, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("plugin", ["none", "pmi2", "pmix"])
def test_a_step_of_one_task_runs_one_study_after_another(slurm, work, plugin):
    commands = script(work, "BVSWEEP run *.ini --dry-run && BVSWEEP run *.ini --trials 300")
    run_in_job(slurm, work, "srun", f"--mpi={plugin}", "--ntasks=1", *commands)
    assert attributes(work.output)["ranks"] == 1


@pytest.mark.parametrize("plugin", ["none", "pmix"])
def test_an_interactive_shell_runs_alone_and_can_start_ranks(slurm, work, plugin):
    # As with `srun --pty bash`, the tasks without a terminal end at once.
    typed = """set -e; test -t 0 || exit 0
        BVSWEEP run *.ini --trials 300 -o alone.h5
        mpirun -n 2 BVSWEEP run *.ini --trials 300 -o mpirun.h5
        srun --overlap --mpi=pmix -n 2 BVSWEEP run *.ini --trials 300 -o srun.h5"""
    shell = ["srun", f"--mpi={plugin}", "--nodes=1", "--ntasks=2", "--pty", *script(work, typed)]
    run_in_job(slurm, work, sys.executable, "-c", IN_A_TERMINAL, *shell)
    ranks = [
        attributes(work.folder / f"{name}.h5")["ranks"] for name in ("alone", "mpirun", "srun")
    ]
    assert ranks == [1, 2, 2]


def check_own_commands(work, launch):
    launch(f"BVSWEEP run *.ini --trials 3000 --shard {RANK}/2 -o shard{RANK}.h5")
    shown = launch(f"BVSWEEP show shard{RANK}.h5 --csv").stdout
    assert shown.count("intercept,n,sigma") == 2
    assert_exit(work.merge("shard0.h5", "shard1.h5"), DONE)
    work.assert_matches_straight_run("--trials", 3000)


@pytest.mark.parametrize("plugin", ["none", "pmix"])
def test_tasks_with_commands_of_their_own_each_do_theirs(slurm, work, plugin):
    srun = ["srun", f"--mpi={plugin}", "--ntasks=2"]
    check_own_commands(work, lambda text: run_in_job(slurm, work, *srun, *script(work, text)))


def test_ranks_with_commands_of_their_own_each_do_theirs(work):
    def launch(text):
        done = work.spawn(["mpirun", "-n", 2, *script(work, text)]).finish()
        assert_exit(done, DONE)
        return done

    check_own_commands(work, launch)


def test_tasks_that_a_script_starts_alike_work_together(slurm, work):
    commands = script(work, "BVSWEEP run *.ini --trials 300; exit")
    run_in_job(slurm, work, "srun", "--mpi=pmix", "--ntasks=2", *commands)
    assert attributes(work.output)["ranks"] == 2


def test_the_first_task_merges_for_all(slurm, work):
    part = work.make("part.h5", "--trials", 300)
    run_in_job(slurm, work, "srun", "--ntasks=3", work.program, "merge", part, "-o", work.output)
    assert attributes(work.output)["trials"] == 300


def test_python_runs_a_study_from_each_task(slurm, work):
    code = "import bvsweep as b; print(b.run(K=1, lambda_=1, trials=300).attrs['ranks'])"
    srun = ["srun", "--mpi=pmix", "--ntasks=2", "env", f"BVSWEEP_PROGRAM={work.program}"]
    assert run_in_job(slurm, work, *srun, sys.executable, "-c", code).stdout.split() == ["1", "1"]


def test_a_study_that_the_job_has_no_memory_for_is_refused(slurm, work):
    job = ["salloc", "--mem-per-cpu=200", "--ntasks=1", "srun", work.program, "run"]
    study = ["-K", "0:200", "--lambda", "log:1:9:500", "--time-limit", "1s"]
    done = slurm.run(*job, *study, cwd=work.folder)
    assert_exit(done, BAD_INPUT, "this job has 210 MB")
    assert os.listdir(work.folder) == [work.study.name]
