"""Check a result's bytes before HDF5 sees them, since it can loop for ever on damaged ones.

A result ends in a seal: one line of text with the CRC-32 of all that comes before it. The files of
bvsweep 1.0 have none, and HDF5 cuts it off when it edits a file. Those are read unchecked.
"""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

from bvsweep.errors import FormatError

_OPENING = b"\nbvsweep crc32 "
_SIZE = len(_OPENING) + 9  # eight digits and a newline
# HDF5's signature, version 2, and addresses of eight bytes, of which the third is the file's end.
_SUPERBLOCK = b"\x89HDF\r\n\x1a\n\x02\x08"
_END_ADDRESS = slice(28, 36)
_PIECE = 1 << 18


def verify_seal(path: Path, stream: BinaryIO) -> None:
    """Raise `FormatError` if the seal is wrong or partly lost; otherwise rewind `stream`."""
    length = stream.seek(0, os.SEEK_END)
    stream.seek(max(0, length - _SIZE))
    tail = stream.read()
    stream.seek(0)
    if tail.startswith(_OPENING):
        if tail != _seal_due_to(stream, length - _SIZE):
            raise FormatError(
                f"{path} is damaged or truncated: its bytes have changed since bvsweep wrote it"
            )
    elif (superblock := stream.read(_END_ADDRESS.stop)).startswith(_SUPERBLOCK):
        surplus = length - int.from_bytes(superblock[_END_ADDRESS], "little")
        if 0 < surplus <= _SIZE:
            raise FormatError(f"{path} is damaged or truncated: the checksum at its end is lost")
    stream.seek(0)


def _seal_due_to(stream: BinaryIO, length: int) -> bytes:
    checksum = 0
    for offset in range(0, length, _PIECE):
        checksum = zlib.crc32(stream.read(min(_PIECE, length - offset)), checksum)
    return _OPENING + b"%08x\n" % checksum
