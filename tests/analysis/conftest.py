"""Result files for the tests of the Python package, made once by the real program."""

import shutil
import subprocess
from pathlib import Path

import h5py
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

import bvsweep

matplotlib.use("agg")

STUDIES = Path(__file__).resolve().parents[2] / "jobs" / "studies"


@pytest.fixture(scope="session")
def make_file(program, tmp_path_factory):
    def make(*arguments, name="result.h5"):
        path = tmp_path_factory.mktemp("result") / name
        command = [program, "run", *map(str, arguments), "--quiet", "--output", path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return path

    return make


@pytest.fixture(scope="session")
def fourier_file(make_file):
    return make_file(STUDIES / "fourier.ini", "--trials=2000", name="fourier.h5")


@pytest.fixture(scope="session")
def fourier(fourier_file):
    return bvsweep.open(fourier_file)


@pytest.fixture(scope="session")
def intercept(make_file):
    return bvsweep.open(make_file(STUDIES / "intercept.ini", "--trials=500"))


@pytest.fixture(scope="session")
def grid_file(make_file):
    """Several values on every axis."""
    axes = "--intercept=free,none --samples=30,60 --sigma=0,0.5,1 -K 1:4 --lambda=0,0.01,1,100"
    return make_file(*axes.split(), "--trials=400")


@pytest.fixture(scope="session")
def grid(grid_file):
    return bvsweep.open(grid_file)


@pytest.fixture(scope="session")
def single_file(make_file):
    return make_file("-K", 3, "--lambda=0", "--trials=300", name="single.h5")


@pytest.fixture(scope="session")
def table_file(make_file, tmp_path_factory):
    """A resampled table whose column names look like mathtext and HTML."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 80)
    rows = [f"{a},{b}" for a, b in zip(x, 2 * x + rng.normal(0, 0.2, 80), strict=True)]
    path = tmp_path_factory.mktemp("table") / "prices.csv"
    path.write_text("\n".join([r"$\size_$ m,<b>cost</b> $^$ & tax", *rows]))
    return make_file(
        f"--data={path}",
        "--target=<b>cost</b> $^$ & tax",
        r"--features=$\size_$ m",
        *["--lambda=0,0.01,0.1", "--at=lin:0:1:5", "--keep-fits=2", "--trials=300"],
        *["--resample=bootstrap", "--standardize=no", "-K", "0,1"],
        name="<i>prices.h5",
    )


@pytest.fixture
def edited(tmp_path):
    """Copy a result file and change it."""

    def edit(source, change):
        path = Path(shutil.copy(source, tmp_path / "edited.h5"))
        with h5py.File(path, "r+") as file:
            change(file)
        return path

    return edit


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
