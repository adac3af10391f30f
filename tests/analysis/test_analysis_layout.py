"""Figures in a journal's column, and what users may choose about them."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
from figure_probes import has_line, labelled, labels

import bvsweep
from bvsweep import plot

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def column(layout="constrained"):
    return plt.subplots(figsize=(3.3, 2.8), layout=layout)[1]


@pytest.mark.parametrize(
    "draw", [plot.tradeoff, plot.train_test, plot.heatmap, plot.fits, plot.along_x]
)
@pytest.mark.slow(after=2)
def test_a_figure_fits_a_column(fourier, draw):
    ax = draw(fourier, ax=column())
    page = ax.figure
    page.draw_without_rendering()
    for part in (ax.title, ax.get_legend(), ax.xaxis.label):
        assert page.bbox.padded(1).count_contains(part.get_window_extent().corners()) == 4
    assert not ax.get_legend().get_window_extent().overlaps(ax.xaxis.label.get_window_extent())
    assert ax.bbox.width > 0.6 * page.bbox.width
    assert ax.bbox.height > 0.4 * page.bbox.height


def test_the_ticks_of_bars_stay_apart_in_a_column(fourier):
    ax = plot.decomposition(fourier, K=3, lambda_=[0.1, 1], ax=column())
    ax.set_xlim(0, 0.22)  # for which the usual ticks have five characters each
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert all(left.x1 + 2 < right.x0 for left, right in itertools.pairwise(boxes))


def test_without_a_layout_engine_the_legend_stays_inside(fourier):
    ax = plot.tradeoff(fourier, ax=column(layout=None))
    ax.figure.draw_without_rendering()
    assert ax.bbox.count_contains(ax.get_legend().get_window_extent().corners()) == 4


def test_panels_keep_to_the_users_width(intercept):
    with plt.rc_context({"figure.figsize": (3.3, 2.5)}):
        axes = plot.intercepts(intercept)
    assert axes[0].figure.get_figwidth() == 3.3
    assert axes[0].get_gridspec().ncols == 1


def test_markers_follow_rc_params_and_do_not_touch(fourier):
    sizes = []
    for size in (3, 9):
        with plt.rc_context({"lines.markersize": size}):
            ax = plot.tradeoff(fourier, "lambda_", ax=column())
        ax.figure.draw_without_rendering()
        line = labelled(ax, "loss")
        across = ax.transData.transform(line.get_xydata()[line.get_markevery()])[:, 0]
        assert np.diff(across).min() * 72 / ax.figure.dpi > line.get_markersize()
        sizes.append(line.get_markersize())
    assert sizes[1] == pytest.approx(3 * sizes[0])


def test_users_choose_the_title_the_legend_and_the_curves(fourier):
    ax = plot.tradeoff(fourier)
    ax.set_title("")
    assert [ax.get_title(place) for place in ("left", "center", "right")] == [""] * 3
    ax = plot.tradeoff(fourier, curves=["variance", "train_loss"], title="Mine", legend=False)
    assert (ax.get_title(), ax.get_legend()) == ("Mine", None)
    assert labels(ax).startswith("variance | training loss")
    assert "bias²" not in labels(ax)
    with pytest.raises(bvsweep.SelectionError, match=r"cannot draw 'bias'.*bias2"):
        plot.tradeoff(fourier, curves="bias")


def test_slices_share_one_axes_and_its_scales(grid):
    ax, where = column(), {"sigma": 1, "lambda_": 1, "intercept": "free"}
    ax.axhline(1, label="mine")
    plot.tradeoff(grid.sel(K=[3, 4]), n=60, curves="loss", ax=ax, **where)
    plot.tradeoff(grid, n=30, curves="loss", ax=ax, **where)
    assert labels(ax).startswith("mine | n = 60 | n = 30")
    assert "n =" not in ax.get_title()
    tallest = grid["loss"].sel(n=30, **where)
    assert has_line(ax, tallest)
    assert ax.get_ylim()[1] > tallest.max()
    assert ax.get_xlim()[0] < 1
    assert labelled(ax, "n = 60").get_color() != labelled(ax, "n = 30").get_color()
    with pytest.raises(bvsweep.SelectionError, match="cannot show"):
        plot.tradeoff(grid, "n", ax=ax)
    ax.clear()
    assert "n = 30" not in labels(plot.tradeoff(grid, "n", ax=ax))


def test_runs_on_one_axes_take_their_labels(fourier, grid):
    ax = plot.tradeoff(fourier, curves=["bias2", "variance"], label="one")
    plot.tradeoff(grid, curves=["bias2", "variance"], label="two", ax=ax)
    assert labels(ax).startswith("one: bias² | one: variance | two: bias² | two: variance")
    assert labelled(ax, "one: bias²").get_ls() != labelled(ax, "two: bias²").get_ls()
