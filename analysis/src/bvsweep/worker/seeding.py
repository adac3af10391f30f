"""Make a fit depend on its seed alone: no generator, and no estimator, keeps an earlier state."""

import copy
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

_SEEDS = 2**31  # what every library accepts
_STRIDE = 0x9E3779B1  # odd, so that the seeds of one fit all differ
_PLAIN = frozenset({type(None), bool, int, float, str, bytes, np.ndarray})
_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)
_REUSED_GENERATOR = np.random.RandomState(0)


def seed_from(bits: int, position: int) -> int:
    """Position 0 is the user's `seed`, 1 and 2 are the global generators, then come the parts."""
    return (bits + position * _STRIDE) % _SEEDS


def seed_global_generators(bits: int) -> None:
    np.random.seed(seed_from(bits, 1))  # noqa: NPY002
    random.seed(seed_from(bits, 2))


def seed_parts(estimator: Any, bits: int) -> None:
    """Gives each `random_state` that is None a seed of its own, at any depth."""
    for position, part in enumerate(_parts(estimator), start=3):
        if isinstance(part, dict):
            if part.get("random_state", 0) is None:
                part["random_state"] = seed_from(bits, position)
        elif getattr(part, "random_state", 0) is None:
            part.random_state = seed_from(bits, position)
            if part is estimator and type(part).__module__.startswith("sklearn."):
                # From a number it would make this very generator, in a tenth of a short fit's time.
                _REUSED_GENERATOR.seed(part.random_state)
                part.random_state = _REUSED_GENERATOR


def share_a_part(first: object, second: object) -> bool:
    """Whether fitting or seeding one of these estimators could change the other."""
    held = {id(part) for part in _parts(first)}
    return any(id(part) in held for part in _parts(second))


def unfitted_copy(estimator: Any) -> Any:
    return copy.deepcopy(without_fit(estimator))


def without_fit(estimator: Any) -> Any:
    """The estimator itself, or scikit-learn's clone of it if it holds an earlier fit."""
    base = sys.modules.get("sklearn.base")
    if base is None or not isinstance(estimator, base.BaseEstimator):
        return estimator
    names = (name for part in _parts(estimator) for name in getattr(part, "__dict__", ()))
    is_fitted = any(name.endswith("_") and not name.startswith("_") for name in names)
    return base.clone(estimator) if is_fitted else estimator


def _parts(estimator: object) -> Iterator[Any]:
    """The estimator, and the estimators, splitters and generators within it, in a fixed order.

    This reads attributes, as `get_params` would take a tenth of a short fit, and would miss
    splitters and the estimators of other libraries.
    """
    waiting: list[Any] = [estimator]
    seen = set()
    while waiting:
        item = waiting.pop()
        if type(item) in _PLAIN or isinstance(item, type) or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, list | tuple):
            waiting.extend(item)
        elif isinstance(item, dict):
            if "random_state" in item:
                yield item
            waiting.extend(item.values())
        elif isinstance(item, _GENERATORS):
            yield item
        elif hasattr(item, "fit") or hasattr(item, "random_state"):
            yield item
            members = getattr(item, "__dict__", {}).values()
            waiting += [member for member in members if type(member) not in _PLAIN]
