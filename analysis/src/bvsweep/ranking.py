"""Which cells to prefer, by the ranks that the result holds."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import pandas as pd
import xarray as xr

from bvsweep import cells, study
from bvsweep.cells import Result
from bvsweep.errors import SelectionError
from bvsweep.pairing import Losses, difference
from bvsweep.tidy import cell_rows, for_users, table, tuned_rows
from bvsweep.trust import competes
from bvsweep.wording import listing, symbol

Row: TypeAlias = Mapping[Hashable, Any]


def best(data: Result, *, tuned: bool = False, **where: Any) -> pd.DataFrame:
    """The competing cell of least loss, as one row of `table` for each problem.

    A problem is one n and sigma, and one value of any other axis that changes the data. One with no
    competing cell has no row. Keywords such as `lambda_=0` narrow the search.
    With `tuned`, the procedures of `--tune` compete in place of the cells.
    """
    return for_users(data, best_rows(data, where, tuned))


def best_lambda(data: Result, **where: Any) -> pd.DataFrame:
    """The competing cell of least loss for each value of all other axes, as rows of `table`."""
    return for_users(data, best_along(data, where, "lambda_"))


def simplest(data: Result, **where: Any) -> pd.DataFrame:
    """The simplest competing cell within one `loss_se` of the best, for each problem.

    Simplest means the least K, or the most neighbours, and then the greatest λ. Where there were
    too few trials to estimate `loss_se`, it is the best cell itself.
    """
    return for_users(data, simplest_rows(data, cell_rows(data, where)))


def tied(data: Result, **where: Any) -> pd.DataFrame:
    """The competing cells whose `excess_loss` is within two `excess_loss_se` of zero.

    The best cell is one of them. If keywords narrow the search, the excess is over the best of
    the cells that are left.
    """
    if "excess_loss_se" not in data.data_vars:
        raise SelectionError(
            "the result has no paired errors, since its run began in release 1.0; "
            "run the study again"
        )
    return for_users(data, tied_rows(data, cell_rows(data, where)))


def main_table(data: Result, where: Mapping[str, Any]) -> tuple[str, pd.DataFrame]:
    """A heading and rows: of several model axes, the best along the last one."""
    swept = [axis for axis in study.swept_axes(data) if axis in cells.model_axes(data)]
    if len(swept) < 2:
        return "The cells", table(data, **where)
    free = "lambda_" if "lambda_" in swept else swept[-1]
    others = listing([symbol(axis) for axis in swept if axis != free])
    return f"The best {symbol(free)} for each {others}", for_users(
        data, best_along(data, where, free)
    )


def best_rows(data: Result, where: Mapping[str, Any], tuned: bool = False) -> pd.DataFrame:
    rows = tuned_rows(data, where) if tuned else cell_rows(data, where)
    return _least_loss(data, rows).sort_values(_sorting_keys(data))


def best_along(data: Result, where: Mapping[str, Any], *free: str) -> pd.DataFrame:
    """The best row along the `free` axes, for each value of all others."""
    held = [axis for axis in cells.model_axes(data) if axis not in free]
    return _least_loss(data, cell_rows(data, where), *held)


def leader(data: Result, where: Mapping[str, Any], tuned: bool = False) -> Row | None:
    """The best row, where `where` leaves one problem."""
    return next(iter(best_rows(data, where, tuned).to_dict("records")), None)


def split_row(data: Result, row: Row, tuned: bool = False) -> Row:
    """The row of the same model at the size that gives its split; see `study.split_size`."""
    size = study.split_size(data, row["n"])
    if size == row["n"]:
        return row
    return (tuned_rows if tuned else cell_rows)(data, cell_of(data, row) | {"n": size}).to_dict(
        "records"
    )[0]


def cell_of(data: Result, row: Row) -> cells.Cell:
    return {axis: row[axis] for axis in cells.axes(data) if axis in row}


def simplest_rows(data: Result, rows: pd.DataFrame) -> pd.DataFrame:
    leaders, problem = _least_loss(data, rows), cells.problem_axes(data)
    limits = leaders[problem].assign(limit=leaders["loss"] + leaders["loss_se"].fillna(0))
    close = _competing(rows).merge(limits, on=problem).query("loss <= limit").drop(columns="limit")
    simple = close.sort_values(["complexity_rank", "loss_rank"]).drop_duplicates(problem)
    return simple.sort_values(_sorting_keys(data))


def tied_rows(data: Result, rows: pd.DataFrame) -> pd.DataFrame:
    rows = _competing(rows).copy()
    for winner in _least_loss(data, rows).to_dict("records"):
        # The file's excess is over the best of the whole grid, which may have been left out.
        if winner["excess_loss"] != 0:
            problem = {axis: winner[axis] for axis in cells.problem_axes(data)}
            rivals = rows[(rows[list(problem)] == pd.Series(problem)).all(axis="columns")]
            places = {axis: xr.DataArray(rivals[axis].to_numpy()) for axis in cells.axes(data)}
            excess = difference(Losses(data, cell_of(data, winner)), Losses(data, places | problem))
            rows.loc[rivals.index, "excess_loss"] = excess.value
            rows.loc[rivals.index, "excess_loss_se"] = excess.error
    excess_loss = rows["excess_loss"].abs()
    return rows[(excess_loss == 0) | (excess_loss <= 2 * rows["excess_loss_se"])]


def _sorting_keys(data: Result) -> list[str]:
    return [axis for axis in cells.problem_axes(data) if not cells.has_words(data, axis)]


def _least_loss(data: Result, rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The row of the best rank for each problem and value of the `keys`."""
    rivals = _competing(rows)
    winners = rivals.groupby([*cells.problem_axes(data), *keys], sort=False)["loss_rank"].idxmin()
    return rivals.loc[sorted(winners)]


def _competing(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[competes(rows)]
