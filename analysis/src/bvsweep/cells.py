"""The axes of a result, and how to address cells on them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from bvsweep.errors import SelectionError

# Every result has these. A list for any other setting adds an axis.
FIXED_AXES = ("intercept", "n", "sigma", "K", "lambda_")

Result: TypeAlias = xr.DataTree | xr.Dataset
Cell: TypeAlias = dict[str, Any]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

# Wide enough that a value copied from a label with three digits finds its cell.
_TOLERANCE = 5e-3
_OPTION_FOR_GROUP = {"pointwise": "at", "fits": "keep_fits", "tuned": "tune"}


def axes(data: Result) -> list[str]:
    """The five that every result has, and then its further ones."""
    return [*FIXED_AXES, *further_axes(data)]


def further_axes(data: Result) -> list[str]:
    names = str(data.attrs.get("dimensions", "")).split()
    return [axis for axis in names if axis not in FIXED_AXES]


def problem_axes(data: Result) -> list[str]:
    """Losses compare only within one problem: more data or less noise always wins."""
    return [axis for axis in axes(data) if axis in str(data.attrs["problem_axes"]).split()]


def model_axes(data: Result) -> list[str]:
    return [axis for axis in axes(data) if axis not in problem_axes(data)]


def has_words(data: Result, axis: str) -> bool:
    return bool(data[axis].dtype.kind in "UO")


def surfaces(data: Result) -> xr.Dataset:
    """The root datasets with all their axes, even after the caller's `.sel` has dropped some."""
    if not isinstance(data, Result):
        raise TypeError(f"expected a result from bvsweep.open, not a {type(data).__name__}")
    if names := list(models(data)):
        raise SelectionError(
            f"the result has the models {abridged(names)}; choose one, as in "
            f"data[{'models/' + names[0]!r}], or compare them with bvsweep.standings"
        )
    root = data.to_dataset() if isinstance(data, xr.DataTree) else data
    return _restore_axes(root, root)


def models(data: Result) -> dict[str, Result]:
    """Those of a result of several models, by name; none for that of a single one."""
    if not isinstance(data, xr.DataTree) or "models" not in data.children:
        return {}
    return dict(data.children["models"].children)


def has_group(data: Result, name: str) -> bool:
    return isinstance(data, xr.DataTree) and name in data.children


def group(data: Result, name: str) -> xr.Dataset:
    """The datasets of a group such as `pointwise`, with all axes."""
    if not isinstance(data, xr.DataTree) or name not in data.children:
        option = _OPTION_FOR_GROUP[name]
        raise SelectionError(
            f"the result has no {name} group; run the study with `{option}` "
            f"(--{option.replace('_', '-')})"
        )
    return _restore_axes(data.children[name].to_dataset(), data.to_dataset())


def _restore_axes(dataset: xr.Dataset, root: xr.Dataset) -> xr.Dataset:
    for axis in axes(root):
        if axis not in root.coords:
            raise SelectionError(f"the data has lost its {axis} coordinate")
        if axis not in dataset.dims:
            dataset = dataset.assign_coords({axis: root[axis].variable}).expand_dims(axis)
    return dataset


def match(dataset: xr.Dataset, axis: str, wanted: Any) -> Any:
    """The value on `axis` that `wanted` stands for: itself, or a real number rounded."""
    if np.ndim(wanted) > 0:
        raise SelectionError(f"{axis.rstrip('_')} takes one value here, not {wanted}")
    values = np.atleast_1d(dataset[axis].values)
    choices = values.tolist()
    if wanted in choices:
        return choices[choices.index(wanted)]
    if str(wanted) in choices:  # a word such as None or True, or a number among words
        return str(wanted)
    hint = ""
    if values.dtype.kind != "U" and not isinstance(wanted, str) and np.isfinite(wanted):
        nearest = choices[np.abs(values.astype(float) - wanted).argmin()]
        if values.dtype.kind == "f" and abs(nearest - wanted) <= _TOLERANCE * abs(nearest):
            return nearest
        hint = f"; the nearest is {nearest:g}"
    raise SelectionError(
        f"the result has no {axis.rstrip('_')} = {wanted}: it has {abridged(choices)}{hint}"
    )


def abridged(values: list[Any]) -> str:
    shown = [value if isinstance(value, str) else f"{value:g}" for value in values]
    return ", ".join(shown if len(shown) <= 12 else [*shown[:4], "…", *shown[-2:]])


def _named(data: Result, where: Mapping[str, Any]) -> Cell:
    for axis in where:
        if axis not in axes(data):
            raise SelectionError(f"{axis!r} is not an axis; the axes are {', '.join(axes(data))}")
    return {axis: value for axis, value in where.items() if value is not None}


def matched(dataset: xr.Dataset, where: Mapping[str, Any]) -> Cell:
    """`where` with every value as the result spells it, and without those that are None."""
    return {axis: match(dataset, axis, value) for axis, value in _named(dataset, where).items()}


def without(where: Mapping[str, Any], *dropped: str) -> Cell:
    return {axis: value for axis, value in where.items() if axis not in dropped}


def varies(data: Result, axis: str) -> bool:
    return data.sizes.get(axis, 1) > 1


def narrow(data: Result, where: Mapping[str, Any]) -> xr.Dataset:
    """The surfaces with each axis named in `where` cut down to that value, or those values."""
    dataset = surfaces(data)
    for axis, wanted in _named(dataset, where).items():
        listed = np.atleast_1d(np.asarray(wanted, dtype=object)).tolist()
        values = [match(dataset, axis, value) for value in listed]
        dataset = dataset.sel({axis: list(dict.fromkeys(values))})
    return dataset


def floats(dataset: xr.Dataset, name: str) -> Floats:
    return np.asarray(dataset[name].values, dtype=float)
