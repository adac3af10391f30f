"""Estimators and functions of the caller's session, packed for the workers."""

import inspect
import io
import linecache
import marshal
import os
import pickle
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from bvsweep.errors import InputError
from bvsweep.sending.digest import Digest
from bvsweep.worker.freshness import holds_a_fit, unfitted_copy
from bvsweep.worker.libraries import changed_settings
from bvsweep.worker.parcel import Parcel
from bvsweep.worker.seeding import GLOBAL_GENERATORS, global_generator

_LONGEST_NAME = 100


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    """Keeps the file names of code, which cloudpickle drops and a traceback needs."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: set[str] = set()

    def reducer_override(self, item: object) -> Any:
        for position, generator in enumerate(GLOBAL_GENERATORS):
            if item is generator:
                return global_generator, (position,)
        if not isinstance(item, CodeType):
            return super().reducer_override(item)
        self.sources.add(item.co_filename)
        return marshal.loads, (marshal.dumps(item),)


class Objects:
    def __init__(self, grid: Mapping[str, Any]) -> None:
        self._grid = grid
        self._parcel = Parcel(settings=changed_settings(), grid=cloudpickle.dumps(grid))

    def __bool__(self) -> bool:
        return bool(self._parcel.pickles)

    def add(self, keyword: str, given: object, names: Sequence[str]) -> str:
        """Returns the stand-in, by whose checksum a resume or merge notices another object.

        `names` are those of the grid that the object takes.
        """
        pickled = io.BytesIO()
        pickler = _Pickler(pickled)
        try:
            if keyword == "estimator" and holds_a_fit(given):
                given = unfitted_copy(given)
            pickler.dump(given)
            digest = Digest([given, *(self._grid[name] for name in names)] if names else given)
        except Exception as error:
            raise InputError(
                f"{keyword} cannot be sent to another process: {error}; make what cannot be "
                "pickled inside a function, or import it from a module"
            ) from error
        stand_in = f"<{_name_of(given)}, {digest.text}{', of ' * bool(names)}{' '.join(names)}>"
        self._parcel.pickles[stand_in] = pickled.getvalue()
        for source in pickler.sources:
            if not os.path.exists(source) and (lines := linecache.getlines(source)):
                self._parcel.cells[source] = lines
        return stand_in

    def add_table(self, keyword: str, given: object) -> None:
        """The program knows it by the name of its column file, whose checksum covers it."""
        try:
            self._parcel.tables[f"<{keyword}>"] = cloudpickle.dumps(given)
        except Exception as error:
            raise InputError(f"{keyword} cannot be sent to another process: {error}") from error

    def write(self, path: Path, is_for_this_python: bool) -> Path:
        if is_for_this_python:
            self._parcel.path = [os.path.abspath(folder) for folder in sys.path]
        path.write_bytes(pickle.dumps(self._parcel))
        return path


def _name_of(given: object) -> str:
    if inspect.isclass(given):
        return f"class {given.__name__}"
    if callable(given) and not hasattr(given, "fit"):
        name = getattr(given, "__name__", type(given).__name__)
        return "function" if name == "<lambda>" else f"function {name}"
    shown = " ".join(repr(given).split())
    is_usable = " at 0x" not in shown and len(shown) <= _LONGEST_NAME and shown.isprintable()
    return shown if is_usable else type(given).__name__
