"""The objects that `bvsweep.run` sends to the workers, in the file of --python-objects."""

import linecache
import pickle
import sys
from dataclasses import dataclass, field
from typing import Any

from bvsweep.worker.failures import Mistake
from bvsweep.worker.libraries import Settings, apply_settings


def is_stand_in(text: str) -> bool:
    """Whether an option's value only names an object, as `<function make, 3f9a1b2c4d5e>` does."""
    return text.startswith("<") and text.endswith(">")


@dataclass
class Parcel:
    #: The sender's `sys.path`, for what was pickled by the name of its module.
    path: list[str] = field(default_factory=list)
    #: By stand-in. They are opened one by one, after `path` is in place.
    pickles: dict[str, bytes] = field(default_factory=dict)
    #: The frames or arrays and their targets, by the names of their column files.
    tables: dict[str, bytes] = field(default_factory=dict)
    #: The values of `param_grid` by name and label, pickled.
    grid: bytes = b""
    #: The lines of notebook cells, which are in no file, for tracebacks.
    cells: dict[str, list[str]] = field(default_factory=dict)
    #: What the sender has changed in its libraries, as with `sklearn.set_config`.
    settings: Settings = field(default_factory=dict)

    def install(self) -> None:
        sys.path[:] = dict.fromkeys([*self.path, *sys.path])
        for name, lines in self.cells.items():
            linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
        apply_settings(self.settings)

    def open(self, stand_in: str) -> Any:
        if stand_in not in self.pickles:
            raise Mistake(
                "it stands for an object of a Python session, which no study holds; give the "
                "object to bvsweep.run again, or write it as an expression"
            )
        return pickle.loads(self.pickles[stand_in])

    def name_cells(self, traceback: str) -> str:
        """A notebook names its cells after temporary files, which mean nothing to their author."""
        for name in self.cells:
            traceback = traceback.replace(f'File "{name}"', "Cell")
        return traceback
