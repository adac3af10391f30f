"""Tables, findings and figures of a study that classifies."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.svm import SVC

import bvsweep
from bvsweep.plot.gallery import exhibits


@pytest.fixture(scope="module")
def line():
    return bvsweep.run(
        probability="1/(1+exp(1.5-3*x))",
        inputs="uniform:-1:1",
        lambda_=[0.1, 3, 10],
        metric=["zero-one", "log"],
        at=np.linspace(-1, 1, 41),
        keep_fits=3,
        quiet=True,
    )


@pytest.fixture(scope="module")
def plane():
    return bvsweep.run(
        probability=lambda points: 1 / (1 + np.exp(points @ [4, -2])),
        inputs=lambda generator, count: generator.normal(size=(count, 2)),
        learner="knn",
        K=[1, 9],
        at=np.linspace(-2, 2, 21),
        keep_fits=3,
        trials=100,
        quiet=True,
    )


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_negative_variance_is_drawn_below_zero(line):
    ax = bvsweep.plot.tradeoff(line, metric="zero-one")
    least = line["variance"].sel(metric="zero-one").min().item()
    assert ax.get_ylim()[0] < least < 0
    assert ax.get_ylabel() == "0-1 loss"
    assert {"bias", "variance", "noise"} <= set(legend_of(ax))


def test_the_findings_name_the_metric(line):
    text = " ".join(bvsweep.explain(line, metric="log"))
    assert "expected log loss" in text
    assert "error rate" in text
    assert "bias²" not in text + bvsweep.to_markdown(bvsweep.best(line))


def test_the_bayes_boundary_of_one_input_is_where_the_classes_tie(line):
    lines = bvsweep.plot.boundaries(line).lines
    (bayes,) = (own for own in lines if own.get_label() == "Bayes boundary")
    assert_allclose(bayes.get_xdata(), 0.5, atol=1e-3)


def test_the_bayes_boundary_of_two_inputs_is_where_the_classes_tie(plane):
    ax = bvsweep.plot.boundaries(plane)
    *_, bayes = (own for own in ax.collections if hasattr(own, "levels"))
    assert_allclose(bayes.get_paths()[0].vertices @ [4, -2], 0, atol=0.02)
    assert {"single fits", "class 0", "class 1"} <= set(legend_of(ax))


def test_the_maps_show_the_pointwise_variance(plane):
    mesh = bvsweep.plot.maps(plane, K=1)[1].collections[0]
    expected = plane["pointwise/variance"].sel(K=1).squeeze().transpose("x2", "x1")
    assert_allclose(mesh.get_array(), expected)
    with pytest.raises(bvsweep.SelectionError, match="maps"):
        bvsweep.plot.along_x(plane)


@pytest.mark.parametrize("name", ["line", "plane"])
@pytest.mark.slow
def test_every_figure_of_the_gallery_can_be_drawn(request, name):
    figures = exhibits(request.getfixturevalue(name), {})
    assert "boundaries" in [figure.name for figure in figures]
    for figure in figures:
        assert figure.render(["png"], 30)["png"].startswith(b"\x89PNG")
    plt.close("all")


@pytest.mark.slow
def test_classifiers_of_a_frame_are_compared_in_a_report(tmp_path):
    iris = load_iris(as_frame=True)
    table = {
        "data": iris.data,
        "target": iris.target_names[iris.target],
        "trials": 2,
        "quiet": True,
    }
    runs = [bvsweep.run(estimator=SVC(), **table), bvsweep.run(learner="tree", K=[0], **table)]
    assert runs[0]["class_"].values.tolist() == iris.target_names.tolist()
    rows = bvsweep.standings(runs, n=runs[0]["n"].max().item())
    assert rows["run"].tolist() == ["SVC", "tree"]
    assert rows["paired"].all()
    bvsweep.write_report(runs, tmp_path / "page.html")
    assert "SVC has the least loss" in (tmp_path / "page.html").read_text()
