#!/usr/bin/env bash
# Tries an installation as a user would: a built-in learner and a Python estimator on two ranks,
# from the command line and from Python, and their figures. It needs scikit-learn.
# Usage: try_installation.sh PREFIX, with the installation's bvsweep-plot and python on the PATH.
set -euo pipefail

prefix=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset BVSWEEP_PROGRAM PYTHONPATH
export PATH=$prefix/bin:$PATH
# Open MPI 4 and 5 would refuse root, and two ranks on one core.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

test -x "$prefix/share/bvsweep/slurm/submit.sh"
test -s "$prefix/share/doc/bvsweep/docs/install.md"
mpirun -n 2 bvsweep run "$prefix/share/bvsweep/studies/table.ini" --quiet
bvsweep run --ranks 2 --estimator 'sklearn.tree.DecisionTreeRegressor(max_depth=K)' \
    -K 1:3 --trials 20 --output estimator.h5 --quiet

python - <<'END'
import bvsweep
from sklearn.tree import DecisionTreeRegressor

again = bvsweep.run(
    estimator=lambda K: DecisionTreeRegressor(max_depth=K), K=[1, 2, 3], trials=20, ranks=2
)
first = bvsweep.open("estimator.h5")
assert first.attrs["ranks"] == again.attrs["ranks"] == 2
assert (first["loss"] == again["loss"]).all()
END

for study in table estimator; do
    bvsweep show "$study.h5" | grep "Best"
    bvsweep-plot "$study.h5" --output "$study" --html "$study.html" >/dev/null
    test -s "$study.html"
    compgen -G "$study/*.png" >/dev/null
done
