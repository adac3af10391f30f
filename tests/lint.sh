#!/usr/bin/env bash
# Runs clang-format, ruff, mypy and ShellCheck on the whole project. Each release of a linter finds
# other faults, so their versions are fixed: here, and in analysis/pyproject.toml for Python's.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

install_packages python3-venv clang-format-14 shellcheck git
[[ $(shellcheck --version) == *$'\nversion: 0.9.'* ]] ||
    fail "This needs ShellCheck 0.9, which Debian 12, Ubuntu 24.04 and conda-forge have."
[[ ! -d $conda_prefix ]] || use_conda_environment
install_python_package "[lint]"
cd "$root"

files() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

files '*.cpp' '*.hpp' | xargs -0 clang-format-14 --dry-run --Werror
# Of two types with one name, the linker silently gives both the destructor of the first.
twice=$(grep -rhoP '^(class|struct|enum class) \K\w+(?=[^;<]*\{)' include | sort | uniq --repeated)
[[ -z $twice ]] || fail "Two headers define a type of this name:" "$twice"
"$venv/bin/ruff" check .
"$venv/bin/ruff" format --check .
"$venv/bin/mypy" --config-file analysis/pyproject.toml
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck --external-sources
echo "The linters found nothing."
