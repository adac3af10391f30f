"""What CMake says of missing libraries, and that each route asks for the same things."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
tomllib = pytest.importorskip("tomllib")


def project_of(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def listed_in(name):
    return {line.replace(" ", "") for line in re.findall(r"- (.+)", (ROOT / name).read_text())}


def test_every_route_installs_one_version():
    version = project_of(ROOT / "analysis")["version"]
    assert project_of(ROOT)["version"] == version
    assert f"  VERSION {version}\n" in (ROOT / "CMakeLists.txt").read_text()
    assert f"  version: {version}\n" in (ROOT / "recipe/recipe.yaml").read_text()


def test_every_route_gives_the_package_what_it_needs():
    alone, together = project_of(ROOT / "analysis"), project_of(ROOT)
    for key in ("name", "requires-python", "dependencies", "scripts"):
        assert together[key] == alone[key]
    needed = {need.replace("matplotlib", "matplotlib-base") for need in alone["dependencies"]}
    assert needed <= listed_in("environment.yml")
    assert needed <= listed_in("recipe/recipe.yaml")


@pytest.mark.slow
def test_cmake_names_all_that_is_missing_or_old_at_once_and_then_looks_again(tmp_path):
    def configure(*options):
        command = ["cmake", "-S", ROOT, "-B", tmp_path / "build", *options]
        return subprocess.run(command, capture_output=True, text=True)

    old = tmp_path / "old"
    for name, text in {
        "include/xsimd/config/xsimd_config.hpp": "#define XSIMD_VERSION_MAJOR 7\n"
        "#define XSIMD_VERSION_MINOR 6\n#define XSIMD_VERSION_PATCH 0\n",
        "lib/cmake/fmt/fmt-config.cmake": "",
        "lib/cmake/fmt/fmt-config-version.cmake": "set(PACKAGE_VERSION 7.1.3)",
    }.items():
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        (old / name).write_text(text)

    done = configure(f"-DCMAKE_PREFIX_PATH={old}", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON")
    assert done.returncode != 0
    assert done.stderr.count("CMake Error") == 1
    assert re.findall(r"^ {4,}(\S.+)", done.stderr, re.MULTILINE) == [
        "MPI 3.0 or later: not found (libopenmpi-dev)",
        "fmt 8.1 or later: found 7.1.3 (libfmt-dev)",
        "xsimd 8.1 or later: found 7.6.0 (libxsimd-dev)",
    ]

    done = configure("-UCMAKE_PREFIX_PATH", "-UCMAKE_DISABLE_FIND_PACKAGE_MPI")
    assert done.returncode == 0, done.stderr
