"""A ladder: restrictions of one class to more and more points, checked to be nested."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.names import shown
from dimcalc.classes.tables import Packed
from dimcalc.errors import InputError

Live = NDArray[np.bool_]
"""Which concepts of a rung belong to some subclass."""

_MOST_NAMED = 6


@dataclass(frozen=True)
class Rung:
    """The restriction at one size."""

    size: int
    table: ConceptClass
    parents: NDArray[np.intp]
    """For each concept, the concept of the rung below that it extends."""


class Ladder:
    """Rung 0 has no points, and so one concept. Its size is 0, or -1 if the family is asked for size 0."""

    def __init__(self, first_size: int = 1) -> None:
        nothing = ConceptClass(Packed(np.zeros((1, 1), np.uint64), 0))
        self.rungs = [Rung(min(0, first_size - 1), nothing, np.zeros(0, np.intp))]

    @property
    def top(self) -> int:
        """The number of the highest rung."""
        return len(self.rungs) - 1

    def fit(self, size: int, table: ConceptClass) -> Rung:
        """The rung that this restriction would be. Raises InputError unless it projects exactly onto the top one."""
        below = self.rungs[-1]
        if not table.n_concepts:
            raise InputError(f"size {size} has no concepts")
        fault = f"sizes {below.size} and {size} are not nested"
        places = {name: place for place, name in enumerate(table.points)}
        if lost := [name for name in below.table.points if name not in places]:
            raise InputError(
                f"{fault}: the point {shown(lost[0])} of size {below.size} is missing at size {size}; "
                "a point must keep its name as the size grows"
            )
        traces = table.table.packed().restricted(np.array([places[name] for name in below.table.points], np.intp))
        known = {key: concept for concept, key in enumerate(below.table.table.packed().keys())}
        parents = np.array([known.get(key, -1) for key in traces.keys()], np.intp)  # noqa: SIM118
        if (parents < 0).any():
            new = int(parents.argmin())
            raise InputError(
                f"{fault}: on the points of size {below.size}, the concept {shown(table.concept_name(new))} of size "
                f"{size} is {_set_text(traces, new, below.table)}, which size {below.size} lacks; each size must list "
                "the traces of all concepts, even of those that lie mostly beyond its points, such as the empty set"
            )
        if (extensions := np.bincount(parents, minlength=len(known))).min() == 0:
            old = int(extensions.argmin())
            raise InputError(
                f"{fault}: the concept {shown(below.table.concept_name(old))} of size {below.size}, which is "
                f"{_set_text(below.table.table.packed(), old, below.table)}, is the trace of no concept of size {size}"
            )
        return Rung(size, table, parents)

    def ancestors(self, high: int, low: int) -> NDArray[np.intp]:
        """For each concept of rung `high`, its trace on rung `low`."""
        concepts = np.arange(self.rungs[high].table.n_concepts)
        for rung in self.rungs[high:low:-1]:
            concepts = rung.parents[concepts]
        return concepts

    def projections(self, high: int, live: Live) -> list[Live]:
        """The traces of some concepts of rung `high` on every rung up to it, from rung 0."""
        levels = [live]
        for place in range(high, 0, -1):
            levels.append(np.zeros(self.rungs[place - 1].table.n_concepts, bool))
            levels[-1][self.rungs[place].parents[levels[-2]]] = True
        return levels[::-1]

    def midpoint(self, low: int, high: int) -> int | None:
        """The highest rung between these two from which growth can be seen, or None if they are too close.

        A chain of c new points has c + 1 concepts and dimension floor(log2(c + 1)), which is sure to rise only if
        c + 1 doubles. The chain may follow the size or the points, so both must leave that much room.
        """
        scales = [(rung.size, rung.table.n_points) for rung in self.rungs]
        for middle in range(high - 1, low, -1):
            triples = zip(scales[low], scales[middle], scales[high], strict=True)
            if all(last - first + 1 >= 2 * (between - first + 1) for first, between, last in triples):
                return middle
        return None


def _set_text(table: Packed, concept: int, named: ConceptClass) -> str:
    ones = np.flatnonzero(table.matrix(slice(concept, concept + 1))[0])
    names = [shown(named.point_name(point)) for point in ones[:_MOST_NAMED].tolist()]
    return "{" + ", ".join(names + ["…"] * (len(ones) > _MOST_NAMED)) + "}" if names else "the empty set"
