"""One self-contained HTML page about a result, or about several."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bvsweep import cells, explorer, page, study
from bvsweep.cells import Result
from bvsweep.comparison import Runs, one_or_several, own_part, standings
from bvsweep.errors import SelectionError
from bvsweep.export import as_text
from bvsweep.findings import caution_counts, cautions, explain, findings
from bvsweep.plot.gallery import Exhibit, comparison_exhibits, exhibits
from bvsweep.plot.slices import choose, spread_out
from bvsweep.ranking import best, main_table
from bvsweep.tidy import table
from bvsweep.wording import counted, listing, number, trial_count

_MOST_ROWS = 25
_MOST_FEATURES = 100
_DPI = 130
_MARKS = (
    "Bands span two standard errors each way. Faint lines and hollow markers are under caution. "
    "A filled triangle is off the scale, and a hollow one marks a value that could be 0."
)
_STUDY = {
    "learner": "Learner",
    "truth": "Truth",
    "metrics": "Metrics",
    "basis": "Basis",
    "training_rows": "Training rows",
    "test_rule": "Test average",
    "tune": "Tuning",
}
_PROVENANCE = {
    "version": "Program version",
    "commit": "Commit",
    "compiler": "Compiler",
    "instruction_set": "Instruction set",
    "ranks": "Ranks",
    "wall_time": "Wall time in seconds",
    "status": "Status",
    "trials": "Trials done",
    "trials_requested": "Trials requested",
    "shard": "Shard",
    "data_sha256": "SHA-256 of the table",
    "format_version": "File format",
}


def write_report(
    data: Runs,
    path: str | os.PathLike[str],
    *,
    x: float | None = None,
    trial: int | None = None,
    **where: Any,
) -> None:
    """Write the findings, warnings, figures, study and provenance as one HTML file.

    Several models, as `standings` takes them, give a report that compares them. The page
    has an explorer, and loads nothing. The keywords choose the slice of the figures.
    """
    data = one_or_several(data)
    if isinstance(data, Result):
        source = data.encoding.get("source")
        title = f"bvsweep report: {Path(source).name}" if source else "bvsweep report"
        page.write(path, title, _one_run(data, exhibits(data, where, x, trial), where))
    elif x is not None or trial is not None:
        raise SelectionError("a comparison of runs has no figures for one x or one trial")
    else:
        page.write(path, f"bvsweep report: {listing(list(data))}", _several_runs(data, where))


def _one_run(data: Result, figures: Sequence[Exhibit], where: Mapping[str, Any]) -> Iterator[str]:
    yield page.element("p", _summary(data), "summary")
    yield "<h2>Findings</h2>"
    if int(data.attrs["trials"]) == 0:
        yield "<p>The file holds no trials yet.</p>"
    else:
        cell = choose(data, where)
        yield page.bullets(findings(data, own_part(data, cell)), "findings")
        yield explorer.section(data)
        yield from _rankings(data, cell)
    yield "<h2>Warnings</h2>"
    yield page.bullets(cautions(data), "warnings")
    if figures:
        yield page.element("p", caution_counts(data))
    yield from _figures(figures)
    yield "<h2>Study</h2>"
    yield from _study(data)
    yield "<h2>Provenance</h2>"
    yield _provenance(data)


def _several_runs(runs: Mapping[str, Result], where: Mapping[str, Any]) -> Iterator[str]:
    yield "<h2>Findings</h2>"
    yield page.bullets(explain(runs, **where), "findings")
    yield explorer.section(runs)
    yield from _table("Each run at its best", standings(runs, **where), most=10 * _MOST_ROWS)
    yield from _figures(comparison_exhibits(runs, where))
    for name, data in runs.items():
        yield page.element("h2", f"The run {name}")
        yield page.element("p", _summary(data), "summary")
        yield page.bullets(study.lines(data, "notes"), "findings")
        yield page.bullets(cautions(data), "warnings")
        yield "<details><summary>Study and provenance</summary>"
        yield from _study(data)
        yield _provenance(data)
        yield "</details>"


def _summary(data: Result) -> str:
    count = counted(cells.surfaces(data)["loss"].size, "cell")
    return f"The model {study.name(data)}, in {count}; {trial_count(data)}."


def _rankings(data: Result, cell: cells.Cell) -> Iterator[str]:
    if any(cells.varies(data, axis) for axis in cells.problem_axes(data)):
        yield from _table("The best cell for each problem", best(data))
    sizes = sorted({cell["n"], study.split_size(data, cell["n"])}, reverse=True)
    for size in sizes:
        where = own_part(data, cell) | {"intercept": cell["intercept"], "n": size}
        heading, rows = main_table(data, where)
        if len(rows) > 1:
            yield from _table(heading + f", at n = {size:,}" * (len(sizes) > 1), rows)
    if cells.has_group(data, "tuned"):
        yield from _table(f"Tuned by {data.attrs['tune']}", table(data, tuned=True))


def _table(heading: str, rows: pd.DataFrame, most: int = _MOST_ROWS) -> Iterator[str]:
    if rows.empty:
        return
    if len(rows) > most:
        heading += f", {most} of {len(rows):,} rows"
    lines, notes = as_text(rows.iloc[spread_out(list(range(len(rows))), most)])
    yield page.element("h3", heading)
    yield page.numbers(lines)
    yield page.element("p", " ".join(["± is one standard error.", *notes]), "summary")


def _figures(figures: Sequence[Exhibit]) -> Iterator[str]:
    if figures:
        yield "<h2>Figures</h2>"
        yield page.element("p", _MARKS, "summary")
    for exhibit in figures:
        yield page.figure(exhibit.render(["png"], _DPI)["png"], exhibit.caption)


def _study(data: Result) -> Iterator[str]:
    yield _attributes(data, _STUDY)
    if cells.has_group(data, "table"):
        names = np.asarray(data["table/features"]).tolist()
        more = f", and {len(names) - _MOST_FEATURES:,} more" * (len(names) > _MOST_FEATURES)
        yield page.element("p", f"The features are {', '.join(names[:_MOST_FEATURES])}{more}.")
    yield page.bullets(study.lines(data, "table_notes"), "findings")
    yield "<p>Saved as a study file, this text repeats the run.</p>"
    yield page.element("pre", data.attrs["study"])


def _provenance(data: Result) -> str:
    names = dict(_PROVENANCE)
    if study.setting(data, "precision"):
        names["trials_requested"] = "Trials at most"
    for name in str(data.attrs.get("fingerprints", "")).split():
        names.setdefault(name, name)
    return _attributes(data, names)


def _attributes(data: Result, names: Mapping[str, str]) -> str:
    values = {name: data.attrs.get(key, "") for key, name in names.items()}
    return page.facts(
        {name: number(v) if isinstance(v, float) else v for name, v in values.items() if v != ""}
    )
