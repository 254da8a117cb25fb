"""Reads the large 0/1 arrays of a JSON file in bulk, where `json` would make a Python object of every label."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.json_text import parse_json
from dimcalc.errors import InputError

_WORTH_IT = 2**16
_RUN_BYTES = 2**20
_SPELLINGS = {b".": [(b"1.0", b"1"), (b"0.0", b"0")], b"-": [(b"-1", b"-")], b"e": [(b"true", b"1"), (b"false", b"0")]}
"""Under a character that gives them away, the longer ways to write a label, each with a way of one character."""
_VALUES = bytes({ord("0"): 0, ord("1"): 1, ord("-"): 255}.get(byte, 2) for byte in range(256))
_LABEL_TEXT = rb"[-01truefals.,\s]"
_STRING_OR_LABELS = re.compile(
    rb'"(?:[^"\\]++|\\.)*+"?|(\[\s*+)\[(?=%b{16})|\[(?=%b{1000})' % (_LABEL_TEXT, _LABEL_TEXT)
)
"""A string, which is passed over; or the start of a table; or that of a row that is long enough to be worth it."""
_END_OF_ROW = re.compile(rb"\]")
_END_OF_TABLE = re.compile(rb"\]\s*+\]")


def parse_with_rows(data: bytes) -> Any:
    """Like `parse_json`, but a long row of labels, or a table of them, may come as an array."""
    if len(data) < _WORTH_IT or data.count(b",") * 32 < len(data) or b"NaN" in data or b"Infinity" in data:
        return parse_json(data)
    # Each array is cut out and replaced by NaN, for which the parser asks what the value is.
    pieces, arrays, done = [], [], 0
    for start, end, array in _arrays(data):
        pieces.append(data[done:start])
        arrays.append(array)
        done = end
    waiting = iter(arrays)
    with suppress(InputError):
        return parse_json(b"NaN".join([*pieces, data[done:]]), lambda _: next(waiting))
    # Only the text as it was written gives the right line and column for the message.
    return parse_json(data)


def _arrays(data: bytes) -> Iterator[tuple[int, int, NDArray[np.int8]]]:
    """The leading arrays of labels, with their spans. It stops at a long array of anything else."""
    end = 0
    while match := _STRING_OR_LABELS.search(data, end):
        start, end = match.span()
        if data[start] == ord("["):
            is_table = bool(match[1])
            if not (closing := (_END_OF_TABLE if is_table else _END_OF_ROW).search(data, end)):
                return
            if (table := _table(data, end - 1, closing.start() + 1)) is None:
                return
            end = closing.end()
            yield start, end, table if is_table else table[0]


def _table(data: bytes, start: int, end: int) -> NDArray[np.int8] | None:
    """The rows in data[start:end], if they are labels and equally long. Only a few at a time are copied."""
    labels, widths = bytearray(), set()
    while start < end:
        cut = data.find(b"[", start + _RUN_BYTES, end)
        text, start = (data[start:end] + b",", end) if cut < 0 else (data[start:cut], cut)
        if (rows := _rows(text)) is None:
            return None
        labels += rows.data
        widths.add(rows.shape[1])
    return np.frombuffer(labels, np.int8).reshape(-1, *widths) if len(widths) == 1 else None


def _rows(text: bytes) -> NDArray[np.int8] | None:
    """The labels of rows that each read like "[0, 1, 1],"."""
    if b"-" in text and text.count(b"-") != text.count(b"-1"):
        return None
    for sign, spellings in _SPELLINGS.items():
        for word, letter in spellings if sign in text else ():
            text = text.replace(word, letter)
    text = text.translate(None, b" \t\r\n")
    length = text.find(b"]") + 2
    if length % 2 or len(text) % length:
        return None
    rows = np.frombuffer(text, np.uint8).reshape(-1, length)
    if not (
        (rows[:, 0] == ord("[")).all()
        and (rows[:, 2:-2:2] == ord(",")).all()
        and (rows[:, -2] == ord("]")).all()
        and (rows[:, -1] == ord(",")).all()
    ):
        return None
    labels = np.frombuffer(rows[:, 1:-2:2].tobytes().translate(_VALUES), np.int8)
    return None if labels.max() > 1 else labels.reshape(len(rows), -1)
