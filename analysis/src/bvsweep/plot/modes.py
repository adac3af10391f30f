"""The ways of treating the intercept, or a network's biases, side by side."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bvsweep import cells, study
from bvsweep.cells import Result, floats
from bvsweep.errors import SelectionError
from bvsweep.pairing import difference
from bvsweep.plot import canvas, chart, labels
from bvsweep.plot.chart import Layer
from bvsweep.plot.curves import sweep_layer
from bvsweep.plot.labels import Choice
from bvsweep.plot.marks import Curve
from bvsweep.plot.scales import YScale
from bvsweep.plot.slices import choose, losses_on, places, sweep, sweep_axis, words_on
from bvsweep.wording import axis_name, has_biases, intercept_name

STYLES = {
    "free": (canvas.BLUE, "o", "-"),
    "penalized": (canvas.VERMILION, "s", "-."),
    "none": (canvas.GREEN, "D", ":"),
}


def order(data: Result) -> list[str]:
    """The axes to compare the modes along. They differ most along λ."""
    return list(dict.fromkeys(["lambda_", "n", "sigma", *study.sweep_axes(data)]))


def subject(data: Result) -> str:
    return "the biases" if has_biases(data) else "the intercept"


def intercepts(
    data: Result,
    along: str | None = None,
    *,
    x: float | None = None,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Iterable[Axes] | None = None,
    **where: Any,
) -> list[Axes]:
    """The trade-off for each intercept mode, side by side on one scale."""
    along = sweep_axis(data, along, order(data))
    cell = choose(data, where, along, "intercept")
    layers = {
        intercept_name(data, mode): replace(
            sweep_layer(data, along, {**cell, "intercept": mode}, x=x), yscale=yscale
        )
        for mode in cells.surfaces(data)["intercept"].values.tolist()
    }
    what = f"{next(iter(layers.values())).what} for each way of treating {subject(data)}"
    return chart.draw_panels(ax, what, layers, title, legend)


def intercept_cost(
    data: Result,
    along: str | None = None,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """The loss of each other intercept mode less that of the first, with paired errors."""
    first, *others = cells.surfaces(data)["intercept"].values.tolist()
    if not others:
        raise SelectionError(
            "the result has one intercept mode; give `intercept` (--intercept) several"
        )
    along = sweep_axis(data, along, order(data))
    cell = choose(data, where, along, "intercept")
    base, _ = sweep(data, {**cell, "intercept": first}, along)
    curves = []
    for mode in others:
        other, _ = sweep(data, {**cell, "intercept": mode}, along)
        cost = difference(losses_on(data, base), losses_on(data, other))
        caution = np.maximum(floats(base, "caution"), floats(other, "caution"))
        colour, marker, _ = STYLES[mode]
        name, x = intercept_name(data, mode), places(base, along)
        curves.append(Curve(name, x, cost.value, caution, colour, marker, error=cost.error))
    what = f"The loss beyond that with {intercept_name(data, first)}"
    context, xlabel = labels.context(data, cell), axis_name(data, along)
    layer = Layer(
        what,
        context,
        along,
        xlabel,
        f"extra {labels.loss_label(data, cell)}",
        curves,
        words_on(data, along),
        signed=True,
        yscale=yscale,
    )
    return chart.draw(ax, [layer], title, legend)
