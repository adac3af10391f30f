#!/usr/bin/env bash
# Installs bvsweep outside the checkout by each route, as its users do, and tries it there.
# The git URL takes what is committed. Run tests/run.sh first.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

[[ ! -d $conda_prefix ]] || use_conda_environment
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$build-pip"' EXIT
cd "$scratch"
python3 -m venv python
export PATH=$scratch/python/bin:$PATH

echo "== The program from the CPack archive, and the package alone from a git URL"
cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
mkdir unpacked
tar --extract --file packages/bvsweep-*.tar.gz --directory unpacked --strip-components 1
pip install --quiet --no-compile "git+file://$root#subdirectory=analysis" scikit-learn
"$root/recipe/try_installation.sh" "$scratch/unpacked"

echo "== Both from the checkout"
pip uninstall --quiet --yes bvsweep
# The same flags, in a folder beside the build, let ccache reuse that build's objects.
CMAKE_GENERATOR="Unix Makefiles" CMAKE_ARGS=-DBVSWEEP_WERROR=${CI:-OFF} \
    CMAKE_BUILD_PARALLEL_LEVEL=$cores SKBUILD_BUILD_DIR=$build-pip pip install --quiet "$root"
"$root/recipe/try_installation.sh" "$scratch/python"
