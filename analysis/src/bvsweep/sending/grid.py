"""A `param_grid` as the program's --param, with a label for each value."""

import inspect
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from bvsweep.errors import InputError

_LONGEST_LABEL = 60


def labelled(grid: object) -> dict[str, dict[str, Any]]:
    """Each name's values by their labels. Numbers are their own, and so make an axis of numbers."""
    if not isinstance(grid, Mapping):
        raise InputError("param_grid must be one dictionary of lists, as in {'C': [1, 10]}")
    return {name: _by_label(name, values) for name, values in grid.items()}


def as_option(grid: Mapping[str, Iterable[str]]) -> str:
    return "; ".join(f"{name}={','.join(labels)}" for name, labels in grid.items())


def names_taken(function: Any, grid: Iterable[str]) -> list[str]:
    """Those that a function of the inputs has as further parameters."""
    try:
        return [name for name in list(inspect.signature(function).parameters)[1:] if name in grid]
    except ValueError:  # NumPy's own functions do not tell
        return []


def _by_label(name: str, values: Any) -> dict[str, Any]:
    if isinstance(values, str) or not isinstance(values, Iterable) or not (listed := list(values)):
        raise InputError(f"param_grid[{name!r}] must be a list with at least one value")
    found: dict[str, Any] = {}
    for index, value in enumerate(listed, 1):
        label = _label(value)
        is_other = (
            label in found and found[label] is not value and not isinstance(value, Real | str)
        )
        found[f"{label} #{index}" if is_other else label] = value
    return found


def _label(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return str(int(value)) if isinstance(value, Integral) else str(float(f"{value:.14g}"))
    text = " ".join((value if isinstance(value, str) and value.strip() else repr(value)).split())
    if " at 0x" in text or len(text) > _LONGEST_LABEL:
        text = getattr(value, "__name__", type(value).__name__)
    # What the program would take for the end of a value, or for a range.
    is_bracketed = re.fullmatch(r"\w*\([^()\[\]{}]*\)|\[[^()\[\]{}]*\]", text)
    text = re.sub("[;:]" if is_bracketed else r"[;:,()\[\]{}]", " ", text)
    return " ".join(text.replace(",", ", ").split()) or type(value).__name__
