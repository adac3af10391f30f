#!/usr/bin/env bash
# Installs what is missing, builds bvsweep and runs the tests.
# Usage: tests/run.sh [--all] [PYTEST OPTIONS]
# --all adds the slow tests, and those that need SLURM, Chromium or QEMU, which it installs.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

scope=(--skip-heavy)
options=()
for word in "$@"; do
    if [[ $word == --all ]]; then scope=(); else options+=("$word"); fi
done

build_packages+=(catch2)
build_program -DBVSWEEP_TESTS=ON -DBVSWEEP_WERROR="${CI:-OFF}"
install_packages procps
((${#scope[@]} > 0)) || install_packages slurm-wlm munge iproute2 chromium qemu-user netcdf-bin

# Each of these two takes a minute on one core.
install_python_package "[test]" &
installing=$!
trap wait EXIT
ctest --test-dir "$build" --output-on-failure
wait "$installing"

cd "$root"
OPENBLAS_NUM_THREADS=1 "$venv/bin/python" -m pytest "${scope[@]}" "${options[@]}"
