"""Arrays and data frames, written as typed columns for the program."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bvsweep.errors import InputError
from bvsweep.tables import column_file

COLUMN_LISTS = ("features", "exclude", "categorical")

_PLACE = re.compile(r"\brow (\d+)(?:, column \d+ \(('.*?')\))?")


class Table:
    """A table in memory. Its labels may be anything, and each has a name for the options."""

    def __init__(self, keyword: str, given: Any) -> None:
        self.keyword = keyword
        self.is_labelled = hasattr(given, "columns") or bool(_fields(given))
        self.frame = _as_frame(keyword, given)
        self._given = given
        self._targets: Any = None
        self._has_index = isinstance(given, pd.DataFrame | pd.Series)
        self._positions: dict[Hashable, list[int]] = {}
        for position, label in enumerate(self.frame.columns):
            self._positions.setdefault(label, []).append(position)
        self.names = _distinct(
            _name_for(label, position) if self.is_labelled else f"x{position}"
            for position, label in enumerate(self.frame.columns)
        )

    def name_of(self, label: Any) -> str | None:
        """None unless just one column has this label. The program then looks for the name."""
        if not pd.api.types.is_hashable(label):
            return None
        found = self._positions.get(label, [])
        return self.names[found[0]] if len(found) == 1 else None

    def add_column(self, keyword: str, given: Any, name: str | None = None) -> str:
        """Appends a column, by position as scikit-learn would take it, and returns its name."""
        column = _as_frame(keyword, given)
        if column.shape != (len(self.frame), 1):
            raise InputError(
                f"{keyword} has shape {np.shape(given)}, and needs one value for each of the "
                f"{len(self.frame):,} rows of {self.keyword}"
            )
        has_labels = self._has_index and isinstance(given, pd.DataFrame | pd.Series)
        if has_labels and _is_reordered(column.index, self.frame.index):
            raise InputError(
                f"{keyword} is ambiguous: its index has the labels of {self.keyword} in another "
                f"order. Give {keyword}.loc[{self.keyword}.index] to match the rows by label, or "
                f"{keyword}.to_numpy() to match them by position"
            )
        values = column.iloc[:, 0].set_axis(self.frame.index)
        own = values.name if isinstance(values.name, str) else keyword
        name = name or _name_for(own, len(self.names))
        if name in self.names and values.equals(self.frame.iloc[:, self.names.index(name)]):
            return name  # as in data=frame, target=frame["price"]
        while name in self.names:
            name += "_"
        self.frame = self.frame.copy(deep=False)
        self.frame.insert(len(self.names), name, values.array, allow_duplicates=True)
        self.names.append(name)
        if keyword != "groups":
            self._targets = given
        return name

    def write(self, folder: Path, target: object) -> Path:
        frame = self.frame
        if target in self.names:  # which is a quantity, even if its type is `category`
            position = self.names.index(str(target))
            if isinstance(frame.dtypes.iloc[position], pd.CategoricalDtype):
                frame = frame.copy(deep=False)
                frame.isetitem(position, frame.iloc[:, position].to_numpy())
        path = folder / f"<{self.keyword}>"
        with path.open("wb") as file:
            column_file.write(file, self.names, frame)
        return path

    def as_given(self) -> tuple[Any, Any]:
        """For an estimator: the table, and the targets if they are no column of it."""
        table, targets = self._given, self._targets
        if hasattr(table, "tocsr"):
            table = table.tocsr()
        elif _fields(table) or isinstance(table, np.ma.MaskedArray):
            table = _as_frame(self.keyword, table)
        elif not _is_of_pandas_or_polars(table):
            table = table.to_pandas() if self.is_labelled else _as_array(table)
        if targets is not None and not _is_of_pandas_or_polars(targets):
            targets = _as_array(targets)
        return table, targets

    def name_rows(self, message: str) -> str:
        """Replaces the numbers of rows, in a message of the program, with their labels."""

        def place(match: re.Match[str]) -> str:
            labels = self.frame.index[int(match[1]) - 1 :][:1].tolist()
            column = f", column {match[2]}" if match[2] else ""
            return f"row {labels[0]!r}{column}" if labels else match[0]

        return _PLACE.sub(place, message)


def take_tables(options: dict[str, Any], folder: Path) -> list[Table]:
    """Writes the tables in memory, and puts their paths and their columns' names in `options`."""
    data, test = (
        None if _is_path(options.get(keyword)) else Table(keyword, options[keyword])
        for keyword in ("data", "test_data")
    )
    test_target = options.pop("test_target", None)
    if test:
        _match_columns(test, data, options.get("target"), test_target)
    elif test_target is not None:
        raise InputError("test_target needs test_data as an array or a data frame")
    if data:
        _name_target(data, options, test is not None and test_target is None)
        _name_columns(data, options)
    elif _holds_values(options.get("target")):
        raise InputError("target must name a column, unless data is an array or a data frame")
    if test and test_target is not None:
        test.add_column("test_target", test_target, options.get("target"))
    tables = [table for table in (data, test) if table]
    for table in tables:
        options[table.keyword] = table.write(folder, options.get("target"))
    return tables


def _name_columns(data: Table, options: dict[str, Any]) -> None:
    for keyword in COLUMN_LISTS:
        given = options.get(keyword)
        if name := data.name_of(given):
            options[keyword] = [name]
        elif isinstance(given, Iterable) and not isinstance(given, str):
            options[keyword] = [data.name_of(label) or label for label in given]
    if name := data.name_of(options.get("groups")):
        options["groups"] = name
    elif _holds_values(options.get("groups")):
        options["groups"] = data.add_column("groups", options["groups"])


def _name_target(data: Table, options: dict[str, Any], lacks_test_target: bool) -> None:
    target, columns = options.get("target"), len(data.names)
    if name := data.name_of(target):
        options["target"] = name
    elif _holds_values(target):
        options["target"] = data.add_column("target", target)
        if lacks_test_target and len(data.names) > columns:
            raise InputError("test_data needs test_target, since target is no column of data")
    elif isinstance(target, int) and not data.is_labelled and -columns <= target < 0:
        options["target"] = data.names[target]


def _match_columns(test: Table, data: Table | None, target: Any, test_target: Any) -> None:
    """Two data frames are matched by their labels, and an array by position."""
    if test.is_labelled and (data is None or data.is_labelled):
        return
    if data is None:
        raise InputError("test_data needs labels to match the columns of a file; use a data frame")
    left_out = data.name_of(target) if test_target is not None else None
    names = [name for name in data.names if name != left_out]
    if len(test.names) != len(names):
        raise InputError(f"test_data has {len(test.names)} columns, where {len(names)} are needed")
    test.names = names


def _is_reordered(index: "pd.Index[Any]", other: "pd.Index[Any]") -> bool:
    return not index.equals(other) and bool(index.isin(other).all() and other.isin(index).all())


def _is_of_pandas_or_polars(given: Any) -> bool:
    return isinstance(given, pd.DataFrame | pd.Series) or type(given).__module__.startswith(
        "polars."
    )


def _is_path(given: Any) -> bool:
    return given is None or given is False or isinstance(given, str | os.PathLike)


def _holds_values(target: Any) -> bool:
    return np.ndim(target) > 0


def _fields(given: Any) -> tuple[str, ...]:
    names = given.dtype.names if isinstance(given, np.ndarray) else None
    return tuple(given) if isinstance(given, dict) else names or ()


def _as_frame(keyword: str, given: Any) -> pd.DataFrame:
    try:
        if isinstance(given, pd.DataFrame | pd.Series | np.ma.MaskedArray) or _fields(given):
            frame = pd.DataFrame(given)
        elif hasattr(given, "columns"):  # the frame of another library, such as Polars
            frame = given.to_pandas()
        else:
            array = _as_array(given)
            rows = array.reshape(len(array), -1) if array.ndim > 2 else array  # such as images
            frame = pd.DataFrame(rows, copy=False)
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{keyword} is not a table of rows and columns: {error}") from None
    if frame.empty:
        raise InputError(f"{keyword} is empty: its shape is {frame.shape}")
    return frame


def _as_array(given: Any) -> NDArray[Any]:
    array = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
    # NumPy makes text of the numbers in a list that holds both.
    is_text = array.dtype.kind == "U" and not isinstance(given, np.ndarray)
    return np.array(given, dtype=object) if is_text else array


def _name_for(label: Any, position: int) -> str:
    levels = label if isinstance(label, tuple) else (label,)
    words = re.sub(r"[\x00-\x1f\x7f]", " ", " ".join(map(str, levels))).strip()
    # The program takes a word that starts with two hyphens for an option.
    return re.sub(r"^--+", "-", words) or f"x{position}"


def _distinct(names: Iterable[str]) -> list[str]:
    """Numbers the names that are shared, as the program does for a file: `a#1`, `a#2`."""
    listed = list(names)
    uses = Counter(listed)
    seen: Counter[str] = Counter()
    for position, name in enumerate(listed):
        if uses[name] > 1:
            seen[name] += 1
            listed[position] = f"{name}#{seen[name]}"
    return listed if len(uses) == len(listed) else _distinct(listed)
