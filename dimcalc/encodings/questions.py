"""Does a state shatter a tree of a given shape? And the smaller questions into which that splits.

Every dimension here asks for a complete tree whose nodes at level j ask `widths[j]` points at once.
Stored proofs name these questions, so a change to their meaning needs a new ENCODING in certificates/drat.py.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import comb
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.states import State

Widths: TypeAlias = tuple[int, ...]
Numbers: TypeAlias = NDArray[np.intp]


def widths_of(dimension: str, depth: int, level: int = 0) -> Widths:
    """The shape of the tree which shows that a dimension is at least `depth`.

    >>> widths_of("littlestone", 3), widths_of("vcl", 3), widths_of("vc", 3)
    ((1, 1, 1), (1, 2, 3), (3,))
    """
    if dimension == "vcl":
        return tuple(range(level + 1, level + depth + 1))
    return (depth,) if dimension == "vc" and depth else (1,) * depth


@dataclass(frozen=True, eq=False)
class Question:
    """Asks for a tree below some live concepts of a table. Budgets go only with nodes of one point."""

    table: NDArray[np.bool_]
    concepts: Numbers
    budgets: State
    points: Numbers
    """In increasing order; on the live concepts, any other point equals one of these or its opposite."""
    widths: Widths
    chosen: tuple[int, ...] = ()
    """The points that the root asks besides the `widths[0]` which are still to be found."""
    allowed: Numbers | None = None
    """Where those may be found, once some are chosen."""

    @classmethod
    def about(cls, table: NDArray[np.bool_], state: State, widths: Widths) -> "Question":
        """The question for a state of the class with this table."""
        live = np.flatnonzero(state >= 0)
        return cls(table, live, state[live], np.arange(table.shape[1]), widths)._trimmed()

    @property
    def key(self) -> Hashable:
        """Equal for equal questions about one table."""
        allowed = None if self.allowed is None else self.allowed.tobytes()
        return self.concepts.tobytes(), self.budgets.tobytes(), self.widths, self.chosen, allowed

    @property
    def length(self) -> int:
        """The number of labels that each branch still has to give."""
        return sum(self.widths)

    def is_shallow(self, length: int) -> bool:
        """Whether it has a TreeFormula, and one with at most `length` labels on a branch."""
        return self.length <= length and not (self.chosen and len(self.widths) > 1)

    def labels(self, points: Numbers | list[int]) -> NDArray[np.bool_]:
        """The table of the live concepts at these points."""
        return self._rows.take(points, axis=1)

    @cached_property
    def _rows(self) -> NDArray[np.bool_]:
        return self.table.take(self.concepts, axis=0)

    @cached_property
    def cells(self) -> Numbers:
        """For each live concept, the number that its labels at the chosen points spell."""
        return self.labels(list(self.chosen)) @ (1 << np.arange(len(self.chosen))[::-1])

    @cached_property
    def distinct(self) -> Numbers:
        """The first of each group of points that are equal or opposite on the live concepts, constant ones included."""
        if self.chosen:
            return self.points
        labels = self.labels(self.points)
        columns = np.packbits(labels ^ labels[:1], axis=0).T
        first: dict[bytes, int] = {}
        for column, point in zip(columns, self.points.tolist(), strict=True):
            first.setdefault(column.tobytes(), point)
        return np.array([*first.values()], np.intp)

    @cached_property
    def moves(self) -> dict[int, int]:
        """The points that counting allows at the root, the most even first, each with its weakest part in `after`.

        A concept of budget b fits at most C(d, ≤b) of the 2^d branches below an edge, so together the concepts on
        each side need that much volume.
        """
        if not len(self.concepts):
            return {}
        points = self.distinct if self.allowed is None else self.allowed
        labels, below = self.labels(points), self.length - 1
        if self.chosen:
            sizes = np.bincount(self.cells)
            ones = np.add.reduceat(labels[np.argsort(self.cells)], np.cumsum(sizes) - sizes, dtype=np.intp)
            volumes = np.stack([sizes[:, None] - ones, ones], axis=1).reshape(2 * len(sizes), len(points))
        else:
            erring, gain = _fits(below, int(self.budgets.max()))[:, self.budgets]
            ones = np.einsum("c,cx->x", gain, labels)
            volumes = np.array([gain.sum() - ones, ones]) + erring.sum()
        weakest, listed = volumes.min(axis=0).tolist(), points.tolist()
        parts = (volumes.argmin(axis=0) % self.n_parts).tolist()
        passing = [place for place, volume in enumerate(weakest) if volume >> below]
        return {listed[place]: parts[place] for place in sorted(passing, key=lambda place: -weakest[place])}

    @property
    def n_parts(self) -> int:
        """The number of questions that one more point at the root leaves. All of them need a yes."""
        return 1 if self.widths[0] > 1 else 2 << len(self.chosen)

    def after(self, order: Sequence[int], place: int, part: int) -> "Question":
        """One of the questions that are left once the root asks `order[place]`, and no earlier move of that order."""
        point, width, rest = order[place], self.widths[0], self.widths[1:]
        if width > 1:
            chosen, later = (*self.chosen, point), np.array(order[place + 1 :], np.intp)
            return replace(self, points=self.distinct, widths=(width - 1, *rest), chosen=chosen, allowed=later)
        budgets = self.budgets - (self._rows[:, point] != bool(part & 1))
        live = (budgets >= 0) & (self.cells == part >> 1) if self.chosen else budgets >= 0
        return Question(self.table, self.concepts[live], budgets[live], self.distinct, rest)._trimmed()

    def _trimmed(self) -> "Question":
        """A question with the same answer: a concept that can afford to miss every label needs no others."""
        if len(self.concepts) and self.budgets[richest := self.budgets.argmax()] >= len(self.widths) > 0:
            budget = np.array([len(self.widths)], np.int16)
            return Question(self.table, self.concepts[richest : richest + 1], budget, self.points, self.widths)
        return self

    def sample(self, size: int) -> "Question":
        """The question on `size` points and `size` concepts of each cell, so that a yes carries over to this one.

        It keeps the best move and the richest concepts on both of its sides: with one label left, no yes is lost.
        """
        moves = [*self.moves]
        sides = 2 * self.cells + self._rows[:, moves[0]]
        # Neighbours in a file are often alike, so a multiplier scatters them.
        order = np.lexsort((self.concepts * 40503 % 65536, -self.budgets, sides))
        ranks = np.arange(len(order)) - np.searchsorted(sides[order], sides[order])
        kept = np.sort(order[ranks < size // 2])
        points = np.sort([*dict.fromkeys([*moves[: size // 2], *self.distinct[:size].tolist()])][:size])
        allowed = None if self.allowed is None else np.array(moves[:size], np.intp)
        return Question(self.table, self.concepts[kept], self.budgets[kept], points, self.widths, self.chosen, allowed)


@lru_cache(maxsize=4096)
def _fits(depth: int, most: int) -> NDArray[Any]:
    """For each budget b up to `most`: C(depth, ≤b - 1), its branches after a mistake, and C(depth, b), the rest."""
    gain = np.array([comb(depth, budget) for budget in range(most + 1)], np.int64 if depth <= 32 else object)
    return np.array([np.cumsum(gain) - gain, gain])
