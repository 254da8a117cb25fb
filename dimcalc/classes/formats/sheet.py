"""Delimited text as a grid of cells, without what spreadsheets put around a table."""

import csv
import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.sizes import MAX_SIDE, check_size
from dimcalc.classes.text import decode
from dimcalc.errors import InputError

MAX_SHEET_CELLS = 2**28
"""Of a table in a text file."""

_SAMPLE = 2**16
_WORDS = {"true": 1, "false": 0, "yes": 1, "no": 0, "y": 1, "n": 0}
_MISSING = {"", "?", "na", "n/a", "nan", "null", "none", "<na>", "#n/a", "-", "."}
_LABEL = re.compile(r"[-+]?[01](?:\.0*|,00?)?(?:e[-+]?0+)?")
_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|inf)")
_INDEX_HEADING = re.compile(r"|#|(?:.*[ _.])?(?:id|name)|index|row|concept|hypothesis|unnamed: 0")


class Kind(IntEnum):
    """What a cell holds. A label is also its value."""

    MINUS = -1
    ZERO = 0
    ONE = 1
    NUMBER = 2
    MISSING = 3
    TEXT = 4


def folded(cell: str) -> str:
    """A cell in the one spelling in which it is compared."""
    return cell.strip().lower().replace("\N{MINUS SIGN}", "-")


def kind_of(cell: str) -> Kind:
    """Classifies a cell."""
    if (cell := folded(cell)) in _WORDS:
        return Kind(_WORDS[cell])
    if _LABEL.fullmatch(cell):
        return Kind(int(float(cell.replace(",", "."))))
    return Kind.MISSING if cell in _MISSING else Kind.NUMBER if _NUMBER.fullmatch(cell) else Kind.TEXT


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether cells read 0, 1, 2, … or 1, 2, 3, …, as default names do."""
    return any(all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1))


def is_index_heading(cell: str) -> bool:
    """Whether a heading says that its column names the rows."""
    return bool(_INDEX_HEADING.fullmatch(cell.lower()))


@dataclass(frozen=True)
class Sheet:
    """The cell in row r and column c is words[cells[r, c]]. Word 0 is the empty one."""

    words: list[str]
    word_kinds: NDArray[np.int8]
    cells: NDArray[np.int32]
    lines: NDArray[np.intp]
    """The line in the file of each row."""
    positions: list[int]
    """The place in the file of each column, from 1."""
    notes: list[str]

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        """The `Kind` of each cell."""
        return self.word_kinds[self.cells]

    def texts(self, rows: int | slice, columns: int | slice = slice(None)) -> list[str]:
        """The cells of part of a row or a column."""
        return [self.words[word] for word in self.cells[rows, columns].tolist()]


def read_sheet(data: bytes) -> Sheet:
    """Reads text that is split by commas, semicolons, tabs, bars or spaces. Titles and empty rows and columns go."""
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    if stated := re.match(r"sep=([^\n\" ])\n", text):
        text = text[stated.end() - 1 :]
    delimiter = stated[1] if stated else _delimiter(text)
    numbering: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    flat, shapes = array("i"), array("q")
    for line, row in _rows(text, delimiter):
        length = len(row)
        while row and not row[-1].strip():
            row.pop()
        if row and not (len(row) == 1 and row[0].startswith("#")):
            check_size("cells in a text table", len(flat) + len(row), MAX_SHEET_CELLS)
            check_size("rows", len(shapes) // 4, MAX_SIDE)
            shapes.extend((line, length, len(row), len(flat)))
            flat.fromlist([*map(numbering.__getitem__, row)])
    if not shapes:
        raise InputError("the file has no rows")
    words = [*map(str.strip, numbering)]
    kinds, cells = np.array([*map(kind_of, words)], np.int8), np.frombuffer(flat, np.int32)
    if "" in words[1:]:
        cells = cells * np.array([*map(bool, words)])[cells]
    return _grid(words, kinds, cells, np.frombuffer(shapes, np.int64).reshape(-1, 4).copy())


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    # Stripping lets a quoted cell be followed by spaces at the end of a line.
    stripped = (line.rstrip(" \n") + "\n" for line in lines)
    reader = csv.reader(stripped, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"line {start}: {error}; is a quote left open?") from None


def _delimiter(text: str) -> str:
    """The delimiter that makes the largest share of the cells numbers or labels."""
    sample = text[: text.find("\n", _SAMPLE) + 1 or None]
    sample = "\n".join(line[:2000] for line in sample.split("\n")[:100] + text.rstrip()[-2000:].split("\n")[1:][-5:])

    def share(delimiter: str) -> float:
        rows = [row for _, row in _rows(sample, delimiter, strict=False)]
        values = sum(kind_of(cell) <= Kind.NUMBER for row in rows if len(row) > 1 for cell in row[:30])
        return values / max(1, sum(bool(cell.strip()) for row in rows for cell in row[:30]))

    shares = {delimiter: share(delimiter) for delimiter in "\t;|, " if delimiter in sample}
    return max(shares, key=shares.__getitem__) if any(shares.values()) else next(iter(shares.keys() & ";"), ",")


def _grid(words: list[str], kinds: NDArray[np.int8], flat: NDArray[np.int32], shapes: NDArray[np.int64]) -> Sheet:
    """`shapes` has each row's line, its cells with and without empty ones at the end, and its start in `flat`."""
    lines, lengths, extents, starts = shapes.T
    usual = int(np.sort(extents)[len(extents) // 2] if len(extents) > 8 else extents[-1])

    def is_text(row: int) -> bool:
        filled = [word for word in flat[starts[row] : starts[row] + extents[row]].tolist() if word]
        return bool(kinds[filled[0]] == Kind.TEXT and not np.isin(kinds[filled], (-1, 0, 1, Kind.MISSING)).any())

    def is_short_header(row: int) -> bool:
        """R and pandas leave out the heading of the column of row names."""
        below = kinds[flat[starts[row + 1] : starts[row + 1] + extents[row + 1]]]
        names = flat[starts[row + 1 : row + 50]]
        named = len({*names.tolist()}) == len(names) and (kinds[names] > Kind.ONE).any()
        return bool(lengths[row] == usual - 1 > 1 and named and (below[1:] <= Kind.NUMBER).any())

    top = 0
    while top + 1 < len(lines) and extents[top] != usual and is_text(top) and not is_short_header(top):
        top += 1
    notes = [f"Line {line} was skipped as a title." for line in lines[: min(top, 1)]]
    if top > 1:
        notes = [f"Lines {lines[0]} to {lines[top - 1]} were skipped as a title."]
    shifted = top + 1 < len(lines) and kinds[flat[starts[top]]] == Kind.TEXT and is_short_header(top)
    flat, (lines, lengths, extents, starts) = flat[starts[top] :], shapes[top:].T
    if shifted:
        flat, lengths[0], extents[0] = np.insert(flat, 0, 0), lengths[0] + 1, extents[0] + 1
    width = int(extents.max())
    if (lengths < width).any():
        odd, other = int((lengths < width).argmax()), int(extents.argmax())
        odd, other = (other, odd) if width > usual and other > odd else (odd, other)
        raise InputError(f"line {lines[odd]} has {lengths[odd]} cells, but line {lines[other]} has {lengths[other]}")
    check_size("cells in a text table", len(lines) * width, MAX_SHEET_CELLS)
    if len(flat) == len(lines) * width:
        cells = flat.reshape(-1, width)
    else:
        cells = np.zeros((len(lines), width), np.int32)
        cells[np.arange(width) < extents[:, None]] = flat
    used = np.flatnonzero(cells.any(axis=0))
    return Sheet(words, kinds, cells if len(used) == width else cells[:, used], lines, (used + 1).tolist(), notes)
