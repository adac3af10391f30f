"""A sweep redrawn against a measure of flexibility that different models share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bvsweep import cells, study
from bvsweep.cells import Floats, Result
from bvsweep.errors import SelectionError
from bvsweep.plot.chart import Layer
from bvsweep.plot.marks import Curve
from bvsweep.plot.slices import at_split_size, sweep

NAMES = {"df": "degrees of freedom", "p/n": "features per row"}


def axis_behind(data: Result, measure: str, where: Mapping[str, Any]) -> str:
    """The first axis that the caller has left free, of those that move the measure."""
    if measure == "df" and "df" not in cells.surfaces(data):
        raise SelectionError("only ridge, knn, spline and kernel have degrees of freedom")
    if measure == "p/n" and "features" not in cells.surfaces(data):
        raise SelectionError("only a learner with a basis has a number of features")
    swept = study.swept_axes(data)
    moving = cells.model_axes(data) if measure == "df" else ["K", "dim", "n"]
    for axis in swept:
        if axis in moving and where.get(axis) is None:
            return axis
    raise SelectionError(f"no axis is left along which the {NAMES[measure]} could vary")


def against(data: Result, measure: str, where: Mapping[str, Any], layer: Layer) -> Layer:
    values, cell = sweep(data, where, layer.along)
    if (halves := at_split_size(data, cell)) != cell:
        values, _ = sweep(data, halves, layer.along)
    places = values["df"] if measure == "df" else values["features"] / values["n"]
    x = np.broadcast_to(np.asarray(places, dtype=float), values["loss"].shape)
    if not np.isfinite(x).any():
        raise SelectionError(f"the {NAMES[measure]} of this slice are unknown")
    _, order = np.unique(x, return_index=True)
    order = order[np.isfinite(x[order])]
    curves = [_reordered(curve, x, order) for curve in layer.curves]
    return replace(layer, along=measure, xlabel=NAMES[measure], curves=curves, words=())


def _reordered(curve: Curve, x: Floats, order: Any) -> Curve:
    arrays: dict[str, Any] = {
        name: values[order]
        for name, values in vars(curve).items()
        if isinstance(values, np.ndarray)
    }
    return replace(curve, **arrays | {"x": x[order]})
