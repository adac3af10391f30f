"""Build the user's estimator for a cell, fit it and predict."""

import functools
import inspect
import operator
import sys
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from bvsweep.worker import freshness, seeding
from bvsweep.worker.arguments import Arguments
from bvsweep.worker.channel import Array
from bvsweep.worker.classes import Classes, LabelledRows, predict_classes
from bvsweep.worker.expression import Expression
from bvsweep.worker.failures import Mistake, one_number_each
from bvsweep.worker.libraries import Imports
from bvsweep.worker.parts import is_users, parts
from bvsweep.worker.rows import Rows

OPTION_FOR_AXIS = {"K": "-K", "lambda_": "--lambda", "intercept": "--intercept"}
NAMES = (*OPTION_FOR_AXIS, "seed")  # and those of --param

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Recipe:
    """How to get an estimator from the values of `NAMES`."""

    build: Callable[[Values], Any]
    needs: Collection[str] = ()
    takes: Collection[str] = ()
    is_text: bool = False
    given: object = None  # the object or function, unless it is text

    @classmethod
    def from_text(cls, text: str, parameters: Collection[str]) -> "Recipe":
        expression = Expression(text, (*NAMES, *parameters))
        return cls(expression.evaluate, expression.uses, expression.uses, is_text=True)

    @classmethod
    def from_object(cls, given: Any, parameters: Collection[str]) -> "Recipe":
        """From an estimator, or from a function or class that makes one."""
        if not callable(given) or (hasattr(given, "fit") and not isinstance(given, type)):
            return cls(
                functools.partial(_with_parameters, given, parameters), (), parameters, given=given
            )
        names = (*NAMES, *parameters)
        signature = inspect.signature(given)
        needs = [
            name
            for name, parameter in signature.parameters.items()
            if parameter.default is parameter.empty
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        if unknown := [name for name in needs if name not in names]:
            raise Mistake(
                f"its parameter '{unknown[0]}' has no value; name the parameters from "
                f"{', '.join(names)}, or list its values in param_grid"
            )
        takes = [name for name in names if name in signature.parameters]
        others: list[str] = []  # for its **keywords
        if any(own.kind == own.VAR_KEYWORD for own in signature.parameters.values()):
            others = [name for name in parameters if name not in takes]

        def build(values: Values) -> Any:
            bound = signature.bind_partial()
            bound.arguments.update({name: values[name] for name in takes if name in values})
            return given(*bound.args, **bound.kwargs, **{name: values[name] for name in others})

        return cls(build, needs, takes + others, given=given)

    def match(self, axes: Collection[str]) -> None:
        """Refuses a study whose axes are not those that the estimator uses."""
        for name in (*OPTION_FOR_AXIS, *axes):
            spelled = OPTION_FOR_AXIS.get(name, f"--param {name}") if self.is_text else f"{name}="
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


def _with_parameters(estimator: Any, names: Collection[str], values: Values) -> Any:
    if not names:
        return estimator
    if not hasattr(estimator, "set_params"):
        raise Mistake("it has no set_params method; give a function of the grid's names instead")
    copy = freshness.unfitted_copy(estimator)
    copy.set_params(**{name: values[name] for name in names})
    return copy


@dataclass
class _Handling:
    """What the estimator of one cell needs for each of its fits to be a fresh one."""

    must_copy: bool
    validates_itself: bool  # as RidgeCV and GridSearchCV do
    unseeded: set[int] = field(default_factory=set)  # the positions of parts that keep None
    is_tried: bool = False  # whether a fit has shown what building cannot


class Estimator:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.classes: Classes | None = None
        self._handlings: dict[str, _Handling] = {}
        #: The modules that the fingerprint covers, once it is taken.
        self.fingerprinted: Collection[str] = ()
        self._imports = Imports()
        self._generators = seeding.LastingGenerators()
        self._generators.add("", recipe.given)
        self._take_imports()

    def check(self, cell: Arguments) -> _Handling:
        """Builds the cell's estimator without fitting it, and refuses one that cannot be fresh."""
        key = cell.text
        if key not in self._handlings:
            _require_kind(self._build(cell, 0), self.classes)
            self._take_imports()
            first, first_states = self._build(cell, 0), seeding.global_states()
            second, second_states = self._build(cell, 1), seeding.global_states()
            must_copy = freshness.share_a_part(first, second) or freshness.holds_a_fit(first)
            if freshness.has_networks(freshness.unfitted_copy(first) if must_copy else first):
                is_seed_fixed = any(map(operator.eq, first_states, second_states))
                freshness.require_new_networks(first, second, is_seed_fixed)
            validates_itself = any("cv" in getattr(part, "__dict__", ()) for part in parts(first))
            self._handlings[key] = _Handling(must_copy, validates_itself)
        return self._handlings[key]

    def fit_and_predict(self, cell: Arguments, bits: int, given: Rows) -> Array:
        handling = self.check(cell)
        make = functools.partial(self._fresh, cell, bits, handling)
        while True:
            estimator = make()
            outside = None if handling.is_tried else freshness.OutsideModels(estimator)
            rows = self.classes.label(given, estimator) if self.classes else given
            estimator.fit(*rows.training())
            predictions = _predict(estimator, rows)
            if self._take_imports():
                continue  # they came too late for the seeds, as they will not for later fits
            if outside is None:
                return predictions
            outside.require_no_memory(make, rows)
            if handed_on := seeding.positions_handed_on(estimator) - handling.unseeded:
                handling.unseeded |= handed_on
                continue
            if handling.must_copy and any(is_users(type(p).__module__) for p in parts(estimator)):
                freshness.require_no_head_start(make, rows)
            handling.is_tried = True
            return predictions

    def kind(self, cell: Values) -> str:
        return str(_kind_of(self._build(cell, 0)))

    def has_part(self, cell: Values, class_name: str) -> bool:
        kinds = (kind for part in parts(self._build(cell, 0)) for kind in type(part).__mro__)
        return any(kind.__name__ == class_name for kind in kinds)

    def _fresh(self, cell: Values, bits: int, handling: _Handling) -> Any:
        estimator = self._build(cell, bits)
        if handling.must_copy:
            estimator = freshness.unfitted_copy(estimator)
        seeding.seed_parts(estimator, bits, handling.unseeded)
        return estimator

    def _build(self, cell: Values, bits: int) -> Any:
        seeding.seed_global_generators(bits)  # some libraries draw their weights in the constructor
        self._generators.seed(bits)
        return self._recipe.build({**cell, "seed": seeding.seed_from(bits, 0)})

    def _take_imports(self) -> bool:
        names = self._imports.take()
        for name in filter(is_users, names):
            self._generators.add(name, sys.modules[name])
            if self.fingerprinted and name not in self.fingerprinted:
                warnings.warn(
                    f"a fit imports {name} by a name that it computes, so a resume or a merge "
                    f"cannot tell if that module has changed; add `import {name}` to your code",
                    stacklevel=1,
                )
        return bool(names)


def _predict(estimator: Any, rows: Rows) -> Array:
    if isinstance(rows, LabelledRows):
        return predict_classes(estimator, rows)
    return one_number_each(estimator.predict(rows.points()), rows.count, "predict")


def _require_kind(estimator: Any, classes: Classes | None) -> None:
    if isinstance(estimator, type) or inspect.isfunction(estimator):
        name = estimator.__name__
        what = "class" if isinstance(estimator, type) else "function"
        raise Mistake(f"it gives the {what} {name}, not an estimator; call it, as in {name}(...)")
    name = "None" if estimator is None else type(estimator).__name__
    for method in ("fit", "predict"):
        if not callable(getattr(estimator, method, None)):
            raise Mistake(f"it gives {name}, which has no {method} method")
    if classes is None and _kind_of(estimator) == "classifier":
        raise Mistake(f"{name} is a classifier; give --probability in place of --truth, or a table")
    if classes and _kind_of(estimator) == "regressor":
        raise Mistake(f"{name} is a regressor, and this study classifies")
    if classes:
        classes.require_probabilities(estimator)


def _kind_of(estimator: Any) -> object:
    try:
        return estimator.__sklearn_tags__().estimator_type
    except AttributeError:  # scikit-learn before 1.6, or a class that does not derive from its own
        return getattr(estimator, "_estimator_type", None)
