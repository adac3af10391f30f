"""Row numbers, totals, the target in another unit, and copies of a row."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from program_driver import STUDIES, public_data
from table_reading import rows_of, run_on_all_rows

HOUSES = pd.read_csv(STUDIES / "houses.csv").sort_values("price", ignore_index=True)
FEATURES = list(HOUSES.columns[:-1])
COUNT = np.arange(len(HOUSES))


def read(cli, frame, options="--target price"):
    frame.to_csv(cli.folder / "table.csv", index=False)
    return run_on_all_rows(cli, "table.csv", options)


def refusal(cli, frame):
    frame.to_csv(cli.folder / "table.csv", index=False)
    return cli.refusal("run --data table.csv --target price")


IDENTIFIERS = {
    "n": COUNT,
    "listing": COUNT + 1001,
    "falling": 5000 - COUNT,
    "with gaps": np.cumsum(np.random.default_rng(0).integers(1, 6, len(COUNT))),
    "shuffled": np.random.default_rng(0).permutation(COUNT),
    "code": [f"P{i}" for i in COUNT],
    "SaleID": np.sort(np.random.default_rng(0).choice(10**9, len(COUNT), replace=False)),
}


def test_row_numbers_are_left_out_unless_listed(cli):
    result = read(cli, HOUSES.assign(**IDENTIFIERS))
    assert list(result["table/features"]) == FEATURES
    assert [name for name in IDENTIFIERS if f"left out '{name}'" not in result.stderr] == []
    listed = read(cli, HOUSES.assign(**IDENTIFIERS), "--target price --features n,area")
    assert list(listed["table/features"]) == ["n", "area"]


def test_a_row_number_is_told_among_copies_and_copies_under_row_numbers(cli):
    twice = pd.concat([HOUSES.assign(n=COUNT)] * 2)
    for frame in (twice, twice.assign(n=range(len(twice)))):
        result = read(cli, frame)
        assert list(result["table/features"]) == FEATURES
        assert "200 rows repeat" in result.stderr


def test_times_measurements_and_the_only_feature_stay(cli):
    kept = {"Day": COUNT, "season": COUNT + 1820, "cents": COUNT**3, "dose": COUNT * 50}
    assert list(read(cli, HOUSES.assign(**kept))["table/features"]) == [*FEATURES, *kept]
    assert list(read(cli, HOUSES[["price"]].assign(id=COUNT, x=COUNT))["table/features"]) == ["x"]


@pytest.mark.parametrize("place", [0, 77, 200])
@pytest.mark.slow(after=1)
def test_a_row_of_sums_is_dropped(cli, place):
    total = HOUSES.sum().round().to_frame().T
    result = read(cli, pd.concat([HOUSES[:place], total, HOUSES[place:]]))
    assert_array_equal(rows_of(result)[:, -1], HOUSES["price"])
    assert f"dropped line {place + 2}" in result.stderr


def test_a_row_that_only_has_the_label_of_a_total_is_refused(cli):
    frame = HOUSES.copy()
    frame.insert(0, "town", ["Ash", "Elm"] * 99 + ["Ash", "Total"])
    assert "line 201 is labelled as a row of totals" in refusal(cli, frame)
    assert len(rows_of(read(cli, frame, "--target price --categorical town"))) == 200


@pytest.mark.parametrize("y", [np.eye(20)[0], np.eye(20)[19], 3 * 2.0 ** np.arange(20)])
@pytest.mark.slow(after=1)
def test_doubling_values_are_neither_totals_nor_row_numbers(cli, y):
    result = read(cli, pd.DataFrame({"x": 2 ** np.arange(20), "price": y}))
    assert len(rows_of(result)) == 20
    assert "repeat" not in result.stderr


@pytest.mark.parametrize(
    "leak",
    [
        HOUSES["price"] * 1000,
        (32 - HOUSES["price"] * 1.8).round(),
        (HOUSES["price"] / 1.0873).round(2),
        HOUSES["price"].round(-1),
        (HOUSES["price"] * 3.7).map("{:.3g}".format),
        (HOUSES["price"] / 7).astype("float32"),
    ],
    ids=["scaled", "shifted", "cents", "tens", "three digits", "single precision"],
)
@pytest.mark.slow(after=3)
def test_the_target_in_another_unit_is_refused_unless_listed(cli, leak):
    assert "--exclude leak" in refusal(cli, HOUSES.assign(leak=leak))
    assert read(cli, HOUSES.assign(leak=leak), "--target price --features leak,area")


def test_a_feature_that_predicts_well_is_no_leak(cli):
    rng = np.random.default_rng(0)
    dose = rng.integers(1, 30, 200)
    y = 10 * dose + rng.normal(size=200)
    frame = pd.DataFrame({"dose": dose, "gauge": y + rng.normal(size=200) / 10, "price": y})
    assert list(read(cli, frame.round(3))["table/features"]) == ["dose", "gauge"]


def discrete(seed, rows, features, levels, noise=0, shared=0.0):
    rng = np.random.default_rng(seed)
    x = rng.integers(levels, size=(rows, features))
    x = np.where(rng.random(x.shape) < shared, x[:, :1], x)
    y = x.sum(axis=1) + rng.integers(-noise, noise + 1, rows)
    return pd.DataFrame(x).add_prefix("x").assign(price=y)


@pytest.mark.parametrize(
    "shape",
    [
        (300, 1, 10),
        (300, 1, 30, 1),
        (100, 3, 5),
        (300, 2, 10, 1),
        (1000, 4, 6, 2),
        (500, 10, 2),
        (1000, 6, 5, 1, 0.6),
    ],
    ids=str,
)
@pytest.mark.slow(after=2)
def test_equal_rows_among_few_values_are_chance(cli, shape):
    frame = discrete(0, *shape)
    assert frame.duplicated().any()
    assert "repeat" not in read(cli, frame).stderr


def test_copies_are_grouped_unless_that_is_switched_off(cli):
    measured = discrete(0, 150, 2, 4).assign(price=np.random.default_rng(1).normal(size=150))
    assert "150 rows repeat" in read(cli, pd.concat([measured] * 2)).stderr
    few = pd.concat([HOUSES, HOUSES[:3]])
    assert "3 rows repeat" in read(cli, few).stderr
    assert "repeat" not in read(cli, few, "--target price --groups none").stderr


def test_the_copies_in_red_wine_are_grouped(cli):
    result = run_on_all_rows(cli, public_data("winequality-red.csv"), "--target quality")
    assert "240 rows repeat" in result.stderr
    assert "shares 1,599 rows with the training table" in result.stderr


@pytest.mark.parametrize("street", [COUNT // 2, [f"street {i // 2}" for i in COUNT]])
def test_a_column_of_groups_is_no_feature_and_has_no_gaps(cli, street):
    frame = HOUSES.assign(street=street)
    result = read(cli, frame, "--target price --groups street")
    assert list(result["table/features"]) == FEATURES
    assert "'street' makes 100 groups" in result.stderr
    frame.mask(frame == frame["street"][4]).assign(**HOUSES).to_csv(cli.folder / "gap.csv")
    message = cli.refusal("run --data gap.csv --target price --groups street")
    assert "line 6, column 10 ('street'): the value is missing" in message
