"""Surfaces over two axes, such as K and λ."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from bvsweep import cells, study
from bvsweep.cells import Cell, Floats, Mask, Result
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, labels
from bvsweep.plot.labels import Choice
from bvsweep.plot.quantities import diagnostic_names, is_part
from bvsweep.plot.scales import label_log_axis, most_ticks, tick_label
from bvsweep.plot.slices import at_split_size, choose, in_order, places, sweep_axis, words_on
from bvsweep.trust import competes, could_be_zero, is_reliable, shown
from bvsweep.wording import (
    VARIANCE_PARTS,
    axis_name,
    capitalized,
    describe,
    listing,
    number,
    quantity_name,
    short_name,
    symbol,
)

_QUANTITIES = ("bias2", "variance", "loss", "train_loss", "excess_loss", *VARIANCE_PARTS)
_FLOOR_COLOUR = "#D9D9D9"
# The colour scale leaves out the top tenth of the cells, and all beyond this factor from the
# median, so that a few extreme cells cannot flatten it.
_REACH = 1e3
_MOST_TICKS = 8
_MOST_VECTOR_STRIPS = 500


def heatmap(
    data: Result,
    quantity: str = "loss",
    *,
    along: Sequence[str] | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """One surface over the two axes `along`, with a star on the best cell of the slice.

    Cells under caution are hatched and do not set the colour scale.
    """
    available = [name for name in (*_QUANTITIES, *diagnostic_names(data)) if name in data.data_vars]
    if quantity not in available:
        raise SelectionError(f"cannot map {quantity!r}; choose from {', '.join(available)}")
    pair = plane_axes(data, along)
    cell = choose(data, where, *pair)
    ax = canvas.one_axes(ax)
    cell = _draw(ax, data, pair, cell, quantity)
    what = f"{capitalized(quantity_name(data, quantity))} over {listing(list(map(symbol, pair)))}"
    return labels.finish(ax, labels.heading(what, labels.context(data, cell)), title, legend)


def surfaces(
    data: Result,
    *,
    along: Sequence[str] | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Iterable[Axes] | None = None,
    **where: Any,
) -> list[Axes]:
    """The heat maps of bias², variance and loss, side by side.

    A table's noise would flatten the first and the last, so they show the excess over their least.
    """
    pair = plane_axes(data, along)
    cell = choose(data, where, *pair)
    axes = canvas.panels(ax, 3, 3, (3.8, 3.2))
    for panel, quantity in zip(axes, ("bias2", "variance", "loss"), strict=True):
        as_excess = study.from_table(data) and quantity != "variance"
        size = _draw(panel, data, pair, cell, quantity, as_excess).get("n")
        name = quantity_name(data, quantity) + f" at n = {size or 0:,}" * (size != cell.get("n"))
        labels.set_title(panel, name + ", above its least" * as_excess)
    text = labels.heading(
        f"The loss and its parts over {listing([short_name(data, axis) for axis in pair])}",
        labels.context(data, cell),
    )
    return labels.finish_panels(axes, text, title, legend, own_figure=ax is None)


def plane_axes(data: Result, along: Sequence[str] | None = None) -> list[str]:
    """The axes across and up: those named, or the model's first two that are swept."""
    if along is None:
        swept = [axis for axis in study.swept_axes(data) if axis in cells.model_axes(data)]
        return swept[:2] if len(swept) > 1 else ["K", "lambda_"]
    if isinstance(along, str) or len(set(along)) != 2:
        raise SelectionError("a surface runs along two axes, as in along=('K', 'n')")
    return [sweep_axis(data, axis) for axis in along]


def _draw(
    ax: Axes, data: Result, pair: list[str], cell: Cell, quantity: str, as_excess: bool = False
) -> Cell:
    """Returns the slice that it drew, which for a part of a table's loss is that of the halves."""
    drawn = at_split_size(data, cell) if is_part(quantity) else cell
    plane = cells.surfaces(data).sel(drawn).drop_dims("quantile")
    plane = in_order(plane, *pair).transpose(*pair[::-1], ...)
    values, reliable = shown(plane, quantity), is_reliable(plane)
    if as_excess:
        values = values - values[reliable if reliable.any() else ~reliable].min()
    may_vanish = quantity in ("bias2", *VARIANCE_PARTS)
    floor = could_be_zero(plane, quantity) if may_vanish else np.zeros_like(reliable)
    _paint(ax, values, reliable, floor)
    _cover(ax, floor, f"{quantity_name(data, quantity)} could be 0", facecolor=_FLOOR_COLOUR)
    # The wash lets dark strokes show on the dark end of the colour scale.
    _cover(
        ax, ~reliable, "under caution", facecolor=(1, 1, 1, 0.3), edgecolor="#555555", hatch="///"
    )
    _label_axes(ax, data, plane, *pair)
    if competes(plane).any() and set(pair) <= set(cells.model_axes(data)):
        winner = cells.without(choose(data, cell), *cell)
        place = [plane[axis].values.tolist().index(winner[axis]) for axis in pair]
        ax.plot(
            *place,
            label=labels.literal(f"best, {describe(data, winner)}"),
            clip_on=False,
            **canvas.star(),
        )
    return drawn


def _paint(ax: Axes, values: Floats, reliable: Mask, floor: Mask) -> None:
    usable = np.isfinite(values) & (values > 0) & ~floor
    scaled = values[usable & reliable] if (usable & reliable).any() else values[usable]
    norm = Normalize(0, 1)
    low, high = 0.0, 1.0
    if len(scaled):
        middle = float(np.median(scaled))
        low = max(float(scaled.min()), middle / _REACH)
        high = min(float(np.quantile(scaled, 0.9, method="higher")), middle * _REACH)
        if high < 1.001 * low:
            low, high = 0.9 * low, 1.1 * high
        norm = LogNorm(low, high) if high > 3 * low else Normalize(low, high)
    rows, columns = values.shape
    mesh = ax.pcolormesh(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        np.clip(values, low, high),
        cmap=colormaps["viridis"],
        norm=norm,
        rasterized=True,
    )
    under, over = bool((values[~floor] < low).any()), bool((values[~floor] > high).any())
    extend = ("neither", "min", "max", "both")[under + 2 * over]
    bar = ax.figure.colorbar(mesh, ax=ax, extend=extend, pad=0.02)
    if isinstance(norm, LogNorm):
        label_log_axis(bar.ax.yaxis, high / low)


def _cover(ax: Axes, where: Mask, label: str, **style: Any) -> None:
    """One shape over these cells: a shape for each would take most of a large figure's time."""
    rows, columns = np.nonzero(np.diff(np.pad(where, ((0, 0), (1, 1))), axis=1))
    if len(rows):
        bottom, left, right = rows[::2] - 0.5, columns[::2] - 0.5, columns[1::2] - 0.5
        corners = [(left, bottom), (right, bottom), (right, bottom + 1), (left, bottom + 1)]
        strips = Path.make_compound_path_from_polys(np.transpose(corners, (2, 0, 1)))
        shape = PathPatch(strips, label=label, linewidth=0, **style)
        shape.set(rasterized=len(bottom) > _MOST_VECTOR_STRIPS, in_layout=False)
        ax.add_artist(shape)


def _label_axes(ax: Axes, data: Result, plane: xr.Dataset, across: str, up: str) -> None:
    """Every cell is drawn the same size, which gives λ = 0 a row like any other."""
    x, y = places(plane, across), places(plane, up)
    x_names = words_on(plane, across) or [number(value) for value in x]
    y_names = words_on(plane, up) or [tick_label(value) for value in y]
    letters = canvas.width_in_points(ax) / canvas.marker_size(1.6)
    room = max(2, min(most_ticks(ax), int(letters / (2 + max(map(len, x_names))))))
    columns = list(range(0, len(x), -(-len(x) // room)))
    ax.set_xticks(columns, [x_names[column] for column in columns])
    rows = _row_ticks(y)
    ax.set_yticks(rows, [y_names[row] for row in rows])
    if up == "lambda_" and y[0] == 0 and len(y) > 1:
        ax.axhline(0.5, color="white", linewidth=canvas.line_width())
    ax.set(xlabel=axis_name(data, across), ylabel=axis_name(data, up))


def _row_ticks(values: Floats) -> list[int]:
    """The rows to label: the first, and the powers of ten if the grid has enough of them."""
    rows = list(range(len(values)))
    decades = [row for row in rows if f"{values[row]:.6e}".startswith("1.000000e")]
    if len(rows) > _MOST_TICKS and len(decades) >= 3:
        rows = decades
    rows = rows[:: -(-len(rows) // _MOST_TICKS)]
    return [0, *(row for row in rows if row > len(values) / 14)]
