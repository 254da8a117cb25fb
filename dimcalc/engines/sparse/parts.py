"""Parts of a sparse class: some of its concepts, on only the points at which one of them says 1."""

import hashlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dimcalc.classes.tables import Numbers, Ones

_FIRST_PRODUCTS, _MOST_PRODUCTS = 2**12, 2**22


@dataclass(eq=False)
class Sheet:
    """A table with its own numbering, in which `concepts` and `points` give each row's and column's class number."""

    table: Ones
    concepts: Numbers
    points: Numbers

    @cached_property
    def digest(self) -> bytes:
        """The SHA-256 of the table. The sheets around the vertices of a lattice, for one, are nearly all equal."""
        digest = hashlib.sha256(len(self.table).to_bytes(8))
        digest.update(self.table.starts.data)
        digest.update(self.table.points.data)
        return digest.digest()

    @cached_property
    def holders(self) -> Ones:
        """For each point, the concepts that say 1."""
        return self.table.transposed()

    @cached_property
    def degrees(self) -> Numbers:
        """For each point, how many they are."""
        return np.diff(self.holders.starts)

    @cached_property
    def ranking(self) -> Numbers:
        """The points, those with the most ones first."""
        return np.argsort(-self.degrees, kind="stable")

    @cached_property
    def matrix(self) -> Any:
        """The table, for products."""
        return _matrix(self.table, np.ones(len(self.table.points), np.int32))

    @cached_property
    def products(self) -> Numbers:
        """For each point, the ones of all its holders: the cost of counting what it shares with the other points."""
        return np.diff(self.table.starts).astype(np.int64) @ self.matrix

    def rows(self, concepts: Numbers) -> "Part":
        """Some of the concepts, on a sheet of their own."""
        table = self.table.take(concepts)
        touched: Numbers
        places: Numbers
        if 16 * len(table.points) < table.n_points:
            touched, places = np.unique(table.points, return_inverse=True)
        else:
            marks = np.zeros(table.n_points, bool)
            marks[table.points] = True
            touched, places = np.flatnonzero(marks), (marks.cumsum(dtype=np.int32) - 1)[table.points]
        local = Ones(table.starts, places.astype(np.int32, copy=False), len(touched))
        return Part(Sheet(local, self.concepts[concepts], self.points[touched]))


@dataclass(eq=False)
class Part:
    """The concepts of a sheet that say 0 at the `zeroed` points. A 0 removes so few that no new sheet is made."""

    sheet: Sheet
    zeroed: frozenset[int] = frozenset()

    def __len__(self) -> int:
        return len(self.sheet.table) - len(self._removed)

    @property
    def key(self) -> Hashable:
        """Equal only for parts that are the same table."""
        return self.sheet.digest, self.zeroed

    @cached_property
    def _removed(self) -> Numbers:
        return np.unique(self.sheet.holders.take(np.array([*self.zeroed])).points) if self.zeroed else np.zeros(0, int)

    @cached_property
    def _live(self) -> NDArray[np.bool_]:
        live = np.ones(len(self.sheet.table), bool)
        live[self._removed] = False
        return live

    @cached_property
    def _degrees(self) -> Numbers:
        table = self.sheet.table
        return self.sheet.degrees - np.bincount(table.take(self._removed).points, minlength=table.n_points)

    def cell(self, points: tuple[int, ...], labels: tuple[int, ...]) -> "Part":
        """The concepts that give these labels. With any 1 among them, this costs only what is near that point."""
        if 1 not in labels:
            rest = Part(self.sheet, self.zeroed.union(points))
            return rest if 2 * len(rest) > len(self.sheet.table) else self.sheet.rows(np.flatnonzero(rest._live))
        starts, holding = self.sheet.holders.starts, self.sheet.holders.points
        columns = [(label, holding[starts[x] : starts[x + 1]]) for x, label in zip(points, labels, strict=True)]
        concepts = columns.pop(labels.index(1))[1]
        for label, column in columns:
            concepts = concepts[np.isin(concepts, column, invert=not label)]
        return self.sheet.rows(concepts[self._live[concepts]])

    def traces(self, points: Numbers) -> Ones:
        """The concepts on these points only. One row stands for all that have no 1 there."""
        columns = self.sheet.holders.take(points)
        live = self._live[columns.points]
        touched, places = np.unique(columns.points[live], return_inverse=True)
        return Ones.at(places, columns.owners()[live], len(touched) + (len(touched) < len(self)), len(points))

    def splitting(self, need: int) -> Numbers:
        """The points with `need` concepts on each side, in the sheet's ranking."""
        points = self.sheet.ranking[: np.count_nonzero(self.sheet.degrees >= need)]
        ones = self._degrees[points]
        return points[np.minimum(ones, len(self) - ones) >= need]

    def with_partners(
        self, points: Numbers, need: int, least: int, pause: Callable[[], None]
    ) -> Iterator[tuple[int, Numbers]]:
        """Those of the points with at least `least` partners, which cut their 1 side into two cells of `need` each.

        They are found in growing batches, so that the first comes quickly and all of them cost one sparse product.
        """
        products = self.sheet.products[points].cumsum()
        start, allowance = 0, _FIRST_PRODUCTS
        while start < len(points):
            pause()
            batch = points[start : np.searchsorted(products, products[start] + allowance)]
            holders = self.sheet.holders.take(batch)
            shared = _matrix(holders, self._live[holders.points].astype(np.int32)) @ self.sheet.matrix
            degrees = np.repeat(self._degrees[batch], np.diff(shared.indptr))
            shared.data = np.minimum(shared.data, degrees - shared.data) >= need
            shared.eliminate_zeros()
            for row in np.flatnonzero(np.diff(shared.indptr) >= least).tolist():
                yield int(batch[row]), shared.indices[shared.indptr[row] : shared.indptr[row + 1]]
            start, allowance = start + len(batch), min(4 * allowance, _MOST_PRODUCTS)


def _matrix(table: Ones, values: Numbers) -> Any:
    return csr_array((values, table.points, table.starts), (len(table), table.n_points))
