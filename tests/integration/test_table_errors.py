"""The error that comes from a table's test rows, and what a bootstrap cannot show."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import BOOTSTRAP, write_table

ROWS = np.random.default_rng(5).normal(size=(61, 3)) @ [[1, 0, 1], [0, 1, -1], [0, 0, 0.5]]
STUDY = f"{BOOTSTRAP} --data table.csv --target y"


@pytest.fixture(autouse=True)
def _table(cli):
    write_table(cli.folder / "table.csv", ["a", "b", "y"], ROWS)


def design(rows):
    return np.column_stack([np.ones(len(rows)), rows[:, :2]])


def test_the_held_out_rows_give_the_loss_and_its_error(cli):
    result = cli.run(STUDY, "-K 2 --lambda 1 --trials 30 --keep-fits 30")
    held_out = ROWS[result["table/test_rows"] - 1]
    predictions = result["fits/coefficients"].reshape(30, 3) @ design(held_out).T
    by_row = np.mean((predictions - held_out[:, 2]) ** 2, axis=0)
    assert list(result["table/features"]) == ["a", "b"]
    assert result.cell("loss") == pytest.approx(by_row.mean(), rel=1e-9)
    assert result.cell("loss_test_se") == pytest.approx(by_row.std(ddof=1) / np.sqrt(18), rel=1e-8)
    total = np.hypot(result.cell("loss_se"), result.cell("loss_test_se"))
    assert f"± {total:.2g}" in result.stdout
    assert "--test-folds" in result.stdout


def test_folds_test_every_row_on_a_fit_to_the_others(cli):
    rows = ROWS[:60]
    write_table(cli.folder / "table.csv", ["a", "b", "y"], rows)
    result = cli.run(
        STUDY, "-K 2 --lambda 0 --test-folds 4 --resample subsample --samples 45 --trials 1"
    )
    folds = result["table/test_fold"]
    assert_array_equal(result["table/test_rows"], np.arange(1, 61))
    assert_array_equal(np.bincount(folds), [15] * 4)
    errors = np.empty(60)
    for fold in range(4):
        training, test = rows[folds != fold], rows[folds == fold]
        weights = np.linalg.lstsq(design(training), training[:, 2], rcond=None)[0]
        errors[folds == fold] = (design(test) @ weights - test[:, 2]) ** 2
    assert_allclose(result["loss"], errors.mean(), rtol=1e-9)
    assert_allclose(result["loss_test_se"], errors.std(ddof=1) / np.sqrt(60), rtol=0.1)


@pytest.mark.parametrize("option", ["--at 1 --features a", "--keep-fits 2", "--test-fraction 0.2"])
def test_what_folds_cannot_do_is_refused_by_name(cli, option):
    message = cli.refusal("run", STUDY, "--test-folds 3", option)
    assert option.split()[0] in message
    assert "--test-folds" in message


def test_an_exact_average_has_no_error_and_fixed_points_have_one(cli):
    assert not cli.run("-K 1 --trials 8")["loss_test_se"].any()
    plane = "--dim 2 --truth x1 --inputs normal:0:1 --basis linear -K 0 --lambda 0 --samples 1e4"
    result = cli.run(plane, "--test-size 2000 --trials 8")
    assert result.cell("loss_test_se") == pytest.approx(np.sqrt(2 / 2000), rel=0.3)
    assert "--test-size" in result.stdout


def test_precision_says_when_more_trials_cannot_help(cli):
    result = cli.run(STUDY, "-K 2 --lambda 1 --precision 0.01")
    assert any("more trials cannot help" in warning for warning in result.warnings)


def test_more_samples_than_rows_and_the_edge_of_the_grid_are_said(cli):
    result = cli.run(STUDY, "-K 2 --lambda 100,1000,10000 --samples 43,500 --trials 100")
    assert any("n = 500 is more than the table's 43" in warning for warning in result.warnings)
    assert "edge of the grid, at the smallest lambda" in result.stdout
