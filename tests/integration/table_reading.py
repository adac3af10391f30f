"""Get a table back from the program, as it was read."""

import numpy as np

# A subsample as large as the training rows holds each of them once.
ALL_ROWS = "--resample subsample -K 0 --lambda 1 --trials 1 --keep-fits 1"


def by_target(rows):
    return rows[np.argsort(rows[:, -1], kind="stable")]


def run_on_all_rows(cli, path, *options):
    return cli.run("--data", path, "--test-data", path, ALL_ROWS, *options)


def rows_of(result):
    """The features and then the target, sorted by the target."""
    return by_target(np.column_stack([result["fits/inputs"][0, 0], result["fits/targets"].ravel()]))
