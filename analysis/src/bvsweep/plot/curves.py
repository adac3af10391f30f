"""Statistics against one axis of the sweep: the trade-off and its relatives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from bvsweep import cells, study
from bvsweep.cells import Result
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, chart, flexibility, labels, quantities
from bvsweep.plot.chart import Layer
from bvsweep.plot.labels import Choice
from bvsweep.plot.marks import Curve
from bvsweep.plot.scales import YScale
from bvsweep.plot.slices import at_split_size, sweep, sweep_axis, words_on
from bvsweep.wording import VARIANCE_PARTS, axis_name, capitalized, number, quantity_name


def tradeoff(
    data: Result,
    along: str | None = None,
    *,
    x: float | None = None,
    curves: Iterable[str] | None = None,
    relative: bool | None = None,
    yscale: YScale | None = None,
    label: str | None = None,
    color: str | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Loss, bias², variance and noise, or other `curves`, against any axis, such as "K" or "n".

    "df" draws them against the degrees of freedom, and "p/n" against the features per row.
    They are averaged over x, or taken at the `--at` point `x`. `lambda_="best"` takes the best λ
    at each point, and so for K. With `relative`, each curve is drawn less its value at the best
    cell, which is the default where the loss would look flat. Further calls with the same `ax` add
    their curves to it, under their `label`.
    """
    names = [curves] if isinstance(curves, str) else None if curves is None else list(curves)
    if relative is None and (earlier := chart.layers_on(ax)):
        relative = earlier[0].signed
    elif relative is None and (label or names or yscale):
        relative = False
    measure = along if along in flexibility.NAMES else None
    along = flexibility.axis_behind(data, measure, where) if measure else along
    layer = sweep_layer(data, along, where, names, x=x, relative=relative)
    if measure:
        layer = flexibility.against(data, measure, where, layer)
    if (
        yscale is None
        and names is None
        and study.from_table(data)
        and not (layer.signed or study.classifies(data))
    ):
        yscale = "log"  # a table's noise lifts the bias far above the variance
    return chart.draw(ax, [replace(layer, yscale=yscale, label=label, colour=color)], title, legend)


def train_test(
    data: Result,
    along: str | None = None,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The loss on the training set against the loss on new data."""
    layer = sweep_layer(data, along, where, ["loss", "train_loss"])
    test, training = layer.curves
    curves = [replace(test, name="test loss"), training]
    what = "Training loss and test loss"
    return chart.draw(ax, [replace(layer, what=what, curves=curves, yscale=yscale)], title, legend)


def variance_parts(
    data: Result,
    along: str | None = None,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The parts of the variance by their source, beside their sum and bias²."""
    parts = [name for name in VARIANCE_PARTS if name in data.data_vars]
    if not parts:
        raise SelectionError(
            "the variance is not split; run with split_variance=True (--split-variance)"
        )
    parts = [name for name in parts if np.nan_to_num(data[name]).any()]
    layer = sweep_layer(data, along, where, ["bias2", "variance", *parts])
    bias, total, *rest = layer.curves
    # A table's bias holds its noise, which would dwarf the variance.
    curves = [] if study.from_table(data) else [replace(bias, colour=canvas.GREY, leads=False)]
    curves.append(replace(total, weight=1.4))
    curves += [
        replace(part, name=part.name.removeprefix("variance "), leads=False) for part in rest
    ]
    what = "The variance by its source"
    return chart.draw(ax, [replace(layer, what=what, curves=curves, yscale=yscale)], title, legend)


def tallies(
    data: Result,
    along: str | None = None,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """What the learner counts in each fit, such as its leaves or its non-zero weights."""
    names = quantities.diagnostic_names(data)
    if not names:
        raise SelectionError("this learner counts nothing in its fits")
    names = [name for name in names if np.nan_to_num(data[name]).any()] or names
    layer = sweep_layer(data, along, where, names)
    what = capitalized(str(data[names[0]].attrs["long_name"]))
    layer = replace(layer, what=what, ylabel="mean over the trials", yscale="linear")
    return chart.draw(ax, [layer], title, legend)


def sweep_layer(
    data: Result,
    along: str | None,
    where: Mapping[str, Any],
    names: Sequence[str] | None = None,
    *,
    x: float | None = None,
    relative: bool | None = False,
) -> Layer:
    """The named statistics of one slice. `relative=None` draws changes if they show more."""
    cells.surfaces(data)
    along = sweep_axis(data, along)
    values, cell = sweep(data, where, along, x)
    whole, halves = None, at_split_size(data, cell)
    if halves != cell and (names is None or any(map(quantities.is_part, names))):
        whole, (values, cell) = values, sweep(data, halves, along, x)
    if relative is None:
        relative = quantities.hides_its_changes(data, values, along)
    what = f"Loss, {quantity_name(data, 'bias2')} and variance"
    ylabel = labels.loss_label(data, cell)
    if names is None:
        names = quantities.usual_names(data, values)
        if relative and along in cells.model_axes(data):
            names = [name for name in names if name != "noise"]
    elif len(names) == 1:
        what = f"The {quantity_name(data, names[0])}"
        ylabel = ylabel if names[0] == "loss" else quantity_name(data, names[0])
    if x is not None:
        what += f" at x = {number(float(values['x']), 6)}"
    if relative:
        what, ylabel = f"{what}, as changes from the best cell", f"change in {ylabel}"

    def make(sweep: xr.Dataset, wanted: Sequence[str]) -> list[Curve]:
        if relative:
            return quantities.changes_from(data, sweep, along, wanted)
        plain = quantities.curves_of(data, sweep, along, wanted)
        return (
            quantities.with_paired_errors(data, sweep, along, plain)
            if study.from_table(data)
            else plain
        )

    curves = make(values, names)
    if whole is not None and "loss" in names:
        (loss,) = make(whole, ["loss"])
        name = f"loss on the whole pool, n = {int(whole['n']):,}"
        curves = [replace(curve, starred=False, error=None) for curve in curves]
        curves.append(replace(loss, name=name, colour=canvas.GREEN, marker="D"))
    context = labels.context(data, cell)
    xlabel, words = axis_name(data, along), words_on(data, along)
    return Layer(what, context, along, xlabel, ylabel, curves, words, signed=relative)
