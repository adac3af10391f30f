"""Arrays and data frames give what the same numbers give in a file."""

import re
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import bvsweep
from bvsweep.sending.keywords import FLAGS

SMALL = {"lambda_": 0.5, "trials": 4}
ROWS = np.random.default_rng(0).normal(size=(60, 4))
X, Y = ROWS[:, :3], ROWS[:, 3]
pytestmark = pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")


@pytest.fixture(autouse=True)
def _environment(program, monkeypatch, tmp_path):
    monkeypatch.setenv("BVSWEEP_PROGRAM", program)
    monkeypatch.chdir(tmp_path)


def save(name, rows, header="a,b,c,y"):
    np.savetxt(name, rows, fmt="%.17g", delimiter=",", header=header, comments="")
    return name


def losses(**options):
    return bvsweep.run(**SMALL, **options)["loss"].values.tolist()


def frame(*labels):
    return pd.DataFrame(ROWS, columns=pd.Index(labels), index=range(100, 160))


@pytest.mark.slow
def test_every_form_of_a_table_gives_the_result_of_its_file():
    expected = losses(data=save("table.csv", ROWS), target="y")
    named = frame("a", "b", "c", "y")
    for data, target in [
        (X, Y),
        (X.tolist(), Y[:, None]),
        (scipy.sparse.csr_array(X), pd.Series(Y, index=range(60, 0, -1))),
        (ROWS, -1),
        (named.iloc[:, :3], list(Y)),
        (named, named["y"]),
        (named.astype("Float64"), "y"),
        (named.astype(object), "y"),
        (pl.from_pandas(named), "y"),
        (pl.from_pandas(named).drop("y"), pl.Series(Y)),
        (named.to_records(index=False), "y"),
        (frame("a", "b", "target", "y").iloc[:, :3], Y),
    ]:
        assert losses(data=data, target=target) == expected
    assert list(named.columns) == ["a", "b", "c", "y"]


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    "labels",
    [
        (3, 1, 2, 0),
        (0.5, 2019, "1", 1),
        ("a, mm", '5" pipe', '"quoted"', "y, in €"),
        ('"a, b"', "a, b", "c", "y"),
        ("# rooms", "two\nlines", "", "--y"),
        ("a", "A", " a ", "nan"),
        (("x", 1), ("x", 2), ("z", 1), ("y", "")),
        tuple(pd.date_range("2024-01-01", periods=4)),
    ],
    ids=lambda labels: str(labels[0]),
)
def test_any_label_names_its_column(labels):
    expected = losses(data=save("table.csv", ROWS), target="y", features="c,a,b")
    chosen = [labels[2], labels[0], labels[1]]
    assert losses(data=frame(*labels), target=labels[3], features=chosen) == expected


def test_a_feature_that_is_the_target_is_named():
    data = frame("a", "b", "c", "y")
    with pytest.raises(bvsweep.InputError, match="the feature 'y' equals the target"):
        bvsweep.run(data=data, target=data["y"].to_numpy(), **SMALL)


def test_a_list_names_the_columns_of_a_file_too():
    expected = losses(data=save("table.csv", ROWS), target="y", features="c,a")
    data = save("odd.csv", ROWS, '"a, mm",b,"5"" pipe",y')
    assert losses(data=data, target="y", features=['5" pipe', "a, mm"]) == expected


def test_columns_of_text_and_of_categories_are_encoded_and_keep_their_labels():
    levels = np.arange(60) % 3
    data = pd.DataFrame(
        {0: np.array(["#a", "#b", "#c"])[levels], 1: pd.Categorical(levels // 2 * 5), 2: Y}
    )
    result = bvsweep.run(data=data, target=2, **SMALL)
    assert result["table/features"].values.tolist() == ["0=#a", "0=#b", "0=#c", "1=0", "1=5"]
    assert result["table/test_rows"].size == 60


@pytest.mark.parametrize(
    "levels", [["12#A", "13#A", "Unit # A"], ["NA", "", "null"], ["01", "1", "1.0"]], ids=str
)
@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
@pytest.mark.slow(after=1)
def test_the_text_of_a_frame_is_never_read_again(library, levels):
    data = library.DataFrame({"y": [0.0, 10.0, 30.0] * 20, "g": levels * 20})
    result = bvsweep.run(data=data, target="y", learner="tree", K=3, trials=2)
    assert result["table/features"].values.tolist() == [f"g={level}" for level in levels]
    assert result["loss"].values.ravel()[-1] == 0


def test_long_codes_and_the_marks_of_gaps_keep_their_meaning():
    codes = 10**18 + np.arange(60) % 2
    data = pd.DataFrame({"code": codes, "x": np.r_[-999, X[1:, 0]], "y": Y})
    options = {"categorical": "code", "missing": -999, "drop_missing": True}
    result = bvsweep.run(data=data, target="y", **options, **SMALL)
    assert result["table/features"].values.tolist() == [f"code={codes[1]}", f"code={codes[0]}", "x"]


def test_groups_are_a_label_or_the_values():
    data, sites = frame(0, 1, 2, 3), np.arange(60) // 3
    for options in [{"data": data.assign(s=sites), "groups": "s"}, {"data": data, "groups": sites}]:
        result = bvsweep.run(target=3, **options, **SMALL)
        assert "makes 20 groups" in result.attrs["table_notes"]
        assert result["table/features"].values.tolist() == ["0", "1", "2"]


def test_test_rows_are_matched_by_label_or_by_position():
    training, test = ROWS[:40], ROWS[40:]
    expected = losses(data=save("a.csv", training), test_data=save("b.csv", test), target="y")
    named = frame("a", "b", "c", "y")
    for options in [
        {"data": X[:40], "target": Y[:40], "test_data": X[40:], "test_target": Y[40:]},
        {"data": named[:40], "target": "y", "test_data": named.iloc[40:, ::-1]},
        {"data": named[:40], "target": "y", "test_data": X[40:], "test_target": Y[40:]},
        {"data": "a.csv", "target": "y", "test_data": named.iloc[40:, :3], "test_target": Y[40:]},
    ]:
        assert losses(**options) == expected


def test_a_matrix_is_a_covariance():
    matrix = 0.5 ** np.abs(np.subtract.outer(range(3), range(3)))
    sent = bvsweep.run(beta=[1, 2, 3], covariance=matrix, **SMALL)
    named = losses(beta=[1, 2, 3], covariance="ar1:0.5")
    np.testing.assert_allclose(sent["loss"], named, rtol=1e-9)
    assert "covariance = <covariance>" in sent.attrs["study"]


def test_the_options_of_learners_folds_and_tuning_are_passed_on():
    model = {"learner": "tree", "min_leaf": 2, "K": [1, 2], "lambda_": [0, 0.1]}
    tuning = {"tune": "cv:3", "tune_over": ["K", "lambda_"]}
    result = bvsweep.run(data=X, target=Y, test_folds=2, trials=16, **model, **tuning)
    found = [result.attrs[name] for name in ("learner", "test_folds", "tune", "tuned_axes")]
    assert found == ["tree", 2, "cv:3", "K lambda_"]


def with_gap():
    data = frame("a", "b", "c", "y").assign(text=["one\ntwo", "three"] * 30)
    data.loc[107, "b"] = np.nan
    return data


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": with_gap(), "target": "y"}, "^data: row 107, column 'b': the value is missing"),
        ({"data": X, "target": np.r_[Y[:-1], np.inf]}, "^data: row 59, column 'target'"),
        ({"data": frame(*"abcy"), "target": "z"}, "^data: .*'z' is not a column"),
        ({"data": frame(*"abcd"), "target": frame(*"abcd")["d"][::-1]}, "another order"),
        ({"data": frame(*"abcy").assign(d=pd.Timestamp(0)), "target": "y"}, "'d' holds dates"),
        ({"data": X}, "'<data>': name the column"),
        ({"data": X, "target": Y[1:]}, r"shape \(59,\).* 60 rows of data"),
        ({"data": X, "target": X}, r"shape \(60, 3\)"),
        ({"data": 5.0, "target": Y}, "data is not a table"),
        ({"data": X[:0], "target": Y[:0]}, "data is empty"),
        ({"data": "table.csv", "target": Y}, "must name a column"),
        ({"data": X, "target": Y, "test_data": X}, "needs test_target"),
        ({"data": X, "target": Y, "test_target": Y}, "needs test_data"),
        ({"data": X, "target": Y, "test_data": ROWS, "test_target": Y}, "4 columns, where 3"),
    ],
)
def test_a_refusal_speaks_of_the_callers_objects(options, message):
    with pytest.raises(bvsweep.InputError, match=message) as caught:
        bvsweep.run(**options)
    assert "bvsweep-" not in str(caught.value)


def test_the_result_says_that_its_study_lacks_the_table():
    result = bvsweep.run(data=X, target=Y, **SMALL)
    assert "cannot repeat" in result.attrs["study"]
    assert [name for name, value in result.attrs.items() if "bvsweep-" in str(value)] == []


def test_false_can_switch_off_every_flag_of_a_study(program):
    text = subprocess.run([program, "run", "--help"], capture_output=True, text=True).stdout
    flags = re.findall(r"^  (?:-\w, )?--([\w-]+)(?:  |$)", text, re.MULTILINE)
    assert "standardize" in flags
    assert set(flags) - {"force", "resume", "dry-run", "quiet", "help"} <= set(FLAGS)
