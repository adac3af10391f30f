# shellcheck shell=bash
# Set-up shared by the project's scripts, which source this file.
# BVSWEEP_BUILD names another build folder. BVSWEEP_DEPENDENCIES=system or conda leaves no choice.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath --canonicalize-missing "${BVSWEEP_BUILD:-$root/build}")
venv=$root/.venv
conda_prefix=$build/environment

build_packages=(
    g++ cmake make libopenmpi-dev openmpi-bin libeigen3-dev libhdf5-dev
    libboost-program-options-dev libfmt-dev libmuparser-dev libxsimd-dev
    libssl-dev zlib1g-dev python3-venv
)

# A login node has many cores, but allows each user little memory.
cores=$(nproc)
cores=$((cores < 8 ? cores : 8))

# pip is told not to compile, as most modules are never imported. Python must then keep the rest.
unset PYTHONDONTWRITEBYTECODE

if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Installs the Debian packages that are missing, if this is Debian or Ubuntu and root is to be had.
# Otherwise it does nothing, since modules or conda may provide the same.
install_packages() {
    local package missing=() as_root=()
    command -v dpkg-query >/dev/null || return 0
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        # Only administrators are asked for a password: sudo would report anyone else who gave one.
        if ! sudo --non-interactive true 2>/dev/null &&
            ! { [[ -t 0 && " $(id --groups --name) " =~ \ (sudo|admin|wheel)\  ]] && sudo --validate; }; then
            echo "Going on without root, and so without these packages: ${missing[*]}" >&2
            return 0
        fi
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Configures the build with what the system and the loaded modules offer, or prints what they lack.
configure_with_system() {
    local lacking=() tool
    for tool in cmake make mpirun; do
        command -v "$tool" >/dev/null || lacking+=("$tool")
    done
    if [[ ! -x $venv/bin/pip ]] &&
        ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
        lacking+=("python3 (3.10 or later, with venv)")
    fi
    ((${#lacking[@]} == 0)) || echo "These programs are missing: ${lacking[*]}"
    command -v cmake >/dev/null && configure "$@" 2>&1 && ((${#lacking[@]} == 0))
}

configure() {
    cmake -S "$root" -B "$build" --log-level=WARNING "$@" >/dev/null
}

# Runs micromamba, mamba or conda, whichever is there.
conda_forge() {
    local tool
    for tool in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda ""; do
        ! command -v "$tool" >/dev/null || break
    done
    [[ -n $tool ]] || fail "There is no micromamba, mamba or conda to take them from conda-forge." \
        "Load one as a module, or install micromamba, which needs no root; see docs/install.md."
    # The last variable keeps Anaconda's own channels out. Some releases refuse `nodefaults` for that.
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true CONDA_DEFAULT_CHANNELS=conda-forge "$tool" "$@"
}

create_conda_environment() {
    echo "Installing environment.yml from conda-forge into $conda_prefix." >&2
    rm -rf "$conda_prefix"
    conda_forge env create --quiet --prefix "$conda_prefix" --file "$root/environment.yml"
    # What an earlier attempt has cached or built belongs to other compilers and libraries.
    rm -rf "$build"/{,src/,tests/}CMakeFiles "$build/CMakeCache.txt"
    cp "$root/environment.yml" "$conda_prefix" # marks it as complete, and as up to date
}

# What `conda activate` does, whichever tool has made the environment.
use_conda_environment() {
    cmp --silent "$root/environment.yml" "$conda_prefix/environment.yml" || create_conda_environment
    venv=$conda_prefix
    # Modules that are loaded would put their own compilers, headers and libraries first.
    unset CC CXX CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH \
        MPI_HOME MPI_ROOT I_MPI_ROOT HDF5_ROOT HDF5_DIR BOOST_ROOT PYTHONPATH
    export CONDA_PREFIX=$conda_prefix CMAKE_PREFIX_PATH=$conda_prefix PATH=$conda_prefix/bin:$PATH
    export PYTHONNOUSERSITE=1
    local script
    set +eu
    for script in "$conda_prefix"/etc/conda/activate.d/*.sh; do
        # shellcheck source=/dev/null
        [[ ! -f $script ]] || source "$script" >/dev/null
    done
    set -eu
}

# Takes the dependencies from the first of these that has them all: what is installed, Debian's
# packages, conda-forge. A build folder that has used conda goes on with it. Arguments go to CMake.
configure_build() {
    local choice=${BVSWEEP_DEPENDENCIES:-} lacking
    [[ $choice =~ ^(system|conda|)$ ]] || fail "BVSWEEP_DEPENDENCIES is '$choice'; use system or conda."
    if [[ -d $conda_prefix ]]; then
        [[ $choice != system ]] || fail "$build was built with conda; remove it, or set BVSWEEP_BUILD."
        choice=conda
    fi
    if [[ $choice != conda ]]; then
        configure_with_system "$@" >/dev/null && return
        install_packages "${build_packages[@]}" || true # what that leaves missing is named below
        lacking=$(configure_with_system "$@") && return
        echo "$lacking" >&2
        [[ $choice != system ]] || exit 1
    fi
    use_conda_environment
    configure "$@"
}

# The argument names the package's extras, as in "[test]".
install_python_package() {
    local options=()
    if [[ $venv == "$conda_prefix" ]]; then
        options=(--no-build-isolation) # the quick start then needs nothing from PyPI
    elif [[ ! -x $venv/bin/pip ]]; then
        python3 -m venv "$venv"
    fi
    "$venv/bin/python" -m pip install --quiet --no-compile "${options[@]}" \
        --editable "$root/analysis${1:-}"
}

# Builds the program, and meanwhile installs the Python package.
# The first argument names the package's extras, and the others go to CMake.
build_program_and_package() {
    configure_build "${@:2}"
    install_python_package "$1" &
    local installing=$!
    trap wait EXIT # a failed build must not leave pip running
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}"
    wait "$installing"
    export BVSWEEP_PROGRAM=$build/bvsweep
}
