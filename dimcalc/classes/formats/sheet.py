"""Delimited text as a grid of cells, without what spreadsheets put around a table."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.formats.delimited import split_rows
from dimcalc.classes.sizes import MAX_SIDE, check_size
from dimcalc.classes.text import decode, unix_lines
from dimcalc.errors import InputError

MAX_SHEET_CELLS = 2**28
"""Of a table in a text file."""
MAX_TITLE_ROWS = 100

_WORDS = {"true": 1, "false": 0, "yes": 1, "no": 0, "y": 1, "n": 0}
_MISSING = {"", "?", "na", "n/a", "nan", "null", "<na>", "#n/a", "-", "."}
_LABEL = re.compile(r"[-+]?[01](?:\.0*|,00?)?(?:e[-+]?0+)?")
_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*|,\d+)?|\.\d+)(?:e[-+]?\d+)?|inf)")
_INDEX_HEADING = re.compile(r"|#|(?:.*[ _.])?(?:id|name)|index|row|concept|hypothesis|unnamed: 0")
_FIRST_WORDS = {"": 0, "0": 1, "1": 2}
_WORD_OF_BIT = bytes.maketrans(b"01", b"\1\2")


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

    def spelt_below(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        """For each column, whether a label below the first row is spelt in a way that passes a test."""
        labels = np.flatnonzero(self.word_kinds <= Kind.ONE).tolist()
        return np.logical_or.reduce(np.isin(self.cells[1:], [word for word in labels if test(self.words[word])]))


def read_sheet(data: bytes) -> Sheet:
    """Reads text that is split by commas, semicolons, tabs, bars or spaces. Titles, empty rows and margins go."""
    text = decode(unix_lines(data))
    if stated := re.match(r"sep=([^\n\" ])\n", text):
        text = text[stated.end() - 1 :]
    delimiter = stated[1] if stated else _delimiter(text)
    check_size("lines", line_ends := text.count("\n"), 2 * MAX_SIDE)
    check_size("cells in a text table", text.count(delimiter) + line_ends, MAX_SHEET_CELLS)
    numbering: dict[str, int] = defaultdict(count(len(_FIRST_WORDS)).__next__, _FIRST_WORDS)
    flat, shapes = array("i"), array("q")
    for line, row, bits in split_rows(text, delimiter):
        if bits:
            shapes.extend((line, 1 + len(bits), 1 + len(bits), len(flat)))
            flat.append(numbering[row[0]])
            flat.frombytes(np.frombuffer(bits.translate(_WORD_OF_BIT), np.uint8).astype(np.int32).tobytes())
            continue
        length = len(row)
        while row and not row[-1].strip():
            row.pop()
        if row and not (len(row) == 1 and row[0].startswith("# ")):
            shapes.extend((line, length, len(row), len(flat)))
            flat.fromlist([*map(numbering.__getitem__, row)])
    if not shapes:
        raise InputError("the file has no rows")
    words = [*map(str.strip, numbering)]
    kinds, cells = np.array([*map(kind_of, words)], np.int8), np.frombuffer(flat, np.int32)
    if "" in words[1:]:
        cells = cells * np.array([*map(bool, words)])[cells]
    rows = _Rows(kinds, cells, *np.frombuffer(shapes, np.int64).reshape(-1, 4).T)
    top, lines = rows.title_rows(), rows.lines
    notes = [f"Line {lines[0]} was skipped as a title."] if top == 1 else []
    notes += [f"Lines {lines[0]} to {lines[top - 1]} were skipped as a title."] if top > 1 else []
    grid = rows.grid(top)
    margin = int(grid.any(axis=0).argmax())
    return Sheet(words, kinds, grid[:, margin:], lines[top:], [*range(margin + 1, grid.shape[1] + 1)], notes)


def _delimiter(text: str) -> str:
    """The delimiter that makes the largest share of the cells in the first lines numbers or labels."""
    sample = [line[0][:500] for line in islice(re.finditer(r"[^\s,;].*", text), 100)]

    def share(delimiter: str) -> float:
        split = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in sample)
        rows = [[cell for cell in row if cell] for row in split]
        values = sum(kind_of(cell) <= Kind.NUMBER for row in rows if len(row) > 1 for cell in row[:20])
        return values / max(1, sum(len(row[:20]) for row in rows))

    shares = {delimiter: share(delimiter) for delimiter in "\t;|, " if any(delimiter in line for line in sample)}
    later = sample[len(sample) // 2 :]
    for delimiter in "\t;":
        # Where one of these parts every row and leaves numbers, the commas are decimal.
        if shares.get(delimiter) and all(re.search(f"[^,]{delimiter}[^,;\\s]", line) for line in later):
            shares.pop(",", None)
    best = max(shares, key=shares.__getitem__, default=",")
    return best if best != " " or shares[best] > 0.25 else ","


@dataclass(frozen=True)
class _Rows:
    """Rows of any lengths. Row r has `lengths[r]` cells; all after the first `extents[r]` are empty, and left out."""

    kinds: NDArray[np.int8]
    cells: NDArray[np.int32]
    lines: NDArray[np.int64]
    lengths: NDArray[np.int64]
    extents: NDArray[np.int64]
    starts: NDArray[np.int64]

    @cached_property
    def usual(self) -> int:
        """The extent of most rows of the table, which is surer to hold the last rows than the first."""
        last = self.extents[len(self.extents) // 2 :]
        return int(np.sort(last)[len(last) // 2])

    def title_rows(self) -> int:
        """How many rows at the top are text that does not have the shape of a header."""
        for row in range(last := min(len(self.lines) - 1, MAX_TITLE_ROWS)):
            extent, set_apart = self.extents[row], self.lines[row + 1] > self.lines[row] + 1
            # A row that is just one cell short is likelier to be a header that lost a name.
            narrower = extent < self.usual and (extent == 1 or extent < self.usual - 1 or set_apart)
            above_header = extent != self.usual and self._is_text(row + 1)
            if not (self._is_text(row) and (narrower or above_header)) or self._lacks_corner(row):
                return row
        return last

    def grid(self, top: int) -> NDArray[np.int32]:
        """The rows from `top` on, which must be equally long."""
        cells, lines = self.cells[self.starts[top] :], self.lines[top:]
        lengths, extents = self.lengths[top:].copy(), self.extents[top:].copy()
        if len(lines) > 1 and self._lacks_corner(top):
            cells, lengths[0], extents[0] = np.insert(cells, 0, 0), lengths[0] + 1, extents[0] + 1
        if (short := lengths < (width := int(extents.max()))).any():
            other, odd = sorted([int(short.argmax()), int(extents.argmax())])
            raise InputError(
                f"the rows are ragged: line {lines[odd]} has {lengths[odd]} cell{'s' * int(lengths[odd] > 1)}, "
                f"but line {lines[other]} has {lengths[other]}"
            )
        check_size("cells in a text table", len(lines) * width, MAX_SHEET_CELLS)
        if len(cells) == len(lines) * width:
            return cells.reshape(-1, width)
        grid = np.zeros((len(lines), width), np.int32)
        grid[np.arange(width) < extents[:, None]] = cells
        return grid

    def _filled(self, row: int) -> NDArray[np.int8]:
        """The kinds of the cells of a row that are not empty."""
        cells = self.cells[self.starts[row] : self.starts[row] + self.extents[row]]
        return self.kinds[cells[cells > 0]]

    def _is_text(self, row: int) -> bool:
        kinds = self._filled(row)
        return bool(kinds[0] == Kind.TEXT and ((kinds == Kind.TEXT) | (kinds == Kind.NUMBER)).all())

    def _lacks_corner(self, row: int) -> bool:
        """Whether a row is a header without a cell above the names of the rows, as R writes it."""
        names, kinds = self.cells[self.starts[row + 1 : row + 50]], self._filled(row)
        return bool(
            self.extents[row] == self.usual - 1 > 1
            and self.lengths[row] < self.lengths[row + 1]
            and np.isin(kinds[1:], (Kind.TEXT, Kind.NUMBER)).any()
            and (self._filled(row + 1)[1:] <= Kind.NUMBER).any()
            and len(np.unique(names)) == len(names)
            and (self.kinds[names] > Kind.ONE).any()
        )
