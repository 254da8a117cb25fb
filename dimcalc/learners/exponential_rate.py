"""The exponential-rate learner of Bousquet, Hanneke, Moran, van Handel and Yehudayoff (2021), §4.1."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Self

from dimcalc.learners.batches import least_good_batches, majority
from dimcalc.learners.game import Point, deeper_label
from dimcalc.learners.live_sets import Live, LiveSets, Sample


class ExponentialRate:
    """The majority of SOAs that are trained on batches of the first half of the sample, and update only on mistakes.

    The batch size is the least at which under a quarter of them err on the second half. If there is none, one SOA is
    trained on the whole sample.

    >>> learner = ExponentialRate(["000", "001", "011", "111"]).fit([("x0", 0), ("x1", 1)] * 4)
    >>> [learner.predict(point) for point in ("x0", "x1", "x2")]
    [0, 1, 1]
    """

    def __init__(self, source: Any) -> None:
        self._sets = LiveSets(source)
        self._voters = [self._sets.everything]
        self._deeper_side = self._sets.remember(self._compare_sides)
        self._reaches = self._sets.remember(self._ask_engine)

    def fit(self, examples: Iterable[tuple[Point, int]]) -> Self:
        """Learns from (point, label) pairs, and forgets any earlier ones."""
        sample = self._sets.sample(examples)
        self._sets.fitting(sample)
        half = len(sample) // 2
        held_out = list(dict.fromkeys(sample[half:]))

        @cache
        def errs(live: Live) -> bool:
            self._sets.game.limits.check()
            # One error settles it, and is likeliest where few concepts have the true label.
            shares = [((live & self._sets.sides(point)[label]).bit_count(), point, label) for point, label in held_out]
            return any(self._soa(live, point) != label for _, point, label in sorted(shares))

        self._voters = least_good_batches(sample[:half], self._train, errs) or [self._train(sample)]
        return self

    def predict(self, point: Point) -> int:
        """The label that it gives to a point."""
        number = self._sets.game.number(point)
        return majority(self._voters, lambda live: self._soa(live, number))

    def _train(self, batch: Sample) -> Live:
        self._sets.game.limits.check()
        live = self._sets.everything
        for point, label in batch:
            if self._soa(live, point) != label:
                live &= self._sets.sides(point)[label]
        return live

    def _soa(self, live: Live, point: int) -> int:
        ones = live & self._sets.sides(point)[1]
        return int(bool(ones)) if ones in (0, live) else self._deeper_side(live ^ ones, ones)

    def _compare_sides(self, *sides: Live) -> int:
        # Depth d needs 2^d concepts, and any two concepts reach depth 1.
        ceilings = [side.bit_count().bit_length() - 1 for side in sides]
        return deeper_label(ceilings, lambda label, depth: depth <= 1 or self._reaches(sides[label], depth))

    def _ask_engine(self, live: Live, depth: int) -> bool:
        return self._sets.game.engine.has_littlestone_tree(self._sets.state(live), depth)
