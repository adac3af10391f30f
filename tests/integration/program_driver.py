"""Launch the built program, and read what it writes with h5py alone."""

import itertools
import os
import shlex
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
STUDIES = CHECKOUT / "jobs" / "studies"
BOOTSTRAP = shlex.quote(str(Path(__file__).with_name("bootstrap.ini")))
AXES = ("intercept", "n", "sigma", "K", "lambda_")
VECTOR_PATHS = ("baseline", "avx2", "avx512")
ERROR = "bvsweep: error: "
WARNING = "bvsweep: warning: "


def public_data(name):
    path = Path(os.environ.get("BVSWEEP_PUBLIC_DATA", CHECKOUT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"needs {Path(name).parts[0]} in the folder that BVSWEEP_PUBLIC_DATA names")
    return path


def write_table(path, names, rows):
    np.savetxt(path, rows, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
    return path


def lines_starting(prefix, text):
    return [line for line in text.splitlines() if line.startswith(prefix)]


class Result(dict):
    """Every dataset of a result file by its path, with what the run printed."""

    def __init__(self, path, process):
        super().__init__()
        self.path = path
        self.stdout = process.stdout
        self.stderr = process.stderr
        self.warnings = lines_starting(WARNING, process.stderr)
        with h5py.File(path) as file:
            self.attrs = {
                name: value.decode() if isinstance(value, bytes) else value
                for name, value in file.attrs.items()
            }
            file.visititems(self._take)

    def _take(self, name, node):
        if isinstance(node, h5py.Dataset):
            self[name] = (node.asstr() if h5py.check_string_dtype(node.dtype) else node)[()]

    def cell(self, name, **where):
        """One cell of a dataset. An axis with a single value needs no mention."""
        index = []
        for axis in AXES:
            values = list(self[axis])
            assert axis in where or len(values) == 1, f"choose a value of {axis}"
            index.append(values.index(where.get(axis, values[0])))
        return self[name][tuple(index)]

    def differences(self, other):
        """The datasets that are missing from one result, or differ in any bit."""

        def bits(values):
            values = np.asarray(values)
            return values.shape, values.tolist() if values.dtype == object else values.tobytes()

        # The header holds a checksum of the study's text, in which equal studies can differ.
        shared = (self.keys() & other.keys()) - {"state/header"}
        changed = {name for name in shared if bits(self[name]) != bits(other[name])}
        return sorted(changed | (self.keys() ^ other.keys()))


class Program:
    """The program, run in one folder. Strings are split as by a shell; paths stay whole."""

    def __init__(self, executable, folder, vector_path=None):
        self.executable = executable
        self.folder = folder
        self.vector_path = vector_path
        self._serial = itertools.count()

    def on_path(self, vector_path):
        return Program(self.executable, self.folder, vector_path)

    def call(self, *arguments, ranks=None):
        command = [self.executable]
        for argument in arguments:
            command += shlex.split(argument) if isinstance(argument, str) else [str(argument)]
        if ranks is not None:
            command = ["mpirun", "-n", str(ranks), *command]
        environment = dict(os.environ)
        if self.vector_path is not None:
            environment["BVSWEEP_ISA"] = self.vector_path
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )

    def run(self, *arguments, ranks=None):
        output = self.folder / f"{self.vector_path or 'result'}-{next(self._serial)}.h5"
        process = self.call("run", *arguments, "--output", output, ranks=ranks)
        assert process.returncode == 0, f"{shlex.join(process.args)}\n{process.stderr}"
        return Result(output, process)

    def refusal(self, *arguments, ranks=None):
        """The message for bad input, after checking everything else that a refusal promises."""
        before = self._contents()
        process = self.call(*arguments, ranks=ranks)
        assert process.returncode == 2, process.stderr
        assert process.stdout == ""
        assert self._contents() == before
        messages = lines_starting(ERROR, process.stderr)
        assert len(messages) == 1, process.stderr
        if ranks is None:  # a launcher adds remarks of its own
            assert process.stderr == messages[0] + "\n"
        return messages[0]

    def _contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}
