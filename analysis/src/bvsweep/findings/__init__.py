"""What a result says, or what several say together, in plain words."""

from typing import Any

from bvsweep import cells, study
from bvsweep.cells import Cell, Result
from bvsweep.comparison import Runs, one_or_several, shared_problems, usual_problem
from bvsweep.findings.intercept import cost_of_the_penalty
from bvsweep.findings.rivals import comparison_findings
from bvsweep.findings.tuning import cost_of_tuning
from bvsweep.findings.winner import about_the_winner
from bvsweep.trust import caution_names
from bvsweep.wording import trial_count


def explain(data: Runs, **where: Any) -> list[str]:
    """The findings of the report, for one model or for several, as `standings` takes them.

    They are about the last problem, with the largest n and sigma and the first metric, unless
    the keywords name another.
    """
    data = one_or_several(data)
    if isinstance(data, Result):
        return findings(data, usual_problem(shared_problems({"the result": data}, where)))
    return comparison_findings(data, shared_problems(data, where))


def findings(data: Result, problem: Cell) -> list[str]:
    """Sentences on one problem."""
    if int(data.attrs["trials"]) == 0:
        return ["The file holds no trials yet."]
    return [
        *about_the_winner(data, problem),
        *cost_of_the_penalty(data, problem),
        *cost_of_tuning(data, problem),
        *study.lines(data, "notes"),
    ]


def cautions(data: Result) -> list[str]:
    """The program's warnings, after a word on whether the run is whole."""
    notes = []
    if data.attrs["status"] == "partial" or "shard" in data.attrs:
        notes.append(f"This is not the whole study: the file holds {trial_count(data)}.")
    return notes + study.lines(data, "warnings")


def caution_counts(data: Result) -> str:
    levels = cells.surfaces(data)["caution"]
    counts = {words: int((levels == level).sum()) for level, words in caution_names(data).items()}
    listing = "; ".join(f"{words}: {count:,}" for words, count in counts.items() if count)
    if not listing:
        return "No cell is under caution."
    return (
        f"Cells under caution: {sum(counts.values()):,} of {levels.size:,} ({listing}). "
        "The figures mark them, and one with an unreliable mean is never picked as the best."
    )
