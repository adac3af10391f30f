"""The numbers that the explorer selects from. Arrays run over the cells, the last axis fastest."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from bvsweep import cells, study
from bvsweep.cells import Floats, Result
from bvsweep.plot import canvas
from bvsweep.plot.classes import leads
from bvsweep.plot.scales import SweepAxis
from bvsweep.trust import caution_names, competes, error_of, shown
from bvsweep.wording import axis_name, loss_name, number, quantity_name

_PARTS = ("loss", "bias2", "variance", "noise")
_MOST_FITS = 8
_PICTURE_NUMBERS = 450_000  # of all models, which keeps a page under 10 MB
_FEWEST_POINTS = 5


def payload(runs: Mapping[str, Result]) -> dict[str, Any]:
    room = _PICTURE_NUMBERS // len(runs)
    return {
        "colours": canvas.COLOURS,
        "models": [
            {"name": name, "colour": canvas.rival(index)[0], **_model(data, room)}
            for index, (name, data) in enumerate(runs.items())
        ],
    }


def _model(data: Result, room: int) -> dict[str, Any]:
    axes = cells.axes(data)
    surfaces = cells.surfaces(data).transpose(*axes, ...)
    parts = [part for part in _PARTS if part != "noise" or not study.from_table(data)]
    return {
        "axes": [_axis(data, surfaces, axis) for axis in axes],
        "sweeps": study.swept_axes(data),
        "losses": {metric: loss_name(data, {"metric": metric}) for metric in study.metrics(data)},
        "parts": [
            {
                "key": part,
                "name": quantity_name(data, part),
                "values": _packed(shown(surfaces, part)),
                "errors": None if part == "noise" else _packed(error_of(surfaces, part)),
            }
            for part in parts
        ],
        "competes": _packed(competes(surfaces), "u1"),
        "caution": _packed(surfaces["caution"], "u1"),
        "marks": caution_names(data),
        "picture": _picture(data, surfaces["loss"], room),
    }


def _axis(data: Result, surfaces: xr.Dataset, axis: str) -> dict[str, Any]:
    values = surfaces[axis].values.tolist()
    has_words = cells.has_words(surfaces, axis)
    start = study.split_size(data, max(values)) if axis == "n" else values[0 if has_words else -1]
    return {
        "key": axis,
        "name": axis_name(data, axis) if axis != "metric" else axis,
        "values": values,
        "texts": values if has_words else [number(value) for value in values],
        "isLog": not has_words and SweepAxis(np.sort(np.array(values, float))).is_log,
        "isProblem": axis in cells.problem_axes(data),
        "start": values.index(start),
    }


def _picture(data: Result, loss: xr.DataArray, room: int) -> dict[str, Any] | None:
    """As `[cell][curve][layer][point]`: the truth if it is known, the mean, and some kept fits.

    A layer is a regression's values, a class's probability, or on a plane a class's lead.
    """
    if not cells.has_group(data, "pointwise"):
        return None
    pointwise = cells.group(data, "pointwise")
    inputs = ["x1", "x2"] if study.has_lattice(data) else ["x"]
    curves = [pointwise[name] for name in ("truth", "mean_prediction") if name in pointwise]
    if cells.has_group(data, "fits") and "prediction" in (kept := cells.group(data, "fits")):
        count = min(kept.sizes["trial"], _MOST_FITS)
        curves += [kept["prediction"].isel(trial=trial, drop=True) for trial in range(count)]
    classes = pointwise["class_"].values.tolist() if study.classifies(data) else []
    layers = classes[1:] if len(classes) == 2 else classes or [""]
    side = pointwise.sizes[inputs[0]]
    affordable = (room / loss.size / len(curves) / len(layers)) ** (1 / len(inputs))
    if min(side, affordable) < _FEWEST_POINTS:
        return None
    picks = np.unique(np.linspace(0, side - 1, int(min(side, affordable))).round().astype(int))

    def layered(curve: xr.DataArray) -> Floats:
        few = curve.isel(dict.fromkeys(inputs, picks))
        few = (few if classes else few.expand_dims("class_")).broadcast_like(loss)
        values = few.transpose("class_", *loss.dims, *inputs[::-1]).values
        chosen = np.array(leads(values)) if len(inputs) == 2 else values[-len(layers) :]
        return np.asarray(chosen.reshape(len(layers), loss.size, -1).swapaxes(0, 1))

    stacked = np.stack([layered(curve) for curve in curves], axis=1)
    return {
        "x": pointwise[inputs[0]].values[picks].tolist(),
        "isPlane": len(inputs) == 2,
        "hasTruth": "truth" in pointwise,
        "curves": len(curves),
        "layers": layers,
        "values": _packed(np.clip(stacked, -1e38, 1e38), "f4"),
    }


def _packed(values: Any, kind: str = "f8") -> dict[str, str]:
    raw = np.asarray(values).astype(f"<{kind}").tobytes()
    return {"packed": kind, "bytes": base64.b64encode(raw).decode()}
