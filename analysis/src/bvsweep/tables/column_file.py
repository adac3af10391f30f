"""Typed columns as they pass between this package and the program.

After the mark come the counts of rows and of columns. Each column is its name, its type, the count
of its levels, the levels, and eight bytes a row. A count is eight bytes, and a text is its length
and its UTF-8. An `integer` is an int64, of which the smallest is a gap. All else is a float64, with
NaN for a gap: a `number`, a `boolean`, or the index of a level of a `category`, `text` or `time`.
"""

import io
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MARK = b"\x89bvsweep columns"

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_TIMES = ("date", "time", "period")  # how the names of their types begin


def write(file: IO[bytes], names: Sequence[str], frame: pd.DataFrame) -> None:
    def packed(text: str) -> bytes:
        data = text.encode(errors="backslashreplace")
        return struct.pack("Q", len(data)) + data

    file.write(MARK + struct.pack("QQ", *frame.shape))
    for name, (_, column) in zip(names, frame.items(), strict=True):
        kind, levels, values = _typed(column)
        file.write(packed(name) + packed(kind) + struct.pack("Q", len(levels)))
        file.writelines(map(packed, levels))
        file.write(np.ascontiguousarray(values).data)


def _typed(column: "pd.Series[Any]") -> tuple[str, list[str], NDArray[Any]]:
    kind = pd.api.types.infer_dtype(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not (column.dtype.ordered and column.dtype.categories.dtype.kind in "iuf"):
            return "category", *_levels(column.cat.codes.to_numpy(), column.dtype.categories)
        column, kind = column.astype(float), "floating"
    if kind == "integer":
        with suppress(OverflowError, TypeError):  # beyond 63 bits
            whole = column.astype("Int64").to_numpy(np.int64, na_value=np.iinfo(np.int64).min)
            return kind, [], whole
    if kind == "boolean" or kind in _NUMBERS:
        values = column.to_numpy(np.float64, na_value=np.nan)
        return "boolean" if kind == "boolean" else "number", [], values
    try:
        codes, levels = pd.factorize(column)
    except (TypeError, NotImplementedError):  # lists or dictionaries
        codes, levels = pd.factorize(column.map(repr, na_action="ignore"))
    return "time" if kind.startswith(_TIMES) else "text", *_levels(codes, pd.Index(levels))


def _levels(codes: NDArray[Any], levels: "pd.Index[Any]") -> tuple[list[str], NDArray[Any]]:
    names = list(map(str, levels))
    if len(set(names)) < len(names):  # 1 and "1"
        names = list(map(repr, levels))
    return names, np.where(codes < 0, np.nan, codes)


def read(data: bytes) -> pd.DataFrame:
    """The frame of the columns that the program has written."""
    file = io.BytesIO(data)

    def count() -> int:
        return int(struct.unpack("Q", file.read(8))[0])

    def text() -> str:
        return file.read(count()).decode()

    file.seek(len(MARK))
    rows = count()
    columns = {}
    for _ in range(count()):
        name, kind = text(), text()
        levels = [text() for _ in range(count())]
        columns[name] = _column(name, kind, levels, np.frombuffer(file.read(8 * rows)))
    return pd.DataFrame(columns)


def _column(name: str, kind: str, levels: list[str], values: NDArray[np.float64]) -> Any:
    gaps = np.isnan(values)
    if kind in ("number", "boolean"):
        return values.astype(bool) if kind == "boolean" and not gaps.any() else values
    if kind == "category" and pd.to_numeric(pd.Series(levels), errors="coerce").notna().any():
        # scikit-learn would turn "4" and "8" back into the numbers that they were said not to be.
        levels = [f"{name}={level}" for level in levels]
    labels = np.array([*levels, np.nan], dtype=object)[np.where(gaps, -1, values).astype(int)]
    return pd.Categorical(labels) if kind == "category" else labels
