"""Double descent: the loss on both sides of the interpolation threshold."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bvsweep import cells, study
from bvsweep.cells import Cell, Result, floats
from bvsweep.plot import canvas, chart, labels
from bvsweep.plot.chart import Layer
from bvsweep.plot.labels import Choice
from bvsweep.plot.marks import Curve
from bvsweep.plot.quantities import quantile
from bvsweep.plot.slices import choose, spread_out, sweep
from bvsweep.wording import axis_name, describe, number

_MOST_PENALTIES = 4


def threshold(data: Result, cell: Cell) -> float | None:
    """The K at which ridge has a term for each distinct row, if the sweep passes it."""
    rows = study.distinct_rows(data, cell["n"])
    if study.learner(data) != "ridge" or rows is None:
        return None
    curve = cells.surfaces(data)[["features"]].sortby("K")
    curve = curve.sel({axis: cell[axis] for axis in cells.further_axes(data)})
    terms = floats(curve, "features").ravel() + (cell["intercept"] != "none")
    if not terms[0] < rows < terms[-1]:
        return None
    return float(np.interp(rows, terms, floats(curve, "K")))


def double_descent(
    data: Result,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The mean and median loss against K, with ridge's interpolation threshold.

    Up to four values of λ are drawn, unless `lambda_` names one. Near the threshold the mean is
    infinite without a penalty, and only the median means anything.
    """
    cell = cells.without(choose(data, where, "K"), "lambda_")
    penalties = cells.narrow(data, {"lambda_": where.get("lambda_")})["lambda_"].values.tolist()
    curves = []
    for index, penalty in enumerate(spread_out(penalties, _MOST_PENALTIES)):
        values, _ = sweep(data, {**cell, "lambda_": penalty}, "K")
        x, (colour, marker) = floats(values, "K"), canvas.rival(index)
        mean = Curve(
            "", x, floats(values, "loss"), floats(values, "caution"), colour, marker, "none"
        )
        name = describe(data, {"lambda_": penalty}) or "median loss"
        median = Curve(name, x, quantile(values, 0.5), np.zeros_like(x), colour)
        curves += [
            replace(median, quartiles=(quantile(values, 0.25), quantile(values, 0.75))),
            mean,
        ]
    limit = threshold(data, cell)
    layer = Layer(
        "The loss around the interpolation threshold",
        labels.context(data, cell),
        "K",
        axis_name(data, "K"),
        labels.loss_label(data, cell),
        curves,
        yscale="log",
        keys={
            "median loss": {"color": canvas.GREY, "ls": "-"},
            "mean loss": {"color": canvas.GREY, "marker": "o"},
        },
        rules={} if limit is None else {f"threshold, K = {number(limit)}": limit},
    )
    return chart.draw(ax, [layer], title, legend)
