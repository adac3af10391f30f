"""Which versions of which packages the user's code has loaded, or may load during a fit."""

import ast
import dis
import hashlib
import importlib.util
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, FunctionType

from bvsweep.worker.parts import is_installed, is_users, parts


class Sources:
    """The file of each module, by its name.

    `preloaded` are the modules that this Python loads at its start, whatever it is to run.
    `given` are the objects that came pickled, whose code is in no module.
    """

    def __init__(self, preloaded: Collection[str], given: object) -> None:
        self._ignored = {*preloaded, *sys.stdlib_module_names, "bvsweep", "cloudpickle"} - {"numpy"}
        self.files: dict[str, Path] = {}
        for name, module in sys.modules.copy().items():
            attributes = getattr(module, "__dict__", {})  # a lazy module would load on getattr
            if attributes.get("__name__") == name and attributes.get("__file__"):
                self._add(name, attributes["__file__"])
        for part in parts(given, through_code=True):
            if isinstance(part, FunctionType) and is_users(part.__module__):
                self._add_imports(part.__code__, part.__globals__.get("__package__"))

    def versions(self) -> list[str]:
        """As "python 3.12", "numpy 2.1.0". A module that is not installed counts by its source."""
        packages: dict[str, list[Path]] = {}
        for name, file in sorted(self.files.items()):
            packages.setdefault(name.partition(".")[0], []).append(file)
        versions = [f"{package} {_version(package, files)}" for package, files in packages.items()]
        return ["python {}.{}".format(*sys.version_info), *versions]

    def _add(self, name: str, file: str) -> None:
        package = name.partition(".")[0]
        is_hidden = package.startswith("_") and (package == "__main__" or is_installed(file))
        if name in self.files or package in self._ignored or is_hidden:
            return
        if is_installed(file) or file.startswith("/"):
            self.files[name] = Path(file)
        if file.endswith(".py") and not is_installed(file):
            with suppress(OSError, SyntaxError):
                parent = name if file.endswith("__init__.py") else name.rpartition(".")[0]
                code = compile(Path(file).read_bytes(), file, "exec")
                # What a loaded module imports outside its functions is loaded too.
                for part in code.co_consts if name in sys.modules else [code]:
                    if isinstance(part, CodeType):
                        self._add_imports(part, parent)

    def _add_imports(self, code: CodeType, package: str | None) -> None:
        """Finds them without running them, as some may never be meant to run."""
        for name in _imported_names(code):
            with suppress(ImportError, ValueError):
                for spec in _specs(importlib.util.resolve_name(name, package)):
                    if spec.has_location and spec.origin:
                        self._add(spec.name, spec.origin)


def _imported_names(code: CodeType) -> Iterator[str]:
    """What it may import: by a statement, or by a text for `import_module`."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for position, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, members = steps[position - 2].argval, steps[position - 1].argval
            yield (module := "." * level + step.argval)
            yield from (f"{module}{'.' * bool(step.argval)}{name}" for name in members or ())
    if not {"import_module", "__import__"}.isdisjoint(code.co_names):
        yield from (text for text in code.co_consts if isinstance(text, str))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imported_names(constant)


def _specs(name: str) -> Iterator[ModuleSpec]:
    """Of a, a.b and a.b.c, as far as they exist."""
    first, *others = name.split(".")
    spec = importlib.util.find_spec(first) if first.isidentifier() else None
    while spec:
        yield spec
        folders = spec.submodule_search_locations
        if not others or not folders:
            return
        spec = PathFinder.find_spec(f"{spec.name}.{others.pop(0)}", list(folders))


def _version(package: str, files: list[Path]) -> str:
    declared = getattr(sys.modules.get(package), "__version__", None)
    words = [declared] if isinstance(declared, str) else _distribution_versions(package)
    if not words or not is_installed(str(files[0])):
        words.append(f"source {_checksum(files)}")
    return " ".join(words)


def _distribution_versions(package: str) -> list[str]:
    from importlib import metadata  # slow to load, and most packages state their version

    names = [package]
    if package not in sys.modules:
        names += metadata.packages_distributions().get(package, ())
    return [found.version for name in names for found in metadata.distributions(name=name)][:1]


def _checksum(files: list[Path]) -> str:
    """Of the code, whatever its comments and layout."""
    checksum = hashlib.sha256()
    for file in filter(Path.is_file, files):
        content = file.read_bytes()
        if file.suffix == ".py":
            with suppress(SyntaxError):  # which a fit reports, if it does import the file
                content = ast.dump(ast.parse(content)).encode()
        checksum.update(content)
    return checksum.hexdigest()[:12]
