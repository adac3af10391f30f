"""Runs whole processes, and measures their wall time, processor time and memory."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timed:
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float  # which other work on the machine disturbs less


def vector_paths():
    """Those that this processor has, the widest first."""
    flags = Path("/proc/cpuinfo").read_text().split()
    wide = [path for path, flag in (("avx512", "avx512f"), ("avx2", "avx2")) if flag in flags]
    return [*wide, "baseline"]


def timed(command, environment=None, core=None):
    settings = {
        # A forced kernel would slow the NumPy peer down.
        **{name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")},
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        **(environment or {}),
    }
    pinning = [] if core is None else ["taskset", "-c", str(core)]
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time forks a small process; a child of this one would start out with Python's memory.
        measuring = ["time", "-f", "%M %U %S", "-o", usage.name]
        start = time.perf_counter()
        done = subprocess.run(
            [*measuring, *pinning, *map(str, command)],
            env=settings,
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
        kibibytes, user, system = map(float, usage.read().split())
        return Timed(seconds, kibibytes * 1.024e-3, done.stdout, user + system)
