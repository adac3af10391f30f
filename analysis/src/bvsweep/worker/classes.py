"""A classifier gets the labels that its user knows, and gives a probability to every class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvsweep.worker.channel import Array
from bvsweep.worker.failures import Mistake
from bvsweep.worker.parts import parts
from bvsweep.worker.rows import Rows


@dataclass
class LabelledRows:
    """`Rows` whose targets, which are positions among the classes, have become labels."""

    rows: Rows
    labels: NDArray[Any]

    @property
    def count(self) -> int:
        return self.rows.count

    @property
    def targets(self) -> Array:
        return self.rows.targets

    def training(self) -> tuple[Any, Any]:
        return self.rows.training()[0], self.labels[self.targets.astype(np.intp)]

    def points(self) -> Any:
        return self.rows.points()


class Classes:
    def __init__(self, names: Sequence[str], takes_votes: bool) -> None:
        self._labels = _as_labels(names)
        self._takes_votes = takes_votes

    def require_probabilities(self, estimator: Any) -> None:
        if not self._takes_votes and not hasattr(estimator, "predict_proba"):
            raise Mistake(
                f"{type(estimator).__name__} has no predict_proba, so it gives votes only; "
                "use --metric zero-one or kohavi-wolpert"
            )

    def label(self, rows: Rows, estimator: Any) -> LabelledRows:
        if not any(type(part).__module__.startswith("xgboost") for part in parts(estimator)):
            return LabelledRows(rows, self._labels)
        # It takes only 0, 1, 2, … without a gap. A class that the rows lack gets -1.
        is_present = np.isin(np.arange(len(self._labels)), rows.targets)
        return LabelledRows(rows, np.where(is_present, np.cumsum(is_present) - 1, -1))


def predict_classes(estimator: Any, rows: LabelledRows) -> Array:
    """As `[class][point]`. Without `predict_proba`, all goes to the predicted class."""
    probabilities = np.zeros((len(rows.labels), rows.count))
    if not hasattr(estimator, "predict_proba"):
        votes = np.asarray(estimator.predict(rows.points())).ravel()
        if len(votes) != rows.count:
            raise Mistake(f"predict returned {len(votes)} labels for {rows.count} rows")
        probabilities[_positions(votes, rows.labels), np.arange(rows.count)] = 1
        return probabilities
    known = getattr(estimator, "classes_", None)
    if known is None:
        known = np.unique(rows.labels[rows.targets.astype(np.intp)])
    given = np.asarray(estimator.predict_proba(rows.points()), dtype=float)
    if given.shape != (rows.count, len(known)):
        raise Mistake(
            f"predict_proba returned shape {given.shape}, "
            f"where {(rows.count, len(known))} is needed"
        )
    totals = given.sum(axis=1)
    if not ((given >= 0).all() and np.allclose(totals, 1, rtol=0, atol=1e-3)):
        raise Mistake("predict_proba returned values that are no probabilities, or do not sum to 1")
    probabilities[_positions(np.asarray(known), rows.labels)] = given.T / totals
    return probabilities


def _positions(given: NDArray[Any], labels: NDArray[Any]) -> NDArray[np.intp]:
    position_of = {label: position for position, label in enumerate(labels.tolist())}
    try:
        return np.array([position_of[label] for label in given.tolist()], dtype=np.intp)
    except KeyError as error:
        raise Mistake(f"it predicts {error}, which is none of the classes") from None


def _as_labels(names: Sequence[str]) -> NDArray[Any]:
    """So that a `class_weight` finds its keys. Fractions stay text: scikit-learn refuses them."""
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,17})", name) for name in names):
        return np.array([int(name) for name in names])
    if sorted(name.lower() for name in names) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in names])
    return np.array(names, dtype=object)
