"""The keywords of one call, as the program's arguments; and its messages in the caller's terms."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bvsweep.errors import InputError
from bvsweep.sending.grid import as_option, labelled, names_taken
from bvsweep.sending.objects import Objects
from bvsweep.sending.tables import COLUMN_LISTS, Table, take_tables

_OPTION_FOR_AXIS = {"K": "complexity", "n": "samples", "lambda_": "lambda"}
# Rounded as the program rounds its own ranges, so that `.sel` finds the 0.3 of np.linspace.
_REAL_AXES = ("lambda", "sigma", "at")
_FUNCTIONS = ("truth", "probability", "inputs", "test_inputs")
_LISTS_OF_TEXTS = (*COLUMN_LISTS, "missing")
#: False must reach the program for these, to override a study file.
FLAGS = (
    "drop-missing",
    "drop-state",
    "header",
    "missing-as-level",
    "no-header",
    "redraw-features",
    "split-variance",
    "standardize",
)


class Keywords:
    """What no argument can hold goes into files in `scratch`, which have names such as `<data>`."""

    def __init__(self, keywords: Mapping[str, Any], scratch: Path, has_study: bool = False) -> None:
        options = dict(keywords)
        self._scratch = scratch
        self._tables = take_tables(options, scratch)
        # A study file may name an estimator too.
        may_need_tables = options.get("estimator") is not None or has_study
        _take_objects(options, self._tables if may_need_tables else [], scratch)
        _take_covariance(options, scratch)
        self.arguments = [word for item in options.items() for word in _argument(*item)]

    def reword(self, message: str) -> str:
        for table in self._tables:
            about_table = f"{self._scratch / f'<{table.keyword}>'}: "
            if message.startswith(about_table):
                return f"{table.keyword}: {table.name_rows(message.removeprefix(about_table))}"
        return message.replace(f"{self._scratch}{os.sep}", "")

    def name_rows(self, warning: str) -> str:
        """A warning about a table, with a frame's labels in place of its file's lines."""
        keyword = "test_data" if warning.startswith("the test table: ") else "data"
        table = next((table for table in self._tables if table.keyword == keyword), None)
        return table.name_rows(warning) if table else warning


def _take_objects(options: dict[str, Any], tables: list[Table], scratch: Path) -> None:
    grid = options.pop("param_grid", None)
    grid = {} if grid is None else labelled(grid)
    if isinstance(parameters := options.get("param") or [], str):
        parameters = [parameters]
    options["param"] = "; ".join(filter(None, [*parameters, as_option(grid)])) or None
    objects = Objects(grid)
    for table in tables:
        objects.add_table(table.keyword, table.as_given())
    estimator = options.get("estimator")
    formulas = [options.get(keyword) for keyword in (*_FUNCTIONS, "noise_scale")]
    of_problem = re.findall(r"\w+", " ".join(own for own in formulas if isinstance(own, str)))
    for keyword in _FUNCTIONS:
        if callable(function := options.get(keyword)):
            taken = names_taken(function, grid)
            options[keyword] = "python:" + objects.add(keyword, function, taken)
            of_problem += taken
    if estimator is not None and not isinstance(estimator, str):
        names = [name for name in grid if name not in of_problem]
        options["estimator"] = objects.add("estimator", estimator, names)
    has_python = estimator is not None or any(
        str(options.get(keyword)).startswith("python:") for keyword in _FUNCTIONS
    )
    if objects and options.get("python") is None:
        options["python"] = sys.executable  # another release of Python could not read the pickles
    if has_python or tables:
        is_named = options.get("python") or "BVSWEEP_PYTHON" in os.environ
        options["python_objects"] = objects.write(
            scratch / "objects", bool(objects) or not is_named
        )


def _take_covariance(options: dict[str, Any], scratch: Path) -> None:
    matrix = options.get("covariance")
    if matrix is None or isinstance(matrix, str | os.PathLike):
        return
    if np.ndim(matrix) != 2:
        raise InputError("covariance must be a square matrix, a path, or text such as 'ar1:0.5'")
    options["covariance"] = scratch / "<covariance>"
    np.savetxt(options["covariance"], np.asarray(matrix, dtype=float), fmt="%.17g", delimiter=",")


def _argument(keyword: str, value: Any) -> list[str]:
    name = _OPTION_FOR_AXIS.get(keyword, keyword).replace("_", "-")
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is True:
        return [f"--{name}"]
    if value is False and name in FLAGS:
        return [f"--{name}=no"]
    if value is None or value is False:
        return []
    if callable(value):
        raise TypeError(f"{keyword} cannot be a function; a formula is text, as in 'sin(x)'")
    text = _text(name, value)
    if not text and name in ("exclude", "categorical", "missing"):
        return []
    # Joined by "=", so that a value with a leading minus is not taken for an option.
    return [f"--{name}={text.replace('lambda_', 'lambda') if name == 'tune-over' else text}"]


def _text(name: str, value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        items = [_text(name, item) for item in value]
        return ",".join(map(_as_field, items) if name in _LISTS_OF_TEXTS else items)
    if name in _REAL_AXES and isinstance(value, float):
        return f"{value:.14g}"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _as_field(text: str) -> str:
    """The program reads a list of names as one CSV record."""
    if not ("," in text or text.lstrip().startswith(('"', "--"))):
        return text
    return '"' + text.replace('"', '""') + '"'
