#!/usr/bin/env bash
# Builds bvsweep against other MPIs than the system's, and runs the tests of launching under each.
# They go into the build folder, so the system's mpirun and mpicxx stay as they are.
# Usage: tests/other-mpis.sh [mpich | openmpi=VERSION]...
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

(($# > 0)) || set -- mpich openmpi=5.0.5 openmpi=5.0.11

# Debian's packages are unpacked, and their compiler wrapper is told where.
install_mpich() {
    local prefix=$1 package
    install_packages libhwloc15 libucx0 libgfortran5 libslurm38
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get download -qq mpich libmpich12 libmpich-dev)
    for package in "$prefix"/*.deb; do
        dpkg-deb --extract "$package" "$prefix"
    done
    sed --in-place --regexp-extended "s#^(includedir|libdir)=(.*)#\1=\"$prefix\2\"#" \
        "$prefix/usr/bin/mpicxx.mpich"
    mkdir "$prefix/bin"
    ln --symbolic ../usr/bin/mpiexec.mpich "$prefix/bin/mpiexec"
    ln --symbolic ../usr/bin/mpiexec.mpich "$prefix/bin/mpirun"
    ln --symbolic ../usr/bin/hydra_pmi_proxy "$prefix/bin"
    ln --symbolic ../usr/bin/mpicxx.mpich "$prefix/bin/mpicxx"
}

install_openmpi() {
    conda_forge create --quiet --prefix "$1" --channel conda-forge "$2"
}

install_packages "${build_packages[@]}" procps
install_python_package "[test]"
cd "$root"
for mpi in "$@"; do
    [[ $mpi =~ ^(mpich|openmpi=.+)$ ]] || fail "'$mpi' is neither mpich nor openmpi=VERSION."
    echo "== $mpi"
    prefix=$build/mpis/${mpi/=/-}
    if [[ ! -e $prefix/bin/mpicxx ]]; then
        rm -rf "$prefix"
        "install_${mpi%=*}" "$prefix" "$mpi"
    fi
    # One folder serves all, since only the module that calls MPI has to be compiled again.
    cmake -S . -B "$build-mpis" --log-level=WARNING -DBVSWEEP_WERROR="${CI:-OFF}" \
        -U 'MPI*' -DMPI_CXX_COMPILER="$prefix/bin/mpicxx"
    cmake --build "$build-mpis" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}"
    PATH=$prefix/bin:$PATH BVSWEEP_PROGRAM=$build-mpis/bvsweep "$venv/bin/python" -m pytest \
        tests/cluster/test_{ranks_option,job_launchers,busy_cores}.py \
        tests/cluster/test_stopping.py::test_{mpirun_passes_the_warning_on,the_time_limit_saves_the_run} \
        tests/integration/test_rank_independence.py \
        tests/manual/test_manual.py::test_the_example_in_the_readme_runs
done
