"""Pieces that several findings use."""

from bvsweep import cells
from bvsweep.cells import Result
from bvsweep.pairing import Difference
from bvsweep.ranking import Row, cell_of
from bvsweep.trust import loss_error
from bvsweep.wording import describe, number, with_error


def loss_of(row: Row) -> str:
    return with_error(row["loss"], float(loss_error(row)))


def model_of(data: Result, row: Row) -> str:
    """Such as "K = 3, λ = 0.1", with the intercept's mode if the study has several."""
    cell = cells.without(cell_of(data, row), *cells.problem_axes(data))
    model = describe(data, cells.without(cell, "intercept"))
    if not cells.varies(data, "intercept"):
        return model
    mode = describe(data, {"intercept": cell["intercept"]})
    return f"{model} ({mode})" if model else mode


def size_of(gap: Difference) -> str:
    """How large a difference is, whichever way it goes."""
    return with_error(abs(float(gap.value)), float(gap.error))


def percent(part: float, whole: float) -> str:
    return f"{number(100 * abs(part) / whole, 2)}%" if whole > 0 else "all"
