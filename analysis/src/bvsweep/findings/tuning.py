"""What it costs to pick the cell from the training set alone."""

from collections.abc import Iterator

from bvsweep import cells, study
from bvsweep.cells import Cell, Result
from bvsweep.findings.phrases import loss_of, model_of, percent
from bvsweep.ranking import Row, cell_of, leader
from bvsweep.tidy import tuned_rows
from bvsweep.trust import caution_names
from bvsweep.wording import describe, listing, number, symbol, with_error


def cost_of_tuning(data: Result, problem: Cell) -> Iterator[str]:
    picked = study.tuned_axes(data)
    if not picked:
        return
    act = f"Choosing {listing([symbol(axis) for axis in picked])} by {data.attrs['tune']}"
    winner = leader(data, problem, tuned=True)
    if winner is None:
        level = tuned_rows(data, problem)["caution"].min()
        yield f"{act} gives no loss that can be trusted: {caution_names(data)[level]}."
        return
    model = model_of(data, winner)
    yield (
        f"{act} from each training set gives a loss of {loss_of(winner)}"
        f"{f' with {model}' * bool(model)}. {_regret(winner)}"
    )
    shares = cells.group(data, "tuned")["chosen"].sel(cell_of(data, winner)).stack(choice=picked)
    favourite = shares.isel(choice=int(shares.values.argmax()))
    choice = describe(data, {axis: favourite[axis].item() for axis in picked})
    yield (
        f"Its most frequent choice is {choice}, in {float(favourite):.0%} of the trials. "
        f"The winning validation score is {number(winner['score'])} on average."
    )


def _regret(row: Row) -> str:
    regret, error = row["regret"], row["regret_se"]
    oracle = "the oracle, which knows the best fixed cell"
    if not abs(regret) > 2 * error:
        return f"These trials cannot tell that from {oracle} ({with_error(regret, error)})."
    share = percent(regret, row["loss"] - regret)
    side = "above" if regret > 0 else "below"
    return f"That is {with_error(abs(regret), error)}, or {share}, {side} {oracle}."
