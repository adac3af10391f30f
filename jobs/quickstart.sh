#!/usr/bin/env bash
# Installs what is missing, builds bvsweep, runs three studies and draws them.
# Usage: jobs/quickstart.sh [FOLDER]    (default: results)
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

results=${1:-results}
build_program_and_package "" -DBVSWEEP_WERROR=OFF

mkdir -p "$results"
for study in fourier intercept network-biases; do
    "$BVSWEEP_PROGRAM" run "$root/jobs/studies/$study.ini" --ranks "$cores" \
        --output "$results/$study.h5" --force
    "$venv/bin/bvsweep-plot" "$results/$study.h5" \
        --output "$results/$study" --html "$results/$study.html"
done

cat <<END

The results, figures and reports are in $results/. To run bvsweep and bvsweep-plot yourself:
  export PATH="$build:$venv/bin:\$PATH"
END
