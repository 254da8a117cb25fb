"""Reading a file's bytes and text, from a path or standard input, gzipped or not."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from dimcalc.classes.sizes import MAX_BYTES
from dimcalc.errors import InputError
from dimcalc.files import StrPath

_CHUNK = 2**24


@contextmanager
def located(place: StrPath) -> Iterator[None]:
    """Puts the name of a file, or of another place, before the message of any bad input inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{'standard input' if place == '-' else place}: {error}") from None


def read_bytes(path: StrPath) -> bytes:
    """The content of a file, or of standard input for "-", unpacked if it is gzipped."""
    try:
        if path == "-":
            data = _read(sys.stdin.buffer)
        else:
            with open(path, "rb") as stream:
                _check_length(length := os.fstat(stream.fileno()).st_size)
                data = stream.read() if length else _read(stream)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    return _unpacked(data) if data.startswith(b"\x1f\x8b") else data


def decode(data: bytes) -> str:
    """The text of a file."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file with the encoding UTF-8") from None


def unix_lines(data: bytes) -> bytes:
    """The text with a plain newline at the end of each line."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _unpacked(data: bytes) -> bytes:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            if len(start := stream.read(_CHUNK)) < _CHUNK:
                return start
            # Measuring first keeps a file that is refused out of memory.
            _check_length(length := stream.seek(MAX_BYTES + 1))
            stream.rewind()
            return stream.read(length)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is cut off or damaged: {error}") from None


def _read(stream: IO[bytes]) -> bytes:
    kept = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        _check_length(kept.tell() + len(chunk))
        kept.write(chunk)
    return kept.getvalue()


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise InputError(f"the file is too large: the limit is {MAX_BYTES >> 30} GiB, after any unpacking")
