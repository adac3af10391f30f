#!/bin/bash
# Times one study on more and more ranks of one allocation, and writes a table of the speed-up.
# Arguments: RANKS TABLE.csv STUDY.ini [RUN OPTIONS]
# RANKS is a list with commas; if it is empty, 1, 2, 4, ... up to all the tasks of the job.

# shellcheck source-path=SCRIPTDIR source=common.sh
source "${BVSWEEP_JOBS:?submit this job with submit.sh}/common.sh" || exit

IFS=, read -ra rank_counts <<<"$1"
table=$2
shift 2
tasks=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}
if ((${#rank_counts[@]} == 0)); then
    for ((ranks = 1; ranks < tasks; ranks *= 2)); do
        rank_counts+=("$ranks")
    done
    rank_counts+=("$tasks")
fi

find_program
choose_launcher
scratch=$(mktemp -d "$table.XXXXXX") || exit
trap 'rm -rf "$scratch"' EXIT

echo ranks,seconds,speedup,efficiency,same_result | tee "$table"
for ranks in "${rank_counts[@]}"; do
    ((ranks <= tasks)) || refuse "cannot time $ranks ranks in a job of $tasks tasks"
    placement=(-n "$ranks") alone=()
    if [[ ${launcher##*/} == srun ]]; then # fill one node after another, as mpirun does
        placement+=(--nodes=$(((ranks * SLURM_JOB_NUM_NODES + tasks - 1) / tasks)))
        ((ranks > 1)) || alone=(--ranks=1) # a single task would start the study file's ranks
    fi

    start=$(date +%s%N)
    "${launch[@]}" "${placement[@]}" "$program" run "$@" "${alone[@]}" --quiet --force \
        --output "$scratch/run.h5" || exit
    nanoseconds=$(($(date +%s%N) - start))

    digest=$(set -o pipefail && "$program" show --csv "$scratch/run.h5" 2>/dev/null | cksum) || exit
    : "${first_digest:=$digest}" "${first_nanoseconds:=$nanoseconds}"
    [[ $digest == "$first_digest" ]] && same=yes || same=no
    LC_ALL=C awk -v ranks="$ranks" -v time="$nanoseconds" -v same="$same" \
        -v first_ranks="${rank_counts[0]}" -v first_time="$first_nanoseconds" 'BEGIN {
            speedup = first_time / time
            printf "%d,%.3f,%.3f,%.3f,%s\n", ranks, time / 1e9, speedup, speedup * first_ranks / ranks, same
        }' | tee -a "$table"
done
