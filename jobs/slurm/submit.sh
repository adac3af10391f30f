#!/bin/bash
# Submits a study to SLURM. The settings of your cluster are in site.sh.

usage() {
    cat <<'END'
Usage: submit.sh [MODE] [SBATCH OPTIONS] STUDY.ini [RUN OPTIONS]

With no mode, submits one job that requeues itself until the study is done.
  --shards=M           an array of M such jobs, and a merge that waits for them
  --scaling[=R,R,...]  time the study on these numbers of ranks (default: 1, 2, 4, ... all)

Write each sbatch option as one word, such as --nodes=4. Run options are those of 'bvsweep run'.
The ids of the jobs go to standard output. To continue a study, give the same command again.
END
}

# A job runs from a copy of its script in SLURM's spool, and finds this folder by the variable.
BVSWEEP_JOBS=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
export BVSWEEP_JOBS
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$BVSWEEP_JOBS/common.sh" || exit

mode=sweep output='' array_options=() run_options=()

read_arguments() {
    while [[ ${1:-} == -* ]]; do
        case $1 in
        -h | --help) usage && exit ;;
        --shards | --shards=*) mode=array shards=${1#--shards=} ;;
        --scaling) mode=scaling rank_counts='' ;;
        --scaling=*) mode=scaling rank_counts=${1#*=} ;;
        --array=*) array_options=("$1") ;;
        *) sbatch_options+=("$1") ;;
        esac
        shift
    done
    (($# > 0)) || refuse "no study file given; see 'submit.sh --help'"
    study=$1
    [[ -f $study ]] ||
        refuse "there is no study file '$study'; write each sbatch option as one word, as --nodes=4"
    shift
    while (($# > 0)); do
        case $1 in
        -o | --output)
            [[ -n ${2:-} ]] || refuse "$1 needs a value"
            output=$2
            shift
            ;;
        --output=*) output=${1#*=} ;;
        -o*) output=${1#-o} ;;
        --tune) # Open MPI 4.1 takes that word for an option of its own
            run_options+=("--tune=${2:-}")
            shift
            ;;
        --ranks | --ranks=*) refuse "a job has a rank for each task; give --ntasks, and not --ranks" ;;
        --force) refuse "--force would start afresh at every requeue; remove the old result instead" ;;
        --dry-run) refuse "--dry-run needs no job; give it to 'bvsweep run'" ;;
        *) run_options+=("$1") ;;
        esac
        shift
    done
    name=$(basename "$study")
    name=${name%.*}
    [[ $name$output != *$'\n'* ]] || refuse "the name of the study or its output has a line break"
}

# A mistake is better found now than after hours in the queue.
check_study() {
    choose_launcher
    if [[ $check_before_submitting == yes ]]; then
        (find_program && "$program" run "$study" "${run_options[@]}" "$@" --ranks=1 --dry-run >/dev/null) ||
            exit
    fi
}

check_array_size() {
    local most
    most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }')
    if [[ -n $most ]] && ((${#shards} > 9 || shards > most)); then
        refuse "--shards=$shards: this cluster allows $most tasks in an array (MaxArraySize);" \
            "use fewer shards, with more --ntasks each"
    fi
}

# Prints the id of the new job.
submit() {
    local reply
    reply=$(sbatch --parsable --job-name="$name" --export=ALL --open-mode=append \
        "${sbatch_options[@]}" "$@") || return
    echo "${reply%%;*}"
}

submit_requeueing() {
    submit --requeue --signal="B:USR1@$warning_seconds" "$@"
}

submit_sweep() {
    check_study --resume ${output:+--output "$output"}
    submit_requeueing "$BVSWEEP_JOBS/sweep.sbatch" "$study" "${run_options[@]}" ${output:+--output "$output"}
}

submit_array() {
    [[ $shards =~ ^[1-9][0-9]*$ ]] || refuse "--shards needs a count, as --shards=16"
    output=${output:-$name.h5}
    [[ $output != -* ]] || output=./$output # or it would be taken for an option
    check_array_size
    local folder=${output%.h5}.shards array
    if [[ -e $output && ! -d $folder ]]; then
        refuse "'$output' exists, and the merge would replace it; remove it or choose another --output"
    fi
    mkdir -p "$(dirname "$output")" || exit
    name_shard "$folder" 0 "$shards"
    [[ -d $folder ]] || shard_file=$output # the shards' folder is made once the study has passed
    check_study --resume --shard "0/$shards" --output "$shard_file"
    if [[ -e $output ]]; then # the merge will replace only the same study, with no more trials
        check_study --resume --output "$output"
    fi
    mkdir -p "$folder" || exit
    array=$(submit_requeueing --array="0-$((shards - 1))" "${array_options[@]}" \
        "$BVSWEEP_JOBS/shard.sbatch" "$folder" "$shards" "$study" "${run_options[@]}") || exit
    echo "$array"
    # afterany: when a shard fails, the merge still runs, and names it.
    submit --dependency="afterany:$array" --job-name="$name-merge" --nodes=1 --ntasks=1 \
        --ntasks-per-node=1 "$BVSWEEP_JOBS/merge.sbatch" "$folder" "$shards" "$output"
}

submit_scaling() {
    [[ $rank_counts =~ ^([1-9][0-9]*(,[1-9][0-9]*)*)?$ ]] ||
        refuse "--scaling takes numbers of ranks, as --scaling=32,64,128"
    check_study --force # as the job does
    output=${output:-$name-scaling.csv}
    [[ $output != -* ]] || output=./$output
    submit "$BVSWEEP_JOBS/scaling.sbatch" "$rank_counts" "$output" "$study" "${run_options[@]}"
}

read_arguments "$@"
if [[ $mode != array ]] && ((${#array_options[@]} > 0)); then
    refuse "--array needs --shards, or all its tasks would do the same work"
fi
case $mode in
sweep) submit_sweep ;;
array) submit_array ;;
scaling) submit_scaling ;;
esac
