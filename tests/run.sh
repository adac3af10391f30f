#!/usr/bin/env bash
# Installs what is missing, builds bvsweep and runs the tests.
# Usage: tests/run.sh [--all] [PYTEST OPTIONS]
# --all adds the slow tests, and those that need SLURM, Chromium or QEMU, which it installs.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

wants_all=no
options=()
for word in "$@"; do
    if [[ $word == --all ]]; then wants_all=yes; else options+=("$word"); fi
done

build_packages+=(catch2)
build_program_and_package "[test]" -DBVSWEEP_TESTS=ON -DBVSWEEP_WERROR="${CI:-OFF}"
install_packages procps

cd "$root"
export OPENBLAS_NUM_THREADS=1
if [[ $wants_all == yes ]]; then
    install_packages slurm-wlm munge iproute2 chromium qemu-user netcdf-bin
    ctest --test-dir "$build" --output-on-failure --parallel "$cores"
    "$venv/bin/python" -m pytest "${options[@]}"
else
    ctest --test-dir "$build" --output-on-failure --exclude-regex calibration
    "$venv/bin/python" -m pytest --skip-heavy "${options[@]}"
    echo "SKIPPED the unit tests of calibration: slow; tests/run.sh --all adds them"
fi
