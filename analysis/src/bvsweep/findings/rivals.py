"""Which of several runs wins, and why."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from bvsweep import study
from bvsweep.cells import Cell, Result, model_axes, varies
from bvsweep.comparison import Entry, entries, mismatch, usual_problem
from bvsweep.findings.phrases import loss_of, percent, size_of
from bvsweep.ranking import Row
from bvsweep.trust import could_be_zero, shown
from bvsweep.wording import describe, listing, number, quantity_name

_MOST_STRETCHES = 6


def comparison_findings(runs: Mapping[str, Result], problems: Sequence[Cell]) -> list[str]:
    """Sentences on the usual one of the `problems`, and on who wins in the others."""
    setting = describe(next(iter(runs.values())), usual_problem(problems))
    ranked = entries(runs, usual_problem(problems))
    sentences = [
        f"{name} has no reliable cell with {setting}, so it is left out."
        for name in runs
        if name not in (entry.name for entry in ranked)
    ]
    if not ranked:
        return sentences
    winner, *rest = ranked
    return [
        *filter(None, [mismatch(runs)]),
        f"With {setting}, {winner.title} has the least loss: {loss_of(winner.row)}.",
        *(_against(winner, entry) for entry in rest),
        *_source_of_the_split(ranked),
        *sentences,
        *_other_problems(runs, problems),
        *_fairness(ranked),
    ]


def _against(winner: Entry, entry: Entry) -> str:
    gap = entry.less(winner)
    pairing = "paired" if gap.paired else "not paired"
    if math.isnan(gap.error):
        return f"{entry.title} shows a loss of {loss_of(entry.row)}, from too few trials to judge."
    if gap.is_clear:
        share = percent(float(gap.value), winner.row["loss"])
        verdict = f"{entry.title} is worse by {size_of(gap)} ({pairing}), or {share}."
    else:
        verdict = (
            f"{entry.title} ties with it: the difference of {size_of(gap)} ({pairing}) "
            "is within two standard errors of 0."
        )
    if not _splits_compare(winner, entry):
        return verdict
    if gap.is_clear and entry.split["loss"] > winner.split["loss"]:
        return f"{verdict} {_why(winner, entry)}"
    bias, variance = (_versus(entry, winner, part) for part in ("bias2", "variance"))
    return f"{verdict} Its {bias}, and its {variance}."


def _splits_compare(*both: Entry) -> bool:
    sizes = {entry.split["n"] for entry in both}
    return len(sizes) == 1 and not any(math.isnan(entry.split["variance"]) for entry in both)


def _source_of_the_split(ranked: Sequence[Entry]) -> Iterator[str]:
    winner, *rest = ranked
    if winner.split["n"] != winner.row["n"] and any(_splits_compare(winner, e) for e in rest):
        yield (
            "The split takes two disjoint training sets, so "
            f"{quantity_name(winner.data, 'bias2')} and variance are those "
            f"at n = {winner.split['n']:,}."
        )


def _why(winner: Entry, entry: Entry) -> str:
    gaps = {part: entry.split[part] - winner.split[part] for part in ("bias2", "variance", "noise")}
    main = max(gaps, key=lambda part: gaps[part])
    other = "variance" if main == "bias2" else "bias2"
    link = "although" if gaps[other] < 0 else "and"
    return (
        f"The main cause is that its {_versus(entry, winner, main)}, "
        f"{link} its {_versus(entry, winner, other)}."
    )


def _versus(entry: Entry, winner: Entry, part: str) -> str:
    def amount(row: Row) -> str:
        return (
            "about 0"
            if part == "bias2" and could_be_zero(row, part) and not study.from_table(entry.data)
            else number(float(shown(row, part)))
        )

    name = quantity_name(entry.data, part)
    return f"{name} is {amount(entry.split)} against {amount(winner.split)}"


def _other_problems(runs: Mapping[str, Result], problems: Sequence[Cell]) -> Iterator[str]:
    if len(problems) == 1:
        return

    def verdict(problem: Cell) -> str:
        ranked = entries(runs, problem)
        tying = sorted(e.name for e in ranked if e is ranked[0] or not e.less(ranked[0]).is_clear)
        return f"{listing(tying)} {'wins' if len(tying) == 1 else 'tie'}" if tying else "none wins"

    first = next(iter(runs.values()))
    varying = [axis for axis in problems[0] if len({problem[axis] for problem in problems}) > 1]
    verdicts = [verdict(problem) for problem in problems]
    stretches = []
    for said, group in groupby(zip(verdicts, problems, strict=True), lambda pair: pair[0]):
        ends = [describe(first, {axis: problem[axis] for axis in varying}) for _, problem in group]
        place = f"at {ends[0]}" if len(ends) == 1 else f"from {ends[0]} to {ends[-1]}"
        if any(isinstance(problems[0][axis], str) for axis in varying):  # words have no between
            place = f"at {listing(ends)}"
        stretches.append(f"{said} {place}")
    if len(varying) > 1 or len(stretches) > _MOST_STRETCHES:
        stretches = [f"{said} in {count}" for said, count in Counter(verdicts).most_common()]
    yield f"Of the {len(problems)} settings that the runs share, {'; '.join(stretches)}."


def _fairness(ranked: Sequence[Entry]) -> Iterator[str]:
    tuned = [entry.name for entry in ranked if entry.tuned]
    oracles = [
        entry.name
        for entry in ranked
        if not entry.tuned and any(varies(entry.data, axis) for axis in model_axes(entry.data))
    ]
    if tuned and oracles:
        yield (
            f"This favours {listing(oracles)}, whose best cell is picked with hindsight, over "
            f"{listing(tuned)}, whose cell is picked from the training set. "
            "Give every run `tune` (--tune) for a fair match."
        )
    if not all(entry.less(ranked[0]).paired for entry in ranked[1:]):
        yield (
            "Runs pair only if they have the same problem and seed, and began after release 1.0. "
            "Unpaired errors are wider."
        )
    if any(study.from_table(e.data) and "loss_test_se" not in e.row for e in ranked):
        yield "The errors leave out the choice of the test rows, which can matter far more."
