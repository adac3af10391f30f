# shellcheck shell=bash
# What the scripts in this folder share. Settings belong in site.sh.

readonly exit_bad_input=2 exit_incomplete=75

# A batch script that has no trap dies of the time-limit warning, even while it loads modules.
warned=no
trap 'warned=yes' USR1

# shellcheck source-path=SCRIPTDIR source=site.sh
source "$(dirname "${BASH_SOURCE[0]}")/site.sh"
if [[ -n ${BVSWEEP_SITE:-} ]]; then
    # shellcheck source=/dev/null
    source "$BVSWEEP_SITE" || exit "$exit_bad_input"
fi

say() {
    printf 'bvsweep job: %s\n' "$*" >&2
}

refuse() {
    say "$@"
    exit "$exit_bad_input"
}

find_program() {
    load_modules || refuse "load_modules failed; see site.sh"
    command -v "$program" >/dev/null ||
        refuse "cannot find '$program'; set program in site.sh, or BVSWEEP_PROGRAM"
}

# Sets the array `launch` to the command that starts one rank for each task of the job.
choose_launcher() {
    case ${launcher##*/} in
    # Killing on a bad exit would turn status 75 into 137. --wait still ends a step that lost a rank.
    srun) launch=("$launcher" --kill-on-bad-exit=0 --wait=60 "${srun_options[@]}") ;;
    # Without an option of its own, Open MPI 5.0.5 takes the program's. This one changes nothing.
    mpirun | mpirun.* | mpiexec | mpiexec.*) launch=("$launcher" -wdir "$PWD" "${mpirun_options[@]}") ;;
    *) refuse "the launcher must be srun, mpirun or mpiexec, not '$launcher'" ;;
    esac
}

# name_shard FOLDER INDEX COUNT sets `shard_file`. Printing it would cost a process for each shard.
name_shard() {
    # shellcheck disable=SC2034
    shard_file=$1/$2-of-$3.h5
}

# Passes the time-limit warning on to a launcher. One that is a shell script, as Intel MPI's mpirun
# is, would die of it, so the program that the script has started gets it instead.
warn_launcher() {
    local child
    case $(readlink "/proc/$1/exe") in
    */sh | */bash | */dash)
        for child in $(pgrep --parent "$1"); do
            warn_launcher "$child"
        done
        ;;
    *) kill -USR1 "$1" 2>/dev/null ;;
    esac
}

# Runs a command, passes the time-limit warning on to it, and returns its exit status.
run_until_warned() {
    [[ $warned == no ]] || return "$exit_incomplete"
    "$@" &
    local child=$! interrupted=yes status
    trap 'warned=yes interrupted=yes; warn_launcher "$child"' USR1
    while [[ $interrupted == yes ]]; do # a trapped signal ends `wait` early
        interrupted=no
        wait "$child"
        status=$?
    done
    # A rank that is warned while it is still being started dies of the signal.
    if [[ $warned == yes ]] && ((status > 128)); then
        return "$exit_incomplete"
    fi
    return "$status"
}

requeue() {
    # The plain id of an array's last task stands for the whole array.
    local job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
    job=${job:-$SLURM_JOB_ID}
    if ((${SLURM_RESTART_COUNT:-0} >= max_requeues)); then
        say "unfinished after $max_requeues requeues; submit it again to continue"
    # scancel also makes the ranks save and exit 75, and a requeue would undo the cancellation.
    elif [[ $(squeue --noheader --jobs="$job" --format=%T) == RUNNING ]]; then
        say "unfinished; requeueing $job"
        scontrol requeue "$job" || say "the requeue was refused; submit it again to continue"
    fi
}

# Continues `bvsweep run ARGUMENTS...` on the whole allocation, and requeues the job if need be.
sweep_and_requeue() {
    find_program
    choose_launcher
    run_until_warned "${launch[@]}" "$program" run "$@" --resume
    local status=$?
    if ((status == exit_incomplete)); then
        requeue
    fi
    return "$status"
}
