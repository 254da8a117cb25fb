"""Burmeister's format for a formal context."""

import re

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.words import check_count, plain_lines
from dimcalc.classes.names import shown
from dimcalc.errors import InputError

_BITS = str.maketrans("Xx.", "110")


def read_context(data: bytes, reading: Reading) -> ConceptClass:
    """Reads B, perhaps a title, two counts, the names of the objects and the attributes, and rows of X and dots."""
    every_line = enumerate(map(str.strip, plain_lines(data, "").decode().split("\n")))
    filled = [(number, line) for number, line in every_line if line]
    if not filled or filled[0][1].upper() != "B":
        raise InputError("line 1: a formal context starts with a line that has just the letter B")
    # A title may itself be a number, so the counts are those that fit the file.
    headers = [(start + 2, *sizes) for start in (1, 2) if (sizes := _counts(filled[start : start + 2]))]
    if not headers:
        raise InputError("lines 3 and 4 must have the number of objects and the number of attributes")
    start, m, n = min(headers, key=lambda header: abs(header[0] + _length(*header[1:]) - len(filled)))
    check_count("names and rows", _length(m, n), len(filled) - start)
    names, rows = [line for _, line in filled[start : start + m + n]], filled[start + m + n :]
    for number, row in rows:
        if wrong := re.search("[^Xx.]", row):
            raise InputError(f"line {number}, column {wrong.start() + 1}: {shown(wrong[0])} is neither X nor a dot")
        if len(row) != n:
            raise InputError(f"line {number} has {len(row)} marks, but there are {n} attributes")
    table = [row.translate(_BITS) for _, row in rows] if n else [""] * m
    return ConceptClass(table, names[m:], names[:m], notes=["The concepts are the objects of the context."])


def _counts(lines: list[tuple[int, str]]) -> tuple[int, int] | None:
    match = re.fullmatch(r"(\d{1,18}) (\d{1,18})", " ".join(line for _, line in lines))
    return (int(match[1]), int(match[2])) if match and len(lines) == 2 else None


def _length(objects: int, attributes: int) -> int:
    """The lines after the header that are not blank."""
    return objects + attributes + (objects if attributes else 0)
