"""Workbooks and Parquet files give what their CSV gives."""

import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "soil, kind": RNG.choice(["12#A", 'a "b"', "größer"], 40),
        "x": RNG.normal(size=40).round(9),
        "count": RNG.integers(9, size=40),
        "wet": RNG.random(40) < 0.5,
        "gaps": np.where(RNG.random(40) < 0.1, np.nan, 1.125 + RNG.integers(5, size=40)),
        "y": RNG.normal(size=40).round(9),
    }
)
STUDY = "--target y --drop-missing --lambda 1 --trials 2"


@pytest.fixture(scope="module")
def from_csv(module_cli):
    FRAME.to_csv(module_cli.folder / "table.csv", index=False)
    return module_cli.run("--data table.csv", STUDY)


def test_parquet_gives_the_result_of_its_csv(cli, tmp_path, from_csv):
    FRAME.set_axis(RNG.permutation(40)).to_parquet(tmp_path / "table")
    assert cli.run("--data table", STUDY, ranks=2).differences(from_csv) == []


def test_a_sheet_gives_the_result_of_its_csv(cli, tmp_path, from_csv):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        FRAME.to_excel(book, sheet_name="Plots", index=False, startrow=2, startcol=1)
        book.sheets["Plots"]["A1"] = "Harvest of 2021"
        FRAME[:30].to_excel(book, sheet_name="Old plots")
    first = cli.run("--data book.xlsx --decimal comma", STUDY)
    assert first.differences(from_csv) == []
    assert "read the sheet 'Plots'" in first.stderr
    named = cli.run("--data book.xlsx --sheet 'old plots'", STUDY)
    assert len(named["table/test_rows"]) == len(FRAME[:30].dropna())
    assert cli.run("--data book.xlsx --sheet 3", STUDY).differences(named) == []


def workbook(path):
    FRAME.to_excel(path, index=False)


def cut_short(write):
    def make(path):
        write(path)
        path.write_bytes(path.read_bytes()[:-200])

    return make


def with_error_cell(path):
    FRAME.assign(x=["#DIV/0!", *FRAME["x"][1:]]).to_excel(path, index=False)


def of_another_kind(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", FRAME.to_csv())


def unpacking_to_3_gb(path):
    """By its directory, which is all that may be read of it."""
    workbook(path)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, 3 * 10**9)
    path.write_bytes(content)


def far_too_wide(path):
    book = openpyxl.Workbook()
    book.active["XFD1"] = "y"
    for _ in range(7000):
        book.active.append([1])
    book.save(path)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    ("make", "options", "words"),
    [
        (cut_short(workbook), "", ["damaged workbook"]),
        (unpacking_to_3_gb, "", ["limit of 2 GB"]),
        (far_too_wide, "", ["16,384 columns", "limit"]),
        (of_another_kind, "", ["another kind"]),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0\0"), "", [".xls file", "password"]),
        (with_error_cell, "", ["line 2", "#DIV/0!"]),
        (workbook, "--sheet Plots", ["'Plots'", "'Sheet1'"]),
        (workbook, "--python /no/python", ["needs Python", "/no/python"]),
        (FRAME.to_csv, "--sheet 1", ["--sheet is for a workbook"]),
        (cut_short(FRAME.to_parquet), "", ["damaged Parquet"]),
        (FRAME.assign(day=pd.Timestamp(0)).to_parquet, "", ["'day' holds dates"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_bad_file_is_refused_with_the_cause(cli, tmp_path, make, options, words):
    make(tmp_path / "table.xlsx")
    message = cli.refusal("run --data table.xlsx", STUDY, options)
    assert [word for word in ["table.xlsx", *words] if word not in message] == [], message
