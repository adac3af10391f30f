"""What it costs to pick a cell from the training set, and which cells get picked."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from bvsweep import cells, study
from bvsweep.cells import Cell, Result, floats
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, chart, labels
from bvsweep.plot.curves import sweep_layer
from bvsweep.plot.labels import Choice
from bvsweep.plot.marks import Curve
from bvsweep.plot.scales import SweepAxis, YScale
from bvsweep.plot.slices import BEST, choose, in_order, places, sweep_axis, words_on
from bvsweep.trust import competes, is_reliable, loss_error
from bvsweep.wording import axis_name, listing, symbol


def usual_axis(data: Result) -> str:
    """An axis that was not tuned, if one has several values, or else a tuned one."""
    picked = study.tuned_axes(data)
    free = [axis for axis in study.sweep_axes(data) if axis not in picked]
    return sweep_axis(data, None, [*free, *reversed(picked)])


def tuned_loss(
    data: Result,
    along: str | None = None,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The loss of `--tune` beside the oracle's, which knows the best fixed cell.

    Along a tuned axis, the tuned loss is a level line across the losses of the fixed cells.
    """
    results, picked = cells.group(data, "tuned"), study.tuned_axes(data)
    along = sweep_axis(data, along or usual_axis(data))
    cell = _untuned_cell(data, where, along)
    oracle = dict.fromkeys((axis for axis in picked if axis != along), BEST)
    layer = sweep_layer(data, along, cell | oracle, ["loss"])
    (fixed,) = layer.curves
    values = in_order(results.sel(cell), along)

    def spread(array: cells.Floats) -> cells.Floats:
        return np.broadcast_to(array, fixed.x.shape)

    tuned = Curve(
        f"tuned by {data.attrs['tune']}",
        fixed.x,
        spread(floats(values, "loss")),
        spread(floats(values, "caution")),
        canvas.VERMILION,
        "s" if along not in picked or not is_reliable(values).all() else "",
        error=spread(loss_error(values)),
    )
    name = f"oracle: the best {_symbols(picked)}"
    if along in picked:
        name = ", ".join([f"fixed {symbol(along)}", *(f"best {symbol(axis)}" for axis in oracle)])
    layer = replace(
        layer,
        what=f"Choosing {_symbols(picked)} from the training set",
        context=labels.context(data, cell),
        curves=[replace(fixed, name=name, weight=1), tuned],
        tight=True,
        yscale=yscale,
    )
    return chart.draw(ax, [layer], title, legend)


def choices(
    data: Result,
    along: str | None = None,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The share of the trials that picked each value of a tuned axis, and the oracle's value."""
    results, picked = cells.group(data, "tuned"), study.tuned_axes(data)
    along = sweep_axis(data, along, picked[::-1])
    cell = _untuned_cell(data, where, along)
    shares = in_order(results[["chosen"]].sel(cell), along)
    shares = shares.sum([axis for axis in picked if axis != along])
    across = SweepAxis(places(shares, along), words_on(data, along))
    ax = canvas.one_axes(ax)
    canvas.tidy_frame(ax)
    across.apply(ax)
    edges, label = across.edges, f"picked by {data.attrs['tune']}"
    style: dict[str, Any] = {"color": canvas.SKY, "edgecolor": "white", "align": "edge"}
    style["linewidth"] = 0.5 * (len(edges) < 100)
    ax.bar(edges[:-1], floats(shares, "chosen"), np.diff(edges), label=label, **style)
    oracle = choose(data, cell)
    if competes(cells.surfaces(data).sel(oracle)):
        position = shares[along].values.tolist().index(oracle[along])
        ax.axvline(
            across.positions[position],
            color=canvas.INK,
            linestyle="--",
            linewidth=canvas.line_width(0.8),
            label=f"oracle, {symbol(along)} = {across.label(across.values[position])}",
        )
    ax.set(xlabel=axis_name(data, along), ylabel="share of the trials")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    text = labels.heading(f"The {symbol(along)} that each trial picks", labels.context(data, cell))
    return labels.finish(ax, text, title, legend)


def _symbols(axes: list[str]) -> str:
    return listing([symbol(axis) for axis in axes])


def _untuned_cell(data: Result, where: dict[str, Any], along: str) -> Cell:
    picked = study.tuned_axes(data)
    for axis in picked:
        if where.get(axis) is not None:
            raise SelectionError(f"each trial picks its own {axis}, so it cannot be fixed")
    return choose(data, where, along, *picked)
