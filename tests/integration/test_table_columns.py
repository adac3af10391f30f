"""Categories, booleans, gaps, and columns that cannot be features."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from program_driver import Result
from table_reading import ALL_ROWS, rows_of, run_on_all_rows

ROWS = 24
X = np.linspace(0.5, 6, ROWS)
Y = X**3
SOILS = ["loam", "clay", "sand"] * 8


def write(path, **columns):
    pd.DataFrame({"x": X, "y": Y} | columns).to_csv(path, index=False)


def with_field(values, row, field):
    return [field if i == row else value for i, value in enumerate(values)]


def test_a_category_equals_its_indicator_columns(cli, tmp_path):
    study = "--data table.csv --target y --lambda 0,1 --trials 20"
    write(tmp_path / "table.csv", soil=SOILS, wet=["TRUE", "false"] * 12)
    encoded = cli.run(study, ranks=2)
    indicators = {f"soil={level}": np.equal(SOILS, level) * 1 for level in SOILS[:3]}
    write(tmp_path / "table.csv", **indicators, wet=[1, 0] * 12)
    assert encoded.differences(cli.run(study)) == []
    assert "'soil' as 3 indicator columns: 'loam', 'clay', 'sand'" in encoded.stderr
    assert "'wet' as 1 for true" in encoded.stderr


def test_numbers_are_levels_on_request(cli, tmp_path):
    write(tmp_path / "table.csv", name=[f"plot {i}" for i in range(ROWS)], cyl=[10, 8, 4] * 8)
    result = run_on_all_rows(cli, "table.csv", "--target y --categorical cyl --exclude name,x")
    assert_array_equal(rows_of(result)[:, :-1], np.tile(np.eye(3), (8, 1)))


def test_a_level_of_the_test_table_alone_has_no_indicator(cli, tmp_path):
    study = "--data train.csv --test-data test.csv --target y --lambda 1 --trials 10"
    tables = {"train.csv": SOILS, "test.csv": ["sand", "peat"] * 12}
    for name, soils in tables.items():
        write(tmp_path / name, soil=soils)
    encoded = cli.run(study)
    for name, soils in tables.items():
        write(tmp_path / name, **{f"soil={own}": np.equal(soils, own) * 1 for own in SOILS[:3]})
    assert encoded.differences(cli.run(study)) == []
    assert any("12 rows" in line and "'peat'" in line for line in encoded.warnings)


@pytest.mark.parametrize("learner", ["ridge", "knn", "forest", "network"])
@pytest.mark.slow(after=2)
def test_a_levels_name_changes_no_bit(cli, tmp_path, learner):
    results = []
    for name in ("clay", "zinc"):
        write(tmp_path / "table.csv", soil=[soil.replace("clay", name) for soil in SOILS])
        results.append(cli.run("--data table.csv --target y -K 2 --trials 2 --learner", learner))
    assert set(results[0].differences(results[1])) <= {"table/features"}


@pytest.mark.parametrize(
    ("levels", "options"),
    [
        (["3.1", "3.10", "3.9"], "--categorical g"),
        (["007", "7", "7.0"], "--categorical g"),
        ([f"123456789012345678{i}" for i in range(3)], "--categorical g"),
        (["007", "7", "a", "b", "c", "d"], ""),
        (["12#A", "Unit # A", "Unit # B"], ""),
    ],
    ids=str,
)
@pytest.mark.slow(after=2)
def test_a_level_is_its_spelling(cli, tmp_path, levels, options):
    write(tmp_path / "table.csv", g=levels * (ROWS // len(levels)))
    result = run_on_all_rows(cli, "table.csv", "--target y", options)
    assert list(result["table/features"]) == ["x", *(f"g={level}" for level in levels)]
    assert_array_equal(rows_of(result)[: len(levels), 1:-1], np.eye(len(levels)))


def test_an_empty_column_is_left_out(cli, tmp_path):
    write(tmp_path / "table.csv", remarks=[np.nan] * ROWS)
    result = run_on_all_rows(cli, "table.csv", "--target y")
    assert_array_equal(rows_of(result), np.column_stack([X, Y]))
    assert "left out 'remarks', which is empty" in result.stderr


def test_further_spellings_of_a_gap(cli, tmp_path):
    write(tmp_path / "table.csv", z=["***", "-999.0", "-Inf", *X[3:]])
    result = run_on_all_rows(
        cli, "table.csv", "--target y --missing '***,-999,-inf' --drop-missing"
    )
    assert_array_equal(rows_of(result), np.column_stack([X, X, Y])[3:])


def test_a_gap_in_a_category_can_be_a_level(cli, tmp_path):
    write(tmp_path / "table.csv", pool=["NA", "good", "None"] * 8)
    assert "--missing-as-level" in cli.refusal("run --data table.csv --target y")
    result = run_on_all_rows(cli, "table.csv", "--target y --missing-as-level")
    assert_array_equal(rows_of(result)[:, 1:-1], np.tile(np.eye(3), (8, 1)))


def test_all_unusable_columns_are_named_at_once_with_a_remedy_that_works(cli, tmp_path):
    unusable = {
        "owner": [f"Farmer {i}" for i in range(ROWS)],
        "day": ["2024-03-01", "2024-03-02"] * 12,
        "cost, net": ["$1,200", "$900"] * 12,
        "depth": with_field(X, 4, "deep"),
    }
    write(tmp_path / "table.csv", soil=SOILS, **unusable)
    message = cli.refusal("run --data table.csv --target y")
    assert [name for name in ["soil", *unusable] if f"'{name}'" in message] == list(unusable)
    remedy = message[message.index("--exclude") : message.index(", or list")]
    assert rows_of(run_on_all_rows(cli, "table.csv", "--target y", remedy)).shape == (ROWS, 5)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"y": SOILS}, "--learner ridge", ["regressor", "classifies"]),
        ({"y": ["yes", "no"] * 12}, "--metric squared", ["regression", "classifies"]),
        ({"y": with_field(Y, 3, "***")}, "--drop-missing", ["--missing '***'", "target", "line 5"]),
        ({"x": with_field(X, 3, "-Inf")}, "--drop-missing", ["infinite", "--missing -Inf"]),
        ({"x": with_field(X, 3, 1e300)}, "", ["limit", "--missing"]),
        (
            {"z": [np.nan] * ROWS},
            "--features x,z --drop-missing",
            ["no complete row", "'z' lacks 24"],
        ),
        ({}, "--exclude z", ["--exclude 'z'", "x, y"]),
        ({}, "--exclude x", ["0 columns"]),
        ({}, "--categorical y", ["--target", "--categorical"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_faulty_column_is_refused_with_the_remedy(cli, tmp_path, columns, options, words):
    write(tmp_path / "table.csv", **columns)
    message = cli.refusal("run --data table.csv --target y", options)
    assert [word for word in words if word not in message] == [], message


def test_the_test_table_must_have_the_same_kinds(cli, tmp_path):
    write(tmp_path / "train.csv", wet=["yes", "no"] * 12)
    write(tmp_path / "test.csv", wet=["yes", "maybe"] * 12)
    message = cli.refusal("run --data train.csv --test-data test.csv --target y")
    assert "test.csv: line 3" in message
    assert "'maybe'" in message


def test_likely_slips_are_pointed_out(cli, tmp_path):
    write(tmp_path / "table.csv", day=range(1, ROWS + 1), soil=with_field(SOILS, 0, "Loam"))
    result = cli.run("--data table.csv --target y", ALL_ROWS)
    assert "--exclude day" in result.stderr
    assert any("'Loam' and 'loam'" in line for line in result.warnings)


def test_a_study_resumes_only_with_the_same_columns(cli, tmp_path):
    write(tmp_path / "table.csv", a=[1, 2, 3] * 8, b=[1, 2] * 12, c=X**2)
    study = "run --data table.csv --target y -K 2 --lambda 1 --output out.h5"
    assert cli.call(study, "--trials 10 --categorical a,b").returncode == 0
    assert "categorical" in cli.refusal(study, "--trials 20 --resume --categorical a")
    assert cli.call(study, "--trials 20 --resume --categorical b,a").returncode == 0


def test_a_merged_result_keeps_the_names_and_what_was_said(cli, tmp_path):
    write(tmp_path / "table.csv", soil=SOILS, z=with_field(X, 2, "NA"))
    study = "--data table.csv --target y --drop-missing --lambda 1 --trials 200"
    shards = [cli.run(study, f"--shard {shard}/2").path for shard in (0, 1)]
    merged = Result(tmp_path / "all.h5", cli.call("merge --output all.h5", *shards))
    assert list(merged["table/features"]) == ["x", "soil=loam", "soil=clay", "soil=sand", "z"]
    shown = cli.call("show all.h5").stdout
    assert "encoded 'soil'" in shown
    assert "dropped 1 incomplete row" in shown
