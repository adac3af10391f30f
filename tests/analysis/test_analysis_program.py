"""How the package finds the program, and starts it from a Python that itself uses MPI."""

import os
import re
import subprocess
import sys

import pytest

from bvsweep.program import find_program

AFTER_MPI_INIT = """
import ctypes, sys
import bvsweep
mpi = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
assert mpi.MPI_Init(None, None) == 0
print(*(bvsweep.run(K=1, lambda_=1, trials=300, ranks=ranks).attrs["ranks"] for ranks in (1, 2)))
assert mpi.MPI_Finalize() == 0
"""


def executable(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize("launcher", [[], ["mpirun", "-n", "1"]], ids=["alone", "as a rank"])
def test_a_python_that_has_started_mpi_runs_a_study(program, launcher):
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    library = re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", libraries)[1]
    done = subprocess.run(
        [*launcher, sys.executable, "-c", AFTER_MPI_INIT, library],
        env=os.environ | {"BVSWEEP_PROGRAM": program},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout.split()) == (0, ["1", "2"]), done.stderr


def test_the_program_installed_with_the_package_goes_before_the_path(tmp_path, monkeypatch):
    monkeypatch.delenv("BVSWEEP_PROGRAM", raising=False)
    executable(tmp_path / "elsewhere" / "bvsweep")
    monkeypatch.setenv("PATH", str(tmp_path / "elsewhere"))
    installed = executable(tmp_path / "bin" / "bvsweep")
    record = tmp_path / "lib" / "bvsweep-1.0.dist-info" / "RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("../bin/bvsweep,,\n")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    assert find_program() == installed
