"""The teaching dimension."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.documents import Claim
from dimcalc.classes.base import AnyClass
from dimcalc.classes.bitsets import members
from dimcalc.dimensions.companion import Companion
from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.result import Result
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits

Rival = tuple[int, int]
"""The points at which a concept differs from the one being taught, and that concept."""

_NEAREST = 96


class Step(NamedTuple):
    """One step in showing that a concept has no small teaching set, as certificates/companions.py checks it."""

    rivals: list[int]
    points: list[int] | None
    """The cases that it opens. None if the rivals are too many for the points that are left."""


class Teacher(Companion):
    """Finds a teaching set, which must meet each rival's difference, or the steps which show that there is none."""

    def __init__(self, concept_class: AnyClass, k: int = 0) -> None:
        super().__init__(concept_class, k)
        self.sets: dict[int, int] = {}
        """The best teaching sets so far."""
        self.hard: dict[int, list[Step]] = {}
        """The concepts that show the lower bound."""

    def teach(
        self, concept: int, size: int, live: NDArray[np.bool_], limits: Limits, held: int = 0
    ) -> int | list[Step]:
        """At most `size` points that tell the concept from all other live ones, or else the steps of a refutation."""
        steps = []
        cases: list[tuple[int, int, list[Rival]]] = [(held, -1, [])]
        while cases:
            limits.check()
            held, allowed, known = cases.pop()
            # Only the nearest rivals are followed, until all of those are ruled out.
            rivals = [(points & allowed, rival) for points, rival in known if not points & held]
            rivals = rivals or [
                (points & allowed, rival) for points, rival in self.nearest(concept, held, live, _NEAREST)
            ]
            if not rivals:
                return held
            rivals.sort(key=lambda rival: rival[0].bit_count())
            if crowd := _too_many(rivals, size - held.bit_count()):
                steps.append(Step(crowd, None))
                continue
            split = _by_use(rivals)
            steps.append(Step([rivals[0][1]], split))
            opened = []
            for point in split:
                allowed ^= 1 << point
                opened.append((held | 1 << point, allowed, rivals))
            cases += reversed(opened)
        return steps

    def nearest(self, concept: int, held: int, live: NDArray[np.bool_], count: int) -> list[Rival]:
        """The nearest live concepts that agree with this one on the points held."""
        words = self.words
        if held:
            mask = np.frombuffer(held.to_bytes(8 * len(words), "little"), np.uint64)
            used = np.flatnonzero(mask)
            live = live & ~((words[used] ^ words[used, concept, None]) & mask[used, None]).any(axis=0)
        rivals = np.flatnonzero(live)
        if len(rivals) > count:
            # The distance less this concept's own size, which needs only the words in which it has a 1.
            used = np.flatnonzero(words[:, concept])
            shared = np.bitwise_count(words[used].take(rivals, axis=1) & words[used, concept, None])
            distances = self._sizes[rivals] - 2 * shared.sum(axis=0, dtype=np.int32)
            rivals = rivals[distances.argpartition(count)[: count + 1]]
        row = self.rows[concept]
        return [(row ^ self.rows[rival], rival) for rival in rivals.tolist() if rival != concept]

    @cached_property
    def words(self) -> NDArray[np.uint64]:
        """The packed table with a row for each word, which is the way round that NumPy is quick at."""
        return np.ascontiguousarray(self.packed.T)

    @cached_property
    def _sizes(self) -> NDArray[np.int32]:
        return np.bitwise_count(self.words).sum(axis=0, dtype=np.int32)

    def body(self, lower: int) -> dict[str, Any]:
        def written(step: Step) -> dict[str, Any]:
            cases = {} if step.points is None else {"points": self.point_names(step.points)}
            return {"rivals": self.concept_names(step.rivals), **cases}

        name = self.listed.concept_name
        return {"concepts": [{"concept": name(c), "steps": [*map(written, steps)]} for c, steps in self.hard.items()]}

    def proof(self, engine: Engine[Any], claim: Claim) -> dict[str, Any]:
        if len(self.sets) < self.listed.n_concepts or self.largest_set() > claim.bound >= 0:
            self.reaches(engine, int(claim.bound) + 1)  # The bound came from counting, or from another dimension.
        name = self.listed.concept_name
        sets = [{"concept": name(c), "points": self.point_names(members(held))} for c, held in self.sets.items()]
        return {"method": "teaching-sets", "sets": sets}

    def largest_set(self) -> int:
        """The upper bound that `sets` proves, once every concept has one."""
        return max(map(int.bit_count, self.sets.values()), default=0)


def _too_many(rivals: list[Rival], left: int) -> list[int]:
    """Rivals that `left` points cannot all rule out, if some are easy to see."""
    crowd = []
    if left == 1:  # They have no point in common.
        common = -1
        for points, rival in rivals:
            if common & points != common:
                common &= points
                crowd.append(rival)
                if not common:
                    return crowd
        return []
    crowd = _disjoint(rivals)
    return crowd[: left + 1] if len(crowd) > left else []


def _disjoint(rivals: list[Rival]) -> list[int]:
    """Rivals of which each needs a point of its own."""
    crowd, used = [], 0
    for points, rival in rivals:
        if not points & used:
            used |= points
            crowd.append(rival)
    return crowd


def _by_use(rivals: list[Rival]) -> list[int]:
    """The points of the first rival, those that rule out the most rivals first."""
    points = [*members(rivals[0][0])]
    if len(points) > 1:
        points.sort(key=lambda point: -sum([others >> point & 1 for others, _ in rivals]))
    return points


class Teaching(Teacher):
    name = "teaching"
    title = "Teaching dimension"
    meaning = "A teacher needs {value} labels to tell the hardest concept from all the others."

    def search(self, limits: Limits, bounds: Bounds) -> Iterator[None]:
        live = np.ones(self.listed.n_concepts, bool)
        # First any teaching set for each concept, and lower bounds that need no cases.
        for concept in range(len(live)):
            if concept not in self.sets:
                held = self._greedy_set(concept, int(bounds.lower), live, limits)
                self._share(concept, held, int(bounds.lower))
                if held.bit_count() > bounds.lower:
                    rivals = self.nearest(concept, 0, live, held.bit_count() * _NEAREST)
                    crowd = _disjoint(sorted(rivals, key=lambda rival: rival[0].bit_count()))
                    self._record(concept, len(crowd), [Step(crowd, None)], bounds)
                    yield
        for concept in sorted(self.sets, key=lambda concept: -self.sets[concept].bit_count()):
            while self.sets[concept].bit_count() > bounds.lower:
                found = self.teach(concept, int(bounds.lower), live, limits)
                if isinstance(found, int):
                    self._share(concept, found, int(bounds.lower))
                else:
                    self._record(concept, int(bounds.lower) + 1, found, bounds)
                    yield
        bounds.narrow(upper=self.largest_set())
        yield

    def _greedy_set(self, concept: int, enough: int, live: NDArray[np.bool_], limits: Limits) -> int:
        """In a sparse class a concept's rarest label leaves few rivals to look at, so that is tried first."""
        labels = np.unpackbits(self.packed[concept].view(np.uint8), count=len(self.points), bitorder="little")
        rarest = np.argsort(np.where(labels, self._ones, len(live) - self._ones))[:1].tolist()
        sets = []
        for held in [*(1 << point for point in rarest), 0]:
            found = self.teach(concept, len(self.points), live, limits, held)
            assert isinstance(found, int)  # All the points together teach any concept.
            sets.append(found)
            if found.bit_count() <= enough:
                break
        return min(sets, key=int.bit_count)

    @cached_property
    def _ones(self) -> NDArray[np.int_]:
        return np.array([*map(int.bit_count, self.columns)], int)

    def _record(self, concept: int, size: int, steps: list[Step], bounds: Bounds) -> None:
        if size > self.shown:
            self.hard, self.shown = {concept: steps}, size
        bounds.narrow(lower=size)

    def _share(self, concept: int, held: int, enough: int) -> None:
        """Records a teaching set. If it is small enough, so it does for each other concept that the set teaches."""
        self.sets[concept] = held
        if held.bit_count() <= min(enough, 63):
            labels = np.zeros(self.listed.n_concepts, np.uint64)
            for point in members(held):
                labels = labels << 1 | self.words[point >> 6] >> (point & 63) & 1
            _, first, counts = np.unique(labels, return_index=True, return_counts=True)
            self.sets.update(dict.fromkeys(first[counts == 1].tolist(), held))


def teaching(source: Any, **options: Unpack[Options]) -> Result:
    """The largest, over concepts, of the fewest points whose labels tell it from all the others.

    >>> teaching(["000", "100", "010", "001"]).value
    3
    """
    return solve(Teaching, source, 0, **options)
