#!/usr/bin/env bash
# Installs bvsweep outside the checkout by each route, as its users do, and tries it there.
# It takes what is committed. Run tests/run.sh first.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

[[ ! -d $conda_prefix ]] || use_conda_environment
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
python3 -m venv python
export PATH=$scratch/python/bin:$PATH

echo "== The program from the CPack archive, and the package alone from a git URL"
cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
mkdir unpacked
tar --extract --file packages/bvsweep-*.tar.gz --directory unpacked --strip-components 1
pip install --quiet --no-compile "git+file://$root#subdirectory=analysis" scikit-learn
"$root/recipe/try_installation.sh" "$scratch/unpacked"

echo "== Both from a git URL"
pip uninstall --quiet --yes bvsweep
# If ccache is in use, these settings let it reuse the objects of the checkout's build.
TMPDIR=$scratch CCACHE_BASEDIR=$scratch CMAKE_GENERATOR="Unix Makefiles" \
    CMAKE_ARGS=-DBVSWEEP_WERROR=${CI:-OFF} CMAKE_BUILD_PARALLEL_LEVEL=$cores SKBUILD_BUILD_DIR=build \
    pip install --quiet "git+file://$root"
"$root/recipe/try_installation.sh" "$scratch/python"
