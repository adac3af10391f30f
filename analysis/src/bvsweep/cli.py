"""The bvsweep-plot command."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib

from bvsweep import reading
from bvsweep.cells import FIXED_AXES, Cell, Result
from bvsweep.comparison import mismatch, one_or_several, standings
from bvsweep.errors import BvsweepError
from bvsweep.export import to_latex, to_markdown
from bvsweep.plot.gallery import Exhibit, comparison_exhibits, exhibits
from bvsweep.ranking import main_table
from bvsweep.report import write_report
from bvsweep.wording import trial_count

_FORMATS = ("png", "pdf", "svg")
_TABLES = {".md": to_markdown, ".tex": to_latex}
_EXAMPLES = """examples:
  bvsweep-plot fourier.h5                       PNG figures in fourier-figures/
  bvsweep-plot fourier.h5 --html report.html    one page to send on
  bvsweep-plot fourier.h5 -K 13 --lambda 0.1 --x 5 --format pdf,svg -o paper
  bvsweep-plot fourier.h5 --width 3.3 --no-title --format pdf    for a journal's column
  bvsweep-plot ridge.h5 forest.h5 --html report.html             which learner, and why
"""


def _formats(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in _FORMATS:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(_FORMATS)}")
    return names


def _dpi(text: str) -> int:
    if not text.isdecimal() or not 30 <= int(text) <= 1200:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 30 to 1200")
    return int(text)


def _inches(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 2.5 <= float(text) <= 30):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of inches from 2.5 to 30")
    return float(text)


def _axis_value(text: str) -> tuple[str, Any]:
    axis, _, value = text.partition("=")
    if not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form AXIS=VALUE")
    with suppress(ValueError):
        return axis.replace("-", "_"), int(value) if value.isdecimal() else float(value)
    return axis.replace("-", "_"), value


def _table_file(text: str) -> Path:
    if Path(text).suffix.lower() not in _TABLES:
        raise argparse.ArgumentTypeError(f"{text!r} does not end in {' or '.join(_TABLES)}")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bvsweep-plot",
        description="Draw the figures that suit a bvsweep result file, or compare several.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="results of `bvsweep run` or `merge`")
    add("-o", "--output", type=Path, metavar="DIR", help="for the figures (default: STEM-figures)")
    add(
        "--html",
        type=Path,
        metavar="FILE",
        help="write a report; figures too only with -o or --format",
    )
    add("--table", type=_table_file, metavar="FILE", help="write the main table as .tex or .md")
    add("--format", type=_formats, metavar="LIST", help="any of png (default), pdf and svg")
    add("--dpi", type=_dpi, default=150, help="resolution of the figure files (default: 150)")
    add("--width", type=_inches, metavar="INCHES", help="of the figure files, with type to suit")
    add("--no-title", dest="title", action="store_false", help="leave it out of the figure files")
    add("--no-legend", dest="legend", action="store_false", help="likewise")
    add("--version", action="version", version=f"%(prog)s {version('bvsweep')}")
    add = parser.add_argument_group(
        "slice", "Each value holds in the figures that do not run along its axis."
    ).add_argument
    add("--intercept", type=str.lower, metavar="NAME", help="default: the first in the file")
    add("-n", "--samples", dest="n", type=float, metavar="N", help="default: the largest")
    add("--sigma", type=float, metavar="S", help="default: the largest")
    add("-K", "--complexity", dest="K", type=int, help="default: that of the best cell")
    add(
        "--lambda",
        dest="lambda_",
        type=float,
        metavar="L",
        help="default: the least in figures along K, else that of the best cell",
    )
    add(
        "--where",
        type=_axis_value,
        action="append",
        default=[],
        metavar="AXIS=VALUE",
        help="for any other axis; default: the best, or the last if it changes the data",
    )
    add("--x", type=float, help="also draw the trade-offs at this --at point")
    add("--trial", type=int, help="the kept training set to show (default: the first)")
    return parser


def _draw(options: argparse.Namespace) -> None:
    results = [reading.open(path) for path in options.files]
    for option, output in (("--html", options.html), ("--table", options.table)):
        if output and output.exists() and any(map(output.samefile, options.files)):
            raise BvsweepError(f"{option} {output} would overwrite the result file")
    where = {
        axis: getattr(options, axis) for axis in FIXED_AXES if getattr(options, axis) is not None
    }
    where |= dict(options.where)
    data = one_or_several(results[0] if len(results) == 1 else results)
    if isinstance(data, Result):
        figures = exhibits(data, where, options.x, options.trial)
    elif options.x is not None or options.trial is not None:
        raise BvsweepError("--x and --trial need the result of a single model")
    else:
        figures = comparison_exhibits(data, where)
        if warning := mismatch(data):
            print(f"bvsweep-plot: warning: {warning}", file=sys.stderr)
    for path, result in zip(options.files, results, strict=True):
        if result.attrs["status"] == "partial":
            ending = "" if figures else ", so there are no figures"
            warning = f"{path} holds {trial_count(result)}{ending}"
            print(f"bvsweep-plot: warning: {warning}", file=sys.stderr)
    if options.output or options.format or not (options.html or options.table):
        stem = options.files[0].stem if len(results) == 1 else "comparison"
        _write_figures(figures, options.output or Path(f"{stem}-figures"), options)
    if options.table:
        _write_table(data, where, options.table)
    if options.html:
        options.html.parent.mkdir(parents=True, exist_ok=True)
        write_report(data, options.html, x=options.x, trial=options.trial, **where)
        print(options.html)


def _write_figures(figures: Sequence[Exhibit], folder: Path, options: argparse.Namespace) -> None:
    choices = {"title": options.title, "legend": options.legend}
    with matplotlib.rc_context(_style_for(options.width)):
        for figure in figures:
            folder.mkdir(parents=True, exist_ok=True)
            images = figure.render(options.format or ["png"], options.dpi, **choices)
            for extension, image in images.items():
                path = folder / f"{figure.name}.{extension}"
                path.write_bytes(image)
                print(path)


def _style_for(width: float | None) -> dict[Any, Any]:
    # Journals refuse Matplotlib's usual Type 3 fonts.
    style: dict[str, Any] = {"pdf.fonttype": 42}
    if width is not None:
        style["figure.figsize"] = (width, 0.6 * width + 0.9)
    if width is not None and width < 5:
        style |= {"font.size": 8, "legend.fontsize": 7, "axes.titlesize": 8, "figure.titlesize": 8}
        style |= {"lines.linewidth": 1.1, "lines.markersize": 4.5}
    return style


def _write_table(data: Result | dict[str, Result], where: Cell, path: Path) -> None:
    if not isinstance(data, Result):
        rows = standings(data, **where)
    else:
        _, rows = main_table(data, where)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_TABLES[path.suffix.lower()](rows), encoding="utf-8")
    print(path)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit 0 when done, 2 for bad input, and 1 if an output cannot be written."""
    options = _parser().parse_intermixed_args(arguments)
    matplotlib.use("agg")
    try:
        _draw(options)
    except BvsweepError as error:
        print(f"bvsweep-plot: error: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        print(f"bvsweep-plot: error: {cause}", file=sys.stderr)
        return 2 if error.filename in map(str, options.files) else 1
    return 0
