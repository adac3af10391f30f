"""The fits and predictions of --estimator on a table, as a plain loop. It prints the losses.

Usage: loop_peer.py EXPRESSION SIZES TRIALS TRAINING_CSV TEST_CSV
"""

import importlib
import re
import sys

import numpy as np
import sklearn


def main(expression, sizes, trials, *tables):
    for module in re.findall(r"sklearn\.\w+", expression):
        importlib.import_module(module)
    make = eval(f"lambda K: {expression}", {"sklearn": sklearn})
    sizes = [int(size) for size in sizes.split(",")]
    training, test = (np.loadtxt(table, delimiter=",", skiprows=1) for table in tables)
    rng = np.random.default_rng(0)
    predictions = np.empty((len(sizes), int(trials), len(test)))
    for trial in range(int(trials)):
        drawn = training[rng.integers(len(training), size=len(training))]
        x, y = np.ascontiguousarray(drawn[:, :-1]), drawn[:, -1].copy()
        at = np.concatenate([test[:, :-1], x])  # bvsweep also gives the training error
        for position, size in enumerate(sizes):
            predictions[position, trial] = make(size).fit(x, y).predict(at)[: len(test)]
    print(*np.mean((predictions - test[:, -1]) ** 2, axis=(1, 2)))


if __name__ == "__main__":
    main(*sys.argv[1:])
