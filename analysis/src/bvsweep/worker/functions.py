"""The Python functions of a simulation: its truth, its probabilities and its inputs."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from bvsweep.worker.arguments import Arguments
from bvsweep.worker.channel import Array
from bvsweep.worker.expression import Expression
from bvsweep.worker.failures import Mistake, one_number_each
from bvsweep.worker.parcel import Parcel, is_stand_in
from bvsweep.worker.seeding import seed_global_generators

_OF_POINTS = "an (m, D) array, as in lambda X: numpy.sin(X[:, 0])"
_OF_GENERATOR = "a generator and a count, as in lambda rng, m: rng.normal(size=(m, 2))"


class Function:
    """One text or object, which gives a function for each value of its parameters."""

    def __init__(self, source: str, parcel: Parcel) -> None:
        self._source = source
        self._made: dict[str, Any] = {}
        self._truths: dict[str, Truth] = {}
        self.given = parcel.open(source) if is_stand_in(source) else None

    def as_truth(self, arguments: Arguments, of_classes: bool) -> "Truth":
        if arguments.text not in self._truths:
            read = (
                _class_columns
                if of_classes
                else functools.partial(one_number_each, source="the function")
            )
            self._truths[arguments.text] = Truth(self._with(arguments, _OF_POINTS), read)
        return self._truths[arguments.text]

    def draw(self, arguments: Arguments, seed: list[int], count: int) -> Array:
        function = self._with(arguments, _OF_GENERATOR)
        generator = np.random.default_rng(seed)
        # For a function that ignores the generator, as scikit-learn's makers of data do.
        seed_global_generators(int(np.random.default_rng([*seed, 1]).integers(1 << 52)))
        inputs = _columns(function(generator, count), count, "D")
        if not np.isfinite(inputs).all():
            raise Mistake("the function returned inputs that are not finite")
        return inputs

    def _with(self, arguments: Arguments, takes: str) -> Any:
        if arguments.text not in self._made:
            if self.given is None:
                function = Expression(self._source, list(arguments)).evaluate(arguments)
            else:
                function = functools.partial(self.given, **arguments)
            if not callable(function):
                raise Mistake(
                    f"it gives {type(function).__name__}, not a function; write one of {takes}"
                )
            self._made[arguments.text] = function
        return self._made[arguments.text]


def _columns(returned: Any, rows: int, width: str) -> Array:
    values = np.asarray(returned)
    if (
        values.dtype.kind not in "biuf"
        or values.ndim not in (1, 2)
        or len(values) != rows
        or not values.size
    ):
        raise Mistake(
            f"the function returned {type(returned).__name__} of shape {values.shape} for {rows} "
            f"rows, where real numbers of shape ({rows},) or ({rows}, {width}) are needed"
        )
    return values.astype(np.float64).reshape(rows, -1)


def _class_columns(returned: Any, rows: int) -> Array:
    values = _columns(returned, rows, "C")
    return np.hstack([1 - values, values]) if values.shape[1] == 1 else values


class Truth:
    def __init__(self, function: Any, read: Callable[[Any, int], Array]) -> None:
        self._function = function
        self._read = read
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
        return self._read(returned, len(points)).copy()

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
