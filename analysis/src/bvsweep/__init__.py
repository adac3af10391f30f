"""Read, rank and draw the results of the bvsweep program."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from bvsweep.errors import (
    BvsweepError,
    BvsweepWarning,
    FormatError,
    InputError,
    ProgramNotFoundError,
    RunError,
    SelectionError,
)

if TYPE_CHECKING:
    from bvsweep import plot
    from bvsweep.comparison import compare, standings
    from bvsweep.explorer import explore
    from bvsweep.export import to_latex, to_markdown
    from bvsweep.findings import explain
    from bvsweep.launch import run
    from bvsweep.ranking import best, best_lambda, simplest, tied
    from bvsweep.reading import open
    from bvsweep.report import write_report
    from bvsweep.tidy import table

    __version__: str

__all__ = [
    "BvsweepError",
    "BvsweepWarning",
    "FormatError",
    "InputError",
    "ProgramNotFoundError",
    "RunError",
    "SelectionError",
    "best",
    "best_lambda",
    "compare",
    "explain",
    "explore",
    "open",
    "plot",
    "run",
    "simplest",
    "standings",
    "table",
    "tied",
    "to_latex",
    "to_markdown",
    "write_report",
]

# Loaded on first use: each rank's worker imports this package, and needs no xarray or matplotlib.
_MODULE_OF = {
    "best": "ranking",
    "best_lambda": "ranking",
    "compare": "comparison",
    "explain": "findings",
    "explore": "explorer",
    "open": "reading",
    "run": "launch",
    "simplest": "ranking",
    "standings": "comparison",
    "table": "tidy",
    "tied": "ranking",
    "to_latex": "export",
    "to_markdown": "export",
    "write_report": "report",
}

if not TYPE_CHECKING:  # a type checker would take it to allow every name

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version(__name__)
        if name in _MODULE_OF:
            return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        if name.isidentifier() and name[0] != "_" and importlib.util.find_spec(f"bvsweep.{name}"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "__version__"})
