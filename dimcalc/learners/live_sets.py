"""Sets of concepts as the bits of an integer. Without budgets that is a whole state, and cheap to cut and to count."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.bitsets import as_bitset
from dimcalc.classes.states import State
from dimcalc.errors import InputError
from dimcalc.learners.game import Game, Point, as_label

Live: TypeAlias = int
Sample: TypeAlias = list[tuple[int, int]]
"""Examples, with points as numbers."""

_CACHE_BYTES = 2**26


class LiveSets:
    """The sets of concepts of one game's class, which must have no budgets."""

    def __init__(self, source: Any) -> None:
        self.game = Game.of(source).listed
        self.table = self.game.concept_class.listed()
        self.table.refuse_budgets("statistical learning")
        self.everything: Live = (1 << self.table.n_concepts) - 1
        self.remember = lru_cache(max(64, _CACHE_BYTES // (self.table.n_concepts // 4 + 256)))
        """Caches a function of live sets, within a fixed amount of memory."""
        self.sides = self.remember(self._sides)

    def sample(self, examples: Iterable[tuple[Point, int]]) -> Sample:
        """The examples, checked."""
        return [(self.game.number(point), as_label(label)) for point, label in examples]

    def fitting(self, sample: Sample, what: str = "these examples") -> Live:
        """The concepts that agree with every example, of which there must be one."""
        live = self.everything
        for point, label in set(sample):
            live &= self.sides(point)[label]
        if not live:
            raise InputError(f"no concept fits {what}")
        return live

    def members(self, live: Live) -> NDArray[np.bool_]:
        """For each concept, whether it is in the set."""
        count = self.table.n_concepts
        packed = np.frombuffer(live.to_bytes(-(-count // 8), "little"), np.uint8)
        return np.unpackbits(packed, count=count, bitorder="little").view(bool)

    def state(self, live: Live) -> State:
        """The set, as an engine takes it."""
        return np.subtract(self.members(live), 1, dtype=np.int16)

    def _sides(self, point: int) -> tuple[Live, Live]:
        """The concepts that label a point 0, and those that label it 1."""
        ones = as_bitset(self.table.column(point))
        return self.everything ^ ones, ones
