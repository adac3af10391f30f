"""Make every random number of a fit depend on the fit's seed alone."""

import importlib
import random
import sys
import zlib
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from bvsweep.worker.parts import GENERATORS, is_users, parts

#: Copies and pickles refer to these, as a copy would escape the seeding.
GLOBAL_GENERATORS: tuple[Any, ...] = (np.random.normal.__self__, random.random.__self__)  # type: ignore[attr-defined]

_SEEDS = 2**31  # what every library accepts
_STRIDE = 0x9E3779B1  # odd, so that the seeds of one fit all differ
_SEEDED_WITH_NONE = ("sklearn.", "xgboost.", "lightgbm.")  # they then use a global generator
_REUSED_GENERATOR = np.random.RandomState(0)


class Seed(int):
    """A seed in place of `random_state=None`. Each clone gets another, as clones of None differ."""

    copies = 0

    def __new__(cls, value: int, position: int = 0) -> "Seed":
        return super().__new__(cls, value)

    def __init__(self, value: int, position: int = 0) -> None:
        self.position = position  # of the part that it was first given to

    def __deepcopy__(self, memo: object) -> "Seed":
        self.copies += 1
        return Seed(random.Random(f"{self} {self.copies}").randrange(_SEEDS), self.position)


def seed_from(bits: int, position: int) -> int:
    """Position 0 is the user's `seed`, 1 and 2 are the global generators, then come the parts."""
    return (bits + position * _STRIDE) % _SEEDS


def draw_seed() -> int:
    return random.randrange(_SEEDS)


def global_generator(position: int) -> Any:
    return GLOBAL_GENERATORS[position]


def replace_entropy() -> None:
    """From now on `numpy.random.default_rng()` and its like start from the seeded `random`."""
    importlib.import_module("numpy.random.bit_generator").randbits = random.getrandbits  # type: ignore[attr-defined]


def seed_global_generators(bits: int) -> None:
    if keras := sys.modules.get("keras"):
        keras.utils.set_random_seed(seed_from(bits, -1))  # and so of its backend
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed_from(bits, -1))
    np.random.seed(seed_from(bits, 1))  # noqa: NPY002
    random.seed(seed_from(bits, 2))


def global_states() -> list[object]:
    """Something of each global generator that networks draw their weights from."""
    torch = sys.modules.get("torch")
    return [random.getstate(), *([torch.initial_seed()] if torch else [])]


def seed_parts(estimator: Any, bits: int, left_out: Collection[int]) -> None:
    """Gives each `random_state` that is None a seed of its own, at any depth."""
    for position, part in enumerate(parts(estimator), start=3):
        if position in left_out:
            continue
        seed = Seed(seed_from(bits, position), position)
        if isinstance(part, dict):
            if part.get("random_state", 0) is None:
                part["random_state"] = seed
        elif getattr(part, "random_state", 0) is None:
            part.random_state = seed
            if part is estimator and type(part).__module__.startswith("sklearn."):
                # From a number it would make this very generator, in a tenth of a short fit's time.
                _REUSED_GENERATOR.seed(seed)
                part.random_state = _REUSED_GENERATOR


def positions_handed_on(fitted: Any) -> set[int]:
    """Of the parts whose seed the fit has handed to several members of one class.

    With None, as the user wrote it, each member would have drawn its own numbers.
    """
    uses = Counter(
        (type(part), seed, seed.position)
        for part in parts(fitted)
        if isinstance(seed := getattr(part, "random_state", None), Seed)
        and (type(part).__module__.startswith(_SEEDED_WITH_NONE) or is_users(type(part).__module__))
    )
    return {position for (_, _, position), count in uses.items() if count > 1}


class LastingGenerators:
    """The user's generators that outlive a fit, such as a module's `rng`."""

    def __init__(self) -> None:
        self._found: dict[int, tuple[Any, int]] = {}

    def add(self, name: str, root: object) -> None:
        """Their seeds depend on `name`, and not on what was added before."""
        within = list(parts(root, through_code=True))
        chosen = [getattr(part, "__dict__", {}).get("random_state") for part in within]
        exempt = {id(generator) for generator in (*chosen, *GLOBAL_GENERATORS)}
        generators = (part for part in within if isinstance(part, GENERATORS))
        for number, generator in enumerate(generators):
            if id(generator) not in exempt:
                position = zlib.crc32(f"{name} {number}".encode())
                self._found.setdefault(id(generator), (generator, position))

    def seed(self, bits: int) -> None:
        for generator, position in self._found.values():
            seed = seed_from(bits, position)
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = type(generator.bit_generator)(seed).state
            else:
                generator.seed(seed)
