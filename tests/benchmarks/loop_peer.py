"""The fits and predictions of --estimator on a table, as a plain loop. It prints the losses.

Usage: loop_peer.py EXPRESSION SIZES TRIALS TRAINING_CSV TEST_CSV
"""

import importlib
import re
import sys

import numpy as np
import pandas as pd
import sklearn


def main(expression, sizes, trials, *tables):
    for module in re.findall(r"sklearn\.\w+", expression):
        importlib.import_module(module)
    make = eval(f"lambda K: {expression}", {"sklearn": sklearn})
    sizes = [int(size) for size in sizes.split(",")]
    training, test = (pd.read_csv(table) for table in tables)
    rows = pd.concat([training, test])
    x, y = rows.drop(columns="y"), rows["y"].to_numpy()
    rng = np.random.default_rng(0)
    predictions = np.empty((len(sizes), int(trials), len(test)))
    for trial in range(int(trials)):
        drawn = rng.integers(len(training), size=len(training))
        at = np.r_[len(training) : len(rows), drawn]  # bvsweep also gives the training error
        for position, size in enumerate(sizes):
            # Each fit gets rows of its own, as in cross_val_predict.
            model = make(size).fit(x.take(drawn), y[drawn])
            predictions[position, trial] = model.predict(x.take(at))[: len(test)]
    print(*np.mean((predictions - y[len(training) :]) ** 2, axis=(1, 2)))


if __name__ == "__main__":
    main(*sys.argv[1:])
