"""Splits delimited text into rows of cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from dimcalc.errors import InputError

_LONG_LINE = 64


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str], bytes]]:
    """Each row, with the line on which it starts.

    A long row that has only 0 and 1 after its first cell comes as that cell and a bit string, which is far quicker.
    """
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    dialect = csv.reader([], delimiter=delimiter, skipinitialspace=True).dialect
    start = 1
    for line in lines:
        if len(line) > _LONG_LINE and (row := _name_and_bits(line.rstrip("\n"), delimiter)):
            yield start, *row
            start += 1
            continue
        reader = csv.reader(chain([line], lines), dialect)  # A quoted cell may go on in the next lines.
        try:
            yield start, next(reader), b""
        except csv.Error as error:
            raise InputError(f"line {start}: {error}; is a quote left open?") from None
        start += reader.line_num


def _name_and_bits(line: str, delimiter: str) -> tuple[list[str], bytes] | None:
    """The first cell and the bit string of a line like "frog,0,1,1"."""
    first, _, rest = line.partition(delimiter)
    bits = rest[::2].encode()
    if not bits or rest[1::2] != delimiter * (len(bits) - 1) or bits.translate(None, b"01"):
        return None
    plain = re.fullmatch(r'"([^"]*)"|([^"]+)', first)
    return ([plain[1] or plain[2] or ""], bits) if plain else None
