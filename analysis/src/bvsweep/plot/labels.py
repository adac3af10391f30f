"""Titles, legends and axis labels, made to fit the width that they have."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from bvsweep import cells, study
from bvsweep.cells import Result
from bvsweep.plot import canvas
from bvsweep.trust import caution_names
from bvsweep.wording import loss_name, terms, trial_count

# True for the figure's own, False for none, or else the title's text or the legend's place.
Choice: TypeAlias = bool | str

TWO_ERRORS = "± 2 standard errors"

_LEGEND: dict[str, Any] = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.1}


def _printable(text: str) -> str:
    """Without control characters and stray bytes, which no font has and SVG cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def literal(text: str) -> str:
    """A name from the user's files, in which "$" must not start mathtext."""
    return _printable(text).replace("$", r"\$")


def context(data: Result, cell: Mapping[str, Any]) -> tuple[str, ...]:
    """What a title says of the slice, since figures travel without their file."""
    return (literal(study.name(data)), *map(literal, terms(data, cell)), trial_count(data))


def loss_label(data: Result, cell: Mapping[str, Any] | None = None) -> str:
    """Such as "squared error in price": a table's loss has the units of its target."""
    target = study.setting(data, "target")
    link = "for" if study.classifies(data) else "in"
    return loss_name(data, cell) + (f" {link} {literal(target)}" if target else "")


def heading(what: str, facts: Sequence[str]) -> str:
    return f"{what}\n{', '.join(facts)}".strip()


def caution_note(data: Result, cell: Mapping[str, Any]) -> str:
    """What to add to the title of a figure of one cell; nothing if the cell is reliable."""
    level = int(cells.surfaces(data)["caution"].sel(dict(cell)))
    return f" (caution: {caution_names(data)[level]})" if level else ""


def key(ax: Axes, label: str, **style: Any) -> None:
    """A legend entry that draws nothing."""
    style = {"ls": "none", "markersize": canvas.marker_size(), **style}
    ax.plot([], [], label=label, **style)


def finish(ax: Axes, text: str, title: Choice, legend: Choice) -> Axes:
    """Give one axes its title and its legend."""
    set_title(ax, text, title)
    _axes_legend(ax, _entries([ax]), legend)
    return ax


def finish_panels(
    axes: Sequence[Axes], text: str, title: Choice, legend: Choice, *, own_figure: bool
) -> list[Axes]:
    """One title and legend for all panels. A figure that the caller laid out keeps its title."""
    figure, entries = axes[0].figure, _entries(axes)
    width = 0.94 * 72 * figure.bbox.width / figure.dpi
    if title and (own_figure or title is not True):
        size = _font_size("figure.titlesize", width, "medium", "small")
        figure.suptitle(wrapped(text, size, width) if title is True else title, fontsize=size)
    if own_figure and legend is True and entries:
        layout = _legend_layout(entries, width)
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", **layout)
    else:
        _axes_legend(axes[-1], entries, legend)
    return list(axes)


def set_title(ax: Axes, text: str, title: Choice = True) -> None:
    width = canvas.width_in_points(ax)
    size = _font_size("axes.titlesize", width, "medium", "small")
    ax.set_title(wrapped(text, size, width) if title is True else title or "", fontsize=size)


def label_curve_axes(ax: Axes, data: Result) -> None:
    """Name x and y, by a table's own columns where there is one."""
    names = [study.setting(data, "features"), study.setting(data, "target")]
    if cells.has_group(data, "table"):
        names[0] = str(np.asarray(data["table/features"])[0])
    x, y = names if study.from_table(data) else (None, None)
    ax.set_xlabel(_printable(x or "x"), parse_math=False, usetex=False)
    ax.set_ylabel(_printable(y or "y"), parse_math=False, usetex=False)


def points(size: str | float) -> float:
    return float(FontProperties(size=size).get_size_in_points())


def wrapped(text: str, size: str | float, width: float) -> str:
    """`text` broken to `width` points, after a comma where it can be, and never around = or ±."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        pieces = [
            piece
            for phrase in re.split(r"(?<=[,:]) ", paragraph)
            for piece in (
                re.split(r"(?<![=±]) (?![=±])", phrase)
                if _width(phrase, size) > width
                else [phrase]
            )
        ]
        lines.append(pieces[0])
        for piece in pieces[1:]:
            if _width(f"{lines[-1]} {piece}", size) > width:
                lines.append(piece)
            else:
                lines[-1] += f" {piece}"
    return "\n".join(lines)


def _width(text: str, size: str | float) -> float:
    font = FontProperties(size=size)
    widths = (
        text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
        for line in text.splitlines()
    )
    return float(max(widths, default=0))


def _font_size(setting: Any, width: float, usual: str, narrow: str) -> str | float:
    if canvas.is_set(setting):
        return points(rcParams[setting])
    return narrow if canvas.is_narrow(width) else usual


def _entries(axes: Sequence[Axes]) -> dict[str, Artist]:
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    return {label: handle for pair in pairs for handle, label in pair}


def _axes_legend(ax: Axes, entries: dict[str, Artist], legend: Choice) -> None:
    if (earlier := ax.get_legend()) is not None:
        earlier.remove()
    if not legend or not entries:
        return
    layout = _legend_layout(entries, canvas.width_in_points(ax))
    # Without a layout engine, nothing would make room for a legend outside the axes.
    if legend is True and ax.figure.figure.get_layout_engine() is not None:
        drop = (
            1.25 * (points(rcParams["xtick.labelsize"]) + points(rcParams["axes.labelsize"])) + 10
        )
        below = ax.transAxes + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans)
        layout |= {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        layout |= {"borderaxespad": 0, "borderpad": 0.2}
    else:
        layout |= {"loc": "best" if legend is True else legend, "ncols": 1 + (len(entries) > 5)}
        layout |= {"frameon": True, "edgecolor": "none"}
    ax.legend(entries.values(), entries.keys(), **layout)


def _legend_layout(entries: Mapping[str, Artist], width: float) -> dict[str, Any]:
    """The fewest rows that fit into `width` points."""
    size = _font_size("legend.fontsize", width, "small", "x-small")
    widths = np.array([_width(label, size) for label in entries])
    widths += points(size) * sum(_LEGEND.values())
    room = width + points(size) * _LEGEND["columnspacing"]
    counts = (-(-len(widths) // rows) for rows in range(1, len(widths)))
    fitting = (n for n in counts if sum(part.max() for part in np.array_split(widths, n)) <= room)
    spacing = {"labelspacing": 0.3, **_LEGEND}
    return {"ncols": next(fitting, 1), "fontsize": size, "frameon": False, **spacing}
