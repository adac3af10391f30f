"""One table in many layouts, compared with pandas cell for cell; and where its header is."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from table_reading import by_target, rows_of, run_on_all_rows

NAMES = ["area", "rooms, all", '5" pipe', "größe", "x.1", "floor area", "2019", "n#"]
LEVELS = ["clay", "New York", "a,b", "c;d", '3" pipe', "<1H OCEAN", "é", "C#", "1. White", "it's"]
BOOLEANS = [("True", "False"), ("TRUE", "FALSE"), ("yes", "no"), ("T", "F"), ("Y", "N")]


def random_frame(rng):
    """Numbers, counts, categories and booleans, some with gaps, and the target y among them."""
    rows = rng.integers(20, 40)
    kinds = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-8, 9),
        lambda: rng.integers(-5, 3000, rows),
        lambda: rng.choice(rng.choice(LEVELS, 3, replace=False), rows),
        lambda: rng.choice(BOOLEANS[rng.integers(len(BOOLEANS))], rows),
    ]
    names = rng.choice(NAMES, rng.integers(2, 7), replace=False)
    frame = pd.DataFrame({str(name): kinds[rng.integers(len(kinds))]() for name in names})
    frame = frame.mask(rng.random(frame.shape) < 0.02)
    frame.insert(rng.integers(len(names) + 1), "y", rng.normal(size=rows))
    return frame


def aligned(frame):
    lines = frame.to_csv(index=False, sep="\t", quoting=csv.QUOTE_NONNUMERIC, na_rep="NA")
    return "".join(
        "  ".join(field.rjust(24) for field in line.split("\t")) + "\n"
        for line in lines.splitlines()
    )


def as_r_writes(frame, sep=" "):
    labelled = frame.set_axis([str(row + 1) for row in range(len(frame))])
    return labelled.to_csv(
        sep=sep,
        index_label=False,
        na_rep="NA",
        quoting=csv.QUOTE_NONNUMERIC,
        doublequote=False,
        escapechar="\\",
    )


# How each layout is written, and what pandas must be told of it.
LAYOUTS = {
    "commas": (lambda frame: frame.to_csv(index=False), {}),
    "tabs": (lambda frame: frame.to_csv(index=False, sep="\t", na_rep="NA"), {"sep": "\t"}),
    "bars": (lambda frame: frame.to_csv(index=False, sep="|", na_rep="null"), {"sep": "|"}),
    "decimal commas": (
        lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
        {"sep": ";", "decimal": ","},
    ),
    "all quoted": (lambda frame: frame.to_csv(index=False, quoting=csv.QUOTE_ALL), {}),
    "index": (lambda frame: frame.to_csv(), {"index_col": 0}),
    "aligned": (aligned, {"sep": r"\s+"}),
    "write.table": (as_r_writes, {"sep": " ", "escapechar": "\\"}),
    "write.table, tabs": (lambda f: as_r_writes(f, "\t"), {"sep": "\t", "escapechar": "\\"}),
    "write.table, commas": (lambda f: as_r_writes(f, ","), {"escapechar": "\\"}),
}


def dress(text, rng):
    """The bytes of a file with more around the table than pandas needs, and their encoding."""
    lines = text.splitlines()
    for extra in ("", "# a remark, with a comma", "#", "  # it's 5\" long"):
        if rng.random() < 0.4:
            lines.insert(rng.integers(len(lines) + 1), extra)
    if rng.random() < 0.4:
        lines.insert(0, "Survey of 2021: y, and more")
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines) + rng.choice(["", "\n"])
    encoding = str(rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    content = text.encode(encoding)
    return gzip.compress(content) if rng.random() < 0.3 else content, encoding.removesuffix("-sig")


def encode_with_pandas(frame):
    frame = frame.dropna()
    parts = []
    for name, column in frame.drop(columns="y").items():
        spelling = next((pair for pair in BOOLEANS if column.isin(pair).all()), None)
        if spelling:
            parts.append(column == spelling[0])
        elif column.map(lambda value: isinstance(value, str)).any():
            levels = column.astype(pd.CategoricalDtype(column.unique()))
            parts.append(pd.get_dummies(levels, prefix=name, prefix_sep="="))
        else:
            parts.append(column)
    return pd.concat([*parts, frame["y"]], axis=1).astype(float)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_cell_is_as_pandas_reads_it(cli, tmp_path, layout, seed):
    rng = np.random.default_rng([seed, list(LAYOUTS).index(layout)])
    write, hints = LAYOUTS[layout]
    text = write(random_frame(np.random.default_rng(seed)))
    expected = encode_with_pandas(pd.read_csv(io.StringIO(text), **hints))
    content, encoding = dress(text, rng)
    (tmp_path / "table").write_bytes(content)
    result = run_on_all_rows(cli, "table", f"--target y --drop-missing --encoding {encoding}")
    assert list(result["table/features"]) == list(expected.columns[:-1])
    # Not every version of pandas reads all 17 digits.
    assert_allclose(rows_of(result), by_target(expected.to_numpy()), rtol=1e-12)


ROWS = np.array([[1.5, 4, 1.1], [2.25, 9, -0.3], [3.1, 2, 3], [4.5, 7, 2.2], [0.7, 3, 0.4]])
BODY = "".join(f"{a:g},{b:g},{y:g}\n" for a, b, y in ROWS)
PLAIN = "a,b,y\n" + BODY


def saved_by_numpy(**options):
    file = io.StringIO()
    np.savetxt(file, ROWS, **options)
    return file.getvalue()


# The text, its options, and what the summary must say.
SAME_ROWS = {
    "savetxt": (saved_by_numpy(header="a b y", footer="end"), "--target y", "1 comment"),
    "savetxt, commas": (
        saved_by_numpy(header="a,b,y", delimiter=","),
        "--target y",
        "features: a, b",
    ),
    "savetxt, no header": (saved_by_numpy(), "--target 3 --no-header", "features: 1, 2"),
    "printed frame": (pd.DataFrame(ROWS, columns=[*"aby"]).to_string(), "--target y", "row labels"),
    "comments after rows": (PLAIN.replace("2.2\n", "2.2 # odd\n"), "--target y", "1 comment"),
    "row commented out": (PLAIN + "#9,9,9\n", "--target y", "1 comment"),
    "title": ("Trial 7\nRun by y\n" + PLAIN, "--target y", "2 lines as a title"),
    "numbers above the header": ("7,8,9\n" + PLAIN, "--target y --skip-lines 1", "1 line"),
    "years": ("1999,2000,2001\n" + BODY, "--target 2001", "line 1 for column names"),
    "labels from 0": ("0,1,2\n" + BODY, "--target 2", "features: 0, 1"),
    "numbers as names": ("2.5,5,0.5\n" + BODY, "--target 0.5 --header", "features: 2.5, 5"),
    "no header": (BODY, "--target 3 --no-header", "features: 1, 2"),
    "joined files": (PLAIN.replace("3.1", "a,b,y\n3.1"), "--target y", "header on line 4"),
    "shared names": ("a,a,y\n" + BODY, "--target y", "'a#1', 'a#2'"),
    "inch marks": (
        PLAIN.replace("\n", ',3" pipe\n'),
        "--target y --features a,b",
        "features: a, b",
    ),
    "totals": (PLAIN + "Total,25,6.4\n", "--target y", "dropped line 7"),
    "facts in a title": ("Plot,7\nSown,2021\n" + PLAIN, "--target y", "2 lines as a title"),
    "DOS": (PLAIN.replace("\n", "\r\n") + "\x1a", "--target y", "features: a, b"),
}


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("form", SAME_ROWS)
def test_no_row_is_lost_and_what_is_skipped_is_said(cli, tmp_path, form):
    text, options, said = SAME_ROWS[form]
    (tmp_path / "table").write_bytes(text.encode())
    result = run_on_all_rows(cli, "table", options)
    assert_array_equal(rows_of(result), by_target(ROWS))
    assert said in result.stderr


@pytest.mark.parametrize(
    ("rents", "mark", "values"),
    [
        (["850", "1,200", "1,450,000.5"], "point", [850, 1200, 1450000.5]),
        (["850", "1.200", "-1.450,5"], "comma", [-1450.5, 850, 1200]),
        (["850", "1,200", "1,450"], "comma", [1.2, 1.45, 850]),
    ],
)
def test_a_named_decimal_mark_lets_the_other_separate_thousands(cli, tmp_path, rents, mark, values):
    (tmp_path / "table").write_text("a;y\n" + "".join(f"{len(y)};{y}\n" for y in rents))
    result = run_on_all_rows(cli, "table", "--target y --decimal", mark)
    assert rows_of(result)[:, -1].tolist() == values


def test_a_backslash_may_end_a_quoted_text(cli, tmp_path):
    (tmp_path / "table").write_text("g,y\n" + '"C:\\",1\n"a\\""b",2\n' * 2)
    result = run_on_all_rows(cli, "table", "--target y")
    assert list(result["table/features"]) == ["g=C:\\", 'g=a\\"b']


def test_zeros_may_follow_gzip(cli, tmp_path):
    (tmp_path / "table").write_bytes(gzip.compress(PLAIN.encode()) + bytes(512))
    assert_array_equal(rows_of(run_on_all_rows(cli, "table", "--target y")), by_target(ROWS))


def test_two_years_above_counts_are_names(cli, tmp_path):
    (tmp_path / "table").write_text("1999,2000\n745,2666\n37737,80488\n212258,213766\n")
    assert len(rows_of(run_on_all_rows(cli, "table", "--target 2000"))) == 3


@pytest.mark.slow(after=4)
@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (BODY, "--target 3", ["line 1", "--no-header"]),
        (BODY, "--target 1.1", ["looks like data", "--no-header"]),
        (BODY + PLAIN, "--target y", ["line 6", "--skip-lines 5"]),
        ("1,2,3\n" + PLAIN, "--target y", ["line 2", "--skip-lines 1"]),
        (PLAIN + "\na,b,c,y\n" + "1,2,3,4\n" * 9, "--target y", ["line 2", "another table"]),
        ("n,y\nAnn,1\nBo,2\n\n" + PLAIN, "--target y", ["line 2", "--skip-lines 4"]),
        ("c,d,e,y\n" + "1,2,3,4\n" * 2 + PLAIN * 2, "--target y", ["header", "line 4"]),
        (PLAIN + PLAIN.replace("a,b", "b,a"), "--target y", ["another table", "line 7"]),
        ("a;y\n2;850\n3;1,200\n4;1,450\n", "--target y", ["ambiguous", "1,200", "--decimal"]),
        ("a;y\n2;1,5\n3;1.200\n", "--target y", ["1.200", "1,5", "--decimal"]),
        ("a;y\n2;8\n3;9\n4;1,20\n", "--target y --decimal point", ["'1,20'", "not a number"]),
        (PLAIN, "--target 3 --no-header", ["looks like a header"]),
        (PLAIN, "--target y --header --no-header", ["contradicts"]),
        ("a,b,y\nm,kg,s\n" + BODY, "--target y", ["units", "line 2", "delete"]),
        (PLAIN + "Source: the survey\n", "--target y", ["note", "line 7"]),
        (PLAIN + "Total,26,7\n", "--target y", ["totals", "line 7"]),
        ("a b y\n1 2 3\n4 5\n6 7 8\n", "--target y", ["line 3", "NA"]),
        (PLAIN.replace("a", "ä").encode("cp1252"), "--target y", ["--encoding", "line 1"]),
        (PLAIN.encode("utf-16"), "--target y", ["utf-16", "--encoding"]),
        (PLAIN, "--target y --encoding klingon", ["klingon", "iconv -l"]),
        (PLAIN + "ä", "--target y --encoding ascii", ["ascii", "line 7"]),
        (gzip.compress(PLAIN.encode())[:-12], "--target y", ["gzip", "cut short"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_doubtful_layout_is_refused_with_the_remedy(cli, tmp_path, content, options, words):
    (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
    message = cli.refusal("run --data table", options)
    assert [word for word in words if word not in message] == [], message


@pytest.mark.parametrize(
    ("text", "target", "words"),
    [
        ("a,,y\n" + BODY, "y", ["column 2", "no name"]),
        ("0,1,2\n1,0,2\n2,1,0\n0,0,1\n1,1,2\n", "2", ["--no-header", "line 1"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_doubtful_line_or_column_gets_a_warning(cli, tmp_path, text, target, words):
    (tmp_path / "table").write_text(text)
    result = run_on_all_rows(cli, "table", f"--target {target}")
    assert any(all(word in warning for word in words) for warning in result.warnings), result.stderr
