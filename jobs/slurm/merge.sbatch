#!/bin/bash
# Merges whatever shards an array has left. With some missing, the result is partial and says so.
# It never replaces a result that holds another study or more trials.
# Arguments: FOLDER COUNT OUTPUT

# shellcheck source-path=SCRIPTDIR source=common.sh
source "${BVSWEEP_JOBS:?submit this job with submit.sh}/common.sh" || exit

folder=$1 count=$2 output=$3
files=()
for ((index = 0; index < count; index++)); do
    name_shard "$folder" "$index" "$count"
    if [[ -e $shard_file ]]; then
        files+=("$shard_file")
    fi
done
((${#files[@]} > 0)) || refuse "there is no shard in '$folder'; see the logs of the array"

find_program
printf '%s\n' "${files[@]}" | "$program" merge --files-from /dev/stdin --output "$output" --update
