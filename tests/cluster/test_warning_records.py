"""However a run is cut up, its warnings are those of one whole run."""

import gzip
import sys

import h5py
import numpy as np
import pytest
from cluster_tools import DONE, OFTEN, ROOT, assert_exit, attributes, statistics

STUDY = """\
estimator = noisy.Model(K)
complexity = 1:5
samples = 4, 6
trials = 21
at = 1
"""

MODEL = """
import warnings
import numpy as np

warnings.warn("at import")

class Model:
    def __init__(self, K):
        self.K = K

    def fit(self, X, y):
        if self.K in (2, 3) and len(y) == 6:
            warnings.warn("always (really)")
        if self.K == 5 and y[0] > y[1]:
            warnings.warn("sometimes")

    def predict(self, X):
        return np.zeros(len(X))
"""


def records(path):
    return [line.split("\t") for line in attributes(path)["warning_records"].splitlines()]


def raised(path):
    return {text: (int(n), cells) for kind, n, cells, text in records(path) if kind == "raised"}


@pytest.fixture
def noisy(work):
    work.study.write_text(f"{STUDY}python = {sys.executable}\n")
    (work.folder / "noisy.py").write_text(MODEL)
    return work


def test_a_record_has_the_cells_and_counts_each_fit_once(noisy):
    path = noisy.make("whole.h5", "--keep-fits", 21, *OFTEN, ranks=2)
    targets = statistics(path)["fits/targets"]
    assert raised(path) == {
        "UserWarning: at import": (0, ""),
        "UserWarning: always (really)": (42, "6-7"),
        "UserWarning: sometimes": ((targets[..., 0] > targets[..., 1]).sum(), "4,9"),
    }
    line = "2 cells (n = 6, K = 2 to 3): UserWarning: always (really) (42 times)"
    assert line in attributes(path)["warnings"].splitlines()


@pytest.mark.slow
def test_merged_and_extended_runs_say_what_a_whole_run_does(noisy):
    whole = noisy.make("whole.h5")
    shards = [noisy.make(f"{index}.h5", "--shard", f"{index}/3") for index in range(3)]
    assert_exit(noisy.merge(*reversed(shards)), DONE)
    noisy.make("extended.h5", "--trials", 7)  # whose short last block is done again
    for path in (noisy.output, noisy.make("extended.h5", "--resume", ranks=2)):
        for name in ("warnings", "fit_warnings", "warning_records"):
            assert attributes(path)[name] == attributes(whole)[name]


@pytest.mark.slow
@pytest.mark.parametrize(("resample", "fits"), [("bootstrap", 1), ("subsample", 2)])
def test_the_fits_of_all_folds_count(noisy, resample, fits):
    table = ROOT / "jobs" / "studies" / "houses.csv"
    noisy.study.write_text(f"estimator = noisy.Model(K)\npython = {sys.executable}\n")
    study = ("--data", table, "--target", "price", "-K", "1,2", "--samples", 6, "--trials", 3)
    path = noisy.make("folds.h5", *study, "--resample", resample, "--test-folds", 4)
    assert raised(path)["UserWarning: always (really)"] == (3 * 4 * fits, "1")


def test_the_record_of_a_mark_lists_the_marked_cells(work):
    path = work.make(work.output.name, "--trials", 3000)
    assert len(records(path)) == len(attributes(path)["warnings"].splitlines())
    (cells,) = [cells for kind, _, cells, _ in records(path) if kind == "failed_fits"]
    marked = np.flatnonzero(statistics(path)["ill_conditioned"])
    assert cells == ",".join(map(str, marked))


def test_the_words_of_an_earlier_release_stay_whole(work):
    fixtures = ROOT / "tests" / "fixtures" / "version-2"
    line = "UserWarning: odd (very) (1,024 times)"
    work.study.write_text((fixtures / "ridge.ini").read_text())
    work.output.write_bytes(gzip.decompress((fixtures / "ridge.h5.gz").read_bytes()))
    with h5py.File(work.output, "r+") as file:
        file.attrs["warnings"] = file.attrs["fit_warnings"] = line
    assert_exit(work.command("show", work.output), DONE, line)
    assert_exit(work.run("--trials", 9000, "--resume"), DONE, line)
    assert raised(work.output) == {"UserWarning: odd (very)": (1024, "")}
