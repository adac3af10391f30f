"""A Python function as the true function of a simulation."""

import functools
from typing import Any

import numpy as np

from bvsweep.worker.arguments import Arguments
from bvsweep.worker.channel import Array
from bvsweep.worker.expression import Expression
from bvsweep.worker.failures import Mistake, one_number_each
from bvsweep.worker.parcel import Parcel, is_stand_in


class Truths:
    """The function for each value of its parameters."""

    def __init__(self, source: str, parcel: Parcel) -> None:
        self._source = source
        self._made: dict[str, Truth] = {}
        self.given = parcel.open(source) if is_stand_in(source) else None

    def with_arguments(self, arguments: Arguments) -> "Truth":
        if arguments.text not in self._made:
            if self.given is None:
                function = Expression(self._source, list(arguments)).evaluate(arguments)
            else:
                function = functools.partial(self.given, **arguments)
            self._made[arguments.text] = Truth(function)
        return self._made[arguments.text]


class Truth:
    def __init__(self, function: Any) -> None:
        if not callable(function):
            raise Mistake(
                f"it gives {type(function).__name__}, not a function; write one of an (m, D) "
                "array, as in lambda X: numpy.sin(X[:, 0])"
            )
        self._function = function
        self._is_checked = False

    def __call__(self, points: Array) -> Array:
        values = self._evaluate(points)
        if not self._is_checked and len(points) > 3:
            self._require_same_values_in_halves(points, values)
            self._is_checked = True
        return values

    def _evaluate(self, points: Array) -> Array:
        # The program also tries points far in the tails, and itself refuses what is not finite.
        with np.errstate(all="ignore"):
            returned = self._function(points.copy(order="C"))
        return one_number_each(returned, len(points), "the function").copy()

    def _require_same_values_in_halves(self, points: Array, values: Array) -> None:
        """Catches a function that adds its own noise, or that centres its inputs."""
        again = np.concatenate([self._evaluate(half) for half in np.array_split(points, 2)])
        finite = np.isfinite(values)
        # Wide enough for a function that computes in single precision.
        tolerance = 1e-4 * np.abs(values[finite]).max(initial=0)
        if not np.allclose(again[finite], values[finite], rtol=0, atol=tolerance):
            raise Mistake(
                "it gave two different values at the same point; a truth must not be random or "
                "depend on the other rows, and the noise is set with --sigma"
            )
