"""What goes wrong in the user's code, in words for the user."""

import os
import traceback
from typing import Any

import numpy as np

from bvsweep.worker.channel import Array

_OWN_FRAMES = (os.path.dirname(__file__) + os.sep, "<frozen importlib")
_LONGEST_TRACEBACK = 20_000
_UNFITTED = " (Every fit gets unfitted parts; sklearn.frozen.FrozenEstimator keeps one fitted.)"


class Mistake(Exception):
    """A fault that its message explains in full, with no traceback."""


def describe(error: BaseException) -> str:
    """One line that names the error, then the part of its traceback that the user wrote."""
    if isinstance(error, Mistake):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not _is_plumbing(frame.filename)]
    headline = f"{type(error).__name__}: {error}".partition("\n")[0].removesuffix(": ")
    if type(error).__name__ == "NotFittedError":
        headline += _UNFITTED
    if not report.stack and not isinstance(error, SyntaxError):
        return "".join(report.format_exception_only()).strip()
    return f"{headline}\n{''.join(report.format())[-_LONGEST_TRACEBACK:]}".rstrip()


def _is_plumbing(filename: str) -> bool:
    return filename.startswith(_OWN_FRAMES) or filename.endswith(
        ("<expression>", f"importlib{os.sep}__init__.py")
    )


def one_number_each(returned: Any, rows: int, source: str) -> Array:
    """What `source` returned for `rows` points, as a vector. A single column will do."""
    if type(returned) is np.ndarray and returned.shape == (rows,) and returned.dtype == np.float64:
        return returned
    if np.ma.is_masked(returned):
        raise Mistake(f"{source} returned masked values")
    values = np.asarray(returned)
    if returned is None or values.dtype.kind not in "biufO":
        what = "None" if returned is None else f"values of type {values.dtype}"
        raise Mistake(f"{source} returned {what}, where real numbers are needed")
    if values.shape not in ((rows,), (rows, 1)) and not (rows == 1 and values.shape == ()):
        raise Mistake(
            f"{source} returned shape {values.shape} for {rows} rows, "
            f"where ({rows},) or ({rows}, 1) is needed"
        )
    return values.astype(np.float64, copy=False).reshape(rows)
