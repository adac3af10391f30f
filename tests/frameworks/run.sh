#!/usr/bin/env bash
# Installs CatBoost, skorch and Keras, which are too large for CI, and tests bvsweep with them.
# It needs micromamba, mamba or conda. Arguments go to pytest.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../../jobs/setup.sh"

build_program_and_package ""
frameworks=$build/frameworks
wanted=$root/tests/frameworks/environment.yml
if ! cmp --silent "$wanted" "$frameworks/environment.yml"; then
    rm -rf "$frameworks"
    conda_forge env create --quiet --prefix "$frameworks" --file "$wanted"
    cp "$wanted" "$frameworks" # marks it as complete, and as up to date
fi
"$frameworks/bin/python" -m pip install --quiet --no-compile --editable "$root/analysis" \
    catboost keras pytest pytest-xdist skorch tensorflow-cpu

cd "$root"
"$frameworks/bin/python" -m pytest tests/frameworks "$@"
