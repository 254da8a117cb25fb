"""The online game on one class: its positions and their values, on one engine."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil
from typing import Any, TypeAlias

import numpy as np

from dimcalc.classes.base import IndexedClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.names import shown
from dimcalc.classes.states import MAX_BUDGET, State, census, volume_bound
from dimcalc.engines.base import Engine
from dimcalc.engines.choice import open_engine
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError, whole_number

Point: TypeAlias = str | int | Sequence[int]
"""A point's name, its number from 0, or for experts a column of advice."""

Position: TypeAlias = bytes
"""The bytes of a state. Unlike an array they can be a key, and they remember their hash."""

_CACHE_BYTES = 2**26


def state_of(position: Position) -> State:
    """The state that a position stands for."""
    return np.frombuffer(position, np.int16).copy()


def as_label(label: object) -> int:
    """0 or 1, from 0/1, -1/+1 or a truth value."""
    if isinstance(label, str) or label not in (0, 1, -1):
        raise InputError(f"{shown(label)} is not a label; labels are 0/1, -1/+1 or false/true")
    return int(label == 1)


def deeper_label(ceilings: Sequence[int], reaches: Callable[[int, int], bool]) -> int:
    """SOA's rule: 1 if the side of label 1 has the larger L. `ceilings` bound the two sides' L from above.

    It starts at the greatest depth that could tell the sides apart, so neither needs its exact value.
    """
    for depth in range(min(ceilings[1], ceilings[0] + 1), -1, -1):
        for label in (0, 1):
            if depth <= ceilings[label] and reaches(label, depth):
                return label
    return 0


class Game:
    """A class with one engine, whose memo serves every learner and adversary that is given this game.

    `timeout` covers all of their work from now on; when it is up they raise Stopped. One game serves one thread.
    """

    def __init__(
        self,
        source: Any,
        *,
        timeout: float | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
        announce: Callable[[str], None] | None = None,
    ) -> None:
        given = as_class(source)
        self.concept_class = given if isinstance(given, IndexedClass) else given.listed()
        if not self.concept_class.n_concepts:
            raise InputError("the class is empty, so there is nothing to learn")
        self.limits = Limits(timeout, memory, threads, announce)
        # Most rounds leave the position as it was, and then cost a look-up however large the class is.
        remember = lru_cache(max(16, _CACHE_BYTES // (4 * self.concept_class.n_concepts + 256)))
        self.after = remember(self._after)
        self.littlestone = remember(self._littlestone)
        self.randomized = remember(self._randomized)
        self.deeper_side = remember(self._deeper_side)
        self.chance_of_one = remember(self._chance_of_one)

    @staticmethod
    def of(source: Any) -> "Game":
        """The game itself, or a new one on a class."""
        return source if isinstance(source, Game) else Game(source)

    @cached_property
    def engine(self) -> Engine[Any]:
        """The engine, opened when it is first needed."""
        return open_engine(self.concept_class, self.limits)

    @cached_property
    def listed(self) -> "Game":
        """The game on the class as a table, under the same limits. Only a table's engine can answer about VCL."""
        if (table := self.concept_class.listed()) is self.concept_class:
            return self
        game = Game(table)
        game.limits = self.limits
        return game

    def start(self, k: int = 0) -> Position:
        """The position before any label."""
        return self.concept_class.state(whole_number("k", k, most=MAX_BUDGET)).tobytes()

    def number(self, point: Point) -> int:
        """The number of a point, however it is given."""
        if isinstance(point, int | np.integer) and not isinstance(point, bool):
            if not 0 <= int(point) < self.concept_class.n_points:
                raise InputError(f"the class has no point number {point}")
            return int(point)
        if isinstance(point, list | tuple | np.ndarray):
            point = "".join(str(as_label(advice)) for advice in point)
        return self.concept_class.point_index(point if isinstance(point, str) else repr(point))

    def _after(self, position: Position, point: int, label: int) -> Position:
        """W[x→y]."""
        self.limits.check()
        moved = self.concept_class.after(np.frombuffer(position, np.int16), point, label).tobytes()
        return position if moved == position else moved

    def _littlestone(self, position: Position) -> int:
        """L of a position."""
        return self.engine.littlestone(state_of(position))

    def _randomized(self, position: Position, horizon: int | None = None) -> Fraction:
        """RL of a position."""
        return self.engine.randomized(state_of(position), horizon)

    def _deeper_side(self, position: Position, point: int) -> int:
        """The label that leaves the larger L, or 0 at a tie."""
        sides = self.after(position, point, 0), self.after(position, point, 1)
        if position in sides:  # The other side is worth less, or this point could be asked for ever.
            return int(position != sides[0])
        states = [*map(state_of, sides)]
        ceilings = [volume_bound(census(state)) for state in states]
        return deeper_label(ceilings, lambda label, depth: self.engine.has_littlestone_tree(states[label], depth))

    def _chance_of_one(self, position: Position, point: int, horizon: int | None) -> Fraction:
        """(1 + RL(W[x→1]) - RL(W[x→0])) / 2 clipped to [0, 1], with `horizon` rounds left after this one."""
        sides = self.after(position, point, 0), self.after(position, point, 1)
        if sides[0] == sides[1]:  # No concept is left.
            return Fraction(1, 2)
        if horizon is None and position in sides:  # The other side is worth at least 1 less.
            return Fraction(position == sides[1])
        # A lead of 1 is clipped. As RL ≥ L / 2, a complete tree can show one, far sooner than the larger side's RL.
        states = [*map(state_of, sides)]
        larger = int(states[1].sum() > states[0].sum())
        depth = ceil(2 * (self.randomized(sides[1 - larger], horizon) + 1))
        if (horizon is None or depth <= horizon) and self.engine.has_littlestone_tree(states[larger], depth):
            return Fraction(larger)
        chance = (1 + self.randomized(sides[1], horizon) - self.randomized(sides[0], horizon)) / 2
        return min(max(chance, Fraction(0)), Fraction(1))
