"""Which versions of which packages the user's code has loaded."""

import ast
import hashlib
import site
import sys
from collections.abc import Collection
from pathlib import Path


def loaded_versions(preloaded: Collection[str]) -> str:
    """As "python 3.12, numpy 2.1.0, ...". A module that is not installed counts by its source.

    `preloaded` are the modules that this Python loads at its start, whatever it is to run.
    """
    ignored = {*preloaded, *sys.stdlib_module_names, "bvsweep", "cloudpickle"} - {"numpy"}
    sources: dict[str, list[Path]] = {}
    for name, module in sorted(sys.modules.copy().items()):
        package = name.partition(".")[0]
        attributes = getattr(module, "__dict__", {})  # a lazy module would load on getattr
        is_own_name = attributes.get("__name__") == name and not package.startswith("_")
        if package not in ignored and is_own_name and attributes.get("__file__"):
            sources.setdefault(package, []).append(Path(attributes["__file__"]))
    versions = [f"{package} {_version(package, files)}" for package, files in sources.items()]
    return ", ".join(["python {}.{}".format(*sys.version_info), *versions])


def _version(package: str, files: list[Path]) -> str:
    declared = getattr(sys.modules.get(package), "__version__", None)
    words = [declared] if isinstance(declared, str) else _distribution_versions(package)
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    if not words or not any(files[0].is_relative_to(folder) for folder in folders):
        words.append(f"source {_checksum(files)}")
    return " ".join(words)


def _distribution_versions(package: str) -> list[str]:
    from importlib import metadata  # slow to load, and most packages state their version

    return [found.version for found in metadata.distributions(name=package)][:1]


def _checksum(files: list[Path]) -> str:
    """Of the code, whatever its comments and layout."""
    checksum = hashlib.sha256()
    for file in filter(Path.is_file, files):
        content = file.read_bytes()
        checksum.update(ast.dump(ast.parse(content)).encode() if file.suffix == ".py" else content)
    return checksum.hexdigest()[:12]
