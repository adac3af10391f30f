"""A checksum of a Python object that is the same in every session that defines it alike.

A pickle will not do. It holds the temporary name of a notebook cell, line numbers, a random
identifier for each class, and sets in an order that changes from one process to the next.
"""

import copyreg
import hashlib
import sys
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle

from bvsweep.worker.parts import captured
from bvsweep.worker.seeding import GLOBAL_GENERATORS

_LITERALS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes})
# What Python and pickling add to a class, or what tells only where it was written.
_CLASS_BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__doc__", "__slotnames__", "__firstlineno__", "_abc_impl"}
)


class Digest:
    def __init__(self, root: object) -> None:
        self._enclosing: dict[int, int] = {}
        self._definitions: dict[int, bytes] = {}
        self.text = self._of(root).hex()[:12]

    def _of(self, item: Any) -> bytes:
        if type(item) in _LITERALS:
            return _hashed(item if isinstance(item, bytes) else ascii(item).encode())
        if id(item) in self._definitions:
            return self._definitions[id(item)]
        if id(item) in self._enclosing:
            return _hashed(b"encloses itself at depth %d" % self._enclosing[id(item)])
        self._enclosing[id(item)] = len(self._enclosing)
        digests = [self._of(part) for part in self._parts(item)]
        del self._enclosing[id(item)]
        if isinstance(item, set | frozenset):
            digests.sort()
        digest = _hashed(b"".join([type(item).__name__.encode(), *digests]))
        if isinstance(item, type | FunctionType):
            self._definitions[id(item)] = digest
        return digest

    def _parts(self, item: Any) -> list[Any]:
        if type(item) in (list, tuple, set, frozenset):
            return list(item)
        if type(item) in (dict, MappingProxyType):
            return list(item.items())
        if isinstance(item, ModuleType):
            return [item.__name__]
        if isinstance(item, type | FunctionType) and _is_sent_by_name(item):
            return [item.__module__, item.__qualname__]
        if isinstance(item, type):
            members = sorted(set(vars(item)) - _CLASS_BOOKKEEPING)
            return [item.__name__, item.__bases__, *((name, vars(item)[name]) for name in members)]
        if isinstance(item, FunctionType):
            return [item.__code__, item.__defaults__, item.__kwdefaults__, *captured(item)]
        if isinstance(item, CodeType):
            counts = [item.co_argcount, item.co_kwonlyargcount]
            return [item.co_code, item.co_consts, item.co_names, item.co_varnames, *counts]
        if isinstance(item, cached_property):
            return [item.func]
        if any(item is generator for generator in GLOBAL_GENERATORS):
            return []  # the worker uses its own, which SciPy's distributions then refer to
        if (torch := sys.modules.get("torch")) and isinstance(item, torch.Tensor):
            values = item.detach().cpu()  # its pickle holds the address of its memory
            widened = values.double() if values.is_floating_point() else values
            return [str(item.dtype), item.requires_grad, widened.contiguous().numpy()]
        return _reduced(item)


def _hashed(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _is_sent_by_name(definition: type | FunctionType) -> bool:
    """The worker imports such a definition, and counts its module among the versions."""
    module = definition.__module__
    if module == "builtins":
        return True
    if module in ("__main__", *cloudpickle.list_registry_pickle_by_value()):
        return False
    found: object = sys.modules.get(module)
    for name in definition.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is definition


def _reduced(item: Any) -> list[Any]:
    """What pickling would rebuild `item` from."""
    reducers = {**copyreg.dispatch_table, **cloudpickle.CloudPickler.dispatch_table}
    reducer = reducers.get(type(item))
    recipe = reducer(item) if reducer else item.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]
