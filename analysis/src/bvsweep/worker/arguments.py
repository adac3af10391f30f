"""The values that a cell gives the names in an estimator or a truth."""

import ast
from collections.abc import Mapping
from typing import Any


class Intercept(str):
    """The name of an intercept mode. "none" is false, so that `if intercept` does what it says."""

    def __bool__(self) -> bool:
        return self != "none"


class Arguments(dict[str, Any]):
    """From "K=3; kernel=rbf". `objects` has the values of a `param_grid`, by name and label."""

    def __init__(self, text: str, objects: Mapping[str, Mapping[str, Any]]) -> None:
        self.text = text
        for name, _, label in (item.partition("=") for item in text.split("; ") if item):
            self[name] = objects[name][label] if name in objects else _value_of(name, label)


def _value_of(name: str, label: str) -> Any:
    if name == "intercept":
        return Intercept(label)
    if name == "lambda_":
        return float(label)
    try:
        return ast.literal_eval(label)
    except (ValueError, SyntaxError):
        return label
