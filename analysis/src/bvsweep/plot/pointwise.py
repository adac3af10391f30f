"""Bias² and variance along x."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from bvsweep.cells import Result, floats
from bvsweep.plot import canvas, labels
from bvsweep.plot.labels import Choice
from bvsweep.plot.scales import ErrorAxis, YScale
from bvsweep.plot.slices import along_one_input, at_split_size, choose
from bvsweep.trust import could_be_zero, shown
from bvsweep.wording import capitalized, loss_name, quantity_name


def along_x(
    data: Result,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Bias², variance and noise of one cell at the `--at` points. A table has variance only."""
    cell = at_split_size(data, choose(data, where))
    curve = along_one_input(data).sel(cell)
    x, variance = floats(curve, "x"), floats(curve, "variance")
    has_truth = "bias2" in curve
    ax = canvas.one_axes(ax)
    canvas.tidy_frame(ax)

    # The noise is left out of the limits: it often dwarfs the two curves that this figure is for.
    total = variance + floats(curve, "bias2") if has_truth else variance
    wide = np.isfinite(total).all() and total.max() > 30 * np.median(total)
    up = ErrorAxis.around(total, variance / 10, yscale or ("log" if wide else "linear"))
    if yscale != "log" and (variance < 0).any():
        up = ErrorAxis.around_zero([total, variance, floats(curve, "bias2")], "linear")
    up.apply(ax)
    note = labels.caution_note(data, cell)
    style: dict[str, Any] = {"marker": "o" * (len(x) < 10), "markersize": canvas.marker_size()}
    bias = quantity_name(data, "bias2")
    names = {"bias2": bias, "variance": "variance"} if has_truth else {"variance": "variance"}
    for (quantity, name), dashes in zip(names.items(), ("-", "-."), strict=False):
        values, margin = shown(curve, quantity), 2 * floats(curve, f"{quantity}_se")
        colour = canvas.COLOURS[quantity]
        ax.plot(x, up.bounded(values), color=colour, linestyle=dashes, label=name, **style)
        if (
            not note
            and np.isfinite(margin).all()
            and up.is_visible(values - margin, values + margin)
        ):
            low, high = up.clip(values - margin), up.clip(values + margin)
            ax.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
    if ax.collections:
        ax.fill_between([], [], color=canvas.GREY, alpha=0.3, lw=0, label=labels.TWO_ERRORS)
    if has_truth:
        _draw_floor_and_noise(ax, curve, up)
    labels.label_curve_axes(ax, data)
    ax.set_ylabel(loss_name(data, cell))
    what = f"{capitalized(bias)} and variance along x" if has_truth else "Variance along the input"
    return labels.finish(ax, labels.heading(what + note, labels.context(data, cell)), title, legend)


def _draw_floor_and_noise(ax: Axes, curve: xr.Dataset, up: ErrorAxis) -> None:
    x, bias, noise = (shown(curve, name) for name in ("x", "bias2", "noise"))
    # Near the foot of a linear axis, a value that could be 0 already looks like 0.
    floor = could_be_zero(curve, "bias2") & (up.is_log | (bias > 0.02 * up.high))
    if floor.any():
        style: dict[str, Any] = {"color": canvas.COLOURS["bias2"], "mfc": "white", "zorder": 4}
        style |= {"markersize": canvas.marker_size(0.6), "clip_on": False}
        ax.plot(x[floor], up.clip(bias[floor]), "v", label="could be 0", **style)
    if noise.any():
        label = "noise" + (", above the scale" if (noise > up.high).all() else "")
        ax.plot(x, noise, "--", color=canvas.COLOURS["noise"], label=label)
