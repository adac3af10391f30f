"""Check that each source and header of the program compiles by itself.

Usage: compile_alone.py BUILD, where BUILD is a folder that CMake has configured.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)


def sources_and_compilers(build: Path) -> dict[Path, list[str]]:
    """The words that compile each source, taken from the unit that it is part of."""
    found: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        words = shlex.split(entry["command"])
        members = INCLUDE.findall(unit.read_text()) if unit.parent.name == "Unity" else [unit]
        for source in map(Path, members):
            if source.is_relative_to(ROOT / "src"):
                found.setdefault(source, words[: words.index("-o")])  # one vector path is enough
    return found


def headers_and_compilers(sources: dict[Path, list[str]]) -> dict[Path, list[str]]:
    """Each header goes with a source that uses it. One that a source begins with needs no check."""
    found: dict[Path, list[str]] = {}
    leading = set()
    waiting = list(sources.items())
    for file, compiler in waiting:
        for position, name in enumerate(INCLUDE.findall(file.read_text())):
            for header in (ROOT / "include" / name, file.parent / name):
                if header.is_file() and header not in found:
                    found[header] = compiler
                    waiting.append((header, compiler))
                if position == 0:
                    leading.add(header)
    return {header: compiler for header, compiler in found.items() if header not in leading}


def compiles(file: Path, compiler: list[str]) -> bool:
    command = [*compiler, "-fsyntax-only", "-w", "-x", "c++", str(file)]
    return subprocess.run(command).returncode == 0


def main(build: str) -> None:
    files = sources_and_compilers(Path(build))
    files |= headers_and_compilers(files)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = pool.map(compiles, files, files.values())
    if failed := [str(file) for file, good in zip(files, passed, strict=True) if not good]:
        sys.exit(f"These do not compile alone: {' '.join(failed)}")
    print(f"All {len(files)} files compile alone.")


if __name__ == "__main__":
    main(*sys.argv[1:])
