"""Strict JSON, for class files and certificates."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from dimcalc.classes.names import shown
from dimcalc.classes.sizes import MAX_NESTING, MAX_SIDE, check_size
from dimcalc.classes.text import decode, located, read_bytes
from dimcalc.errors import InputError
from dimcalc.files import StrPath


def read_json(path: StrPath) -> Any:
    """The value in a JSON file. Raises InputError, naming the file, also for a repeated key or deep nesting."""
    with located(path):
        return parse_json(read_bytes(path))


def parse_json(data: bytes, constant: Callable[[str], Any] = float) -> Any:
    """The value of JSON text. `constant` gives the value of NaN and Infinity."""
    text = decode(data)
    if not text or text.isspace():
        raise InputError("the file is empty")
    check_size("lists and objects", brackets := text.count("[") + text.count("{"), 2 * MAX_SIDE)
    if brackets > MAX_NESTING and _nesting(data) > MAX_NESTING:
        raise InputError(f"the JSON is nested too deeply: the limit is {MAX_NESTING} levels")
    try:
        return json.loads(text, object_pairs_hook=_object, parse_constant=constant)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut off" if cut_off else f"not valid JSON ({error.msg.removesuffix(' at')})"
        raise InputError(f"line {error.lineno}, column {error.colno}: {cause}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number in the JSON has too many digits") from None


def _nesting(data: bytes) -> int:
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, bytes(byte for byte in range(256) if byte not in b'[]{}"')), np.uint8)
    outside = ~np.logical_xor.accumulate(marks == ord('"')) & (marks != ord('"'))
    opens = (marks == ord("[")) | (marks == ord("{"))
    return int((2 * opens[outside].view(np.int8) - 1).cumsum(dtype=np.int32).max(initial=0))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {shown(key)} is repeated")
    return members
