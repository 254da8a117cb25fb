"""The recursive teaching dimension."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.result import Result, Value
from dimcalc.dimensions.teaching import Step, Teacher
from dimcalc.engines.limits import Limits

_PART = 256


class RecursiveTeaching(Teacher):
    """Removing a concept never makes another harder to teach, so any that needs no more than d points may go next.

    The dimension exceeds d just if that leaves some concepts. `sets` is in the order of teaching.
    """

    name = "recursive-teaching"
    title = "Recursive teaching dimension"
    meaning = "A teacher needs {value} labels for each concept, if the easiest are taught and set aside first."

    def first_bounds(self) -> tuple[Value, Value]:
        """Each label that takes the smaller side halves the concepts."""
        return super().first_bounds()[0], self.listed.n_concepts.bit_length() - 1

    def search(self, limits: Limits, bounds: Bounds) -> Iterator[None]:
        if not self.shown and self.listed.n_concepts > 1:
            self.hard, self.shown = {0: [Step([1], None)], 1: [Step([0], None)]}, 1
            bounds.narrow(lower=1)
            yield
        self.sets = self.sets or self._greedy_order(limits)
        bounds.narrow(upper=self.largest_set())
        yield
        live = np.ones(self.listed.n_concepts, bool)
        taught: dict[int, int] = {}
        while True:
            size = int(bounds.lower)
            # A subclass that is stuck shows as much as the whole class, sooner and with a smaller witness.
            stuck = self._teach_all(self._hard_part(live), size, {}, limits) or self._teach_all(
                live, size, taught, limits
            )
            if stuck:
                self.hard, self.shown = stuck, size + 1
                bounds.narrow(lower=size + 1)
            else:
                self.sets = taught
                bounds.narrow(upper=size)
            yield

    def _hard_part(self, live: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The live concepts around the one that has the largest greedy set."""
        hardest = max(np.flatnonzero(live).tolist(), key=lambda concept: self.sets[concept].bit_count())
        part = np.zeros_like(live)
        part[[hardest, *(rival for _, rival in self.nearest(hardest, 0, live, _PART))]] = True
        return part

    def _teach_all(
        self, live: NDArray[np.bool_], size: int, taught: dict[int, int], limits: Limits
    ) -> dict[int, list[Step]]:
        """Moves concepts from `live` to `taught` while `size` points will do. Returns refutations for those left."""
        stuck: dict[int, list[Step]] = {}
        relying: defaultdict[int, list[int]] = defaultdict(list)
        waiting = deque(concept for concept in self.sets if live[concept])
        while waiting:
            limits.check()
            concept = waiting.popleft()
            # The greedy set serves if the concepts before it in the greedy order are gone.
            found: int | list[Step] = (greedy := self.sets[concept])
            if greedy.bit_count() > size or self.nearest(concept, greedy, live, 1):
                found = self.teach(concept, size, live, limits)
            if isinstance(found, int):
                taught[concept], live[concept] = found, False
                # A refutation stands until one of its rivals goes.
                waiting += [other for other in relying.pop(concept, ()) if stuck.pop(other, None)]
            else:
                stuck[concept] = found
                for rival in {rival for step in found for rival in step.rivals}:
                    relying[rival].append(concept)
        return stuck

    def _greedy_order(self, limits: Limits) -> dict[int, int]:
        """Teaches the smallest side of any point first, with that point. The other side then does without it."""
        sets = {}
        cells = [(self.everyone, 0, dict(zip(self.columns, range(len(self.columns)), strict=True)))]
        while cells:
            limits.check()
            cell, held, splits = cells.pop()
            size = cell.bit_count()
            if size == 1:
                sets[cell.bit_length() - 1] = held
                continue
            splits = {ones: point for column, point in splits.items() if (ones := column & cell) and ones != cell}
            ones = max(splits, key=lambda ones: abs(2 * ones.bit_count() - size))
            smaller = min(ones, cell ^ ones, key=int.bit_count)
            cells += (cell ^ smaller, held, splits), (smaller, held | 1 << splits[ones], splits)
        return sets


def recursive_teaching(source: Any, **options: Unpack[Options]) -> Result:
    """The largest teaching set met while removing, again and again, a concept that is easiest to teach among the rest.

    >>> recursive_teaching(["000", "100", "010", "001"]).value
    1
    """
    return solve(RecursiveTeaching, source, 0, **options)
