"""How often a single run's error bar lies within a factor of 2 of the spread over seeds.

docs/validation.md holds the output. Usage: error_bars.py BUILD [SEEDS [WORD]], for the cases
that have WORD in their names.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

SINE = "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --sigma 0.3 --samples 40"
MANY = "--beta 0.14142 --dim 50 --inputs normal:0:1 --sigma 1 --samples 100"
SIGMOID = "--probability '1/(1+exp(1.5-3*x))' --inputs uniform:-1:1"
CASES = {
    "ridge, a sine": f"{SINE} --basis legendre -K 1,3,5 --lambda 0.1,3",
    "ridge, 50 inputs": f"{MANY} -K 5,50 --lambda 1,100",
    "lasso, 50 inputs": f"{MANY} --learner lasso --lambda 0.02,0.2",
    "neighbours, a sine": f"{SINE} --learner knn -K 1,5,15",
    "neighbours, 50 inputs": f"{MANY} --learner knn -K 1,10 --test-size 600",
    "tree, a sine": f"{SINE} --learner tree -K 1,3,8",
    "forest, 50 inputs": f"{MANY} --learner forest --split-inputs 7 -K 30 --test-size 600",
    "network, a sine": f"{SINE} --learner network -K 8 --lambda 0.1,1 --steps 500",
    "logistic, 0-1": f"{SIGMOID} --lambda 0.1,1,10",
    "logistic, log": f"{SIGMOID} --lambda 0.1,1,10 --metric log",
    "neighbours, 0-1": f"{SIGMOID} --learner knn -K 1,5,25",
    "tree, Brier": f"{SIGMOID} --learner tree -K 1,3 --metric brier",
    "tree, Kohavi-Wolpert": f"{SIGMOID} --learner tree -K 1,3 --metric kohavi-wolpert",
}
MORE = f"{SINE} --split-variance --at 0.2,0.6"
CASES_OF_ALL = {
    "ridge": f"{MORE} --basis legendre -K 3,5 --lambda 0.1,3 --tune=loo",
    "forest": f"{MORE} --learner forest --trees 5 -K 1,3,8 --tune=cv:3",
}
STATISTICS = ("loss", "variance", "bias2")


def results_of(program, study, seeds):
    """Each dataset by its path, with a first axis for the seed."""
    found = {}

    def collect(path, node):
        if isinstance(node, h5py.Dataset) and node.dtype.kind in "fi" and "state/" not in path:
            found.setdefault(path, []).append(node[()])

    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            options = [*shlex.split(study), "--trials", "100", "--seed", str(seed)]
            command = [program, "run", *options, "--force", "-o", f"{folder}/result.h5"]
            subprocess.run(command, check=True, capture_output=True)
            with h5py.File(f"{folder}/result.h5") as file:
                file.visititems(collect)
    return {path: np.array(values) for path, values in found.items()}


def ratios(program, study, seeds):
    """Each unmarked cell's error bar over the spread of its estimate, in every run."""
    runs = results_of(program, study, seeds)
    errors = {name: runs[f"{name}_se"] for name in runs if f"{name}_se" in runs}
    # Each seed has test points of its own. They move the bias too, by an amount that is not given.
    errors["loss"] = np.hypot(errors["loss"], runs["loss_test_se"])
    if runs["loss_test_se"].any():
        del errors["bias2"]
    found = {}
    for name, error in errors.items():
        caution = runs["tuned/caution" if name.startswith("tuned/") else "caution"]
        unmarked = np.expand_dims(caution == 0, tuple(range(caution.ndim, error.ndim)))
        # A cell that is sometimes the best has an excess of exactly 0 then.
        judged = unmarked & (error > 0).all(axis=0)
        if judged.any():
            spread = np.broadcast_to(runs[name].std(axis=0, ddof=1), error.shape)
            found[name] = error[judged] / spread[judged]
    return found


def share_within_a_factor_of_2(values):
    return np.mean((values > 0.5) & (values < 2))


def main():
    program, seeds = Path(sys.argv[1]) / "bvsweep", int(next(iter(sys.argv[2:]), 60))
    print(f"| Case | {' | '.join(f'`{name}_se`' for name in STATISTICS)} |\n{'|---' * 4}|")
    word = "".join(sys.argv[3:])
    for case, study in (item for item in CASES.items() if word in item[0]):
        found = ratios(program, study, seeds)
        texts = [
            f"{share_within_a_factor_of_2(found[name]):.0%}; {np.median(found[name]):.2f}"
            if name in found
            else ""
            for name in STATISTICS
        ]
        print(f"| {case} | {' | '.join(texts)} |", flush=True)
    for case, study in (item for item in CASES_OF_ALL.items() if word in item[0]):
        shares = {
            n: share_within_a_factor_of_2(v) for n, v in ratios(program, study, seeds).items()
        }
        print(f"{case}: {', '.join(f'{name} {share:.0%}' for name, share in shares.items())}")


if __name__ == "__main__":
    main()
