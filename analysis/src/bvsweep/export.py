"""Rows of results as text for a paper, with each number as "value ± error"."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bvsweep.cells import FIXED_AXES
from bvsweep.errors import SelectionError
from bvsweep.ranking import Row
from bvsweep.trust import could_be_zero, error_of, shown
from bvsweep.wording import SYMBOLS, VARIANCE_PARTS, number, with_error

_PARTS = ("bias2", "bias2_plus_noise", "variance", *VARIANCE_PARTS)
_USUAL = (
    *("run", "model", *_PARTS, "loss", "regret"),
    *("model_a", "loss_a", "model_b", "loss_b", "difference"),
)
_HEADINGS = {
    **SYMBOLS,
    **{"bias2": "bias²", "bias2_plus_noise": "bias² + noise"},
    **{part: part.replace("_", " (") + ")" for part in VARIANCE_PARTS},
}
_MAY_VANISH = ("bias2", *VARIANCE_PARTS)
_FOOTNOTES = {
    "≈ 0": "≈ 0: not distinguishable from 0.",
    "†": "†: under caution, so the mean or its error is unreliable.",
    "‡": "‡: the error is not paired.",
}
_LATEX = {
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "²": "$^2$", "−": "$-$"},
    **{"±": r"$\pm$", "σ": r"$\sigma$", "λ": r"$\lambda$", "∞": r"$\infty$", "≈": r"$\approx$"},
    **{"†": r"$^\dagger$", "‡": r"$^\ddagger$", "\n": " "},
}
_NUMBER = r"(-?[\d.]+)(?:e\+?(-?)0*(\d+))?"


def to_markdown(rows: pd.DataFrame, columns: Sequence[str] | None = None) -> str:
    """A Markdown table of the rows that `table`, `best`, `compare` and the like return.

    Without `columns` it has the axes that vary and the main statistics.
    """
    lines, notes = as_text(rows, columns)
    lines = [[re.sub(r"([\\|`*_<>\[\]&$~])", r"\\\1", text) for text in line] for line in lines]
    lines.insert(1, ["---:"] * len(lines[0]))
    table = "".join(f"| {' | '.join(line)} |".replace("\n", " ") + "\n" for line in lines)
    return table + (f"\n{' '.join(notes)}\n" if notes else "")


def to_latex(rows: pd.DataFrame, columns: Sequence[str] | None = None) -> str:
    """The table of `to_markdown` as a LaTeX `tabular`, which needs no package."""
    lines, notes = as_text(rows, columns)
    head, *body = (" & ".join(map(_latex, line)) + r" \\" for line in lines)
    width = len(lines[0])
    foot = [rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {_latex(note)}}} \\" for note in notes]
    start = rf"\begin{{tabular}}{{{'r' * width}}}"
    rule = r"\hline"
    return "\n".join([start, rule, head, rule, *body, rule, *foot, r"\end{tabular}", ""])


def as_text(
    rows: pd.DataFrame, columns: Sequence[str] | None = None
) -> tuple[list[list[str]], list[str]]:
    """The headings and the rows as plain text, and the footnotes that their marks need."""
    if not isinstance(rows, pd.DataFrame):
        raise TypeError("expected rows, such as those of bvsweep.table(result) or bvsweep.best")
    if columns is None:
        every = rows.attrs.get("dimensions", FIXED_AXES)
        axes = [axis for axis in every if axis in rows and rows[axis].nunique() > 1]
        if len(rows) == 1:
            used = rows.attrs.get("axes", every)
            axes = [axis for axis in used if axis in rows and axis not in FIXED_AXES[:3]]
        absent = [part for part in VARIANCE_PARTS if part in rows and not rows[part].any()]
        columns = [*axes, *(name for name in _USUAL if name in rows and name not in absent)]
    for name in columns:
        if name not in rows:
            raise SelectionError(
                f"the rows have no column {name!r}: they have {', '.join(rows.columns)}"
            )
    body = [[_entry(row, name) for name in columns] for row in rows.to_dict("records")]
    marked = {text for line in body for text in line}
    notes = [note for mark, note in _FOOTNOTES.items() if any(t.endswith(mark) for t in marked)]
    if set(columns) & set(_PARTS) and any(map(_parts_lack_an_error, rows.to_dict("records"))):
        notes.append("The errors of the loss's parts leave out the test sample.")
    headings = dict(_HEADINGS)
    if bias := rows.attrs.get("bias"):
        headings |= {"bias2": bias, "bias2_plus_noise": bias}
    return [[headings.get(name, name.replace("_", " ")) for name in columns], *body], notes


def _parts_lack_an_error(row: Row) -> bool:
    """That of the test sample. A table's halves have it, and alone need no correction of bias²."""
    plain, unbiased = (row.get(f"bias2_plus_noise{end}", 0) for end in ("", "_unbiased"))
    is_from_halves = "bias2_plus_noise" in row and (plain == unbiased or np.isnan(plain))
    return bool(row.get("loss_test_se")) and not is_from_halves


def _entry(row: Row, name: str) -> str:
    value = row[name]
    if isinstance(value, str | bool):
        return str(value)
    if f"{name}_se" not in row and name not in _MAY_VANISH:
        text = number(value, 3 if name in FIXED_AXES else 4)
    elif name == "bias2_plus_noise" and _parts_lack_an_error(row):
        text = number(value)  # nearly all its error is the test rows', as for the loss
    elif name in _MAY_VANISH and value != 0 and not row.get("caution") and could_be_zero(row, name):
        text = "≈ 0"
    else:
        text = with_error(float(shown(row, name)), float(error_of(row, name)))
    if name == "loss" and row.get("caution"):
        return text + " †"
    is_unpaired = name == "difference" and not row.get("paired", True) and value != 0
    return text + " ‡" if is_unpaired and np.isfinite(value) else text


def _latex(text: str) -> str:
    def word(part: str) -> str:
        if found := re.fullmatch(_NUMBER, part):
            power = rf" \times 10^{{{found[2]}{found[3]}}}" if found[3] else ""
            return f"${found[1]}{power}$" if power or part[0] == "-" else part
        return "".join(_LATEX.get(letter, letter) for letter in part)

    return " ".join(map(word, text.split(" ")))
