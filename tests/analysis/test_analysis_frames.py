"""An estimator gets a table as its user gave it, and scores as it does in scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import bvsweep

pytestmark = pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")

RNG = np.random.default_rng(0)
ROWS = 90
FRAME = pd.DataFrame(
    {
        "town": RNG.choice(["12#A", "NA", "01", "1"], ROWS),
        "id": np.arange(ROWS),
        "area": RNG.normal(size=ROWS).astype("float32"),
        "age": np.where(RNG.random(ROWS) < 0.1, np.nan, RNG.normal(size=ROWS)),
        "grade": pd.Categorical(RNG.choice([3, 1, 2], ROWS), [3, 1, 2, 9]),
        "wet": RNG.random(ROWS) < 0.5,
        "sold": pd.date_range("2024-01-01", periods=ROWS),
        "remark": [" ".join(RNG.choice(["big", "old", "dark", "dry"], 6)) for _ in range(ROWS)],
    },
    index=RNG.permutation(ROWS) + 100,
)
Y = 2.0 * FRAME["area"] + (FRAME["town"] == "1") + (FRAME["grade"] == 2) + RNG.normal(size=ROWS)
Y = Y.rename("y")


@pytest.fixture(autouse=True)
def _environment(program, monkeypatch, tmp_path):
    monkeypatch.setenv("BVSWEEP_PROGRAM", program)
    monkeypatch.chdir(tmp_path)


def one_trial(model, data, target, **options):
    return bvsweep.run(estimator=model, data=data, target=target, trials=1, test_folds=3, **options)


def assert_is_cross_validation(result, model, x, y):
    folds = PredefinedSplit(result["table/test_fold"].values)
    expected = np.mean((cross_val_predict(model, x, y, cv=folds) - np.asarray(y)) ** 2)
    assert result["loss"].values.ravel()[-1] == pytest.approx(expected, rel=1e-9)


def ridge_on(*transformers):
    return make_pipeline(make_column_transformer(*transformers), Ridge())


BY_NAME = ridge_on(
    (OneHotEncoder(), ["town", "grade"]),
    (SimpleImputer(), ["area", "age"]),
    ("passthrough", ["wet"]),
)
CASES = {
    "by name": (BY_NAME, FRAME),
    "by position": (ridge_on(("passthrough", [2])), FRAME),
    "polars": (BY_NAME, pl.from_pandas(FRAME)),
    "by type": (ridge_on((SimpleImputer(), make_column_selector(dtype_include="float32"))), FRAME),
    "own categories": (
        HistGradientBoostingRegressor(
            max_iter=5, min_samples_leaf=3, categorical_features="from_dtype"
        ),
        FRAME[["grade", "age", "area"]],
    ),
    "text and dates": (
        ridge_on(
            (TfidfVectorizer(), "remark"),
            (FunctionTransformer(lambda days: days.dt.dayofweek.to_frame()), "sold"),
        ),
        FRAME,
    ),
    "a list of texts": (make_pipeline(TfidfVectorizer(), Ridge()), list(FRAME["remark"])),
    "an array of objects": (ridge_on((OneHotEncoder(), [0])), FRAME.to_numpy()),
    "sparse": (Ridge(), scipy.sparse.csr_array(pd.get_dummies(FRAME["town"], dtype=float))),
    "images": (
        make_pipeline(FunctionTransformer(lambda x: x.mean(axis=2)), Ridge()),
        RNG.normal(size=(ROWS, 2, 3)),
    ),
}


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("case", CASES)
def test_one_trial_is_cross_val_predict(case):
    model, x = CASES[case]
    result = one_trial(model, x, Y, groups="none", ranks=2 if case == "by name" else 1)
    assert_is_cross_validation(result, model, x, Y)


class Inspector(RegressorMixin, BaseEstimator):
    """Predicts each row's own label, if the rows are just those of `expected`."""

    def __init__(self, expected):
        self.expected = expected

    def fit(self, x, y):
        assert y.index.equals(x.index)
        assert sorted(self.predict(x)) == sorted(y)
        x.iloc[:, 1] = 0  # which no later fit may see
        return self

    def predict(self, x):
        pd.testing.assert_frame_equal(x, self.expected.loc[x.index])
        return x.index.to_numpy()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [{}, {"resample": "bootstrap"}, {"drop_missing": True}, {"test_data": True}, {"tune": "cv:2"}],
    ids=str,
)
def test_names_order_types_and_gaps_arrive(options):
    data = FRAME.assign(y=FRAME.index, site=np.arange(ROWS) // 2)
    tables = (
        {"data": data[:60], "test_data": data[60:]} if "test_data" in options else {"data": data}
    )
    model = Inspector(FRAME.drop(columns="wet"))
    result = bvsweep.run(
        estimator=lambda K: model,
        K=[1, 2],
        target="y",
        exclude="wet",
        groups="site",
        trials=2,
        **options | tables,
    )
    assert not result["loss"].any()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["table.csv", "table.parquet", "table.xlsx"])
def test_a_file_gives_a_frame_to_an_estimator_that_can_use_one(name):
    frame = FRAME.drop(columns="id").assign(
        town="in " + FRAME["town"], area=Y.round(1) * FRAME["age"].fillna(1)
    )
    write = {"csv": frame.assign(y=Y).to_csv, "parquet": frame.assign(y=Y).to_parquet}
    write.get(name.partition(".")[2], frame.assign(y=Y).to_excel)(name, index=False)
    assert_is_cross_validation(one_trial(BY_NAME, name, "y"), BY_NAME, frame, Y)


class OnArrays:
    def fit(self, x, y):
        self.weights = np.linalg.lstsq(x[:, :], y, rcond=None)[0]

    def predict(self, x):
        return x @ self.weights


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "peer", "source", "levels"),
    [
        (Ridge(), Ridge(), "frame", "town"),
        (Ridge(), Ridge(), "file", "grade"),
        (OnArrays(), LinearRegression(fit_intercept=False), "file", "grade"),
    ],
)
def test_a_plain_estimator_gets_indicators(model, peer, source, levels):
    frame = FRAME[[levels, "area"]].astype({"area": float})
    frame.assign(y=Y).to_csv("table.csv", index=False)
    if source == "frame":
        result = one_trial(model, frame, Y, ranks=2)
    else:
        result = one_trial(model, "table.csv", "y", categorical=levels)
    assert_is_cross_validation(result, peer, pd.get_dummies(frame, dtype=float), Y)


@pytest.mark.slow
def test_chosen_points_come_as_rows_of_the_frame():
    model = make_pipeline(make_column_transformer(("passthrough", ["area"])), LinearRegression())
    area = FRAME[["area"]].astype(float)
    for resample in ("subsample", "bootstrap"):
        result = bvsweep.run(
            estimator=model,
            data=area,
            target=3 * area["area"].to_numpy(),
            at=[1, 2],
            trials=2,
            resample=resample,
        )
        assert np.allclose(result["pointwise/mean_prediction"].values.reshape(-1, 2), [3, 6])
        assert np.allclose(result["train_loss"], 0)


@pytest.mark.slow
def test_a_test_table_may_have_another_form_and_a_new_level():
    model = HistGradientBoostingRegressor(
        max_iter=3, min_samples_leaf=3, categorical_features="from_dtype"
    )
    frame = FRAME[["town", "age"]].assign(town="in " + FRAME["town"], y=Y)
    training, test = frame[:60].astype({"town": "category"}), frame[60:].replace("in 1", "new")
    test.to_csv("test.csv", index=False)
    result = bvsweep.run(estimator=model, data=training, test_data="test.csv", target="y", trials=1)
    fitted = clone(model).fit(training.drop(columns="y"), training["y"])
    errors = fitted.predict(test.drop(columns="y").astype({"town": "category"})) - test["y"]
    assert result["loss"].values.ravel()[-1] == pytest.approx(np.mean(errors**2), rel=1e-9)


@pytest.mark.slow
def test_what_may_give_the_answer_away_stays_in_a_frame_with_a_warning():
    with pytest.warns(bvsweep.BvsweepWarning) as caught:
        one_trial(BY_NAME, FRAME.assign(cents=100 * Y), Y)
    said = " ".join(str(warning.message) for warning in caught)
    assert "'id' numbers or names the rows" in said
    assert "'cents' equals the target" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "columns", "message"),
    [
        # With indicators it would run, on the wrong columns.
        (ridge_on(("passthrough", [0, 1])), ["town", "area"], "could not convert string"),
        (make_pipeline(OneHotEncoder(), Ridge()), ["town", "area"], "unknown categories"),
        (Ridge(), ["remark", "area"], "could not convert.*'remark' holds .*free text"),
        (Ridge(), ["town", "age"], "could not convert.*fails too.*NaN"),
    ],
)
def test_a_failure_on_the_frame_is_not_hidden(model, columns, message):
    with pytest.raises(bvsweep.RunError, match=f"(?s)trial 0.*{message}"):
        one_trial(model, FRAME[columns], Y)
