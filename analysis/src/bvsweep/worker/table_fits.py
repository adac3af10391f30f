"""An estimator gets a table as it was given or, if it cannot take that, as an array of numbers."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvsweep.worker.arguments import Arguments
from bvsweep.worker.channel import Array
from bvsweep.worker.estimator import Estimator
from bvsweep.worker.failures import Mistake, describe
from bvsweep.worker.given_table import GivenTable, Places, stack
from bvsweep.worker.notices import Notices
from bvsweep.worker.rows import Rows


class NeedsArrays(Exception):
    """The program sends a table's values only once an estimator has proved to need them."""


@dataclass
class GivenRows:
    """`Rows` of a table, by their places in it."""

    table: GivenTable
    fitted: Places
    targets: Array
    # Predictions are made at these three, in this order.
    tested: Places
    chosen: Array  # of --at, in a table of one feature
    repeated: Places  # those of `fitted`, or none

    @property
    def count(self) -> int:
        return len(self.tested) + len(self.chosen) + len(self.repeated)

    def training(self) -> tuple[Any, Any]:
        given = self.table.targets(self.fitted)
        return self.table.features(self.fitted), self.targets.copy() if given is None else given

    def points(self) -> Any:
        if not self.chosen.size:
            return self.table.features(np.concatenate([self.tested, self.repeated]))
        rows = stack(self.table.features(self.tested), self.chosen[:, None])
        return stack(rows, self.table.features(self.repeated)) if self.repeated.size else rows


class TableFits:
    def __init__(
        self, table: GivenTable, targets: Array, objections: str, has_levels: bool, notices: Notices
    ) -> None:
        """`objections` says why the program has no array of the features, if it has none."""
        self.table = table
        self._targets = targets
        self._objections = objections
        self._has_levels = has_levels
        self._notices = notices
        #: For each cell that gets arrays, how it failed without them, until a fit has succeeded.
        self._failures: dict[str, str] = {}

    def fit_and_predict(
        self, estimator: Estimator, cell: Arguments, bits: int, rows: GivenRows, arrays: Rows | None
    ) -> Array:
        if estimator.check(cell).validates_itself and len(set(rows.fitted)) < len(rows.fitted):
            warnings.warn(
                "the estimator cross-validates itself, and finds a bootstrap's copies of a row on "
                "both sides of its folds, so it overfits; subsample, or let bvsweep tune it",
                stacklevel=1,
            )
        key = cell.text
        if key not in self._failures:
            try:
                return estimator.fit_and_predict(cell, bits, rows)
            except Exception as error:
                if not self._may_take_arrays(estimator, cell, error):
                    raise
                self._failures[key] = describe(error)
            self._notices.forget_fit()
        if arrays is None:
            raise NeedsArrays
        try:
            predictions = estimator.fit_and_predict(cell, bits, arrays)
        except Exception as error:
            first, second = self._failures[key], describe(error)
            if not first or first.partition("\n")[0] == second.partition("\n")[0]:
                raise
            raise Mistake(
                f"{first}\nWith an array of numbers in place of the table, it fails too: {second}"
            ) from None
        self._failures[key] = ""
        return predictions

    def _may_take_arrays(self, estimator: Estimator, cell: Arguments, error: Exception) -> bool:
        """Judged on the whole table, so that all trials and ranks agree.

        A fault of one split, such as a level that its training rows lack, is no reason.
        """
        # Indicators move the columns, so that one which is picked by position would be another.
        picks_columns = self._has_levels and estimator.has_part(cell, "ColumnTransformer")
        if self.table.is_array_of_doubles or picks_columns:
            return False
        every = np.arange(len(self._targets), dtype=np.uint32)
        whole = GivenRows(self.table, every, self._targets, every[:100], np.empty(0), every[:0])
        try:
            estimator.fit_and_predict(cell, 0, whole)
        except Exception:
            if self._objections:
                raise Mistake(
                    f"{describe(error)}\nIndicators cannot stand in: {self._objections}"
                ) from None
            return True
        return False
