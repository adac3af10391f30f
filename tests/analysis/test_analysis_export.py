import pandas as pd
import pytest

import bvsweep

ROWS = pd.DataFrame(
    {
        "run": ["a|b_c & 5%", "[x]"],
        "n": [50, 50],
        "lambda_": [1e-5, 0.1],
        "loss": [0.42137, 1250.0],
        "loss_se": [0.0003, float("nan")],
        "loss_test_se": [0.0004, 0.0],
        "caution": [0, 2],
    }
)


def test_markdown_gives_each_value_with_its_whole_error():
    assert bvsweep.to_markdown(ROWS).splitlines() == [
        "| λ | run | loss |",
        "| ---: | ---: | ---: |",
        r"| 1e-05 | a\|b\_c \& 5% | 0.42137 ± 0.00050 |",
        r"| 0.1 | \[x\] | 1250 ± unknown † |",
        "",
        "†: under caution, so the mean or its error is unreliable.",
    ]


def test_latex_is_plain_ascii_with_the_users_text_escaped():
    text = bvsweep.to_latex(ROWS)
    assert text.isascii()
    assert r"$1 \times 10^{-5}$ & a$|$b\_c \& 5\% & 0.42137 $\pm$ 0.00050 \\" in text
    assert text.startswith(r"\begin{tabular}{rrr}")
    assert text.endswith("\\end{tabular}\n")


def test_the_numbers_are_those_of_the_rows(grid):
    rows = bvsweep.best(grid)
    lines = bvsweep.to_markdown(rows, ["n", "loss"]).splitlines()[2:]
    for line, row in zip(lines, rows.itertuples(), strict=True):
        n, value, error = map(float, line.strip("| ").replace("±", "|").split("|"))
        assert n == row.n
        assert value == pytest.approx(row.loss, abs=0.1 * error, rel=1e-8)
        assert error == pytest.approx(row.loss_se, rel=0.06)


def test_an_unknown_column_is_named():
    with pytest.raises(bvsweep.SelectionError, match="no column 'los'"):
        bvsweep.to_latex(ROWS, ["los"])
