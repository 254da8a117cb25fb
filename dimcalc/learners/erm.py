"""Empirical risk minimisation."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from dimcalc.learners.distributions import Distribution
from dimcalc.learners.game import Point
from dimcalc.learners.live_sets import Live, LiveSets


class ERM:
    """Predicts with the first concept of the class that fits the sample.

    >>> ERM(["000", "001", "011", "111"]).fit([("x1", 1)]).concept
    'h2'
    """

    def __init__(self, source: Any) -> None:
        self._sets, self._chosen = LiveSets(source), 0

    @property
    def concept(self) -> str:
        """The name of the concept that it chose."""
        return self._sets.table.concept_name(self._chosen)

    def fit(self, examples: Iterable[tuple[Point, int]]) -> Self:
        """Learns from (point, label) pairs, and forgets any earlier ones."""
        self._chosen = self._choose(self._sets.fitting(self._sets.sample(examples)))
        return self

    def predict(self, point: Point) -> int:
        """The label that it gives to a point."""
        return self._sets.sides(self._sets.game.number(point))[1] >> self._chosen & 1

    def _choose(self, fitting: Live) -> int:
        return (fitting & -fitting).bit_length() - 1


class WorstERM(ERM):
    """Picks, of the concepts that fit, one with the largest true error. No ERM can do worse on that distribution."""

    def __init__(self, source: Any) -> None:
        super().__init__(source)
        self._errors = np.zeros(self._sets.table.n_concepts)
        self._known: Distribution | None = None

    def peek(self, distribution: Distribution) -> None:
        """Shows it the distribution, which no real learner sees."""
        if distribution is not self._known:
            self._errors[:], self._known = 0, distribution
            for (point, label), mass in zip(self._sets.sample(distribution.examples), distribution.masses, strict=True):
                self._errors += mass * (self._sets.table.column(point) != label)

    def _choose(self, fitting: Live) -> int:
        return int(np.where(self._sets.members(fitting), self._errors, -1).argmax())
