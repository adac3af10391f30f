#!/usr/bin/env bash
# Builds the peers and runs the benchmarks. Use an idle machine with at least two cores.
# Usage: tests/benchmarks/run.sh [BENCHMARK [WORKLOAD...]]; by default compare and scaling.
# A benchmark is a script in this folder, such as trees or network.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../../jobs/setup.sh"

[[ -f $root/tests/benchmarks/${1:-compare}.py ]] || fail "There is no benchmark '$1'."

install_packages catch2 time
build_program_and_package "[test]" -DBVSWEEP_TESTS=ON
cmake --build "$build" --target benchmarks

# A script's `PEERS` are heavy packages that only it needs. They get an environment of their own.
run_benchmark() {
    local script=$root/tests/benchmarks/$1.py python=$venv/bin/python peers
    read -ra peers <<<"$(sed -n 's/^PEERS = //p' "$script" | tr -d '[]",')"
    if ((${#peers[@]} > 0)); then
        "$python" -m venv "$build/peers/$1"
        python=$build/peers/$1/bin/python
        "$python" -m pip install --quiet h5py scikit-learn "${peers[@]}"
    fi
    "$python" "$script" "$build" "${@:2}"
}

if (($# > 0)); then
    run_benchmark "$@"
else
    run_benchmark compare
    run_benchmark scaling
fi
