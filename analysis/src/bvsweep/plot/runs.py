"""Several runs in one figure: which learner wins, by how much, and why.

Each run enters its best cell, or its tuned procedure if it has one and `tuned` is not False.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bvsweep import cells, study
from bvsweep.cells import Cell, Result
from bvsweep.comparison import (
    Entry,
    Runs,
    entries,
    named,
    own_part,
    problem_axes,
    shared_problems,
    usual_problem,
)
from bvsweep.errors import SelectionError
from bvsweep.plot import bars, canvas, chart, labels
from bvsweep.plot.chart import Layer
from bvsweep.plot.curves import sweep_layer
from bvsweep.plot.labels import Choice, literal
from bvsweep.plot.marks import Curve
from bvsweep.plot.scales import YScale
from bvsweep.plot.slices import choose, in_order, places, sweep_axis, words_on
from bvsweep.trust import loss_error
from bvsweep.wording import axis_name, terms, with_error


def compare_parts(
    runs: Runs,
    *,
    tuned: bool = True,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Each run's loss as a bar of bias², variance and noise, from the least loss up."""
    ranked, facts = _ranked(named(runs), where, tuned)
    rows = [entry.split for entry in ranked]
    if len({row["n"] for row in rows}) > 1:
        rows = [entry.row for entry in ranked]
    elif rows[0]["n"] != ranked[0].row["n"]:
        facts = [f"ranked at {facts[0]}", f"losses and parts at n = {rows[0]['n']:,}"]
    ax = bars.stacked_bars(ax, ranked[0].data, [literal(e.title) for e in ranked], rows)
    return labels.finish(ax, labels.heading("Each model at its best", facts), title, legend)


def compare_differences(
    runs: Runs,
    *,
    tuned: bool = True,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Each run's loss less the winner's, with two standard errors of that difference each way."""
    (winner, *rest), facts = _ranked(named(runs), where, tuned)
    if not rest:
        raise SelectionError(f"only {winner.name} has a reliable cell, so there is no difference")
    ax = bars.axes_for_rows(ax, len(rest))
    for index, entry in enumerate(rest):
        gap = entry.less(winner)
        value, error = float(gap.value), float(gap.error)
        label = "± 2 paired standard errors" if gap.paired else "± 2 standard errors, not paired"
        style: dict[str, Any] = {"color": canvas.BLUE if gap.paired else canvas.GREY}
        style |= {"marker": "o" if gap.paired else "s", "markersize": canvas.marker_size(0.9)}
        ax.plot([value - 2 * error, value + 2 * error], [index] * 2, color=style["color"])
        ax.plot([value], [index], label=label, **style)
        bars.name_row(ax, index, f"{literal(entry.title)}: {with_error(value, error)}")
    ax.axvline(0, color=canvas.GREY, linewidth=canvas.line_width(0.6), zorder=1)
    ax.set_xlabel(f"extra {labels.loss_label(winner.data, winner.cell)}")
    text = labels.heading(f"The loss beyond that of {literal(winner.title)}", facts)
    return labels.finish(ax, text, title, legend)


def compare_losses(
    runs: Runs,
    along: str | None = None,
    *,
    tuned: bool = True,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Each run's least loss against an axis of the problem, at all the values that the run has."""
    runs = named(runs)
    first = next(iter(runs.values()))
    names = [
        axis for axis in problem_axes(runs) if all(axis in data.coords for data in runs.values())
    ]
    varied = [axis for axis in names if any(cells.varies(data, axis) for data in runs.values())]
    along = sweep_axis(first, along or next(iter(varied), "n"), names)
    if where.get(along) is not None:
        raise SelectionError(f"this figure runs along {along}, so {along} cannot be fixed")
    held = cells.without(usual_problem(shared_problems(runs, where, along)), along)
    curves = []
    for index, (name, data) in enumerate(runs.items()):
        line = in_order(cells.surfaces(data)[[along]], along)
        x, values = places(line, along), line[along].values.tolist()
        found = [entries({name: data}, {**held, along: value}, tuned) for value in values]
        loss = np.array([one[0].row["loss"] if one else np.nan for one in found])
        error = np.array([float(loss_error(one[0].row)) if one else np.nan for one in found])
        label = literal(name) + ", tuned" * (tuned and cells.has_group(data, "tuned"))
        colour, marker = canvas.rival(index)
        curves.append(Curve(label, x, loss, np.zeros(len(x)), colour, marker, error=error))
    facts, xlabel = tuple(map(literal, terms(first, held))), axis_name(first, along)
    layer = Layer(
        "Each model at its best",
        facts,
        along,
        xlabel,
        labels.loss_label(first, where),
        curves,
        words_on(first, along),
    )
    return chart.draw(ax, [replace(layer, tight=True, yscale=yscale)], title, legend)


def compare_tradeoffs(
    runs: Runs,
    *,
    yscale: YScale | None = None,
    title: Choice = True,
    legend: Choice = True,
    ax: Iterable[Axes] | None = None,
    **where: Any,
) -> list[Axes]:
    """Each run's trade-off through its best cell, along its own first axis, on one scale."""
    runs = named(runs)
    problem = usual_problem(shared_problems(runs, where))
    layers = {}
    for name, data in runs.items():
        found = entries({name: data}, problem, tuned=False)
        cell = found[0].cell if found else choose(data, own_part(data, problem))
        along = sweep_axis(data, None, [a for a in study.sweep_axes(data) if a not in problem])
        layer = sweep_layer(data, along, cells.without(cell, along))
        model = terms(data, cells.without(cell, along, *problem, "intercept"))
        layers[literal(", ".join([name, *model]))] = replace(
            layer, yscale=yscale or ("linear" if study.classifies(data) else None)
        )
    return chart.draw_panels(ax, "The trade-off of each model", layers, title, legend)


def _ranked(runs: Mapping[str, Result], where: Cell, tuned: bool) -> tuple[list[Entry], list[str]]:
    """The entries for the last problem that `where` leaves, and that in words."""
    problem = usual_problem(shared_problems(runs, where))
    ranked = entries(runs, problem, tuned)
    if not ranked:
        raise SelectionError("no run has a reliable cell, so there is nothing to compare")
    return ranked, list(map(literal, terms(ranked[0].data, problem)))
