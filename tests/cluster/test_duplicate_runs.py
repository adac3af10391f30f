"""Two processes never write one output, whether a user or a wrong launcher started them."""

import pytest
from cluster_tools import BAD_INPUT, INCOMPLETE, assert_exit, saved_trials


@pytest.mark.slow
def test_a_live_output_is_refused_to_everything_else(work):
    other = work.make("other.h5")
    run = work.start_endless()
    link = work.folder / "link.h5"
    link.symlink_to(work.output)
    for done in (
        work.run("--resume"),
        work.run("--force", ranks=2),
        work.run("--resume", "--output", link),
        work.merge(other, "--force"),
    ):
        assert_exit(done, BAD_INPUT, "another bvsweep is writing")
    run.wait_for_checkpoint(work.output, beyond=saved_trials(work.output))
    assert_exit(run.stop(), INCOMPLETE)
    work.assert_resumes_to_the_same_bits()


@pytest.mark.parametrize("rank", [0, 1])
def test_copies_that_mpi_sees_alone_are_refused_with_one_explanation(work, rank):
    # What each copy finds when the mpirun of another MPI has started it.
    done = work.run(
        env={
            "OMPI_COMM_WORLD_RANK": str(rank),
            "OMPI_COMM_WORLD_SIZE": "2",
            "OMPI_MCA_ess_singleton_isolated": "1",
            "OMPI_MCA_btl": "self",
        }
    )
    assert_exit(done, BAD_INPUT)
    assert ("the launcher started 2 processes" in done.stderr) == (rank == 0)
    assert not work.output.exists()


def test_srun_without_an_mpi_plugin_fails_with_advice(work, slurm):
    command = ["srun", "--mpi=none", "--ntasks=2", work.program, "run", work.study]
    done = slurm.run(*command, cwd=work.folder)
    assert done.returncode not in (0, INCOMPLETE)
    assert "pmi" in done.stderr.lower()  # Open MPI 4 says it itself, before bvsweep can
    assert not work.output.exists()
