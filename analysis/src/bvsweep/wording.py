"""The words and numbers that figures and reports share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bvsweep import cells, study
from bvsweep.cells import Result

SYMBOLS = {"intercept": "intercept", "n": "n", "sigma": "σ", "K": "K", "lambda_": "λ"}
VARIANCE_PARTS = ("variance_design", "variance_noise", "variance_learner")

_PROBLEM_AXES = {"n": "training-set size", "sigma": "noise level"}
_LOSSES = {
    "squared": "squared error",
    "zero-one": "0-1 loss",
    "brier": "Brier score",
    "kohavi-wolpert": "0-1 loss",
    "log": "log loss",
}
_INTERCEPTS = {"free": "free intercept", "penalized": "penalized intercept", "none": "no intercept"}
_BIASES = {"free": "undecayed biases", "penalized": "decayed biases", "none": "no biases"}


def symbol(axis: str) -> str:
    return SYMBOLS.get(axis, axis.rstrip("_"))


def short_name(data: Result, axis: str) -> str:
    """An option is spelled in words, and a parameter as the user has named it."""
    is_own = axis in data.coords and axis_name(data, axis) == symbol(axis)
    return symbol(axis) if is_own else symbol(axis).replace("_", " ")


def axis_name(data: Result, axis: str) -> str:
    """An axis as the learner means it, such as "neighbours K"."""
    meaning = _PROBLEM_AXES.get(axis) or data[axis].attrs.get("long_name", "")
    if axis not in SYMBOLS:
        return symbol(axis) if meaning.startswith("a parameter of") else meaning
    # A Python estimator's meaning ends in the name of its variable.
    return f"{meaning.removesuffix(f' {axis}')} {SYMBOLS[axis]}".strip()


def has_biases(data: Result) -> bool:
    """Whether the intercept axis treats the biases of a network's units."""
    return study.learner(data) == "network"


def intercept_name(data: Result, mode: str) -> str:
    return (_BIASES if has_biases(data) else _INTERCEPTS)[mode]


def loss_name(data: Result, cell: Mapping[str, Any] | None = None) -> str:
    """What the loss of a slice measures."""
    metrics = [cell["metric"]] if cell and "metric" in cell else study.metrics(data)
    return _LOSSES[metrics[0]] if len(metrics) == 1 else "loss"


def quantity_name(data: Result, quantity: str) -> str:
    """What to call a dataset. With a table the noise is unknown, so it hides in the bias."""
    if quantity == "bias2":
        is_square = {"zero-one", "log"}.isdisjoint(study.metrics(data))
        return "bias" + "²" * is_square + " + noise" * study.from_table(data)
    if quantity in ("train_loss", *VARIANCE_PARTS):
        return str(data[quantity].attrs["long_name"])
    return quantity.replace("_", " ")


def number(value: float, digits: int = 3) -> str:
    if np.isnan(value):
        return "unknown"
    if np.isinf(value):
        return "∞" if value > 0 else "−∞"
    if float(value).is_integer() and abs(value) < 1e7:
        return str(int(value))
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:.{max(digits, 6)}g}"


def with_error(value: float, error: float) -> str:
    """`value ± error`: the error to two digits, and the value to the same decimal place."""
    if not np.isfinite(value) or error == 0:
        return number(value, 4)
    if not np.isfinite(error):
        return f"{number(value)} ± {number(error)}"
    place = _exponent(float(f"{error:.1e}")) - 1
    leading = _exponent(max(abs(value), error))
    if leading - place >= 10:
        return f"{value:.9g} ± {error:.2g}"
    if -5 <= leading <= 6:
        return " ± ".join(f"{round(x, -place) + 0:.{max(-place, 0)}f}" for x in (value, error))
    return " ± ".join(f"{x / 10.0**leading:.{leading - place}f}e{leading}" for x in (value, error))


def _exponent(value: float) -> int:
    return int(np.floor(np.log10(value)))


def terms(data: Result, cell: Mapping[str, Any]) -> list[str]:
    """Such as "free intercept" and "n = 50", for each axis of `cell` that the study uses."""

    def term(axis: str, value: Any) -> str:
        if axis == "intercept":
            return intercept_name(data, value)
        if axis == "metric":
            return f"metric {value}"
        if not isinstance(value, str):
            return f"{short_name(data, axis)} = {number(value)}"
        is_own = cells.has_words(data, axis) and value in np.atleast_1d(np.asarray(data[axis]))
        return f"{symbol(axis)} = {value}" if is_own else f"{value} {symbol(axis)}"

    return [term(axis, cell[axis]) for axis in study.used_axes(data) if axis in cell]


def describe(data: Result, cell: Mapping[str, Any]) -> str:
    """A cell or a slice in words, such as "free intercept, n = 50, σ = 0.8, λ = 0"."""
    return ", ".join(terms(data, cell))


def listing(items: Sequence[str]) -> str:
    """The items as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def trial_count(data: Result) -> str:
    if models := cells.models(data):
        finished = sum(model.attrs["status"] == "complete" for model in models.values())
        return f"{finished} of {len(models)} models in full"
    text = counted(int(data.attrs["trials"]), "trial")
    if "shard" in data.attrs:
        text += f", shard {data.attrs['shard']}"
    return f"{text} (partial run)" if data.attrs["status"] == "partial" else text
