"""The trade-off against degrees of freedom, and against features per row."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bvsweep


def loss_curve(ax):
    return next(line for line in ax.lines if line.get_label().endswith("loss")).get_data()


def test_smoothers_share_the_scale_of_their_degrees_of_freedom():
    spline = bvsweep.run(learner="spline", lambda_=[0.1, 1, 10], trials=50, quiet=True)
    neighbours = bvsweep.run(learner="knn", K=[2, 5, 25], trials=50, quiet=True)
    ax = bvsweep.plot.tradeoff(spline, "df", curves="loss")
    assert_allclose(loss_curve(ax), [np.ravel(spline[name])[::-1] for name in ("df", "loss")])
    bvsweep.plot.tradeoff(neighbours, "df", curves="loss", ax=ax)
    assert ax.get_xlabel() == "degrees of freedom"
    assert any(np.array_equal(line.get_xdata(), [2, 10, 25]) for line in ax.lines)


def test_features_per_row_count_both_of_a_harmonic(fourier):
    x, _ = loss_curve(bvsweep.plot.tradeoff(fourier, "p/n", lambda_=1))
    assert_allclose(x, 2 * fourier["K"] / 50)


@pytest.mark.parametrize("measure", ["df", "p/n"])
def test_a_learner_without_the_measure_is_refused(measure):
    with pytest.raises(bvsweep.SelectionError, match="only"):
        bvsweep.plot.tradeoff(bvsweep.run(learner="tree", trials=2, quiet=True), measure)
