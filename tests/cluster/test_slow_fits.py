"""Fits that take long, and unevenly so, shared among more ranks than there are trials."""

import sys

import pytest
from cluster_tools import (
    DONE,
    FAILURE,
    INCOMPLETE,
    OFTEN,
    assert_exit,
    attributes,
    saved_trials,
    statistics,
)

pytestmark = pytest.mark.slow

STUDY = """\
estimator = gated.Gated(K, seed)
complexity = 1, 2, 3
samples = 30000  # so many that each cell is a tile of its own
at = 1
"""

# Each fit leaves its K and seed in a log. GATE is what it does then; `trial` is known to it through
# the log of an earlier run on one rank.
MODEL = """
import os, time
import numpy as np

def lines(name):
    return open(name).read().splitlines() if os.path.exists(name) else []

class Gated:
    def __init__(self, K, seed):
        self.K, self.seed = K, seed

    def fit(self, X, y):
        self.level = y.mean() / self.K
        with open(os.environ.get("LOG", "other.log"), "a") as log:
            log.write(f"{self.K} {self.seed} {os.getpid()}\\n")
        if "GATE" in os.environ:
            time.sleep(0.05)  # too long for several units to be dealt at once
            seeds = [line.split()[1] for line in lines("order.log") if line.startswith("1 ")]
            trial = seeds.index(str(self.seed))
            exec(os.environ["GATE"], globals() | {"K": self.K, "trial": trial})

    def predict(self, X):
        return np.full(len(X), self.level)
"""
TRIALS = ("--trials", 21)
FITS = 3 * 21


@pytest.fixture
def gated(work):
    """Starts a run in which each fit first does `gate`."""
    work.study.write_text(STUDY + f"python = {sys.executable}\n")
    (work.folder / "gated.py").write_text(MODEL)
    work.make("order.h5", *TRIALS, env={"LOG": "order.log"})

    def start(gate, *options, ranks):
        return work.start(*TRIALS, *options, ranks=ranks, env={"GATE": gate, "LOG": "fits.log"})

    return start


def fits_begun(work):
    log = work.folder / "fits.log"
    return log.read_text().splitlines() if log.exists() else []


def test_the_other_ranks_do_all_the_rest_while_one_fit_lasts(work, gated):
    # Only the other fit of its own block of two is left for later.
    gate = f"while (K, trial) == (1, 0) and len(lines('fits.log')) < {FITS - 1}: time.sleep(0.01)"
    assert_exit(gated(gate, ranks=3).finish(), DONE)
    assert len(fits_begun(work)) == FITS
    work.assert_matches_straight_run(*TRIALS)


def test_kept_fits_are_made_side_by_side(work, gated):
    gate = "while len({line.split()[2] for line in lines('fits.log')}) < 3: time.sleep(0.01)"
    assert_exit(gated(gate, "--keep-fits", 5, ranks=3).finish(), DONE)
    work.assert_matches_straight_run(*TRIALS, "--keep-fits", 5)


@pytest.mark.parametrize("options", [(), OFTEN], ids=["stop", "checkpoint"])
def test_the_blocks_before_an_endless_fit_are_saved(work, gated, options):
    run = gated("if (K, trial) == (2, 16): time.sleep(600)", *options, ranks=4)
    run.wait_until(lambda: len(fits_begun(work)) == FITS - 1, "all other fits")
    if options:
        run.wait_until(lambda: saved_trials(work.output) == 16, "a checkpoint during the fit")
    assert_exit(run.stop(), INCOMPLETE, "holds 16 trials")
    assert_exit(work.run(*TRIALS, "--resume"), DONE)
    work.assert_matches_straight_run(*TRIALS)


def test_kept_fits_survive_a_stop(work, gated):
    run = gated("if (K, trial) == (2, 4): time.sleep(600)", "--keep-fits", 7, *OFTEN, ranks=2)
    run.wait_until(lambda: stuck(work), "both ranks to reach the endless fit")
    assert_exit(run.stop(), INCOMPLETE)
    assert list(statistics(work.output)["fits/trial"]) == [0, 1, 2, 3]
    assert_exit(work.run(*TRIALS, "--keep-fits", 7, "--resume"), DONE)
    work.assert_matches_straight_run(*TRIALS, "--keep-fits", 7)


def stuck(work):
    """Whether both ranks are in the endless fit: one to keep it, and one for the sums."""
    order = (work.folder / "order.log").read_text().splitlines()
    seed = [line.split()[1] for line in order if line.startswith("1 ")][4]
    return sum(line.startswith(f"2 {seed} ") for line in fits_begun(work)) == 2


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_failed_fit_is_told_once_and_the_blocks_before_it_are_saved(work, gated, ranks):
    wait = f"while {ranks} > 1 and len(lines('fits.log')) < {FITS - 1}: time.sleep(0.01)"
    gate = f"if (K, trial) == (3, 16):\n    {wait}\n    raise ValueError('no ' + 'luck')"
    done = gated(gate, *OFTEN, ranks=ranks).finish()
    assert_exit(done, FAILURE, "trial 16")
    assert done.stderr.count("Traceback") == 1
    assert "no luck" in done.stderr
    assert (attributes(work.output)["status"], saved_trials(work.output)) == ("partial", 16)
    assert_exit(work.run(*TRIALS, "--resume"), DONE)
    work.assert_matches_straight_run(*TRIALS)
