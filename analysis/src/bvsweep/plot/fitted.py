"""Fitted curves beside the truth and the training data."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from bvsweep import cells, study
from bvsweep.cells import Cell, Floats, Result, floats
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, labels, modes
from bvsweep.plot.classes import boundaries
from bvsweep.plot.labels import Choice
from bvsweep.plot.slices import along_one_input, at_split_size, choose, spread_out, sweep_axis
from bvsweep.wording import describe, intercept_name, symbol

_MOST_CURVES = 30
_MOST_PANELS = 16
_MOST_SAMPLES = 2000
_STILL_GOOD = 1.3  # times the least loss


def fits(
    data: Result,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The kept fits of one cell, the mean and spread of all its fits, and the truth."""
    if study.classifies(data):
        return boundaries(data, title=title, legend=legend, ax=ax, **where)
    cell = at_split_size(data, choose(data, where))
    curve = along_one_input(data).sel(cell)
    x, mean = floats(curve, "x"), floats(curve, "mean_prediction")
    spread = np.sqrt(floats(curve, "variance"))
    ax = canvas.one_axes(ax)
    style: dict[str, Any] = {"color": canvas.VERMILION, "linewidth": canvas.line_width(1.3)}
    ax.plot(x, mean, zorder=3, label="mean of all fits", **style)
    label = "± 1 standard deviation"
    ax.fill_between(
        x, mean - spread, mean + spread, color=canvas.ORANGE, alpha=0.3, lw=0, label=label
    )
    singles = np.empty((0, len(x)))
    if cells.has_group(data, "fits"):
        singles = floats(cells.group(data, "fits").sel(cell), "prediction")[:_MOST_CURVES]
    for single in singles:
        width = canvas.line_width(0.45)
        ax.plot(x, single, color=canvas.BLUE, alpha=0.45, linewidth=width, label="single fits")
    truth = _draw_truth(ax, data, cell)
    anchor = np.concatenate([truth, mean - spread, mean + spread]) if not len(truth) else truth
    _frame(ax, data, anchor, np.concatenate([singles.ravel(), mean - spread, mean + spread]))
    what = "Fits to different training sets" + labels.caution_note(data, cell)
    return labels.finish(ax, labels.heading(what, labels.context(data, cell)), title, legend)


def fits_by_size(
    data: Result,
    along: str = "K",
    *,
    trial: int | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Iterable[Axes] | None = None,
    **where: Any,
) -> list[Axes]:
    """The fit to one training set at each K, or each value of another model axis (at most 16)."""
    along = sweep_axis(data, along, cells.model_axes(data))
    cell = choose(data, where, along)
    kept = _kept_trial(data, trial).sel(cell)
    sizes = spread_out(kept[along].values.tolist(), _MOST_PANELS)
    columns = 5 if len(sizes) in (5, 9, 10, 13, 14, 15) else 3 if len(sizes) == 6 else 4
    axes = canvas.panels(ax, len(sizes), columns, (2.5, 2.0))
    layout = axes[0].get_gridspec()
    columns = layout.ncols if layout else columns
    for index, (panel, size) in enumerate(zip(axes, sizes, strict=True)):
        fit = kept.sel({along: size})
        panel.plot(fit["x"], fit["prediction"], color=canvas.VERMILION, zorder=3, label="fit")
        anchor = np.concatenate([_draw_truth(panel, data, cell), _draw_samples(panel, fit, 0.45)])
        _frame(panel, data, anchor, floats(kept, "prediction").ravel(), reach=0.15)
        labels.set_title(panel, labels.literal(describe(data, {along: size})))
        if ax is None and index % columns:
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
        if ax is None and index + columns < len(sizes):
            panel.set_xlabel("")
    text = _heading(data, f"One training set, fitted at each {symbol(along)}", cell, kept)
    return labels.finish_panels(axes, text, title, legend, own_figure=ax is None)


def intercept_fits(
    data: Result,
    *,
    trial: int | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The fit of each intercept mode to one training set, with the data and the truth.

    Unless `lambda_` is given, it is the λ at which the fits are easiest to tell apart, among those
    at which the first mode still fits well.
    """
    cell = choose(data, where, "intercept")
    kept = _kept_trial(data, trial)
    if where.get("lambda_") is None:
        cell["lambda_"] = _most_telling_penalty(data, kept, cell)
    kept = kept.sel(cell)
    ax = canvas.one_axes(ax)
    for mode in kept["intercept"].values.tolist():
        colour, _, dashes = modes.STYLES[mode]
        fit = kept.sel(intercept=mode)
        style: dict[str, Any] = {"color": colour, "ls": dashes, "lw": canvas.line_width(1.3)}
        ax.plot(fit["x"], fit["prediction"], label=intercept_name(data, mode), **style)
    anchor = np.concatenate(
        [_draw_truth(ax, data, cell), _draw_samples(ax, kept.isel(intercept=0), 0.7)]
    )
    _frame(ax, data, anchor, floats(kept, "prediction").ravel(), reach=np.inf)
    what = f"One training set, fitted with each way of treating {modes.subject(data)}"
    return labels.finish(ax, _heading(data, what, cell, kept), title, legend)


def _heading(data: Result, what: str, cell: Cell, kept: xr.Dataset) -> str:
    return labels.heading(what, [*labels.context(data, cell)[:-1], f"trial {int(kept['trial'])}"])


def _kept_trial(data: Result, trial: int | None) -> xr.Dataset:
    kept = cells.group(data, "fits")
    if study.classifies(data) or study.has_lattice(data):
        raise SelectionError(
            "this figure is for a regression on one input; try `boundaries` or `maps`"
        )
    if "prediction" not in kept or kept["prediction"].size == 0:
        raise SelectionError("the kept fits have no curves; run the study with `at` (--at)")
    return (
        kept.isel(trial=0) if trial is None else kept.sel(trial=cells.match(kept, "trial", trial))
    )


def _most_telling_penalty(data: Result, kept: xr.Dataset, cell: Cell) -> float:
    curves = kept["prediction"].sel({axis: cell[axis] for axis in cell if axis != "lambda_"})
    pairs = combinations(curves.transpose("intercept", "lambda_", "x").values, 2)
    gaps = [np.abs(one - other).mean(axis=1) for one, other in pairs]
    if not gaps:
        return float(cell["lambda_"])
    loss = floats(
        cells.surfaces(data).sel(cells.without(cell, "lambda_")).isel(intercept=0), "loss"
    )
    fits_well = loss <= _STILL_GOOD * np.fmin.reduce(loss)
    return float(kept["lambda_"].values[(np.nan_to_num(np.min(gaps, axis=0)) * fits_well).argmax()])


def _draw_truth(ax: Axes, data: Result, cell: Cell) -> Floats:
    pointwise = cells.group(data, "pointwise").sel(cell)
    if "truth" not in pointwise:
        return np.empty(0)
    truth = pointwise["truth"].isel(dict.fromkeys(cells.axes(data), 0), missing_dims="ignore")
    width = canvas.line_width(0.8)
    ax.plot(truth["x"], truth, "--", color=canvas.INK, linewidth=width, zorder=4, label="truth")
    return np.asarray(truth.values, dtype=float)


def _draw_samples(ax: Axes, fit: xr.Dataset, scale: float) -> Floats:
    x = floats(fit.isel(input=0), "inputs")[:_MOST_SAMPLES]
    y = floats(fit, "targets")[:_MOST_SAMPLES]
    label = "training data" if int(fit["n"]) <= _MOST_SAMPLES else f"first {_MOST_SAMPLES} samples"
    area = canvas.marker_size(scale if len(x) > 10 else 1) ** 2
    ax.scatter(x, y, s=area, color=canvas.GREY, linewidths=0, label=label)
    return y


def _frame(ax: Axes, data: Result, anchor: Floats, curves: Floats, reach: float = 1.0) -> None:
    """Show all of `anchor`, and `curves` up to `reach` times its height beyond it.

    A wild fit leaves the picture and so does not flatten the rest.
    """
    canvas.tidy_frame(ax)
    labels.label_curve_axes(ax, data)
    anchor, curves = anchor[np.isfinite(anchor)], curves[np.isfinite(curves)]
    if len(anchor) and (height := float(np.ptp(anchor))) > 0:
        low = max(curves.min(initial=anchor.min()), anchor.min() - reach * height)
        high = min(curves.max(initial=anchor.max()), anchor.max() + reach * height)
        ax.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
