"""Build the user's estimator for a cell, fit it and predict."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from bvsweep.worker import seeding
from bvsweep.worker.channel import Array
from bvsweep.worker.expression import Expression
from bvsweep.worker.failures import Mistake, one_number_each

OPTION_FOR_AXIS = {"K": "-K", "lambda_": "--lambda", "intercept": "--intercept"}
NAMES = (*OPTION_FOR_AXIS, "seed")

Values = Mapping[str, Any]


class Intercept(str):
    """The name of an intercept mode. "none" is false, so that `if intercept` does what it says."""

    def __bool__(self) -> bool:
        return self != "none"


@dataclass(frozen=True)
class Recipe:
    """How to get an estimator from the values of `NAMES`."""

    build: Callable[[Values], Any]
    needs: Collection[str] = ()
    takes: Collection[str] = ()
    is_text: bool = False

    @classmethod
    def from_text(cls, text: str) -> "Recipe":
        expression = Expression(text, NAMES)
        return cls(expression.evaluate, expression.uses, expression.uses, is_text=True)

    @classmethod
    def from_object(cls, given: Any) -> "Recipe":
        """From an estimator, or from a function or class that makes one."""
        if not callable(given) or (hasattr(given, "fit") and not isinstance(given, type)):
            return cls(lambda _: given)
        signature = inspect.signature(given)
        needs = [
            name
            for name, parameter in signature.parameters.items()
            if parameter.default is parameter.empty
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        if unknown := [name for name in needs if name not in NAMES]:
            raise Mistake(
                f"its parameter '{unknown[0]}' has no value; name the parameters from "
                f"{', '.join(NAMES)}"
            )
        takes = [name for name in NAMES if name in signature.parameters]

        def build(values: Values) -> Any:
            bound = signature.bind_partial()
            bound.arguments.update({name: values[name] for name in takes if name in values})
            return given(*bound.args, **bound.kwargs)

        return cls(build, needs, takes)

    def match(self, axes: Collection[str]) -> None:
        """Refuses a study whose axes are not those that the estimator uses."""
        for name, option in OPTION_FOR_AXIS.items():
            spelled = option if self.is_text else f"{name}="
            if name in self.needs and name not in axes:
                raise Mistake(f"it uses {name}, which is not given; list its values with {spelled}")
            if name in axes and name not in self.takes:
                remedy = (
                    f"use the name {name} in it" if self.is_text else f"give a function of {name}"
                )
                raise Mistake(
                    f"{spelled} is given, but the estimator does not use {name}, so its cells "
                    f"would all be the same; {remedy}, or leave {spelled} out"
                )


class Estimator:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._must_copy: dict[tuple[Any, ...], bool] = {}

    def check(self, cell: Values) -> bool:
        """Builds the cell's estimator without fitting it, and tells if each fit needs a copy."""
        key = tuple(cell.values())
        if key not in self._must_copy:
            first, second = self._build(cell, 0), self._build(cell, 0)
            _require_regressor(first)
            self._must_copy[key] = seeding.share_a_part(first, second)
            if self._must_copy[key]:
                seeding.unfitted_copy(first)  # so that it fails now, if it cannot be copied
        return self._must_copy[key]

    def fit_and_predict(
        self, cell: Values, bits: int, training: Array, targets: Array, at: Array
    ) -> Array:
        """The estimator may overwrite the arrays."""
        must_copy = self.check(cell)
        estimator = self._build(cell, bits)
        if must_copy:
            estimator = seeding.unfitted_copy(estimator)
        seeding.seed_parts(estimator, bits)
        estimator.fit(training, targets)
        return one_number_each(estimator.predict(at), len(at), "predict")

    def _build(self, cell: Values, bits: int) -> Any:
        seeding.seed_global_generators(bits)  # some libraries draw their weights in the constructor
        return self._recipe.build({**cell, "seed": seeding.seed_from(bits, 0)})


def _require_regressor(estimator: Any) -> None:
    if isinstance(estimator, type) or inspect.isfunction(estimator):
        name = estimator.__name__
        what = "class" if isinstance(estimator, type) else "function"
        raise Mistake(f"it gives the {what} {name}, not an estimator; call it, as in {name}(...)")
    name = "None" if estimator is None else type(estimator).__name__
    for method in ("fit", "predict"):
        if not callable(getattr(estimator, method, None)):
            raise Mistake(f"it gives {name}, which has no {method} method")
    if _kind_of(estimator) == "classifier":
        raise Mistake(
            f"{name} is a classifier, and bvsweep splits the squared error of a regressor"
        )


def _kind_of(estimator: Any) -> object:
    try:
        return estimator.__sklearn_tags__().estimator_type
    except AttributeError:  # scikit-learn before 1.6, or a class that does not derive from its own
        return getattr(estimator, "_estimator_type", None)
