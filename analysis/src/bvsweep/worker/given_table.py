"""A table as its user gave it: a frame of pandas or Polars, an array, or a sparse matrix."""

import functools
import pickle
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvsweep.worker.parcel import Parcel

Places = NDArray[np.uint32]


class GivenTable:
    """The training table, and then the test table. A row is known by its place in the program's."""

    def __init__(self, parcel: Parcel, parts: Sequence[bytes]) -> None:
        """For each table: its source, the positions of its columns, and the numbers of its rows."""
        self._parcel = parcel
        self._parts = list(parts)

    @functools.cached_property
    def _contents(self) -> tuple[Any, Any, NDArray[np.intp]]:
        """Made at the first fit, so that pandas is no part of an estimator's fingerprint."""
        x, y, numbers = self._open_next()
        if self._parts:
            test, _, test_numbers = self._open_next()
            numbers = np.concatenate([numbers, x.shape[0] + test_numbers])
            x = stack(x, test)
        return x, y, numbers

    def _open_next(self) -> tuple[Any, Any, NDArray[np.intp]]:
        source, positions, numbers = (self._parts.pop(0) for _ in range(3))
        rows = np.frombuffer(numbers, np.uint64).astype(np.intp)
        if not positions:
            from bvsweep.tables import column_file

            return column_file.read(source), None, rows
        if source.startswith(b"PAR1"):
            from bvsweep.tables import parquet

            x, y = parquet.as_frame(source), None
        else:
            x, y = pickle.loads(self._parcel.tables.pop(source.decode()))
        *features, target = map(int, positions.split())
        y = _columns(x, target) if y is None else y
        width = int(np.prod(x.shape[1:]))
        x = x if features == list(range(width)) else _columns(x, features)
        return x, y if np.asarray(y).dtype.kind in "biuf" else None, rows

    @property
    def is_array_of_doubles(self) -> bool:
        x = self._contents[0]
        return isinstance(x, np.ndarray) and x.ndim == 2 and x.dtype == np.float64

    def features(self, places: Places) -> Any:
        """A copy of these rows."""
        x, _, numbers = self._contents
        return _rows(x, numbers[places])

    def targets(self, places: Places) -> Any:
        """None if the user gave them in no form of their own."""
        _, y, numbers = self._contents
        return None if y is None else _rows(y, numbers[places])


def _rows(table: Any, numbers: NDArray[np.intp]) -> Any:
    return table.take(numbers) if hasattr(table, "iloc") else table[numbers]


def _columns(table: Any, positions: int | list[int]) -> Any:
    if hasattr(table, "iloc"):
        return table.iloc[:, positions]
    chosen = (table.reshape(table.shape[0], -1) if len(table.shape) > 2 else table)[:, positions]
    is_sparse_column = hasattr(chosen, "toarray") and isinstance(positions, int)
    return chosen.toarray().ravel() if is_sparse_column else chosen


def stack(upper: Any, lower: Any) -> Any:
    """In the form of `upper`, and with its columns' names."""
    if hasattr(upper, "toarray"):
        sparse = sys.modules["scipy.sparse"]
        return sparse.vstack([upper, type(upper)(lower)], format="csr")
    if isinstance(upper, np.ndarray):
        lower = lower.toarray() if hasattr(lower, "toarray") else np.asarray(lower)
        return np.concatenate([upper, lower.reshape(-1, *upper.shape[1:])])
    import pandas as pd

    if not hasattr(upper, "iloc"):
        return sys.modules["polars"].from_pandas(stack(upper.to_pandas(), lower))
    if upper.ndim == 1:
        return stack(upper.to_frame(), lower).iloc[:, 0].rename(upper.name)
    lower = pd.DataFrame(lower.to_pandas() if hasattr(lower, "to_pandas") else lower)
    both = pd.concat([upper, lower.infer_objects().set_axis(upper.columns, axis="columns")])
    for position, kind in enumerate(upper.dtypes):
        if isinstance(kind, pd.CategoricalDtype):  # which concat gives up for a new level
            values = both.iloc[:, position]
            levels = kind.categories.union(values.dropna().unique(), sort=False)
            both.isetitem(position, pd.Categorical(values, levels, kind.ordered))
    return both
