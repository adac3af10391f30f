"""Which of several runs wins, and how surely."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bvsweep import cells, study
from bvsweep.cells import Cell, Result
from bvsweep.errors import BvsweepWarning, SelectionError
from bvsweep.pairing import Difference, Losses, difference
from bvsweep.ranking import Row, cell_of, leader, split_row
from bvsweep.trust import loss_error
from bvsweep.wording import describe, listing, quantity_name

Runs: TypeAlias = Mapping[str, Result] | Sequence[Result] | Result  # the last of several models

_STATISTICS = (
    *("bias2", "bias2_se", "bias2_unbiased", "variance", "variance_se", "noise"),
    *("loss", "loss_se", "loss_test_se"),
)
_PROBLEM_SETTINGS = (
    *("truth", "beta", "dim", "inputs", "covariance", "test-inputs", "noise-scale", "target"),
    *("resample", "test-fraction", "test-folds", "groups", "probability", "label-noise"),
)
_NO_ROW: Row = {"loss": np.nan, "loss_se": np.nan}


@dataclass(frozen=True)
class Entry:
    """What one run enters for one problem: its best cell, or its best tuned procedure."""

    name: str
    data: Result
    row: Row
    tuned: bool

    @property
    def cell(self) -> Cell:
        return cell_of(self.data, self.row)

    @property
    def model(self) -> str:
        """Such as "K = 3, tuned λ"; axes with one value are left out if there are others."""
        cell = cells.without(self.cell, *cells.problem_axes(self.data))
        swept = {axis: value for axis, value in cell.items() if cells.varies(self.data, axis)}
        cell = swept if swept or self.tuned else cells.without(cell, "intercept")
        if self.tuned:
            cell |= dict.fromkeys(study.tuned_axes(self.data), "tuned")
        return describe(self.data, cell)

    @property
    def split(self) -> Row:
        """The row that has this one's bias² and variance: for a table, that of its halves."""
        return split_row(self.data, self.row, self.tuned)

    @property
    def title(self) -> str:
        return self.name + (f" ({self.model})" if self.model else "")

    def less(self, other: "Entry") -> Difference:
        return difference(*(Losses(e.data, e.cell, e.tuned) for e in (other, self)))


def compare(a: Result, b: Result, *, tuned: bool = True, **where: Any) -> pd.DataFrame:
    """The best cells of two runs side by side, for each problem that they share.

    `difference` is `loss_b - loss_a`. It is `paired`, and its error far smaller, if the runs have
    the same problem, seed and trials. A run with `--tune` enters its tuned procedure, unless
    `tuned` is False. Where a run has no reliable cell, its loss and the difference are NaN.
    """
    runs = {"a": a, "b": b}
    records = []
    for problem in shared_problems(runs, where):
        found = {entry.name: entry for entry in entries(runs, problem, tuned)}
        record = dict(problem)
        for name in runs:
            row = found[name].row if name in found else _NO_ROW
            record |= {f"loss_{name}": row["loss"], f"loss_{name}_se": float(loss_error(row))}
        gap = found["b"].less(found["a"]) if len(found) == len(runs) else None
        record |= _difference_columns(gap)
        for name in runs:
            record[f"model_{name}"] = found[name].model if name in found else "no reliable cell"
        records.append(record)
    if warning := mismatch(runs):
        warnings.warn(warning, BvsweepWarning, stacklevel=2)
    rows = pd.DataFrame(records)
    rows.attrs["dimensions"] = problem_axes(runs)
    return rows


def standings(runs: Runs, *, tuned: bool = True, **where: Any) -> pd.DataFrame:
    """Each run's best cell or tuned procedure, from the least loss up, for each shared problem.

    `runs` is a result of several models, a list of results, or a dictionary that names them.
    `difference` is the loss less the winner's, with the error of `compare`.
    A run with no reliable cell has no row.
    """
    runs = named(runs)
    records = []
    for problem in shared_problems(runs, where):
        ranked = entries(runs, problem, tuned)
        for entry in ranked:
            # A statistic that one run lacks falls back on its plainer form, or on 0.
            lacking = {"bias2_unbiased": entry.row["bias2"], "loss_test_se": 0.0}
            numbers = {name: entry.row.get(name, lacking.get(name)) for name in _STATISTICS}
            gap = _difference_columns(entry.less(ranked[0]))
            if entry is ranked[0]:
                gap["difference_se"] = 0.0
            records.append({**problem, "run": entry.name, "model": entry.model, **numbers, **gap})
    columns = [*problem_axes(runs), "run", "model", *_STATISTICS, *_difference_columns(None)]
    rows = pd.DataFrame(records, columns=columns)
    rows.attrs["dimensions"] = problem_axes(runs)
    rows.attrs["bias"] = quantity_name(next(iter(runs.values())), "bias2")
    if any(study.from_table(data) for data in runs.values()):
        return rows.rename(columns=lambda name: name.replace("bias2", "bias2_plus_noise"))
    return rows


def one_or_several(data: Runs) -> Result | dict[str, Result]:
    """The result of a single model as it is, and anything else as named runs."""
    return data if isinstance(data, Result) and not cells.models(data) else named(data)


def named(runs: Runs) -> dict[str, Result]:
    """The runs by the caller's names, or else by the first of these that tells them apart."""
    given: Mapping[str, Result] | Sequence[Result]
    given = cells.models(runs) if isinstance(runs, Result) else runs
    if not given:
        raise TypeError("expected a result of several models, or a list or a dictionary of results")
    return (
        _named_by_kind(given) if isinstance(given, Sequence) else {str(k): given[k] for k in given}
    )


def _named_by_kind(runs: Sequence[Result]) -> dict[str, Result]:
    paths = [
        Path(data.encoding.get("source", ""))
        for data in runs
        for _ in range(len(cells.models(data)) or 1)
    ]
    runs = [model for data in runs for model in cells.models(data).values() or [data]]
    learners = [study.name(cells.surfaces(data)) for data in runs]
    candidates = (
        learners,
        [path.stem for path in paths],
        [str(path) if path.name else "" for path in paths],
        [
            f"{path.stem} {learner}"
            for path, learner in zip(paths, learners, strict=True)
            if path.name
        ],
        [f"{learner} {index}" for index, learner in enumerate(learners, 1)],
    )
    names = next(names for names in candidates if len(set(filter(None, names))) == len(runs))
    return dict(zip(names, runs, strict=True))


def mismatch(runs: Mapping[str, Result]) -> str | None:
    """A warning if the runs do not predict the same thing from the same inputs."""
    differing = [
        f"--{name}"
        for name in _PROBLEM_SETTINGS
        if len({"".join((study.setting(data, name) or "").split()) for data in runs.values()}) > 1
    ]
    if len({data.attrs.get("data_sha256") for data in runs.values()}) > 1:
        differing.append("the table")
    if len({tuple(study.metrics(data)) for data in runs.values()}) > 1:
        differing.append("--metric")
    identities = {data.attrs.get("problem", name) for name, data in runs.items()}
    if not differing or len(identities) == 1:  # the same problem may be typed in two ways
        return None
    return (
        f"The runs differ in {listing(differing)}, and the losses of different problems "
        "do not rank learners."
    )


def problem_axes(runs: Mapping[str, Result]) -> list[str]:
    """Those of any of the runs."""
    return list(dict.fromkeys(axis for data in runs.values() for axis in cells.problem_axes(data)))


def own_part(data: Result, problem: Mapping[str, Any]) -> Cell:
    """Without the axes that only other runs have."""
    return {axis: problem[axis] for axis in cells.problem_axes(data) if axis in problem}


def shared_problems(runs: Mapping[str, Result], where: Mapping[str, Any], *free: str) -> list[Cell]:
    """Each problem that all the runs have, in rising order. `free` axes may differ."""
    names = problem_axes(runs)
    for axis in where:
        if axis not in names and where[axis] is not None:
            cells.narrow(next(iter(runs.values())), {axis: None})  # is it an axis at all?
            raise SelectionError(
                f"{axis.rstrip('_')} means something else in each run, so a comparison can fix "
                f"only {listing(names)}; slice a run with .sel first"
            )
    grids = {name: cells.narrow(data, own_part(data, where)) for name, data in runs.items()}
    shared = []
    for axis in names:
        held = {name: grid[axis].values.tolist() for name, grid in grids.items() if axis in grid}
        wanted = any if axis in free else all
        values = dict.fromkeys(value for own in held.values() for value in own)
        kept = [value for value in values if wanted(value in own for own in held.values())]
        if not kept:
            owned = "; ".join(f"{name} has {cells.abridged(held[name])}" for name in held)
            raise SelectionError(f"the runs share no value of {axis}: {owned}")
        shared.append(kept if isinstance(kept[0], str) else sorted(kept))
    return [dict(zip(names, values, strict=True)) for values in product(*shared)]


def usual_problem(problems: Sequence[Cell]) -> Cell:
    """The last one, with the most data, under the metric that was named first."""
    return [own for own in problems if own.get("metric") == problems[0].get("metric")][-1]


def entries(runs: Mapping[str, Result], problem: Cell, tuned: bool = True) -> list[Entry]:
    """What the runs enter for one problem, from the least loss up."""
    found = []
    for name, data in runs.items():
        is_tuned = tuned and cells.has_group(data, "tuned")
        row = leader(data, own_part(data, problem), is_tuned)
        if row is not None:
            found.append(Entry(name, data, row, is_tuned))
    return sorted(found, key=lambda entry: entry.row["loss"])


def _difference_columns(gap: Difference | None) -> dict[str, Any]:
    return {
        "difference": float(gap.value) if gap else np.nan,
        "difference_se": float(gap.error) if gap else np.nan,
        "paired": bool(gap and gap.paired),
    }
