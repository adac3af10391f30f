# shellcheck shell=bash
# Set-up shared by the project's scripts, which source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BVSWEEP_BUILD:-$root/build}
venv=$root/.venv

build_packages=(
    g++ cmake make libopenmpi-dev openmpi-bin libeigen3-dev libhdf5-dev
    libboost-program-options-dev libfmt-dev libmuparser-dev libxsimd-dev
    libcsv-dev libssl-dev zlib1g-dev python3-venv
)

if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# Installs the Debian packages that are missing. Without root it names them and goes on, since
# modules or conda may provide the same.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu; using what is installed. Needed: $*" >&2
        return
    fi
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        if ! sudo --non-interactive true 2>/dev/null && ! { [[ -t 0 ]] && sudo --validate; }; then
            echo "Going on without root. If a step fails, have these installed: ${missing[*]}" >&2
            return
        fi
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Arguments go to CMake.
build_program() {
    install_packages "${build_packages[@]}"
    cmake -S "$root" -B "$build" --log-level=WARNING "$@"
    cmake --build "$build" --parallel "$(nproc)"
    export BVSWEEP_PROGRAM=$build/bvsweep
}

# The argument names the package's extras, as in "[test]".
install_python_package() {
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --editable "$root/analysis${1:-}"
}
