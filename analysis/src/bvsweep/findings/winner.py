"""The best cell of one run, and its nearest rivals."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from bvsweep import cells, study
from bvsweep.cells import Cell, Result
from bvsweep.findings.phrases import loss_of, model_of
from bvsweep.ranking import Row, cell_of, leader, simplest_rows, split_row, tied_rows
from bvsweep.tidy import cell_rows
from bvsweep.trust import caution_names, could_be_zero, error_of, loss_error, shown
from bvsweep.wording import (
    VARIANCE_PARTS,
    counted,
    describe,
    listing,
    loss_name,
    number,
    quantity_name,
    symbol,
    with_error,
)

_MOST_NAMED = 4


def about_the_winner(data: Result, problem: Cell) -> Iterator[str]:
    winner, rows = leader(data, problem), cell_rows(data, problem)
    if winner is None:
        yield f"No cell with {describe(data, problem)} has a reliable loss, so none is the best."
        return
    model = model_of(data, winner)
    opening = f"the best model has {model}. Its loss" if model else "the loss"
    yield (
        f"With {describe(data, problem)}, {opening}, "
        f"the expected {loss_name(data, problem)} on new data, is {loss_of(winner)}."
    )
    if winner["caution"]:
        yield "That error bar is unreliable, since rare training sets give much larger errors."
    split = split_row(data, winner)
    if split is not winner:
        yield (
            f"The split takes two disjoint training sets, so it comes from n = {split['n']:,}, "
            f"where that model's loss is {loss_of(split)}."
        )
    yield _parts(data, split)
    if "error_rate" in winner and loss_name(data, problem) != "0-1 loss":
        yield f"Its error rate is {with_error(winner['error_rate'], winner['error_rate_se'])}."
    yield from _passed_over(data, rows, winner)
    yield from _variance_sources(data, split)
    if study.from_table(data) and "loss_test_se" not in winner:
        yield (
            "The standard errors hold for this run's test rows. Other test rows can move the loss "
            "far more, and with it the best model."
        )
    if len(rows) > 1:
        yield from _ties(data, rows, winner)
        yield from _alternatives(data, problem, rows, winner)
        if "notes" not in data.attrs:  # which would say this
            yield from _edges(data, winner)


def _parts(data: Result, winner: Row) -> str:
    def share(part: str) -> str:
        value = float(shown(winner, part))
        return number(value) + (f" ({value / winner['loss']:.1%})" if winner["loss"] > 0 else "")

    if math.isnan(winner["variance"]) and study.classifies(data) and math.isnan(winner["bias2"]):
        return (
            "Its split is unknown: a table's halves split only the brier and kohavi-wolpert "
            "metrics, at up to half the pool."
        )
    if math.isnan(winner["variance"]) and study.from_table(data):
        return (
            "Its split is unknown, since the table has no two disjoint training sets of that size."
        )
    bias_name = quantity_name(data, "bias2")
    if study.from_table(data):
        return (
            f"Of that, {bias_name} is {share('bias2')} and variance is {share('variance')}. "
            "A table has no known truth, so those first two cannot be told apart."
        )
    vanishes = could_be_zero(winner, "bias2")
    bias = "too small for these trials to tell from 0" if vanishes else share("bias2")
    text = f"Of that, variance is {share('variance')} and {bias_name} is {bias}."
    if winner["noise"] > 0:
        text += f" The remaining {share('noise')} is noise, which no model can remove."
    if winner["variance"] < 0:
        text += " The variance is negative, since straying helps where the usual vote is wrong."
    return text


def _variance_sources(data: Result, winner: Row) -> Iterator[str]:
    def amount(part: str) -> str:
        if could_be_zero(winner, part):
            return "not distinguishable from 0"
        if f"{part}_se" not in winner:
            return number(winner[part])
        return with_error(winner[part], float(error_of(winner, part)))

    parts = [part for part in VARIANCE_PARTS if abs(winner.get(part, 0)) > 0]
    if parts:
        said = [f"the {quantity_name(data, part)} is {amount(part)}" for part in parts]
        yield f"In that model, {listing(said)}."


def _passed_over(data: Result, rows: pd.DataFrame, winner: Row) -> Iterator[str]:
    """A cell with an unreliable mean never wins, but one that is clearly ahead must be named."""
    ahead = rows[rows["loss"] + 2 * (rows["loss_se"] + winner["loss_se"]) < winner["loss"]]
    for least in ahead.nsmallest(1, "loss").to_dict("records"):
        yield (
            f"The model with {model_of(data, least)} shows a lower loss of "
            f"{number(least['loss'])}, with a median of {number(least['loss_q50'])}, "
            f"but is passed over: {caution_names(data)[least['caution']]}."
        )


def _ties(data: Result, rows: pd.DataFrame, winner: Row) -> Iterator[str]:
    if "excess_loss_se" not in rows:
        return
    if math.isnan(loss_error(winner)):
        yield "There are too few trials to tell which cells tie with it."
        return
    tying = tied_rows(data, rows)
    others = [
        row for row in tying.to_dict("records") if cell_of(data, row) != cell_of(data, winner)
    ]
    if not others:
        yield "No other cell ties with it: each is over two paired standard errors behind."
        return
    swept = [axis for axis in cells.axes(data) if rows[axis].nunique() > 1]
    if len(others) <= _MOST_NAMED:
        which = "; ".join(describe(data, {axis: row[axis] for axis in swept}) for row in others)
    else:
        which = ", ".join(_span(data, axis, sorted(set(tying[axis]))) for axis in swept)
    verb = "ties" if len(others) == 1 else "tie"
    yield (
        f"{counted(len(others), 'other cell')} {verb} with it, "
        f"within two paired standard errors: {which}."
    )


def _span(data: Result, axis: str, values: list[Any]) -> str:
    if cells.has_words(data, axis) or len(values) == 1:
        return " or ".join(describe(data, {axis: value}) for value in values)
    return f"{symbol(axis)} from {number(values[0])} to {number(values[-1])}"


def _alternatives(data: Result, problem: Cell, rows: pd.DataFrame, winner: Row) -> Iterator[str]:
    simple = simplest_rows(data, rows).to_dict("records")[0]
    if cell_of(data, simple) != cell_of(data, winner):
        yield (
            f"The simplest model within one standard error of the trials has "
            f"{model_of(data, simple)}, with a loss of {loss_of(simple)}."
        )
    # What λ = 0 means for a user's own estimator is unknown.
    has_penalty = study.learner(data) != "python" and 0 in cells.surfaces(data)["lambda_"].values
    if has_penalty and winner["lambda_"] > 0:
        plain = leader(data, {**problem, "lambda_": 0})
        if plain is not None:
            yield (
                f"Without a penalty, the best model has {model_of(data, plain)}, "
                f"with a loss of {loss_of(plain)}."
            )


def _edges(data: Result, winner: Row) -> Iterator[str]:
    for axis in ("K", "lambda_"):
        values = cells.surfaces(data)[axis].values
        if len(values) > 2 and winner[axis] == values.max():
            is_columns = axis == "K" and data.attrs["basis"] == "linear"
            more = "more inputs" if is_columns else "a larger one"
            yield f"The best {symbol(axis)} is the largest tried, so {more} may do better."
        elif len(values) > 2 and axis == "lambda_" and winner[axis] == values.min() > 0:
            yield "The best λ is the smallest tried, so a smaller one may do better."
