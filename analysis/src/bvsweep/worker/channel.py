"""Messages to and from the program: a count of parts, their lengths, and their bytes."""

import socket
import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_WORD = 8


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._reader = self._socket.makefile("rb", buffering=1 << 16)

    def receive(self) -> list[bytes]:
        """The parts of the next request, or none once the program has hung up."""
        head = self._reader.read(_WORD)
        if not head:
            return []
        (count,) = struct.unpack("Q", head)
        lengths = struct.unpack(f"{count}Q", self._reader.read(_WORD * count))
        return [self._reader.read(length) for length in lengths]

    def send(self, parts: Sequence[bytes]) -> None:
        head = struct.pack(f"{len(parts) + 1}Q", len(parts), *map(len, parts))
        self._socket.sendall(b"".join([head, *parts]))


def as_part(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def as_rows(part: bytes, dimension: int) -> Array:
    """A read-only view with one point to a row. The program stores one input after another."""
    return np.frombuffer(part).reshape(dimension, -1).T
