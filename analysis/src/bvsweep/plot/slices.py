"""Which slice a figure shows where the caller has not said."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from bvsweep import cells, study
from bvsweep.cells import Cell, Floats, Result
from bvsweep.errors import SelectionError
from bvsweep.pairing import Losses
from bvsweep.plot.labels import literal
from bvsweep.trust import ERROR_BAR_UNRELIABLE, competes

BEST = "best"

_FOR_RANKING = ["loss_rank", "loss_quantile"]
_FEW_POINTS = 3


def choose(data: Result, where: Mapping[str, Any], *free: str, trusted: float = 0.25) -> Cell:
    """A value for every axis but the `free` ones, along which the figure runs.

    Unnamed axes take the first intercept mode, the last problem, and the best model for
    those. A figure along K takes the least λ at which that `trusted` share of the means is
    reliable, because a penalty hides the effect of size.
    """
    dataset = cells.surfaces(data)
    if int(data.attrs["trials"]) == 0:
        raise SelectionError("the result holds no trials yet, so there is nothing to draw")
    fixed = cells.matched(dataset, where)
    for axis in free:
        if axis in fixed:
            raise SelectionError(f"this figure runs along {axis}, so {axis} cannot be fixed")
    for axis in cells.problem_axes(data):
        values = in_order(dataset[[axis]], axis)[axis].values
        fixed.setdefault(axis, values[0 if axis == "metric" else -1].item())
    fixed.setdefault("intercept", str(dataset["intercept"].values[0]))
    if "K" in free and "lambda_" not in (*free, *fixed):
        fixed["lambda_"] = _least_usable_lambda(dataset[["caution"]].sel(fixed), trusted)
    plane = dataset[_FOR_RANKING].sel(fixed)
    winner = plane.isel(
        _best_places(plane, [axis for axis in cells.axes(data) if axis not in fixed])
    )
    return {axis: winner[axis].item() for axis in cells.axes(data) if axis not in free}


def at_split_size(data: Result, cell: Cell) -> Cell:
    """The same models at the size that gives their split; see `study.split_size`."""
    return cell | {"n": study.split_size(data, cell["n"])} if "n" in cell else cell


def sweep_axis(data: Result, along: str | None, order: Sequence[str] = ()) -> str:
    """The axis that `along` names, or else the first one in `order` that has several values."""
    order = order or [*study.sweep_axes(data), "intercept"]
    if along is None:
        return next((axis for axis in order if cells.varies(data, axis)), order[0])
    along = along.replace("-", "_")
    along += "_" * (f"{along}_" in order)
    if along not in order:
        raise SelectionError(f"cannot draw along {along!r}; choose from {', '.join(order)}")
    return along


def sweep(
    data: Result, where: Mapping[str, Any], along: str, x: float | None = None
) -> tuple[xr.Dataset, Cell]:
    """The statistics along one axis, and the values of the others.

    An axis that `where` calls "best" takes its best value anew at each point.
    """
    picked = [a for a in where if isinstance(where[a], str) and where[a] == BEST]
    for axis in picked:
        if axis in (*cells.problem_axes(data), along):
            raise SelectionError(f"{axis} has no best value in a figure along {along}")
    cell = choose(data, cells.without(where, *picked), along, *picked, trusted=1)
    curve = at_point(data, x).sel(cell)
    if picked:
        curve = curve.isel(_best_places(cells.surfaces(data).sel(cell), picked))
    named = {
        axis: BEST if cells.varies(data, axis) else curve[axis].values.flat[0] for axis in picked
    }
    return in_order(curve, along), cell | named


def in_order(dataset: xr.Dataset, *axes: str) -> xr.Dataset:
    """With these axes rising. They mostly are already, and sorting would copy every dataset."""
    numeric = [axis for axis in axes if axis in dataset.dims and not cells.has_words(dataset, axis)]
    unsorted = [axis for axis in numeric if (np.diff(dataset[axis].values) < 0).any()]
    return dataset.sortby(unsorted) if unsorted else dataset


def places(dataset: xr.Dataset, axis: str) -> Floats:
    """Where the values of an axis lie in a figure. Words are evenly spaced."""
    if cells.has_words(dataset, axis):
        return np.arange(dataset[axis].size, dtype=float)
    return cells.floats(dataset, axis)


def words_on(data: Result, axis: str) -> tuple[str, ...]:
    """None for an axis of numbers."""
    words = np.atleast_1d(np.asarray(data[axis])) if cells.has_words(data, axis) else ()
    return tuple(map(literal, words))


def losses_on(data: Result, curve: xr.Dataset) -> Losses:
    """The cells of a `sweep`, or of one point of it, for paired differences."""
    return Losses(data, {axis: xr.DataArray(curve[axis].values) for axis in cells.axes(data)})


def _best_places(plane: xr.Dataset, axes: list[str]) -> dict[Hashable, xr.DataArray]:
    """Where on `axes` the least loss lies. If no cell competes, the median decides."""
    if not axes:
        return {}
    rivals = plane["loss_rank"].copy(data=competes(plane))
    median = plane["loss_quantile"].sel(quantile=0.5, drop=True)
    score = plane["loss_rank"].where(rivals).where(rivals.any(axes), median).fillna(np.inf)
    return score.argmin(axes, skipna=False)


def _least_usable_lambda(plane: xr.Dataset, wanted: float) -> float:
    """The least λ with the `wanted` share of reliable means, or else with the most of them."""
    others = [axis for axis in plane.dims if axis != "lambda_"]
    shares = (plane["caution"] <= ERROR_BAR_UNRELIABLE).mean(others)
    return float(plane["lambda_"].where(shares >= min(wanted, float(shares.max()))).min())


def along_one_input(data: Result) -> xr.Dataset:
    """The pointwise results, for a figure against x."""
    if study.has_lattice(data):
        raise SelectionError("the study has two inputs; draw it with `maps` or `boundaries`")
    return cells.group(data, "pointwise")


def at_point(data: Result, x: float | None) -> xr.Dataset:
    """The statistics at one `--at` point, or averaged over x for None, with each cell's caution."""
    averaged = cells.surfaces(data)
    if x is None:
        return averaged
    pointwise = along_one_input(data)
    if "bias2" not in pointwise:
        raise SelectionError("a table has no truth, so it has no bias² or loss at a point")
    point = pointwise.sel(x=cells.match(pointwise, "x", x))
    return point.assign(caution=averaged["caution"])


def featured_points(x: Floats) -> list[float]:
    """The `--at` points that were named for their own sake, not to trace a curve.

    These are all of a handful, or the few that stand apart from an otherwise even grid.
    """
    if len(x) <= _FEW_POINTS:
        return [float(point) for point in x]
    step = np.median(np.diff(x))
    slack = 1e-6 * step

    def present(points: Floats) -> cells.Mask:
        return np.searchsorted(x, points - slack) < np.searchsorted(x, points + slack)

    apart = x[~(present(x - step) | present(x + step))]
    return [float(point) for point in apart] if len(apart) <= min(_FEW_POINTS, len(x) // 4) else []


def spread_out(values: list[Any], count: int) -> list[Any]:
    """At most `count` of the values, evenly spaced in their order, with both ends."""
    picks = np.unique(np.linspace(0, len(values) - 1, min(count, len(values))).round())
    return [values[int(index)] for index in picks]
