"""Exact answers about the dimensions of rungs and cells, from as few questions to an engine as will do."""

import hashlib
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.tables import Packed
from dimcalc.dimensions.dimension import Bounds, Dimension
from dimcalc.engines.base import Engine
from dimcalc.engines.choice import open_engine
from dimcalc.engines.limits import Limits
from dimcalc.ordinals.ladder import Ladder, Live

_FIRST_TURN_SECONDS = 0.05


class Probe:
    """One dimension of one table, with the bounds proved so far."""

    def __init__(self, dimension: Dimension, bounds: Bounds, limits: Limits) -> None:
        self._dimension, self.bounds, self._limits = dimension, bounds, limits

    @cached_property
    def _engine(self) -> Engine[Any]:
        return open_engine(self._dimension.concept_class, self._limits)

    def ask(self, depth: int) -> None:
        """Narrows the bounds until they tell whether the dimension reaches this depth."""
        if self.bounds.lower < depth <= self.bounds.upper:
            if self._dimension.reaches(self._engine, depth):
                self.bounds.narrow(lower=depth)
            else:
                self.bounds.narrow(upper=depth - 1)

    def value(self) -> int:
        """The dimension. It is sought from above, so that even an unfinished search improves the upper bound."""
        while self.bounds.open:
            self.ask(int(self.bounds.upper))
        return int(self.bounds.upper)

    def raise_lower(self) -> None:
        """Closes the bounds from below."""
        while self.bounds.open:
            self.ask(int(self.bounds.lower) + 1)


class Gauge:
    """Measures one kind of dimension on subclasses of a ladder's rungs. Equal tables share their bounds."""

    def __init__(self, kind: type[Dimension], ladder: Ladder, limits: Limits) -> None:
        self._kind, self._ladder, self._limits = kind, ladder, limits
        self._known: dict[tuple[int, bytes], Bounds] = {}

    def probe(self, rung: int, concepts: Live | NDArray[np.intp] | slice = slice(None)) -> Probe:
        """The dimension of some concepts of a rung."""
        self._limits.check()
        whole = self._ladder.rungs[rung].table
        table = Packed(whole.rows[concepts], whole.n_points)
        if len(table) < whole.n_concepts:
            # Cells that differ only in where they lie become equal without their constant and repeated points.
            differences = Packed(table.rows ^ table.rows[0], table.n_points)
            table = differences.transposed().distinct().transposed()
        dimension = self._kind(whole if len(table) == whole.n_concepts else ConceptClass(table))
        key = len(table), hashlib.sha256(table.rows.data).digest()
        if key not in self._known:
            self._known[key] = Bounds(*dimension.first_bounds())
        return Probe(dimension, self._known[key], self._limits)

    def exceeds(self, high: Probe, low: Probe) -> bool:
        """Whether the dimension of a class is greater than that of one of its restrictions.

        Either of two searches may be the slow one: the exact value below, or a tree above that beats a mere upper
        bound on it. They take turns, so timing decides how soon the answer comes, but never what it is.
        """
        turn = _FIRST_TURN_SECONDS
        while high.bounds.lower <= low.bounds.upper and high.bounds.upper > low.bounds.lower:
            self._attempt(low.value, turn)
            self._attempt(lambda: high.ask(int(low.bounds.upper) + 1), turn if low.bounds.open else math.inf)
            turn *= 2
        return high.bounds.lower > low.bounds.upper

    def grows(self, live: list[Live], low: int, high: int) -> bool:
        """Whether a subclass, given by its concepts on each rung, has a greater dimension on rung `high`."""
        return self.exceeds(self.probe(high, live[high]), self.probe(low, live[low]))

    def growing_cells(self, live: list[Live], base: int, low: int, high: int, among: Live | bool = True) -> Live:
        """The labellings of rung `base` whose cell in a subclass has a greater dimension on `high` than on `low`."""
        (lows, low_starts), (highs, high_starts) = self._cells(live, base, low), self._cells(live, base, high)
        kept = np.zeros(len(live[base]), bool)
        # A cell that gains no concept is taken for a finite set of them, even if new points deepen its trees.
        for cell in np.flatnonzero(among & (np.diff(high_starts) > np.diff(low_starts))).tolist():
            above = highs[high_starts[cell] : high_starts[cell + 1]]
            below = lows[low_starts[cell] : low_starts[cell + 1]]
            # One concept has dimension 0, and two or three have dimension 1.
            kept[cell] = len(below) == 1 or (
                len(above) > 3 and self.exceeds(self.probe(high, above), self.probe(low, below))
            )
        return kept

    def lagging_cells(self, live: list[Live], base: int, rung: int, among: Live) -> Live:
        """Those of some labellings of rung `base` whose cell on `rung` has a smaller dimension than the subclass."""
        concepts, starts = self._cells(live, base, rung)
        whole, lagging = self.probe(rung, live[rung]), np.zeros_like(among)
        for cell in np.flatnonzero(among).tolist():
            lagging[cell] = self.exceeds(whole, self.probe(rung, concepts[starts[cell] : starts[cell + 1]]))
        return lagging

    def _cells(self, live: list[Live], base: int, rung: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The live concepts of a rung, cell by cell, and where each cell starts."""
        concepts = np.flatnonzero(live[rung])
        cells = self._ladder.ancestors(rung, base)[concepts]
        counts = np.bincount(cells, minlength=len(live[base]))
        return concepts[cells.argsort(kind="stable")], np.append(0, counts.cumsum())

    def _attempt(self, search: Callable[[], object], seconds: float) -> None:
        with self._limits.within(seconds):
            search()
