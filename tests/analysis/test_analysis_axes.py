"""Grids of an estimator's parameters, and selection and figures along any axis."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.svm import SVR

import bvsweep
from bvsweep.cli import main
from bvsweep.plot.gallery import exhibits

pytestmark = pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")

SINE = {"truth": "sin(x)", "inputs": "grid:0:6", "n": 20, "trials": 6}


@pytest.fixture(scope="module")
def forest(make_file):
    return make_file(
        *("--truth=a*sin(x)", "--param=a=1,3", "--noise=normal,laplace", "--learner=forest", "-K3"),
        *("--min-leaf=1,2,5", "--trees=1,2,8", "--trials=100", "--at=0:9", "--keep-fits=2"),
        *("--tune=cv:2", "--tune-over=min_leaf"),
    )


def test_selection_keeps_the_problems_apart(forest):
    data = bvsweep.open(forest)
    best = bvsweep.best(data).set_index(["noise_", "a"])["loss"]
    least = data["loss"].min(["min_leaf", "trees"]).squeeze().to_series()
    assert len(best) == 4
    assert_allclose(best, least[best.index])
    assert set(bvsweep.best(data, trees=2)["trees"]) == {2}
    assert (bvsweep.tied(data, trees=2, a=3).groupby("noise_")["excess_loss"].min() == 0).all()
    assert len(bvsweep.table(data, tuned=True)) == 4 * 3
    assert "noise = normal, a = 1" in bvsweep.explain(data, noise_="normal", a=1)[0]
    assert "| min leaf | trees |" in bvsweep.to_markdown(bvsweep.table(data))


def test_a_figure_runs_along_words_and_numbers(forest):
    data = bvsweep.open(forest)
    held = {"a": 3, "min_leaf": 2}
    ax = bvsweep.plot.tradeoff(data, "noise", curves="loss", trees=8, **held)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["normal", "laplace"]
    (line,) = (line for line in ax.lines if line.get_label() == "loss")
    assert_allclose(line.get_ydata(), data["loss"].sel(trees=8, **held).squeeze())
    assert bvsweep.plot.heatmap(data, along=("trees", "a")).get_ylabel() == "a"


@pytest.mark.slow
def test_the_command_draws_every_figure_and_the_report(forest, tmp_path):
    page = tmp_path / "page.html"
    assert main([str(forest), "-o", str(tmp_path), "--html", str(page), "--where", "a=1"]) == 0
    drawn = {path.stem for path in tmp_path.glob("*.png")}
    assert {"tradeoff-trees", "tradeoff-noise", "surfaces", "choices-min_leaf", "fits"} <= drawn
    assert "The best trees for each min_leaf" in page.read_text()


@pytest.mark.slow
def test_a_grid_of_an_estimator_equals_its_single_runs(program):
    grid = {"C": [0.1, 10], "kernel": ["rbf", "linear"]}
    data = bvsweep.run(estimator=SVR(), param_grid=grid, program=program, **SINE)
    assert data["kernel"].values.tolist() == ["rbf", "linear"]
    alone = bvsweep.run(estimator=SVR(C=10, kernel="linear"), program=program, **SINE)
    assert data["loss"].sel(C=10, kernel="linear").item() == alone["loss"].item()
    as_text = bvsweep.run(
        estimator="sklearn.svm.SVR(C=C, kernel=kernel)",
        param=["C=0.1,10", "kernel=rbf,linear"],
        program=program,
        **SINE,
    )
    assert_allclose(as_text["loss"], data["loss"], 1e-12)


@pytest.mark.slow
def test_values_may_be_any_objects_and_their_labels_stay_text(program):
    steps = [Ridge(alpha=2.0, tol=0.1), DummyRegressor(), Ridge(alpha=2.0, tol=0.1)]
    frame = pd.DataFrame({"x": np.arange(30.0), "y": np.sqrt(np.arange(30.0))})
    data = bvsweep.run(
        estimator=lambda step, note: Pipeline([("last", step)]),
        param_grid={"step": steps, "note": ["$a;b$", None, (1, 2)]},
        data=frame,
        target="y",
        test_folds=2,
        trials=2,
        program=program,
    )
    assert data["note"].values.tolist() == ["$a b$", "None", "(1, 2)"]
    first, dummy, same = data["loss"].sel(note="None").isel(n=-1).values.ravel()
    assert first == same < dummy
    for exhibit in exhibits(data, {}):
        assert exhibit.render(["svg"], 30)


def test_a_function_of_the_truth_takes_its_parameters(program):
    options = {**SINE, "K": 2, "lambda_": 1, "program": program}
    grid = {"a": [1, 2.5]}
    by_formula = bvsweep.run(**options | {"truth": "a*sin(x)"}, param_grid=grid)
    for truth in (lambda x, a: a * np.sin(x[:, 0]), "python:lambda x: a * np.sin(x[:, 0])"):
        data = bvsweep.run(**options | {"truth": truth}, param_grid=grid)
        assert data.attrs["problem_axes"] == "a n sigma"
        assert_allclose(data["loss"], by_formula["loss"], 1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "grid", "cause"),
    [
        (SVR(), {"depth": [1, 2]}, "Invalid parameter 'depth'"),
        (lambda: SVR(), {"C": [1, 2]}, "does not use C"),
        (SVR(), {"C": 1}, "must be a list"),
        (SVR(), [{"C": [1]}], "one dictionary"),
    ],
)
def test_a_grid_that_does_not_fit_is_refused(program, estimator, grid, cause):
    with pytest.raises(bvsweep.InputError, match=cause):
        bvsweep.run(estimator=estimator, param_grid=grid, program=program, **SINE)
