"""The loss against K in several settings: for each amount of data, and at the best penalty."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from bvsweep import cells
from bvsweep.cells import Result
from bvsweep.plot import canvas, chart, labels
from bvsweep.plot.curves import sweep_layer
from bvsweep.plot.labels import Choice
from bvsweep.plot.scales import YScale
from bvsweep.plot.slices import BEST, choose, spread_out, sweep_axis
from bvsweep.wording import describe

_MOST_SIZES = 8


def loss_by_samples(
    data: Result,
    along: str = "K",
    *,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The loss against K or another axis, for up to eight training-set sizes."""
    along = sweep_axis(data, along)
    cell = choose(data, where, along, "n")
    sizes = spread_out(sorted(cells.surfaces(data)["n"].values.tolist()), _MOST_SIZES)
    shades = colormaps["viridis"](np.linspace(0.85, 0, len(sizes)))
    layers = [
        replace(
            sweep_layer(data, along, {**cell, "n": size}, ["loss"]),
            what="The loss for each training-set size",
            colour=to_hex(shade),
            tight=True,
        )
        for size, shade in zip(sizes, shades, strict=True)
    ]
    return chart.draw(ax, layers, title, legend)


def best_lambda(
    data: Result,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The loss against K at each K's best λ, beside that at one λ, by default the least."""
    cell = choose(data, where, "K")
    layer = sweep_layer(data, "K", {**cell, "lambda_": BEST}, ["loss"])
    (fixed,) = sweep_layer(data, "K", cell, ["loss"]).curves
    name = describe(data, {"lambda_": cell.pop("lambda_")})
    curves = [
        replace(fixed, name=name, colour=canvas.VERMILION, marker="s", weight=1, starred=False),
        replace(layer.curves[0], name="each K's best λ"),
    ]
    what, context = "The loss at each K's best λ", labels.context(data, cell)
    layer = replace(layer, what=what, context=context, curves=curves, tight=True, yscale=yscale)
    return chart.draw(ax, [layer], title, legend)
