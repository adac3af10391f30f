"""What an estimator is made of, and what its code can reach."""

import dis
import functools
import random
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np
from numpy.typing import NDArray

GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)

_PLAIN = frozenset({type(None), bool, int, float, str, bytes, np.ndarray})
_CODE = (type, FunctionType, MethodType, BuiltinMethodType, ModuleType, functools.partial)
_INSTALLED = tuple(
    f"{folder}/"
    for folder in (
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("stdlib"),
    )
)


def parts(root: object, through_code: bool = False) -> Iterator[Any]:
    """The estimators, splitters, networks and generators within `root`, in a fixed order.

    `through_code` adds the user's functions, classes and modules, and all that they refer to.

    This reads attributes, as `get_params` would take a tenth of a short fit, and would miss
    splitters and the estimators of other libraries.
    """
    waiting: list[Any] = [root]
    seen = {}  # holds the items too, so that no id is used again
    while waiting:
        item = waiting.pop()
        kind = type(item)
        if kind in _PLAIN or id(item) in seen:
            continue
        seen[id(item)] = item
        if isinstance(item, list | tuple):
            waiting.extend(item)
        elif isinstance(item, dict):
            if "random_state" in item:
                yield item
            waiting.extend(item.values())
        elif isinstance(item, _CODE):
            if through_code:
                yield item
                waiting.extend(_referred_to(item))
        elif isinstance(item, GENERATORS) or is_network(item):
            yield item
        elif _holds_parts(item):
            yield item
            members = getattr(item, "__dict__", {}).values()
            waiting += [member for member in members if type(member) not in _PLAIN]
            if through_code:
                waiting.append(kind)


def _holds_parts(item: object) -> bool:
    kind = type(item)
    if hasattr(kind, "fit"):
        return kind.__name__ != "FrozenEstimator"  # scikit-learn's mark for what stays as it is
    return (
        "random_state" in getattr(item, "__dict__", ())
        or kind is SimpleNamespace
        or is_users(kind.__module__)
        or hasattr(kind, "random_state")
    )


def _referred_to(code: Any) -> Iterator[Any]:
    if isinstance(code, functools.partial):
        yield from (code.func, code.args, code.keywords)
    elif isinstance(code, MethodType | BuiltinMethodType):
        yield from (code.__self__, getattr(code, "__func__", None))
    elif isinstance(code, FunctionType):
        yield getattr(code, "__wrapped__", None)
        if is_users(code.__module__):
            yield from (code.__defaults__, code.__kwdefaults__, *captured(code))
    elif isinstance(code, ModuleType):
        if is_users(code.__name__):
            yield [value for name, value in vars(code).items() if not name.startswith("__")]
    elif is_users(code.__module__):
        yield code.__bases__
        for member in vars(code).values():
            yield member.__func__ if isinstance(member, staticmethod | classmethod) else member


def captured(function: FunctionType) -> Iterator[Any]:
    """The values of its closure, then the name and value of each global variable that it reads."""
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            yield cell.cell_contents
    for name in sorted(set(global_names(function.__code__)) & function.__globals__.keys()):
        yield name, function.__globals__[name]


def global_names(code: CodeType, action: str = "LOAD") -> Iterator[str]:
    """The global names that `code` loads or stores, also within its own functions."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in (f"{action}_NAME", f"{action}_GLOBAL"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from global_names(instruction.argval, action)


@functools.cache
def is_users(module: str | None) -> bool:
    """Whether a module is the user's own code: a notebook's, or a file that is not installed."""
    package = (module or "__main__").partition(".")[0]
    if package == "bvsweep" or package in sys.builtin_module_names:
        return False
    file = getattr(sys.modules.get(module or ""), "__dict__", {}).get("__file__")
    if file is None:
        return package not in sys.stdlib_module_names and (
            package in (module, "__main__") or is_users(package)
        )
    return not is_installed(file)


def is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED)


def is_network(item: object) -> bool:
    """Whether it is a PyTorch module, or a Keras model or layer."""
    return _is_network_class(type(item))  # type: ignore[arg-type]


@functools.cache
def _is_network_class(kind: type) -> bool:
    bases = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
    return not bases.isdisjoint({("torch", "Module"), ("keras", "Layer")})


def trainable_weights(network: Any) -> list[Any]:
    if hasattr(type(network), "trainable_weights"):
        return list(network.trainable_weights)
    return [weights for weights in network.parameters() if weights.requires_grad]


def can_train(network: Any) -> bool:
    """A Keras model has no weights before it is built, but the seeds of them are already fixed."""
    is_unbuilt = not getattr(network, "built", True) and network.trainable
    return is_unbuilt or bool(trainable_weights(network))


def weight_values(network: Any) -> NDArray[Any]:
    """Its trainable weights in one vector. PyTorch's lazy layers have none yet."""
    arrays = [
        (weights.detach().cpu().double() if hasattr(weights, "grad") else weights).numpy().ravel()
        for weights in trainable_weights(network)
        if not hasattr(weights, "materialize")
    ]
    return np.concatenate([np.empty(0), *arrays])
