"""Collect the warnings of the user's code, for the program to count and print once."""

import re
import warnings
from typing import Any

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w|\.\d)")
_LONGEST = 400
_MOST_KINDS = 20


class Notices:
    def __init__(self) -> None:
        self._pending: dict[str, None] = {}
        self._counted: list[str] = []
        self._step = 0
        self._kinds: set[str] = set()
        warnings.showwarning = self._record
        # Last in line, so that what Python or the user ignores stays ignored.
        warnings.simplefilter("always", append=True)

    def end_fit(self) -> None:
        """A warning counts once in each fit."""
        self._counted += [f"{self._step} {text}" for text in self._pending]
        self._pending.clear()
        self._step += 1

    def forget_fit(self) -> None:
        """For an attempt that does not count."""
        self._pending.clear()

    def take(self) -> str:
        """The warnings since the last call, one to a line, each after the number of its fit."""
        self.end_fit()
        lines = "\n".join(self._counted)
        self._counted.clear()
        self._step = 0
        return lines

    def _record(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        # A number such as a duality gap would make each fit's warning a new one.
        text = _NUMBER.sub("#", " ".join(str(message).split()))
        text = f"{category.__name__}: {text[:_LONGEST]}{'...' if len(text) > _LONGEST else ''}"
        if len(self._kinds) < _MOST_KINDS:
            self._kinds.add(text)
        self._pending[text if text in self._kinds else "warnings of still other kinds"] = None
