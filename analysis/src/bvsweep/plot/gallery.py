"""Pick the figures that suit a result."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bvsweep import cells, plot, study
from bvsweep.cells import Cell, Result, varies, without
from bvsweep.comparison import entries, problem_axes, shared_problems, usual_problem
from bvsweep.plot import modes
from bvsweep.plot.bars import MOST_BARS
from bvsweep.plot.descent import threshold
from bvsweep.plot.quantities import diagnostic_names
from bvsweep.plot.slices import at_point, choose, featured_points, sweep_axis
from bvsweep.plot.tuning import usual_axis
from bvsweep.wording import VARIANCE_PARTS, axis_name, number, quantity_name, symbol

# Fewer points, joined by straight lines, would misdraw the truth and the fits.
_LEAST_POINTS_FOR_CURVE = 5


@dataclass(frozen=True)
class Exhibit:
    """A figure that is drawn only when it is wanted, so that one is in memory at a time."""

    name: str
    caption: str
    draw: Callable[..., Axes | list[Axes]]

    def render(self, formats: list[str], dpi: float, **choices: Any) -> dict[str, bytes]:
        """The figure in each format. `choices` are the drawing function's `title` and `legend`."""
        import matplotlib.pyplot as plt

        with plt.ioff():
            drawn = self.draw(**choices)
        figure = (drawn[0] if isinstance(drawn, list) else drawn).figure.figure
        try:
            # Laid out once, or savefig would draw each format twice.
            if engine := figure.get_layout_engine():
                engine.execute(figure)
            figure.set_layout_engine(None)
            images = {extension: io.BytesIO() for extension in formats}
            for extension, image in images.items():
                figure.savefig(image, format=extension, dpi=dpi)
            return {extension: image.getvalue() for extension, image in images.items()}
        finally:
            plt.close(figure)


def exhibits(
    data: Result, where: Mapping[str, Any], x: float | None = None, trial: int | None = None
) -> list[Exhibit]:
    """The figures for a result. `where` fixes an axis in each figure that does not run along it."""
    fixed = cells.matched(cells.surfaces(data), where)
    if x is not None:
        x = float(at_point(data, x)["x"])
    if trial is not None:
        cells.match(cells.group(data, "fits"), "trial", trial)
    if int(data.attrs["trials"]) == 0:
        return []
    return [
        *_tradeoffs(data, fixed, x),
        *_tuning(data, fixed),
        *_intercepts(data, fixed, x),
        *_along_the_model(data, fixed),
        *_over_the_grid(data, fixed),
        *_curves_in_x(data, fixed, trial),
    ]


def comparison_exhibits(runs: Mapping[str, Result], where: Mapping[str, Any]) -> list[Exhibit]:
    """The figures that compare several runs."""
    return list(_comparisons(runs, {axis: v for axis, v in where.items() if v is not None}))


def _comparisons(runs: Mapping[str, Result], where: Cell) -> Iterator[Exhibit]:
    ranked = entries(runs, usual_problem(shared_problems(runs, where)))
    if ranked:
        caption = "The loss of each run's best cell or tuned procedure, split into its parts."
        yield Exhibit("compare-parts", caption, partial(plot.compare_parts, runs, **where))
    if len(ranked) > 1:
        caption = "How far each run is behind the winner. A bar that crosses 0 is a tie."
        draw = partial(plot.compare_differences, runs, **where)
        yield Exhibit("compare-differences", caption, draw)
    for axis in (axis for axis in problem_axes(runs) if axis != "metric"):
        all_have_it = all(axis in data.coords for data in runs.values())
        if ranked and all_have_it and any(_is_swept(data, axis) for data in runs.values()):
            caption = f"Each run's least loss against the {axis_name(ranked[0].data, axis)}."
            draw = partial(plot.compare_losses, runs, axis, **without(where, axis))
            yield Exhibit(f"compare-losses-{axis}", caption, draw)
    swept = {
        name: data
        for name, data in runs.items()
        if _swept_model_axes(data) and int(data.attrs["trials"])
    }
    if swept:
        problem = usual_problem(shared_problems(runs, where))
        caption = "The trade-off of each run through its best cell, all on one scale."
        yield Exhibit(
            "compare-tradeoffs", caption, partial(plot.compare_tradeoffs, swept, **problem)
        )


def _swept_model_axes(data: Result) -> list[str]:
    return [axis for axis in study.swept_axes(data) if axis in cells.model_axes(data)]


def _is_swept(data: Result, axis: str) -> bool:
    return varies(data, axis) and not (axis == "n" and study.has_two_sizes(data))


def _points(data: Result) -> cells.Floats:
    if not cells.has_group(data, "pointwise") or study.has_lattice(data):
        return np.empty(0)
    return cells.floats(cells.group(data, "pointwise"), "x")


def _tradeoffs(data: Result, where: Cell, x: float | None) -> Iterator[Exhibit]:
    axes = [axis for axis in study.sweep_axes(data) if _is_swept(data, axis)]
    featured = [] if study.from_table(data) else featured_points(_points(data))
    parts = f"Loss, {quantity_name(data, 'bias2')} and variance"
    for axis in axes:
        name = f"tradeoff-{axis.rstrip('_')}"
        caption = f"{parts} against the {axis_name(data, axis)}"
        draw = partial(plot.tradeoff, data, axis, **without(where, axis))
        yield Exhibit(name, f"{caption}, averaged over the test inputs.", draw)
        for point in [x] if x is not None else featured if axis == axes[0] else []:
            at = number(point, 14)
            yield Exhibit(f"{name}-at-{at}", f"{caption}, at x = {at}.", partial(draw, x=point))
    if study.learner(data) in ("spline", "kernel") and "lambda_" in axes:
        draw = partial(plot.tradeoff, data, "df", **without(where, "lambda_"))
        yield Exhibit("tradeoff-df", f"{parts} against the degrees of freedom.", draw)
    for metric in study.metrics(data)[1:] if axes and "metric" not in where else []:
        caption = f"{parts} against the {axis_name(data, axes[0])}, under the {metric} metric."
        draw = partial(plot.tradeoff, data, axes[0], metric=metric, **without(where, axes[0]))
        yield Exhibit(f"tradeoff-{axes[0].rstrip('_')}-{metric}", caption, draw)
    if x is not None and not axes:
        caption = f"{parts} at x = {number(x, 14)}."
        yield Exhibit(f"tradeoff-K-at-{number(x, 14)}", caption, partial(plot.tradeoff, data, x=x))


def _tuning(data: Result, where: Cell) -> Iterator[Exhibit]:
    picked = study.tuned_axes(data)
    if picked:
        along = usual_axis(data)
        caption = "The loss when each trial picks its own cell, beside that of fixed cells."
        draw = partial(plot.tuned_loss, data, along, **without(where, along, *picked))
        yield Exhibit("tuned-loss", caption, draw)
    for axis in picked:
        caption = f"How often the trials picked each {axis_name(data, axis)}."
        draw = partial(plot.choices, data, axis, **without(where, *picked))
        yield Exhibit(f"choices-{axis.rstrip('_')}", caption, draw)


def _intercepts(data: Result, where: Cell, x: float | None) -> Iterator[Exhibit]:
    along = sweep_axis(data, None, modes.order(data))
    if varies(data, "intercept") and _is_swept(data, along):
        rest = without(where, "intercept", along)
        caption = f"The same trade-off for each way of treating {modes.subject(data)}."
        yield Exhibit("intercepts", caption, partial(plot.intercepts, data, along, x=x, **rest))
        caption = f"What the other ways of treating {modes.subject(data)} add to the loss."
        yield Exhibit("intercept-cost", caption, partial(plot.intercept_cost, data, along, **rest))


def _along_the_model(data: Result, where: Cell) -> Iterator[Exhibit]:
    along = sweep_axis(data, None)
    if not varies(data, along):
        return
    rest = without(where, along)
    caption = "The loss on the training set, beside the loss on new data."
    # With much data the two losses coincide, so a sweep of n shows more than its last value.
    axis = "n" if data.sizes.get("n", 1) > 2 else along
    draw = partial(plot.train_test, data, axis, **without(where, axis))
    yield Exhibit("train-test", caption, draw)
    if any(part in data.data_vars and data[part].notnull().any() for part in VARIANCE_PARTS):
        caption = "Where the variance comes from."
        yield Exhibit("variance-parts", caption, partial(plot.variance_parts, data, along, **rest))
    along = max(study.sweep_axes(data), key=lambda axis: data.sizes.get(axis, 1))
    if any(np.ptp(np.asarray(data[name])) > 0 for name in diagnostic_names(data)):
        meanings = (f"{name}: {data[name].attrs['long_name']}" for name in diagnostic_names(data))
        caption = f"What the learner counts in each fit ({'; '.join(meanings)})."
        yield Exhibit(
            "tallies", caption, partial(plot.tallies, data, along, **without(where, along))
        )


def _over_the_grid(data: Result, where: Cell) -> Iterator[Exhibit]:
    if cells.narrow(data, where)["loss"].size <= MOST_BARS:
        caption = "The loss of each cell, split into its parts."
        yield Exhibit("decomposition", caption, partial(plot.decomposition, data, **where))
    swept, rest = _swept_model_axes(data), without(where, "K")
    if varies(data, "K") and varies(data, "lambda_"):
        caption = "What the best penalty for each K gains over a fixed one."
        yield Exhibit("best-lambda", caption, partial(plot.best_lambda, data, **rest))
    if len(swept) > 1:
        caption = f"Every pair of {symbol(swept[0])} and {symbol(swept[1])}. Darker is smaller."
        yield Exhibit(
            "surfaces", caption, partial(plot.surfaces, data, **without(where, *swept[:2]))
        )
    if swept and swept[0] != "lambda_" and varies(data, "n"):
        draw = partial(plot.loss_by_samples, data, swept[0], **without(where, swept[0], "n"))
        caption = f"The best {symbol(swept[0])} for each amount of data."
        yield Exhibit("loss-by-samples", caption, draw)
    if varies(data, "K") and threshold(data, choose(data, rest, "K")) is not None:
        caption = (
            "At the threshold the model has as many terms as there are distinct samples. "
            "The median stays meaningful where the mean diverges."
        )
        yield Exhibit("double-descent", caption, partial(plot.double_descent, data, **rest))


def _curves_in_x(data: Result, where: Cell, trial: int | None) -> Iterator[Exhibit]:
    if study.has_lattice(data) and data["pointwise"].sizes["x1"] >= _LEAST_POINTS_FOR_CURVE:
        yield Exhibit("maps", "Where one model errs.", partial(plot.maps, data, **where))
    elif len(_points(data)) >= _LEAST_POINTS_FOR_CURVE:
        yield Exhibit(
            "along-x", "Where along x one model errs.", partial(plot.along_x, data, **where)
        )
    else:
        return
    if study.classifies(data):
        caption = "How one model's boundary moves from one training set to the next."
        yield Exhibit("boundaries", caption, partial(plot.boundaries, data, **where))
    if study.classifies(data) or study.has_lattice(data):
        return
    caption = "How the fit of one model moves from one training set to the next."
    yield Exhibit("fits", caption, partial(plot.fits, data, **where))
    if not cells.has_group(data, "fits") or cells.group(data, "fits").sizes["trial"] == 0:
        return
    if varies(data, "K"):
        draw = partial(plot.fits_by_size, data, trial=trial, **without(where, "K"))
        yield Exhibit("fits-by-size", "One training set, fitted at each K.", draw)
    if varies(data, "intercept"):
        caption = f"One training set, fitted with each way of treating {modes.subject(data)}."
        rest = {"trial": trial, **without(where, "intercept")}
        yield Exhibit("intercept-fits", caption, partial(plot.intercept_fits, data, **rest))
