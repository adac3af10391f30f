"""A table's default estimates against the truth that they estimate, over fresh tables.

The truth is a long run of `--truth` at the same n. docs/validation.md holds the output.
Usage: table_calibration.py BUILD [TABLES]
"""

import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

FRIEDMAN = "10*sin(pi*x1*x2) + 20*(x3-0.5)^2 + 10*x4 + 5*x5"


def sine(rng, rows):
    x = rng.uniform(size=(rows, 1))
    return x, np.sin(2 * np.pi * x[:, 0]) + 0.3 * rng.normal(size=rows)


def linear(rng, rows):
    x = rng.normal(size=(rows, 20))
    return x, 0.3 * x.sum(axis=1) + rng.normal(size=rows)


def friedman(rng, rows):
    x = rng.uniform(size=(rows, 10))
    signal = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    return x, signal + 10 * x[:, 3] + 5 * x[:, 4] + rng.normal(size=rows)


PROBLEMS = {
    sine: "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --sigma 0.3",
    linear: "--beta 0.3 --dim 20 --inputs normal:0:1 --sigma 1",
    friedman: f"--truth '{FRIEDMAN}' --dim 10 --inputs uniform:0:1 --sigma 1 --test-size 20000",
}


@dataclass
class Setting:
    name: str
    draw: object
    rows: int
    model: str  # two cells; the last is judged, and its difference from the first
    true_trials: int


SETTINGS = [
    Setting("200 of a sine, 1 neighbour", sine, 200, "--learner knn -K 1,5 --standardize", 4000),
    Setting("200 of a sine, forest", sine, 200, "--learner forest --trees 30 -K 3,30", 2000),
    Setting(
        "200 of 20 linear inputs, ridge",
        linear,
        200,
        "--basis linear -K 20 --lambda 1,100 --standardize",
        20000,
    ),
    Setting("300 of Friedman, forest", friedman, 300, "--learner forest --trees 30 -K 3,30", 400),
    Setting(
        "1,000 of Friedman, 5 neighbours",
        friedman,
        1000,
        "--learner knn -K 5,30 --standardize",
        200,
    ),
]


def run(program, folder, options):
    """Each dataset over the cells, as [n, cell]."""
    output = Path(folder) / "result.h5"
    command = [program, "run", *shlex.split(options), "--force", "--quiet", "-o", output]
    subprocess.run(command, check=True, capture_output=True)
    with h5py.File(output) as file:
        sizes = len(file["n"])
        names = [name for name in file if getattr(file[name], "ndim", 0) == 5]
        return {name: file[name][()].reshape(sizes, -1) for name in names} | {"n": file["n"][()]}


def judged(result, cell):
    """The estimates and their standard errors. The split is at the halves' size."""
    loss, error = result["loss"], np.hypot(result["loss_se"], result["loss_test_se"])
    bias = result["bias2_unbiased"] + result["noise"]
    return {
        "loss": (loss[0, cell], error[0, cell]),
        "variance": (result["variance"][0, cell], result["variance_se"][0, cell]),
        "bias² + noise": (bias[0, cell], result["bias2_se"][0, cell]),
        "loss, whole pool": (loss[1, cell], error[1, cell]),
        "difference": (loss[1, 1] - loss[1, 0], result["excess_loss_se"][1].sum()),
    }


def calibrate(program, setting, tables, seed=0):
    """For each statistic: the mean relative error, its standard error, and the coverage."""
    cell = 1 if "forest" in setting.model else 0
    rng, found = np.random.default_rng(seed), []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        for _ in range(tables):
            x, y = setting.draw(rng, setting.rows)
            names = ",".join([*(f"x{i}" for i in range(x.shape[1])), "y"])
            np.savetxt(table, np.column_stack([x, y]), delimiter=",", header=names, comments="")
            result = run(program, folder, f"--data {table} --target y {setting.model}")
            found.append(judged(result, cell))
        sizes = ",".join(str(n) for n in result["n"])
        study = f"{PROBLEMS[setting.draw]} {setting.model} --trials {setting.true_trials}"
        truth = judged(run(program, folder, f"{study} --samples {sizes}"), cell)
    summary = {}
    for name, (true, true_error) in truth.items():
        values, errors = np.array([estimates[name] for estimates in found]).T
        doubt = np.hypot(values.std(ddof=1) / np.sqrt(tables), true_error)
        covered = np.mean(np.abs(values - true) <= 2 * errors)
        summary[name] = (values.mean() / true - 1, doubt / abs(true), covered)
    return summary


def main():
    program, tables = Path(sys.argv[1]) / "bvsweep", int(next(iter(sys.argv[2:]), 100))
    for index, setting in enumerate(SETTINGS):
        summary = calibrate(program, setting, tables)
        if index == 0:
            print(f"| Rows, learner | {' | '.join(summary)} |\n{'|---' * (len(summary) + 1)}|")
        texts = [
            f"{100 * error:+.1f} ± {100 * doubt:.1f}; {covered:.0%}"
            for error, doubt, covered in summary.values()
        ]
        print(f"| {setting.name} | {' | '.join(texts)} |", flush=True)


if __name__ == "__main__":
    main()
