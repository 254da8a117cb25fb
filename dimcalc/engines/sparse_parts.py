"""Parts of a sparse class: some of its concepts, on only the points at which one of them says 1."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dimcalc.classes.tables import Numbers, Ones

_FIRST_PRODUCTS, _MOST_PRODUCTS = 2**12, 2**22


class Part:
    """A table with its own numbering, in which `concepts` and `points` give each row's and column's class number."""

    def __init__(self, table: Ones, concepts: Numbers, points: Numbers) -> None:
        self.table, self.concepts, self.points = table, concepts, points

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def shape(self) -> bytes:
        """A SHA-256 digest of the table. The parts around the vertices of a lattice, for one, are nearly all equal."""
        digest = hashlib.sha256(len(self).to_bytes(8))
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
        return np.bincount(self.table.points, minlength=len(self.points))

    def rows(self, concepts: Numbers) -> "Part":
        """Some of the concepts."""
        table = self.table.take(concepts)
        if 16 * len(table.points) < table.n_points:
            touched, places = np.unique(table.points, return_inverse=True)
        else:
            marks = np.bincount(table.points, minlength=table.n_points) > 0
            touched, places = np.flatnonzero(marks), (marks.cumsum() - 1)[table.points]
        local = Ones(table.starts, places.astype(np.int32), len(touched))
        return Part(local, self.concepts[concepts], self.points[touched])

    def cell(self, points: tuple[int, ...], labels: tuple[int, ...]) -> "Part":
        """The concepts that give these labels. With any 1 among them, this costs only what is near that point."""
        starts, holding = self.holders.starts, self.holders.points
        columns = [holding[starts[point] : starts[point + 1]] for point in points]
        first = labels.index(1) if 1 in labels else None
        concepts = np.arange(len(self)) if first is None else columns[first]
        for place, (column, label) in enumerate(zip(columns, labels, strict=True)):
            if place != first:
                concepts = concepts[np.isin(concepts, column, invert=not label)]
        return self.rows(concepts)

    def traces(self, points: Numbers) -> Ones:
        """The concepts on these points only. One row stands for all that have no 1 there."""
        columns = self.holders.take(points)
        touched, places = np.unique(columns.points, return_inverse=True)
        return Ones.at(places, columns.owners(), len(touched) + (len(touched) < len(self)), len(points))

    def splitting(self, need: int) -> Numbers:
        """The points with `need` concepts on each side, those with the most ones first."""
        points = np.flatnonzero(np.minimum(self.degrees, len(self) - self.degrees) >= need)
        return points[np.argsort(-self.degrees[points], kind="stable")]

    def with_partners(
        self, points: Numbers, need: int, least: int, pause: Callable[[], None]
    ) -> Iterator[tuple[int, Numbers]]:
        """Those of the points with at least `least` partners, which cut their 1 side into two cells of `need` each.

        They are found in growing batches, so that the first comes quickly and all of them cost one sparse product.
        """
        table, holders = _matrix(self.table), _matrix(self.holders.take(points))
        products = (holders @ np.diff(self.table.starts).astype(np.int64)).cumsum()
        start, allowance = 0, _FIRST_PRODUCTS
        while start < len(points):
            end = max(start + 1, int(np.searchsorted(products, products[start] + allowance)))
            shared = holders[start:end] @ table
            degrees = np.repeat(self.degrees[points[start:end]], np.diff(shared.indptr))
            shared.data = np.minimum(shared.data, degrees - shared.data) >= need
            shared.eliminate_zeros()
            for row in np.flatnonzero(np.diff(shared.indptr) >= least).tolist():
                yield int(points[start + row]), shared.indices[shared.indptr[row] : shared.indptr[row + 1]]
            pause()
            start, allowance = end, min(4 * allowance, _MOST_PRODUCTS)


def _matrix(table: Ones) -> Any:
    return csr_array((np.ones(len(table.points), np.int32), table.points, table.starts), (len(table), table.n_points))
