#!/usr/bin/env bash
# Installs what is missing, builds bvsweep, runs three studies and draws them.
# Usage: jobs/quickstart.sh [FOLDER]    (default: results)
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

results=${1:-results}
build_program_and_package "" -DBVSWEEP_WERROR=OFF

# Open MPI 4 and 5 would refuse a rank for each hardware thread.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
mkdir -p "$results"
for study in fourier intercept network-biases; do
    mpirun -n "$cores" "$BVSWEEP_PROGRAM" run "$root/jobs/studies/$study.ini" \
        --output "$results/$study.h5" --force
    "$venv/bin/bvsweep-plot" "$results/$study.h5" \
        --output "$results/$study" --html "$results/$study.html"
done

cat <<END

The results, figures and reports are in $results/. To run bvsweep and bvsweep-plot yourself:
  export PATH="$build:$venv/bin:\$PATH"
END
