"""How often a single run's error bar lies within a factor of 2 of the spread over seeds.

docs/reading-results.md holds the output. Usage: error_bars.py BUILD [SEEDS]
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
CASES = {
    "ridge, a sine": f"{SINE} --basis legendre -K 1,3,5 --lambda 0.1,3",
    "ridge, 50 inputs": f"{MANY} -K 5,50 --lambda 1,100",
    "lasso, 50 inputs": f"{MANY} --learner lasso --lambda 0.02,0.2",
    "neighbours, a sine": f"{SINE} --learner knn -K 1,5,15",
    "neighbours, 50 inputs": f"{MANY} --learner knn -K 1,10 --test-size 600",
    "tree, a sine": f"{SINE} --learner tree -K 1,3,8",
    "forest, 50 inputs": f"{MANY} --learner forest --split-inputs 7 -K 30 --test-size 600",
    "network, a sine": f"{SINE} --learner network -K 8 --lambda 0.1,1 --steps 500",
}
STATISTICS = ("loss", "variance", "bias2")


def ratios(program, study, seeds, trials=100):
    """Each unmarked cell's error bar over the spread of its estimate, in every run."""
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            options = [*shlex.split(study), "--trials", str(trials), "--seed", str(seed)]
            command = [program, "run", *options, "--force", "-o", f"{folder}/result.h5"]
            subprocess.run(command, check=True, capture_output=True)
            with h5py.File(f"{folder}/result.h5") as file:
                names = [name for name in file if getattr(file[name], "ndim", 0) == 5]
                found.append({name: file[name][()].ravel() for name in names})
    runs = {name: np.array([run[name] for run in found]) for name in found[0]}
    # Each seed has test points of its own. They move the loss and the bias by a known amount.
    errors = {name: runs[f"{name}_se"] for name in STATISTICS}
    errors["loss"] = np.hypot(errors["loss"], runs["loss_test_se"])
    if runs["loss_test_se"].any():
        del errors["bias2"]
    unmarked = runs["caution"] == 0
    return {name: (errors[name] / runs[name].std(axis=0, ddof=1))[unmarked] for name in errors}


def share_within_a_factor_of_2(values):
    return np.mean((values > 0.5) & (values < 2))


def main():
    program, seeds = Path(sys.argv[1]) / "bvsweep", int(next(iter(sys.argv[2:]), 60))
    print(f"| Case | {' | '.join(f'`{name}_se`' for name in STATISTICS)} |\n{'|---' * 4}|")
    for case, study in CASES.items():
        found = ratios(program, study, seeds)
        texts = [
            f"{share_within_a_factor_of_2(found[name]):.0%}; {np.median(found[name]):.2f}"
            if name in found
            else ""
            for name in STATISTICS
        ]
        print(f"| {case} | {' | '.join(texts)} |", flush=True)


if __name__ == "__main__":
    main()
