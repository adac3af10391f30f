#!/bin/bash
# One task of a job array: a shard of a sweep, which requeues itself until it is done.
# Arguments: FOLDER COUNT STUDY.ini [RUN OPTIONS]

# shellcheck source-path=SCRIPTDIR source=common.sh
source "${BVSWEEP_JOBS:?submit this job with submit.sh}/common.sh" || exit

folder=$1 count=$2 index=$SLURM_ARRAY_TASK_ID
shift 2
name_shard "$folder" "$index" "$count"
sweep_and_requeue "$@" --shard "$index/$count" --output "$shard_file"
