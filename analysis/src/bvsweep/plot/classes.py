"""Where a classifier draws its boundaries, from one training set to the next."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from bvsweep import cells, study
from bvsweep.cells import Floats, Result, floats
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, labels
from bvsweep.plot.labels import Choice
from bvsweep.plot.slices import at_split_size, choose

_MOST_FITS = 12
_MOST_SAMPLES = 500


def boundaries(
    data: Result,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The decision boundaries of one cell's kept fits, over the Bayes boundary.

    With one input they are drawn under the probabilities that give them.
    """
    if not study.classifies(cells.surfaces(data)):
        raise SelectionError("only a classifier has boundaries; draw a regression with `fits`")
    cell = at_split_size(data, choose(data, where))
    points = cells.group(data, "pointwise").sel(cell)
    kept = cells.group(data, "fits").sel(cell) if cells.has_group(data, "fits") else None
    fits = [] if kept is None else list(floats(kept, "prediction")[:_MOST_FITS])
    truth = None
    if "truth" in points:
        first = dict.fromkeys(cells.axes(data), 0)
        truth = np.asarray(points["truth"].isel(first, missing_dims="ignore"))
    ax = canvas.one_axes(ax)
    canvas.tidy_frame(ax)
    if study.has_lattice(data):
        _draw_plane(ax, points, fits, truth)
        if kept is not None:
            _draw_training_set(ax, kept.isel(trial=0))
    else:
        _draw_line(ax, points, fits, truth)
        labels.label_curve_axes(ax, data)
        ax.set(ylabel="probability", ylim=(-0.08, 1.02))
    what = "Boundaries from different training sets" + labels.caution_note(data, cell)
    return labels.finish(ax, labels.heading(what, labels.context(data, cell)), title, legend)


def leads(probabilities: Floats) -> list[Floats]:
    """How far each class is ahead of its best rival; its boundary is where that is 0."""
    rivals = (np.delete(probabilities, c, axis=0).max(axis=0) for c in range(len(probabilities)))
    ahead = [own - rival for own, rival in zip(probabilities, rivals, strict=True)]
    return ahead[1:] if len(ahead) == 2 else ahead


def _styles() -> dict[str, dict[str, Any]]:
    return {
        "single fits": {"color": canvas.GREY, "lw": canvas.line_width(0.45), "ls": "-"},
        "mean of all fits": {"color": canvas.GREEN, "lw": canvas.line_width(1.3), "ls": "-"},
        "Bayes boundary": {"color": canvas.INK, "lw": canvas.line_width(1.1), "ls": "--"},
    }


def _draw_plane(ax: Axes, points: xr.Dataset, fits: list[Floats], truth: Floats | None) -> None:
    sets = fits, [floats(points, "mean_prediction")], [] if truth is None else [truth]
    for (label, style), surfaces in zip(_styles().items(), sets, strict=True):
        lines = {"colors": style["color"], "linewidths": style["lw"], "linestyles": style["ls"]}
        for lead in (lead for surface in surfaces for lead in leads(surface)):
            if lead.min() < 0 < lead.max():
                ax.contour(points["x1"], points["x2"], lead.T, [0], **lines)
        if surfaces:
            labels.key(ax, label, **style)
    ends = {
        f"{side}lim": floats(points, name)[[0, -1]] for side, name in (("x", "x1"), ("y", "x2"))
    }
    ax.set(xlabel="x1", ylabel="x2", **ends)


def _draw_training_set(ax: Axes, kept: xr.Dataset) -> None:
    inputs, targets = (floats(kept, name)[:_MOST_SAMPLES] for name in ("inputs", "targets"))
    for position, name in enumerate(kept["class_"].values):
        colour, marker = canvas.rival(position)
        style: dict[str, Any] = {"color": colour, "marker": marker, "alpha": 0.55, "lw": 0}
        area, label = canvas.marker_size() ** 2, labels.literal(f"class {name}")
        own = inputs[targets == position]
        ax.scatter(own[:, 0], own[:, 1], s=area, label=label, **style)


def _crossings(x: Floats, probabilities: Floats) -> Floats:
    found = []
    for lead in leads(probabilities):
        (left,) = np.nonzero((lead[:-1] > 0) != (lead[1:] > 0))
        found.append(x[left] + np.diff(x)[left] * lead[left] / (lead[left] - lead[left + 1]))
    return np.concatenate(found)


def _draw_line(ax: Axes, points: xr.Dataset, fits: list[Floats], truth: Floats | None) -> None:
    x, mean, names = floats(points, "x"), floats(points, "mean_prediction"), points["class_"].values
    for position in range(len(names) == 2, len(names)):
        colour = canvas.rival(position)[0]
        for fit in fits:
            ax.plot(x, fit[position], color=colour, alpha=0.3, lw=canvas.line_width(0.45))
        label = labels.literal(f"mean for class {names[position]}")
        ax.plot(x, mean[position], color=colour, lw=canvas.line_width(1.3), label=label)
        if truth is not None:
            ax.plot(x, truth[position], ":", color=canvas.INK, label="true probability")
    for fit in fits:
        ax.vlines(
            _crossings(x, fit),
            -0.08,
            -0.01,
            label="boundaries of single fits",
            **_styles()["single fits"],
        )
    for place in () if truth is None else _crossings(x, truth):
        ax.axvline(place, label="Bayes boundary", **_styles()["Bayes boundary"])
