"""The parts of the loss as stacked bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bvsweep import cells
from bvsweep.cells import Result
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, labels
from bvsweep.plot.labels import Choice
from bvsweep.plot.slices import choose
from bvsweep.ranking import Row
from bvsweep.tidy import cell_rows
from bvsweep.trust import ERROR_BAR_UNRELIABLE, caution_names, loss_error, shown
from bvsweep.wording import describe, number, quantity_name, with_error

MOST_BARS = 12

_HATCHES = {"bias2": "", "variance": "//", "noise": ".."}
_THICKNESS = 0.36


def decomposition(
    data: Result,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """One bar for each of up to twelve cells, split into bias², variance and noise."""
    dataset = cells.narrow(data, where)
    varying = [axis for axis in cells.axes(data) if cells.varies(dataset, axis)]
    shared = choose(dataset, {}, *varying)
    if dataset["loss"].size > MOST_BARS:
        raise SelectionError(
            f"{dataset['loss'].size} cells are too many for bars; fix some of {', '.join(varying)}"
        )
    rows = cell_rows(dataset, {}).to_dict("records")
    names = [describe(data, {axis: row[axis] for axis in varying}) or "loss" for row in rows]
    ax = stacked_bars(ax, data, list(map(labels.literal, names)), rows)
    text = labels.heading("The parts of the loss", labels.context(data, shared))
    return labels.finish(ax, text, title, legend)


def axes_for_rows(ax: Axes | None, count: int) -> Axes:
    """Axes with a row for each of `count` things, the first on top, and room for a name over it."""
    ax = canvas.one_axes(ax, height=labels.points("medium") * (12 + 3.6 * count) / 72)
    canvas.tidy_frame(ax)
    ax.spines["left"].set_visible(False)
    ax.set_yticks([])
    if canvas.is_narrow(canvas.width_in_points(ax)):
        ax.locator_params("x", nbins=5)
    ax.set_ylim(count - 0.65, -0.75)
    return ax


def name_row(ax: Axes, index: int, text: str) -> None:
    size = "x-small" if canvas.is_narrow(canvas.width_in_points(ax)) else "small"
    text = labels.wrapped(text, size, canvas.width_in_points(ax))
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0}
    place = (0.005, index - _THICKNESS / 2 - 0.03)
    ax.text(*place, text, transform=ax.get_yaxis_transform(), va="bottom", size=size, bbox=backing)


def _length(row: Row, part: str) -> float:
    """The variance takes what the unbiased bias² gives up, so that the parts make the loss."""
    surplus = row["bias2"] - shown(row, "bias2") if part == "variance" else 0
    return float(shown(row, part) + surplus)


def stacked_bars(ax: Axes | None, data: Result, names: Sequence[str], rows: Sequence[Row]) -> Axes:
    """A bar for each row, with a whisker of two standard errors each way."""
    loss, caution = (np.array([row[name] for row in rows], float) for name in ("loss", "caution"))
    margin = np.nan_to_num([2 * float(loss_error(row)) * (row["caution"] == 0) for row in rows])
    finite = np.isfinite(loss)
    trusted = finite & (caution <= ERROR_BAR_UNRELIABLE)
    widest = float((loss + margin)[trusted if trusted.any() else finite].max(initial=0)) or 1.0
    # Bars under caution may run a little past the reliable ones before they are cut.
    end = widest * (1.2 if (loss > widest).any() else 1.03)
    ax, left, places = axes_for_rows(ax, len(rows)), np.zeros(len(rows)), np.arange(len(rows))
    for part, hatch in _HATCHES.items():
        length = np.minimum(np.nan_to_num([_length(row, part) for row in rows]), end - left)
        if part != "noise" or length.any():
            style: dict[str, Any] = {"color": canvas.COLOURS[part], "hatch": hatch, "ec": "white"}
            # A negative variance runs back over the bias, and the noise over both.
            style["zorder"] = 2 if part == "variance" else 1
            thickness = np.where(length < 0, _THICKNESS / 2, _THICKNESS)
            ax.barh(places, length, thickness, left, label=quantity_name(data, part), **style)
            left += length
    if (unsplit := np.isnan([row["variance"] for row in rows]) & finite).any():
        length = np.minimum(loss, end) * unsplit
        ax.barh(places, length, _THICKNESS, label="loss with no split", color=canvas.GREY)
    middle = np.minimum(loss, end)
    style = {"color": canvas.INK, "lw": canvas.line_width(), "label": labels.TWO_ERRORS}
    ax.hlines(places, middle - margin, middle + margin, **style)
    for index, (name, row) in enumerate(zip(names, rows, strict=True)):
        text = with_error(row["loss"], float(loss_error(row)))
        if row["caution"]:
            text = f"{number(row['loss'])}, {caution_names(data)[row['caution']]}"
        name_row(ax, index, f"{name}: {text}")
    metrics = {row["metric"] for row in rows if "metric" in row}
    ax.set(
        xlim=(0, end),
        xlabel=labels.loss_label(data, {"metric": metrics.pop()} if len(metrics) == 1 else {}),
    )
    return ax
