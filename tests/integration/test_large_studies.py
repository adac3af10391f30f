"""Studies that are large in one direction run, and --dry-run says when it could not measure."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program_driver import BOOTSTRAP, write_table
from sklearn.linear_model import Ridge

pytestmark = pytest.mark.slow


def megabytes_foreseen(cli, *study):
    sized = cli.call("run --dry-run", *study)
    assert sized.returncode == 0, sized.stderr
    size, unit = re.search(r"Memory: about ([\d.]+) ([MG])B", sized.stdout).groups()
    return float(size) * (1000 if unit == "G" else 1)


def test_thousands_of_noise_levels(cli):
    study = "-K 1 --lambda 1 --trials 16"
    assert megabytes_foreseen(cli, study, "--sigma lin:0:1:7000") < 500
    many, ends = (cli.run(study, f"--sigma {sigmas}") for sigmas in ("lin:0:1:7000", "0,1"))
    assert_allclose(many["loss"].ravel()[[0, -1]], ends["loss"].ravel(), rtol=1e-9)


def test_a_table_with_as_many_columns_as_the_limit(cli):
    rows = np.random.default_rng(0).normal(size=(60, 20_001))
    table = write_table(cli.folder / "wide.csv", [*map("x{}".format, range(20_000)), "y"], rows)
    study = [BOOTSTRAP, "--target y -K 20000 --lambda 10 --trials 2 --keep-fits 2 --data", table]
    assert megabytes_foreseen(cli, *study) < 1000  # a square test factor would take 1,600
    result = cli.run(*study)
    test = rows[result["table/test_rows"].astype(int) - 1]
    drawn = zip(result["fits/inputs"][0], result["fits/targets"][0, 0], strict=True)
    errors = [Ridge(alpha=10).fit(x, y).predict(test[:, :-1]) - test[:, -1] for x, y in drawn]
    assert_allclose(result["loss"].item(), np.mean(np.square(errors)), rtol=1e-9)


def test_many_cells_are_derived_to_the_same_bits_by_any_ranks(cli):
    study = "-K 0:11 --lambda log:1e-2:1e2:100 --sigma 0.5,1 --split-variance --at 2 --trials 1030"
    assert cli.run(study, ranks=3).differences(cli.run(study)) == []


def test_a_dry_run_says_at_least_if_a_fit_outlasts_it(cli):
    sized = cli.call(
        "run --dry-run --learner network -K 2000 --lambda 0 --samples 5000 --steps 1e6"
    )
    assert "Time: at least" in sized.stdout
