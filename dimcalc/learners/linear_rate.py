"""The linear-rate learner of Bousquet, Hanneke, Moran, van Handel and Yehudayoff (2021), §5.1 and §5.2."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple, Self

from dimcalc.learners.batches import least_good_batches, majority
from dimcalc.learners.game import Point
from dimcalc.learners.live_sets import Live, LiveSets, Sample
from dimcalc.learners.one_inclusion import OneInclusion


class Avoider(NamedTuple):
    """A position of the VCL game, and so a function that forbids one pattern on any `size` points."""

    live: Live
    """The concepts that agree with the recorded rounds."""
    size: int
    value: int
    """The complete levels still possible, when the next node asks `size` points."""


class LinearRate:
    """The majority of one-inclusion predictors, each over labellings that avoid the patterns of one VCL game.

    The games are played on batches of the first quarter of the sample. The batch size is the least at which under a
    quarter of them meet a forbidden pattern on the second quarter; if there is none, one game is played on the first
    half. The predictors see the second half.

    Of the labellings that avoid a game's patterns, a predictor keeps those of concepts that agree with the game's
    recorded rounds. The target is always such a concept, so the bound is the paper's, on a far smaller graph.

    >>> learner = LinearRate(["000", "001", "011", "111"]).fit([("x0", 0), ("x1", 1)] * 8)
    >>> [learner.predict(point) for point in ("x0", "x1", "x2")]
    [0, 1, 1]
    """

    def __init__(self, source: Any) -> None:
        self._sets = LiveSets(source)
        self._graph = OneInclusion(self._sets)
        self._ceiling = cache(self._value_of_class)
        self._reaches = self._sets.remember(self._ask_engine)
        self._forbidden = self._sets.remember(self._name_pattern)
        self.fit([])

    def fit(self, examples: Iterable[tuple[Point, int]]) -> Self:
        """Learns from (point, label) pairs, and forgets any earlier ones."""
        sample = self._sets.sample(examples)
        self._sets.fitting(sample)
        quarter, half = len(sample) // 4, len(sample) // 2
        fails = cache(lambda avoider: any(self._meetings(avoider, sample[quarter:half])))
        self._voters = least_good_batches(sample[:quarter], self._play, fails) or [self._play(sample[:half])]
        self._seen, self._fitting = sorted({point for point, _ in sample[half:]}), self._sets.fitting(sample[half:])
        self._narrowed: dict[Avoider, tuple[list[int], Live]] = {}
        return self

    def predict(self, point: Point) -> int:
        """The label that it gives to a point."""
        asked = self._sets.game.number(point)
        return majority(self._voters, cache(lambda avoider: self._vote(avoider, asked)))

    def _vote(self, avoider: Avoider, asked: int) -> int:
        fitting = avoider.live & self._fitting
        if (ones := fitting & self._sets.sides(asked)[1]) in (0, fitting):
            return int(bool(ones))
        self._sets.game.limits.check()
        if avoider not in self._narrowed:
            # Where the concepts agree on a point, the named pattern is one that none of them shows.
            split = [x for x in self._seen if avoider.live & self._sets.sides(x)[1] not in (0, avoider.live)]
            self._narrowed[avoider] = split, self._avoiding(avoider, avoider.live, combinations(split, avoider.size))
        split, live = self._narrowed[avoider]
        live = self._avoiding(avoider, live, (sorted((*rest, asked)) for rest in combinations(split, avoider.size - 1)))
        return self._graph.predict(live, fitting, self._seen, asked, avoider.size - 1)

    def _avoiding(self, avoider: Avoider, live: Live, tuples: Iterable[Sequence[int]]) -> Live:
        """Those of some concepts that show no forbidden pattern on these tuples, given up once none fits the sample."""
        # At value 0, only a pattern that no concept shows can lower the value.
        for points in tuples if avoider.value else ():
            if not live & self._fitting:
                break
            live ^= live & self._forbidden(avoider, tuple(points))[1]
        return live

    def _play(self, batch: Sample) -> Avoider:
        """Slides a window over the batch, and records a round whenever it shows the forbidden pattern."""
        avoider = Avoider(self._sets.everything, 1, self._ceiling(1))
        while meeting := next(self._meetings(avoider, batch), None):
            live, batch = meeting
            size = avoider.size + 1
            most = min(avoider.value - 1, self._ceiling(size))
            avoider = Avoider(live, size, next(v for v in range(most, -1, -1) if self._has_levels(live, size, v)))
        return avoider

    def _meetings(self, avoider: Avoider, sample: Sample) -> Iterator[tuple[Live, Sample]]:
        """For each window that shows its forbidden pattern: the concepts that do too, and the examples after it."""
        self._sets.game.limits.check()
        for end in range(avoider.size, len(sample) + 1) if avoider.value else ():
            points, labels = zip(*sorted(sample[end - avoider.size : end]), strict=True)
            pattern, live = self._forbidden(avoider, points)
            if pattern == sum(label << place for place, label in enumerate(labels)):
                yield live, sample[end:]

    def _name_pattern(self, avoider: Avoider, points: tuple[int, ...]) -> tuple[int, Live]:
        """Of the labellings that lower the game's value, the first with the fewest concepts; and those concepts."""
        self._sets.game.limits.check()
        cells = [avoider.live]
        for point in points:
            cells = [cell & side for side in self._sets.sides(point) for cell in cells]
        rarest_first = sorted(enumerate(cells), key=lambda pair: pair[1].bit_count())
        return next(pair for pair in rarest_first if not self._has_levels(pair[1], avoider.size + 1, avoider.value))

    def _has_levels(self, live: Live, size: int, levels: int) -> bool:
        """Whether these concepts shatter so many levels, of which the first asks `size` points."""
        # Each branch needs a concept of its own, and no subset does better than the whole class.
        enough = live.bit_count() >> sum(range(size, size + levels)) > 0
        return enough and (not levels or (levels <= self._ceiling(size) and self._reaches(live, size, levels)))

    def _ask_engine(self, live: Live, size: int, levels: int) -> bool:
        return self._sets.game.engine.has_vcl_tree(self._sets.state(live), levels, size - 1)

    def _value_of_class(self, size: int) -> int:
        return self._sets.game.engine.vcl(self._sets.table.state(), size - 1)
