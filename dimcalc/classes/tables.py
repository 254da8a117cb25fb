"""The two ways to hold a 0/1 table: as packed bits, and as a list of its ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.sizes import MAX_ONES, SPARSE_CELLS, check_shape, check_size

Numbers = NDArray[np.integer[Any]]

_BLOCK_CELLS = 2**22
_GOLDEN = 0x9E3779B97F4A7C15
_MIRRORED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Cuts rows into runs of a few million cells. Every run starts at a multiple of 8."""
    step = 8 * max(1, _BLOCK_CELLS // 8 // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _blank(concepts: int, points: int) -> NDArray[np.uint8]:
    check_shape(concepts, points)
    return np.zeros((concepts, 8 * max(1, -(-points // 64))), np.uint8)


def _cut(data: bytes, ends: Numbers) -> list[bytes]:
    return [data[start:end] for start, end in pairwise([0, *ends.tolist()])]


@dataclass(frozen=True)
class Packed:
    """Bit x % 64 of rows[c, x // 64] is the label of concept c at point x. Bits past the last point are 0.

    A row has at least one word.
    """

    rows: NDArray[np.uint64]
    n_points: int

    @staticmethod
    def of(labels: NDArray[np.bool_]) -> "Packed":
        """Packs a table of booleans."""
        packed = _blank(*labels.shape)
        packed[:, : -(-labels.shape[1] // 8)] = np.packbits(labels, axis=1, bitorder="little")
        return Packed(packed.view(np.uint64), labels.shape[1])

    @staticmethod
    def stack(parts: Iterable[NDArray[np.bool_]], n_points: int) -> "Packed":
        """Packs tables of booleans, one under another, without holding them all."""
        rows, count = [_blank(0, n_points).view(np.uint64)], 0
        for part in parts:
            check_shape(count := count + len(part), n_points)
            rows.append(Packed.of(part).rows)
        return Packed(np.concatenate(rows), n_points)

    def __len__(self) -> int:
        return len(self.rows)

    def packed(self) -> "Packed":
        return self

    def matrix(self, concepts: slice | Numbers = slice(None)) -> NDArray[np.bool_]:
        """Some rows, with one byte for each cell."""
        return np.unpackbits(self.rows[concepts].view(np.uint8), 1, self.n_points, "little").view(bool)

    def column(self, point: int) -> NDArray[np.bool_]:
        return (self.rows.view(np.uint8)[:, point >> 3] >> (point & 7) & 1).view(bool)

    def keys(self) -> list[bytes]:
        """For each row, bytes that are equal just when the rows are."""
        return self.rows.view(f"V{8 * self.rows.shape[1]}").ravel().tolist()

    def take(self, concepts: Numbers) -> "Packed":
        return Packed(self.rows[concepts], self.n_points)

    def distinct(self) -> "Packed":
        """The distinct rows, in the order of their bit strings."""
        mirrored = _MIRRORED_BYTES[self.rows.view(np.uint8)]
        keys = mirrored.view(">u8" if self.rows.shape[1] == 1 else f"S{mirrored.shape[1]}").ravel()
        keys.sort()
        kept = _MIRRORED_BYTES[mirrored[_firsts(keys)]]
        return Packed(kept.view(np.uint64), self.n_points)

    def bit_strings(self) -> list[str]:
        runs = blocks(len(self), self.n_points)
        return [row.tobytes().decode() for run in runs for row in self.matrix(run) + np.uint8(ord("0"))]

    def above(self, other: "Table") -> "Table":
        if isinstance(other, Ones):
            return self.listed().above(other)
        check_shape(len(self) + len(other), self.n_points)
        return Packed(np.concatenate([self.rows, other.rows]), self.n_points)

    def restricted(self, points: Numbers) -> "Packed":
        return Packed.stack((self.matrix(run)[:, points] for run in blocks(len(self), self.n_points)), len(points))

    def transposed(self) -> "Packed":
        # Eight rows of a byte are a square of bits, which three masked swaps transpose (Hacker's Delight, §7-3).
        height, width = -(-len(self) // 8), -(-self.n_points // 8)
        padded = np.zeros((8 * height, width), np.uint8)
        padded[: len(self)] = self.rows.view(np.uint8)[:, :width]
        squares = np.ascontiguousarray(padded.reshape(height, 8, width).transpose(0, 2, 1)).view(np.uint64)
        for shift, mask in (7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0x00000000F0F0F0F0):
            swapped = (squares ^ squares >> shift) & mask
            squares ^= swapped ^ swapped << shift
        packed = _blank(self.n_points, len(self))
        packed[:, :height] = squares.view(np.uint8).reshape(height, 8 * width).T[: self.n_points]
        return Packed(packed.view(np.uint64), len(self))

    def words(self) -> tuple[Numbers, Numbers, NDArray[np.uint64]]:
        """The row, the place and the value of each word that is not 0, in order."""
        concepts, places = self.rows.nonzero()
        return concepts, places, self.rows[concepts, places]

    def listed(self) -> "Ones":
        """The same table as a list of its ones."""
        counts = np.bitwise_count(self.rows).sum(axis=1, dtype=np.int64)
        check_size("ones in a sparse table", int(counts.sum()), MAX_ONES)
        _, places, values = self.words()
        points = [np.zeros(0, np.int32)]
        for run in blocks(len(values), 64):
            bits = np.flatnonzero(np.unpackbits(values[run].view(np.uint8), bitorder="little").view(bool))
            points.append((64 * places[run][bits >> 6] + (bits & 63)).astype(np.int32))
        return Ones(np.append(0, counts.cumsum()).astype(np.int32), np.concatenate(points), self.n_points)


@dataclass(frozen=True)
class Ones:
    """Concept c is 1 just at points[starts[c] : starts[c + 1]], which rise. This is SciPy's CSR layout."""

    starts: NDArray[np.int32]
    points: NDArray[np.int32]
    n_points: int

    @staticmethod
    def at(concepts: Numbers, points: Numbers, n_concepts: int, n_points: int) -> "Ones":
        """The table with a 1 at each (concepts[i], points[i]). The pairs may repeat, and come in any order."""
        check_shape(n_concepts, n_points, sparse=True)
        check_size("ones in a sparse table", len(points), MAX_ONES)
        cells = concepts.astype(np.int64)
        cells <<= 32
        cells |= points
        cells.sort()
        cells = cells[_firsts(cells)]
        starts = np.searchsorted(cells, np.arange(n_concepts + 1, dtype=np.int64) << 32)
        return Ones(starts.astype(np.int32), cells.astype(np.int32), n_points)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def is_worth_keeping(self) -> bool:
        """Whether the table is too large to be quick as bits, and smaller as it is."""
        return len(self) * self.n_points > max(SPARSE_CELLS, 8 * self.points.nbytes)

    def owners(self) -> NDArray[np.int32]:
        """The concept of each entry of `points`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def packed(self) -> Packed:
        rows = _blank(len(self), self.n_points).view(np.uint64)
        concepts, places, values = self.words()
        rows[concepts, places] = values
        return Packed(rows, self.n_points)

    def keys(self) -> list[bytes]:
        """For each row, bytes that are equal just when the rows are."""
        return _cut(self.points.tobytes(), self.starts[1:].astype(np.int64) * self.points.itemsize)

    def take(self, concepts: Numbers) -> "Ones":
        counts = np.diff(self.starts)[concepts]
        starts = np.append(0, counts.cumsum()).astype(np.int32)
        places = np.repeat(self.starts[concepts] - starts[:-1], counts) + np.arange(starts[-1], dtype=np.int32)
        return Ones(starts, self.points[places], self.n_points)

    def above(self, other: "Table") -> "Ones":
        below = other.listed()
        concepts, points = np.append(self.owners(), below.owners() + len(self)), np.append(self.points, below.points)
        return Ones.at(concepts, points, len(self) + len(below), self.n_points)

    def restricted(self, points: Numbers) -> "Ones":
        return self.transposed().take(points).transposed()

    def transposed(self) -> "Ones":
        return Ones.at(self.points, self.owners(), self.n_points, len(self))

    def words(self) -> tuple[Numbers, Numbers, NDArray[np.uint64]]:
        """The row, the place and the value of each word of `packed()` that is not 0, in order."""
        concepts, places = self.owners(), self.points >> 6
        firsts = np.flatnonzero(_firsts(concepts) | _firsts(places))
        bits = np.uint64(1) << (self.points & 63).astype(np.uint8)
        return concepts[firsts], places[firsts], np.bitwise_or.reduceat(bits, firsts)

    def listed(self) -> "Ones":
        return self


Table = Packed | Ones


def _firsts(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Marks the start of each run of equal values."""
    marks = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=marks[1:])
    return marks


def first_equal(table: Table) -> NDArray[np.intp] | None:
    """For each row, the first row that equals it; or None if all rows differ."""
    if isinstance(table, Packed) and len(table) > 1000:
        # Rows whose sums of scrambled words differ are different, and sorting numbers is quicker than a set of rows.
        mixed = (table.rows ^ table.rows >> 32) * (np.arange(table.rows.shape[1], dtype=np.uint64) * _GOLDEN | 1)
        if _firsts(np.sort((mixed ^ mixed >> 29).sum(axis=1))).all():
            return None
    keys = table.keys()
    if len(set(keys)) == len(keys):
        return None
    first: dict[bytes, int] = {}
    return np.fromiter(map(first.setdefault, keys, range(len(keys))), np.intp, len(keys))


def digest(table: Table) -> str:
    """The SHA-256 of a table's set of rows, as docs/classes.md defines it. Stored certificates rely on it."""
    import hashlib

    concepts, places, values = table.words()
    counts = np.bincount(concepts, minlength=len(table))
    ends = (1 + 2 * counts).cumsum()
    numbers = np.empty(len(table) + 2 * len(values), ">u8")
    numbers[ends - 2 * counts - 1] = counts
    slots = concepts + 1 + 2 * np.arange(len(values))
    numbers[slots], numbers[slots + 1] = places, values
    records = sorted(_cut(numbers.tobytes(), 8 * ends))
    return hashlib.sha256(b"".join([table.n_points.to_bytes(8, "big"), *records])).hexdigest()
