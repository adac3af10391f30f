"""Run the bvsweep program and read what it wrote."""

import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import xarray as xr

from bvsweep import cells, reading
from bvsweep.errors import BvsweepWarning, InputError, RunError
from bvsweep.program import clean_environment, start_command
from bvsweep.progress_bar import ProgressBar, in_notebook
from bvsweep.sending import watcher
from bvsweep.sending.keywords import Keywords
from bvsweep.sending.spelling import in_keywords
from bvsweep.study import lines as lines_of
from bvsweep.wording import trial_count

_BAD_INPUT = 2
_PARTIAL = 75
_ERROR_PREFIX = "bvsweep: error: "
_SLOW_FIT = re.compile(r"bvsweep: warning: (the fit of trial .*)")
_TABLE_WARNING = "Warning: "
_LINES_KEPT = 5000  # an estimator may print without end
# mpirun appends its own account of the exit status, between rules of dashes.
_LAUNCHERS_REMARKS = re.compile(r"^(?:-{70,}$|srun: )", re.MULTILINE)


def run(
    study: str | os.PathLike[str] | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    ranks: int | str | None = None,
    launcher: str | Sequence[str] | None = None,
    program: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> xr.DataTree:
    """Run a study and return its result, as `bvsweep.open` would.

    Other keywords are the options of `bvsweep run`, with `_` for `-`. The axis names `K`, `n`
    and `lambda_` work too. A sequence becomes a list, True and False switch a flag, and None
    leaves an option out. These also take objects:

    - `data` and `test_data`: a data frame or an array. `target` is then a column's label or the
      values themselves, and `test_target` gives those of the test rows.
    - `estimator`: an estimator, or a function of any of `K`, `lambda_`, `intercept` and `seed`
      that makes one.
    - `param_grid`: lists of values by name, each an axis. They go to the estimator's `set_params`,
      or to the parameters of those names in a function or a formula.
    - `truth`: a function of an (m, D) array, which returns m values.
    - `probability`: the same, which returns m probabilities, or (m, C) for C classes.
    - `inputs`: a function of a NumPy generator and a count m, which returns (m, D) inputs.
    - `covariance`: a matrix.

    Without `output` no file is kept. `ranks` is a count or "all", and they run on this machine,
    unless a `launcher` such as "srun --mpi=pmix" is to start them; it is given
    `-n ranks`. The program is `program`, else $BVSWEEP_PROGRAM, else the one installed with
    this package, else `bvsweep` on the PATH.

    A notebook shows a progress bar, unless `progress` is False. If it is True, the program's
    messages are printed too.

    Raises `InputError` for a refused study and `RunError` for a failure. The program's warnings,
    and a run that stopped early, are reported as `BvsweepWarning`.
    """
    if options.get("dry_run"):
        raise ValueError("a dry run has no result to return; use `bvsweep run --dry-run`")
    if options.get("resume") and output is None:
        raise ValueError("resume=True needs the output file to continue")
    start = start_command(program, launcher, ranks)
    command = [*start, "run"]
    if study is not None:
        command.append(str(Path(study).expanduser().absolute()))
    if ranks is not None and not launcher:
        command.append(f"--ranks={ranks}")
    bar = ProgressBar() if in_notebook() and progress is not False else None
    if not progress and not bar and not options.get("quiet"):
        command.append("--quiet")
    with tempfile.TemporaryDirectory(prefix="bvsweep-") as scratch:
        path = Path(scratch, "bvsweep.h5") if output is None else Path(output).expanduser()
        keywords = Keywords(options, Path(scratch), has_study=study is not None)
        command += [*keywords.arguments, f"--output={path}"]
        _execute(
            command,
            scratch,
            bool(progress),
            bar,
            lambda text: in_keywords(keywords.reword(text), start[-1]),
        )
        data = reading.open(path)
    if output is None:
        del data.encoding["source"]
    for message in _warnings_of(data, keywords.name_rows):
        warnings.warn(in_keywords(message, start[-1]), BvsweepWarning, stacklevel=2)
    return data


def _execute(
    command: list[str],
    scratch: str,
    progress: bool,
    bar: ProgressBar | None,
    reword: Callable[[str], str],
) -> None:
    lines: deque[str] = deque(maxlen=_LINES_KEPT)
    wishes = {"BVSWEEP_COLUMNS": "0"} | ({"BVSWEEP_PROGRESS_BAR": "1"} if bar else {})

    def read_on() -> None:
        # Copied by hand, because a notebook does not show what a child process prints.
        for line in process.stderr or ():
            lines.append(line)
            if bar and bar.follow(line):
                continue
            if progress:
                shown = (
                    reword(line) if line.startswith(("bvsweep: ", "Note: ", "Table: ")) else line
                )
                print(shown.replace(scratch + os.sep, ""), end="", file=sys.stderr, flush=True)
            elif slow_fit := _SLOW_FIT.search(line):  # of use now, and in no result
                warnings.warn(slow_fit[1], BvsweepWarning, stacklevel=4)

    with (
        subprocess.Popen(
            command,
            env={"BVSWEEP_PYTHON": sys.executable, **clean_environment(), **wishes},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
        _watched(process, scratch),
    ):
        try:
            read_on()
        except BaseException:
            # SIGTERM lets the program save its trials; reading on keeps its stderr writable.
            process.terminate()
            with suppress(BvsweepWarning):
                read_on()
            process.communicate()
            raise
        finally:
            if bar:
                bar.close()
    status = process.returncode
    if status not in (0, _PARTIAL):
        error = InputError if status == _BAD_INPUT else RunError
        raise error(reword(_message("".join(lines), status)), status)


@contextmanager
def _watched(process: "subprocess.Popen[str]", scratch: str) -> Iterator[None]:
    """Meanwhile the run saves and ends if this Python does, however that happens."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", watcher.__file__, str(process.pid), scratch],
        stdin=subprocess.PIPE,
        stdout=process.stderr,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watching:
        try:
            yield
        finally:
            watching.communicate(b"done")


def _message(stderr: str, status: int) -> str:
    _, found, message = stderr.partition(_ERROR_PREFIX)
    if found:
        return _LAUNCHERS_REMARKS.split(message)[0].strip()
    ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return f"the run {ending}\n{stderr[-2000:]}".strip()


def _warnings_of(data: xr.DataTree, reword: Callable[[str], str]) -> list[str]:
    models = cells.models(data)
    messages = [
        reword(note.removeprefix(_TABLE_WARNING))
        for note in lines_of(next(iter(models.values()), data), "table_notes")
        if note.startswith(_TABLE_WARNING)
    ] + lines_of(data, "relevant_warnings")
    for name, model in models.items():
        messages += [f"{name}: {line}" for line in lines_of(model, "relevant_warnings")]
    if data.attrs["status"] == "partial":
        messages.insert(0, f"the result holds only {trial_count(data)}")
    return messages
