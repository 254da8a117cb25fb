"""The threshold dimension."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate, chain, islice, zip_longest
from operator import and_, or_
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.bitsets import members
from dimcalc.classes.tables import blocks
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.patterns import Pattern, rank
from dimcalc.dimensions.result import Result, Value
from dimcalc.engines.limits import Limits

Rows = frozenset[int]


class Threshold(Pattern[Rows]):
    """Builds the staircase from its shortest step. A move is a point, and stands with some concept that is 1 there.

    The rest is the concepts that are 1 at every point so far, as sets of the points at which every concept so far is 0.
    """

    name = "threshold"
    title = "Threshold dimension"
    meaning = "The longest staircase, in which the i-th concept is 1 at just the first i points, has {value} steps."
    sees_complements = True

    def first_bounds(self) -> tuple[Value, Value]:
        concepts = self.listed.n_concepts
        if not concepts or not self.listed.rows.any():
            return min(concepts - 1, 0), min(concepts - 1, 0)
        return 1, min(concepts, self.listed.n_points)

    def starts(self) -> Iterable[tuple[int, Rows]]:
        return [(0, frozenset(self.rows) - {0})]

    def moves(self, rest: Rows, need: int, limits: Limits) -> Iterator[tuple[int, Rows]]:
        rows = sorted(rest, key=int.bit_count)
        if _steps(rows) < need or rank(rows, need, limits) < need:
            return
        counts, candidates = self._counts(rows), -1
        waiting = []
        for point in sorted(np.flatnonzero(counts >= max(need, 1)).tolist(), key=lambda point: -counts[point]):
            if candidates & (bit := 1 << point):
                limits.check()
                waiting.append(_first_steps(point, [row for row in rows if row & bit], need, limits))
                yield from islice(waiting[-1], 1)
                # As the first point, this one can take the place of any that is 1 only where it is.
                candidates &= reduce(or_, [row for row in rows if not row & bit], 0)
        yield from filter(None, chain.from_iterable(zip_longest(*waiting)))

    def _counts(self, rows: list[int]) -> NDArray[np.int_]:
        """For each point, the number of rows that hold it."""
        points = len(self.points)
        data = np.frombuffer(b"".join([row.to_bytes(points // 8 + 1, "little") for row in rows]), np.uint8)
        table, counts = data.reshape(len(rows), points // 8 + 1), np.zeros(points, int)
        for run in blocks(len(rows), points):
            counts += np.unpackbits(table[run], 1, points, "little").sum(axis=0, dtype=np.int32)
        return counts

    def promise(self, rest: Rows) -> tuple[int, int]:
        return _steps(sorted(rest, key=int.bit_count)), len(rest)

    def pattern(self, start: int, moves: list[int]) -> dict[str, Any]:
        columns = [self.columns[point] for point in moves]
        later = [*accumulate(reversed(columns), or_, initial=0)][-2::-1]
        steps = (next(members(ones & ~other)) for ones, other in zip(accumulate(columns, and_), later, strict=True))
        return {"points": self.point_names(moves), "concepts": self.concept_names(steps)}


def _steps(rows: list[int]) -> int:
    """The most steps that the sizes of the rows allow, given in rising order: the i-th step has i points or more."""
    steps = 0
    for row in rows:
        steps += row.bit_count() > steps
    return steps


def _first_steps(point: int, rows: list[int], need: int, limits: Limits) -> Iterator[tuple[int, Rows]]:
    """The moves at a point, given the rows that hold it from the smallest up."""
    spare = reduce(or_, rows).bit_count() - need + 1
    tried: list[int] = []
    for step in rows if _steps(rows) >= need else ():
        if step.bit_count() > spare:
            return
        limits.check()
        if all(other & step != other for other in tried):  # A subset would leave more points.
            tried.append(step)
            others = ~step
            yield point, frozenset([left for row in rows if (left := row & others)])


def threshold(source: Any, **options: Unpack[Options]) -> Result:
    """The largest d with points x1 … xd and concepts h1 … hd such that hi is 1 at xj exactly when j ≤ i.

    >>> threshold(["000", "001", "011", "111"]).value
    3
    """
    return solve(Threshold, source, 0, **options)
