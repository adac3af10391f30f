"""The rows of one request to fit, as the estimator gets them."""

from typing import Any, Protocol

import numpy as np

from bvsweep.worker.channel import Array, as_rows


class Rows(Protocol):
    """Each call gives a new copy, since an estimator may overwrite what it gets."""

    @property
    def count(self) -> int: ...

    @property
    def targets(self) -> Array:
        """Those of the training rows, as the program has them. No copy."""

    def training(self) -> tuple[Any, Any]: ...

    def points(self) -> Any:
        """Where to predict: `count` rows."""


class ArrayRows:
    def __init__(
        self, dimension: int, inputs: bytes, targets: bytes, points: bytes, with_training: bool
    ) -> None:
        self._x, self.targets = as_rows(inputs, dimension), np.frombuffer(targets)
        # One call of predict serves both, since its checks take longer than most predictions.
        at = as_rows(points, dimension)
        self._at = np.concatenate([at, self._x]) if with_training else at
        self.count = len(self._at)

    def training(self) -> tuple[Array, Array]:
        return self._x.copy(order="C"), self.targets.copy()

    def points(self) -> Array:
        return self._at.copy(order="C")
