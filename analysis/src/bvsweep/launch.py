"""Run the bvsweep program and read what it wrote."""

import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from bvsweep import reading
from bvsweep.errors import BvsweepWarning, InputError, RunError
from bvsweep.program import clean_environment, start_command
from bvsweep.wording import trial_count

_BAD_INPUT = 2
_PARTIAL = 75
_ERROR_PREFIX = "bvsweep: error: "
_OPTION_FOR_AXIS = {"K": "complexity", "n": "samples", "lambda_": "lambda"}
# Rounded as the program rounds its own ranges, so that `.sel` finds the 0.3 of np.linspace.
_REAL_AXES = ("--lambda", "--sigma", "--at")
# False must reach the program for these, to override a study file.
_STUDY_FLAGS = ("--standardize", "--split-variance", "--drop-missing")


def run(
    study: str | os.PathLike[str] | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    ranks: int = 1,
    launcher: str | Sequence[str] | None = None,
    program: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **options: Any,
) -> xr.DataTree:
    """Run a study and return its result, as `bvsweep.open` would.

    Other keywords are the options of `bvsweep run`, with `_` for `-`. The axis names `K`, `n`
    and `lambda_` work too. A sequence becomes a list, True and False switch a flag, and None
    leaves an option out. `data` and `test_data` take a path or a pandas DataFrame.

    Without `output` no file is kept. More than one rank, or a `launcher` such as
    "srun --mpi=pmix", starts the program through that launcher (by default `mpirun`) with
    `-n ranks`. The program is `program`, else $BVSWEEP_PROGRAM, else the one installed with
    this package, else `bvsweep` on the PATH.

    Raises `InputError` for a refused study and `RunError` for a failure. The program's warnings,
    and a run that stopped early, are reported as `BvsweepWarning`.
    """
    if options.get("dry_run"):
        raise ValueError("a dry run has no result to return; use `bvsweep run --dry-run`")
    if options.get("resume") and output is None:
        raise ValueError("resume=True needs the output file to continue")
    command = [*start_command(program, launcher, ranks), "run"]
    if study is not None:
        command.append(str(Path(study).expanduser().absolute()))
    if not progress and not options.get("quiet"):
        command.append("--quiet")
    with tempfile.TemporaryDirectory(prefix="bvsweep-") as scratch:
        path = Path(scratch, "bvsweep.h5") if output is None else Path(output).expanduser()
        arguments = _arguments(options, Path(scratch))
        _execute([*command, *arguments, f"--output={path}"], progress)
        data = reading.open(path)
    if output is None:
        del data.encoding["source"]
    _pass_on_warnings(data)
    return data


def _arguments(options: Mapping[str, Any], scratch: Path) -> list[str]:
    arguments = []
    for keyword, value in options.items():
        option = "--" + _OPTION_FOR_AXIS.get(keyword, keyword).replace("_", "-")
        if value is True:
            arguments.append(option)
        elif value is False and option in _STUDY_FLAGS:
            arguments.append(f"{option}=no")
        elif isinstance(value, pd.DataFrame) and option in ("--data", "--test-data"):
            path = scratch / f"{keyword}.csv"
            value.to_csv(path, index=False)
            arguments.append(f"{option}={path}")
        elif callable(value):
            raise TypeError(f"{keyword} cannot be a function; a formula is text, as in 'sin(x)'")
        elif value is not None and value is not False:
            # Joined by "=", so that a value with a leading minus is not taken for an option.
            arguments.append(f"{option}={_text(value, rounded=option in _REAL_AXES)}")
    return arguments


def _text(value: Any, *, rounded: bool) -> str:
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(_text(item, rounded=rounded) for item in value)
    if rounded and isinstance(value, float):
        return f"{value:.14g}"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _execute(command: list[str], progress: bool) -> None:
    lines = []
    with subprocess.Popen(
        command,
        env=clean_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            # Copied by hand, because a notebook does not show what a child process prints.
            for line in process.stderr or ():
                lines.append(line)
                if progress:
                    print(line, end="", file=sys.stderr, flush=True)
        except BaseException:
            # SIGTERM lets the program save its trials; reading on keeps its stderr writable.
            process.terminate()
            process.communicate()
            raise
    status = process.returncode
    if status not in (0, _PARTIAL):
        error = InputError if status == _BAD_INPUT else RunError
        raise error(_message("".join(lines), status), status)


def _message(stderr: str, status: int) -> str:
    _, found, message = stderr.partition(_ERROR_PREFIX)
    if found:
        # mpirun appends its own account of the exit status, between rules of dashes.
        return message.split("\n-----")[0].strip()
    ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return f"the run {ending}\n{stderr[-2000:]}".strip()


def _pass_on_warnings(data: xr.DataTree) -> None:
    messages = str(data.attrs.get("warnings", "")).splitlines()
    if data.attrs["status"] == "partial":
        messages.insert(0, f"the result holds only {trial_count(data)}")
    for message in messages:
        warnings.warn(message, BvsweepWarning, stacklevel=3)
