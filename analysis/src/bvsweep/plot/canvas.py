"""What all figures share: colours, sizes and axes. Sizes follow Matplotlib's `rcParams`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind palette. Markers and dashes repeat what the colours say.
BLUE, VERMILION, GREEN, ORANGE, PURPLE = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7"
SKY, INK, GREY = "#56B4E9", "#1A1A1A", "#777777"
COLOURS = {"bias2": BLUE, "variance": VERMILION, "loss": INK, "noise": GREEN}
RIVALS = (
    (BLUE, "o"),
    (VERMILION, "s"),
    (GREEN, "D"),
    (PURPLE, "P"),
    (ORANGE, "X"),
    (SKY, "h"),
    (INK, "p"),
)

_NARROW_POINTS = 260


def rival(index: int) -> tuple[str, str]:
    """The colour and the marker of one of several things that compete."""
    return RIVALS[index % len(RIVALS)]


def marker_size(scale: float = 0.7) -> float:
    return scale * float(rcParams["lines.markersize"])


def line_width(scale: float = 1) -> float:
    return scale * float(rcParams["lines.linewidth"])


def star() -> dict[str, Any]:
    return {
        "marker": "*",
        "markersize": marker_size(2.2),
        "markerfacecolor": "#F0E442",
        "markeredgecolor": INK,
        "markeredgewidth": line_width(0.5),
        "ls": "none",
        "zorder": 6,
    }


def is_set(name: Any) -> bool:
    """Whether the user has changed this one of the `rcParams`."""
    return bool(rcParams[name] != rcParamsDefault[name])


def width_in_points(ax: Axes) -> float:
    return float(72 * ax.bbox.width / ax.figure.dpi)


def is_narrow(points: float) -> bool:
    return points < _NARROW_POINTS


def one_axes(ax: Axes | None, height: float | None = None) -> Axes:
    """The caller's axes, or those of a new figure."""
    width, usual_height = rcParams["figure.figsize"]
    return _new_figure(width, height or usual_height).add_subplot() if ax is None else ax


def panels(
    ax: Iterable[Axes] | None, count: int, columns: int, size: tuple[float, float]
) -> list[Axes]:
    """The caller's axes, or `count` new ones of about `size` inches each.

    If the user has set a figure size, the panels keep to its width and take more rows.
    """
    if ax is not None:
        given = list(np.ravel(np.asarray(ax, dtype=object)))
        if len(given) < count:
            raise ValueError(f"this figure needs {count} axes, and got {len(given)}")
        return given[:count]
    columns, width = min(columns, count), rcParams["figure.figsize"][0]
    if is_set("figure.figsize"):
        columns = int(np.clip(width // (0.55 * size[0]), 1, columns))
    else:
        width = max(width, columns * size[0])
    rows = -(-count // columns)
    height = size[1] * min(1, (width / columns / size[0]) * (0.7 if columns == 1 < rows else 1))
    figure = _new_figure(width, rows * height + 1)
    return [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def tidy_frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#ECECEC", linewidth=0.6)
    ax.set_axisbelow(True)


def _new_figure(width: float, height: float) -> Figure:
    # Imported late: pyplot is slow to load, and most uses of the package draw nothing.
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")
