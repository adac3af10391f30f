#!/usr/bin/env bash
# Builds and tests bvsweep against the newest libraries on conda-forge. Arguments go to tests/run.sh.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

BVSWEEP_BUILD=$build/current-releases BVSWEEP_DEPENDENCIES=conda CI=true "$root/tests/run.sh" "$@"
