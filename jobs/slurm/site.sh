# shellcheck shell=bash disable=SC2034
# Everything that depends on your cluster. Edit this file, or name your own in BVSWEEP_SITE:
# that one is read after this, so it needs only the settings that differ.

# Given to every sbatch. Options on the command line of submit.sh override these.
sbatch_options=(
    # --account=my-project
    # --partition=compute
    --time=01:00:00
)

# Runs before the program does, at submission and in each job. Load what you built with.
load_modules() {
    : # module load gcc openmpi hdf5
}

# The program: a name on PATH or an absolute path.
program=${BVSWEEP_PROGRAM:-bvsweep}

# srun, or mpirun or mpiexec, and their options. `srun --mpi=list` prints what your SLURM offers.
launcher=${BVSWEEP_LAUNCHER:-srun}
srun_options=(--mpi=pmix)
mpirun_options=()

# How long before its time limit a job is told to save. SLURM may tell it up to 60 s earlier.
warning_seconds=120

# A job that is still unfinished after this many requeues gives up.
max_requeues=100

# Check the study with --dry-run before queueing it. Say no if MPI cannot start on a login node.
check_before_submitting=yes
