"""The class of n experts."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.base import IndexedClass
from dimcalc.classes.bitsets import as_bitset
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State, census
from dimcalc.errors import InputError, whole_number

MAX_EXPERTS = 10**7
MAX_LISTED_EXPERTS = 20


class Experts(IndexedClass):
    """n experts, whose points are all 2^n columns of advice. The points are never listed.

    Bit i of a point's number, and character i of its name, is the advice of expert i.

    >>> Experts(3).point_name(0b001), Experts(3).column(0b001).tolist()
    ('100', [True, False, False])
    """

    def __init__(self, n: int) -> None:
        self._n = whole_number("the number of experts", n, 1, MAX_EXPERTS)
        self.n_points = 1 << self._n

    def __repr__(self) -> str:
        return f"experts({self._n})"

    @property
    def n_concepts(self) -> int:
        return self._n

    @property
    def sha256(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def point_name(self, point: int) -> str:
        return f"{point:0{self._n}b}"[::-1]

    def point_index(self, name: str) -> int:
        if len(name) != self._n or name.strip("01"):
            raise InputError(f"{self} has no point named {name!r}; a point is {self._n} bits of advice")
        return int(name[::-1], 2)

    def concept_name(self, concept: int) -> str:
        return f"e{concept}"

    def state(self, k: int = 0) -> State:
        return np.full(self._n, k, np.int16)

    def column(self, point: int) -> NDArray[np.bool_]:
        packed = np.frombuffer(int(point).to_bytes(-(-self._n // 8), "little"), np.uint8)
        return np.unpackbits(packed, count=self._n, bitorder="little").view(bool)

    def tally_point(self, state: State, ones: Sequence[int]) -> int:
        """The point at which the first `ones[i]` experts with the i-th largest of the live budgets say 1."""
        advice = np.zeros(self._n, bool)
        for budget, count in zip(sorted(census(state), reverse=True), ones, strict=True):
            advice[np.flatnonzero(state == budget)[:count]] = True
        return as_bitset(advice)

    def listed(self) -> ConceptClass:
        if self._n > MAX_LISTED_EXPERTS:
            raise InputError(
                f"{self} has 2^{self._n} points, and this needs them listed; the limit is {MAX_LISTED_EXPERTS} experts"
            )
        points = np.arange(self.n_points)
        table = np.array([points >> expert & 1 for expert in range(self._n)], bool)
        return ConceptClass(table, [*map(self.point_name, points.tolist())], [*map(self.concept_name, range(self._n))])
