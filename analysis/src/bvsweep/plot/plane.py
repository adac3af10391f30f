"""Bias and variance over the plane of two inputs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, Normalize

from bvsweep import cells, study
from bvsweep.cells import Result
from bvsweep.errors import SelectionError
from bvsweep.plot import canvas, labels
from bvsweep.plot.labels import Choice
from bvsweep.plot.slices import choose
from bvsweep.trust import shown
from bvsweep.wording import loss_name, quantity_name


def maps(
    data: Result,
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Iterable[Axes] | None = None,
    **where: Any,
) -> list[Axes]:
    """The bias and the variance of one cell at the `--at` points of two inputs, on one scale."""
    cell = choose(data, where)
    points = cells.group(data, "pointwise").sel(cell)
    if not study.has_lattice(data):
        raise SelectionError("a map needs two inputs; draw one with `along_x`")
    parts = {name: shown(points, name) for name in ("bias2", "variance")}
    every = np.nan_to_num(list(parts.values()))
    most = float(np.abs(every).max()) or 1.0
    is_signed = every.min() < -1e-3 * most
    norm = CenteredNorm(0, most) if is_signed else Normalize(0, most)
    axes = canvas.panels(ax, 2, 2, (3.6, 3.0))
    for panel, (name, values) in zip(axes, parts.items(), strict=True):
        colours = "RdBu_r" if is_signed else "Reds"
        mesh = panel.pcolormesh(
            points["x1"], points["x2"], values.T, norm=norm, cmap=colours, rasterized=True
        )
        panel.set(xlabel="x1", ylabel="x2")
        labels.set_title(panel, quantity_name(data, name))
    axes[0].figure.colorbar(mesh, ax=axes, label=loss_name(data, cell))
    text = labels.heading(
        "Where the model errs" + labels.caution_note(data, cell), labels.context(data, cell)
    )
    return labels.finish_panels(axes, text, title, legend, own_figure=ax is None)
