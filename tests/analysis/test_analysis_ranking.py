import io
import subprocess

import numpy as np
import pandas as pd
import pytest

import bvsweep

AXES = ["intercept", "n", "sigma", "K", "lambda_"]


def test_table_has_a_row_for_each_cell(grid):
    frame = bvsweep.table(grid)
    assert len(frame) == len(frame.drop_duplicates(AXES)) == 2 * 2 * 3 * 4 * 4
    row = frame.iloc[77]
    cell = grid.sel({axis: row[axis] for axis in AXES})
    assert row["loss"] == cell["loss"]
    assert row["loss_q50"] == cell["loss_quantile"].sel(quantile=0.5)


@pytest.mark.parametrize("fixture", ["grid_file", "table_file"])
def test_table_agrees_with_the_programs_csv(fixture, request, program):
    path = request.getfixturevalue(fixture)
    text = subprocess.check_output([program, "show", path, "--csv"], text=True)
    exported = pd.read_csv(io.StringIO(text))
    frame = bvsweep.table(bvsweep.open(path))
    assert sorted(exported.columns) == sorted(frame.columns)
    pd.testing.assert_frame_equal(exported[frame.columns], frame, check_dtype=False)


def test_best_is_the_least_reliable_loss_of_each_problem(grid):
    rows = bvsweep.best(grid)
    expected = grid["loss"].where(grid["caution"] == 0).min(["intercept", "K", "lambda_"])
    assert len(rows) == 6
    np.testing.assert_array_equal(rows["loss"], expected.values.ravel())


def test_finds_the_true_model_size(fourier):
    assert bvsweep.best(fourier, lambda_=0)["K"].item() == 3
    assert bvsweep.best(fourier)["K"].item() == 3


def test_cells_under_caution_never_win(fourier):
    data = fourier.to_dataset().copy(deep=True)
    lucky = {"K": 13, "lambda_": 0}
    assert data["caution"].loc[lucky].item() > 0
    data["loss"].loc[lucky] = 0.01
    for choose in (bvsweep.best, bvsweep.simplest, bvsweep.best_lambda):
        assert choose(data)["loss"].min() > 0.7
        assert choose(data, **lucky).empty


def test_simplest_prefers_small_k_then_large_lambda(fourier):
    data = fourier.to_dataset().copy(deep=True)
    data["loss"][:], data["loss_se"][:], data["caution"][:] = 5, 0.1, 0
    losses = {(6, 1): 1.0, (4, 0.1): 1.02, (4, 10): 1.09, (4, 100): 1.11, (2, 1): 1.11}
    for (size, penalty), loss in losses.items():
        data["loss"].loc[{"K": size, "lambda_": penalty}] = loss
    data["loss_rank"][:] = 1 + 100 * (data["loss"] - 1)
    assert bvsweep.simplest(data)[["K", "lambda_"]].values.tolist() == [[4, 10]]
    data["loss_se"][:] = np.nan
    assert bvsweep.simplest(data)[["K", "lambda_"]].values.tolist() == [[6, 1]]


def test_best_lambda_for_each_size(fourier):
    rows = bvsweep.best_lambda(fourier)
    expected = fourier["loss"].where(fourier["caution"] == 0).idxmin("lambda_").squeeze()
    assert rows["K"].tolist() == list(range(14))
    # Without features every penalty gives the same fit, and the largest is the simplest.
    np.testing.assert_array_equal(rows["lambda_"], [100, *expected[1:]])


def test_ranks_order_each_problem_by_loss(grid):
    for _, rows in bvsweep.table(grid).groupby(["n", "sigma"]):
        assert np.array_equal(rows["loss_rank"] > 0, rows["caution"] <= 1)
        ranked = rows.query("loss_rank > 0").sort_values("loss_rank")
        assert ranked["loss_rank"].tolist() == list(range(1, len(ranked) + 1))
        assert ranked["loss"].is_monotonic_increasing


def test_accepts_data_that_is_already_sliced(grid):
    expected = bvsweep.best(grid, n=30, K=2)
    for sliced in (grid.sel(n=30, K=2), grid.to_dataset().sel(n=30, K=[2])):
        pd.testing.assert_frame_equal(bvsweep.best(sliced), expected)


def test_several_values_narrow_the_search(fourier):
    assert bvsweep.best(fourier, K=[1, 2])["K"].item() == 2
    assert len(bvsweep.table(fourier, K=range(3), lambda_=[0, 0.158])) == 6
    with pytest.raises(bvsweep.SelectionError, match="K takes one value"):
        bvsweep.plot.along_x(fourier, K=[1, 2])


def test_a_path_is_not_taken_for_a_result(fourier_file):
    with pytest.raises(TypeError, match=r"bvsweep\.open"):
        bvsweep.best(str(fourier_file))


def test_a_rounded_value_finds_its_cell(fourier):
    assert bvsweep.table(fourier, K=3, lambda_=0.158)["lambda_"].item() == pytest.approx(10**-0.8)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"lambda_": 0.12}, "no lambda = 0.12.*nearest is 0.1"),
        ({"K": 14}, "no K = 14"),
        ({"intercept": "none"}, "it has free"),
        ({"k": 3}, "'k' is not an axis"),
    ],
)
def test_an_absent_slice_is_explained(fourier, where, message):
    with pytest.raises(bvsweep.SelectionError, match=message):
        bvsweep.table(fourier, **where)
