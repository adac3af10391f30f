"""A job's script gives each MPI's mpirun only words that it passes on."""

import pytest
from cluster_tools import BAD_INPUT, DONE, ROOT, assert_exit

# Runs the job at once: the script is the first word that is no option.
SBATCH = """#!/bin/bash
while [[ $1 == -* ]]; do shift; done
bash "$@" >&2
"""


@pytest.fixture
def submit(work):
    tools = work.folder / "tools"
    tools.mkdir()
    (tools / "sbatch").write_text(SBATCH)
    (tools / "sbatch").chmod(0o755)
    (tools / "site.sh").write_text('PATH=$(dirname "$BVSWEEP_SITE"):$PATH launcher=mpirun\n')
    env = {"BVSWEEP_SITE": str(tools / "site.sh"), "BVSWEEP_PROGRAM": work.program}
    script = ROOT / "jobs" / "slurm" / "submit.sh"
    return lambda *options: work.spawn([script, work.study, *options], env).finish()


def test_mpirun_takes_no_option_of_the_study_for_its_own(work, submit):
    study = ("--tune", "loo", "--trials", 300)
    done = submit(*study)
    assert_exit(done, DONE)
    assert "variable file" not in done.stderr
    work.assert_matches_straight_run(*study)


def test_a_job_takes_its_ranks_from_slurm(submit):
    assert_exit(submit("--ranks", "all"), BAD_INPUT, "--ntasks")
