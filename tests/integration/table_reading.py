"""Get a table back from the program, as it was read."""

import numpy as np

# The last size is the whole pool, which holds each row once.
ALL_ROWS = "--resample subsample -K 0 --lambda 1 --trials 1 --keep-fits 1"


def by_target(rows):
    return rows[np.argsort(rows[:, -1], kind="stable")]


def run_on_all_rows(cli, path, *options):
    return cli.run("--data", path, "--test-data", path, ALL_ROWS, *options)


def rows_of(result):
    """The features and then the target, sorted by the target."""
    targets = result["fits/targets"][-1].ravel()
    return by_target(np.column_stack([result["fits/inputs"][-1, 0], targets]))
