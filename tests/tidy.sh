#!/usr/bin/env bash
# Runs clang-tidy on the whole project, and compiles each file alone. The build compiles a module
# as one unit, in which a file can lean unnoticed on what its neighbours include.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

install_packages "${build_packages[@]}" catch2 clang-tidy-14
cmake -S "$root" -B "$build/tidy" --log-level=WARNING -DBVSWEEP_TESTS=ON
cp "$root/.clang-tidy" "$build/tidy"
# The three vector paths are the same source, and one of them is enough.
run-clang-tidy-14 -p "$build/tidy" -quiet '^(?!.*/bvsweep_avx)' 2>&1 | sed '/ generated\.$/d'
echo "clang-tidy found nothing."
python3 "$root/tests/compile_alone.py" "$build/tidy"
