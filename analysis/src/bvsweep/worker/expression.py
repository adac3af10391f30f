"""The text of --estimator and of --truth python:, with the modules that its dotted names import."""

import ast
import builtins
import difflib
import importlib
import re
import sys
from collections.abc import Collection, Mapping
from types import ModuleType
from typing import Any

from bvsweep.worker.failures import Mistake
from bvsweep.worker.parts import global_names

_ALIASES = {"np": "numpy"}


class Expression:
    """Checks `text` and imports its modules. `defined` are the names that `evaluate` is given."""

    def __init__(self, text: str, defined: Collection[str] = ()) -> None:
        tree = _parse(text.strip())
        self._code = compile(tree, "<expression>", "eval")
        free = set(global_names(self._code)) - set(global_names(self._code, "STORE"))
        self.uses = free & set(defined)
        others = free - self.uses - set(vars(builtins))
        dotted = [parts for node in ast.walk(tree) if (parts := _dotted_name(node))]
        if undefined := others - {parts[0] for parts in dotted}:
            known = f"the defined names are {', '.join(defined)}, and " if defined else ""
            raise Mistake(
                f"the name '{min(undefined)}' is not defined; {known}a class or function needs "
                "its module, as in sklearn.svm.SVR or numpy.sin"
            )
        self._modules = {parts[0]: _import(*parts) for parts in dotted if parts[0] in others}

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        return eval(self._code, {**self._modules, **values})


def _parse(text: str) -> ast.Expression:
    try:
        return ast.parse(text, "<expression>", "eval")
    except SyntaxError as error:
        place = f" at character {error.offset}" if error.offset else ""
        means_penalty = re.search(r"\blambda\s*(?:[^\w\s:]|$)", text)
        hint = "; the penalty is spelled lambda_" if means_penalty else ""
        raise Mistake(f"it is not a Python expression: {error.msg}{place}{hint}") from None


def _dotted_name(node: ast.AST) -> list[str]:
    """["a", "b", "c"] for `a.b.c`, and nothing for any other node."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.insert(0, node.attr)
        node = node.value
    return [node.id, *parts] if parts and isinstance(node, ast.Name) else []


def _import(first: str, *attributes: str) -> ModuleType:
    """Imports as much of a dotted name as is a module, and returns its first part."""
    root = _module_named(_ALIASES.get(first, first))
    if root is None:
        raise Mistake(
            f"there is no module '{first}' in the study's folder, the current folder or the "
            f"packages of {sys.executable}; install it, or choose another Python with --python"
        )
    found: object = root
    for name in attributes:
        if not isinstance(found, ModuleType):
            break
        if not hasattr(found, name) and _module_named(f"{found.__name__}.{name}") is None:
            near = difflib.get_close_matches(name, dir(found), 1)
            hint = f"did you mean '{near[0]}'?" if near else f"it is {found!r}"
            raise Mistake(f"the module {found.__name__} has no '{name}'; {hint}")
        found = getattr(found, name)
    return root


def _module_named(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:  # the module is there, but imports one that is not
            raise
        return None
