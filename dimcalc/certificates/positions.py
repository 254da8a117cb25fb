"""The states that a proof lists, and the counts by which it judges all of a state's points at once."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from functools import cached_property, lru_cache
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates import fields
from dimcalc.certificates.counting import Levels, as_levels, sides
from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.experts import Experts
from dimcalc.classes.states import State, census
from dimcalc.classes.tables import Numbers, Ones, Packed, blocks
from dimcalc.errors import InputError, Rejected

MAX_SPLITS = 2**22
"""The most ways to divide the experts of one state that a proof goes through."""


class Position(ABC):
    """A state. Its *moves*, numbered from 0, stand for all points of the class."""

    levels: Levels

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """Equal only for equal states."""

    @abstractmethod
    def ones(self) -> Numbers:
        """For each level and move, the number of that level's concepts which say 1."""

    @abstractmethod
    def inside(self, other: Self, moves: Numbers, ones: Numbers) -> NDArray[np.bool_]:
        """For each label and each of these moves, whether `other` has all the budgets that this leaves."""

    @abstractmethod
    def side(self, move: int, ones: Numbers, label: int) -> tuple[Self, dict[str, Any]]:
        """The state after a label, and that step as a proof writes it."""

    @abstractmethod
    def follow(self, step: Mapping[str, Any], place: str) -> Self:
        """The state after a written step."""

    @abstractmethod
    def move_name(self, move: int, ones: Numbers) -> str:
        """A move, for a message."""

    @abstractmethod
    def array(self) -> State:
        """The state as an engine takes it."""


def first_position(concept_class: AnyClass, k: int | State) -> "TablePosition | ExpertsPosition":
    """The position of a state, or of the class's first state under a budget."""
    indexed = concept_class if isinstance(concept_class, Experts) else concept_class.listed()
    state = indexed.state(k) if isinstance(k, int) else k
    if isinstance(indexed, Experts):
        return ExpertsPosition(indexed.n_concepts, as_levels(census(state)))
    live = np.flatnonzero(state >= 0).astype(np.int32)
    return TablePosition(indexed, live, state[live])


class TablePosition(Position):
    """Some concepts of a listed class, in rising order, with their budgets."""

    def __init__(self, concept_class: ConceptClass, live: Numbers, budgets: State) -> None:
        self.concept_class, self.live, self.budgets = concept_class, live, budgets

    @cached_property
    def levels(self) -> Levels:  # type: ignore[override]
        return as_levels(census(self.budgets))

    @property
    def key(self) -> Hashable:
        return self.live.tobytes() + self.budgets.tobytes()

    @cached_property
    def points(self) -> Numbers:
        """The point of each move. In a sparse class, one point stands for all at which no live concept says 1."""
        table = self.concept_class.table
        if isinstance(table, Packed):
            return _every_point(table.n_points)
        touched = np.unique(table.take(self.live).points)
        gap = np.count_nonzero(touched == np.arange(len(touched)))
        return np.insert(touched, gap, gap) if gap < table.n_points else touched

    def count(self, concepts: Numbers, points: Numbers) -> Numbers:
        """How many of the concepts say 1 at each of the points, which rise."""
        table = self.concept_class.table
        if isinstance(table, Packed):
            total = np.zeros(table.n_points, np.int32)
            for run in blocks(len(concepts), table.n_points):
                total += table.matrix(concepts[run]).view(np.uint8).sum(axis=0, dtype=np.int32)
            return total[points]
        places, found = _find(points, table.take(concepts).points)
        return np.bincount(places[found], minlength=len(points))

    def matrix(self) -> NDArray[np.bool_]:
        """The label that each live concept gives at each move."""
        table = self.concept_class.table
        if isinstance(table, Packed):
            return table.matrix(self.live)
        ones = table.take(self.live)
        return (
            Ones(ones.starts, np.searchsorted(self.points, ones.points).astype(np.int32), len(self.points))
            .packed()
            .matrix()
        )

    def column(self, point: int) -> NDArray[np.bool_]:
        """The label that each live concept gives to a point."""
        table = self.concept_class.table
        if isinstance(table, Packed):
            return table.rows.view(np.uint8)[self.live, point >> 3] & 1 << (point & 7) > 0
        return self.concept_class.column(point)[self.live]

    def after(self, labels: Mapping[int, int]) -> Self:
        """The state after some labels."""
        budgets = self.budgets.copy()
        for point, label in labels.items():
            budgets -= (self.column(point) != bool(label)) & (budgets >= 0)
        return type(self)(self.concept_class, self.live[budgets >= 0], budgets[budgets >= 0])

    def halves(self, point: int) -> list[Self]:
        """The concepts that say 0 at a point, and those that say 1."""
        column = self.column(point)
        return [type(self)(self.concept_class, self.live[half], self.budgets[half]) for half in (~column, column)]

    def written(self, labels: Mapping[int, int]) -> dict[str, Any]:
        """Some labels as a proof writes them."""
        return {"labels": {self.concept_class.point_name(point): label for point, label in labels.items()}}

    def ones(self) -> Numbers:
        return np.array([self.count(self.live[self.budgets == budget], self.points) for budget, _ in self.levels])

    def inside(self, other: Self, moves: Numbers, ones: Numbers) -> NDArray[np.bool_]:
        places, shared = _find(self.live, other.live)
        excess = self.budgets + 1
        excess[places[shared]] -= other.budgets[shared] + 1
        if excess.max() > 1:
            return np.zeros((2, len(moves)), bool)
        # The concepts that have one mistake too many must all disagree with the label.
        over = excess > 0
        points, count = self.points[moves], np.count_nonzero(over)
        if 2 * count <= len(over):
            saying_one = self.count(self.live[over], points)
        else:
            saying_one = ones.sum(axis=0) - self.count(self.live[~over], points)
        return np.array([saying_one == count, saying_one == 0])

    def side(self, move: int, ones: Numbers, label: int) -> tuple[Self, dict[str, Any]]:
        labels = {int(self.points[move]): label}
        return self.after(labels), self.written(labels)

    def follow(self, step: Mapping[str, Any], place: str) -> Self:
        labels = fields.field(step, "labels", dict, place).items()
        return self.after({fields.point(self.concept_class, x, place): _label(y, place) for x, y in labels})

    def move_name(self, move: int, ones: Numbers) -> str:
        return f"the point {self.concept_class.point_name(int(self.points[move]))}"

    def array(self) -> State:
        state = np.full(self.concept_class.n_concepts, -1, np.int16)
        state[self.live] = self.budgets
        return state


class ExpertsPosition(Position):
    """A census of experts. They are interchangeable, so a move only says how many of each level say 1."""

    def __init__(self, n_experts: int, levels: Levels) -> None:
        self._n_experts, self.levels = n_experts, levels

    @property
    def key(self) -> Hashable:
        return self.levels

    def ones(self) -> Numbers:
        shape = [count + 1 for _, count in self.levels]
        if prod(shape) > MAX_SPLITS:
            raise InputError(f"a state of the proof has more than {MAX_SPLITS:,} ways to divide its experts")
        return np.indices(shape).reshape(len(shape), -1)

    def inside(self, other: Self, moves: Numbers, ones: Numbers) -> NDArray[np.bool_]:
        # Up to renaming, `other` has all the budgets if for each b it has as many experts with budget at least b.
        # A side has those that were above b, and those at b that agree with the label.
        inside, above = np.ones((2, len(moves)), bool), 0
        for (budget, count), said in zip(self.levels, ones, strict=True):
            inside &= above + np.array([count - said, said]) <= other.at_least(budget)
            above += count
            if budget and self.at_least(budget - 1) == above:
                inside &= above <= other.at_least(budget - 1)
        return inside

    def at_least(self, least: int) -> int:
        """The number of experts with at least this budget."""
        return sum(count for budget, count in self.levels if budget >= least)

    def side(self, move: int, ones: Numbers, label: int) -> tuple[Self, dict[str, Any]]:
        step = {"ones": ones.tolist(), "label": label}
        return self.follow(step, "a step"), step

    def follow(self, step: Mapping[str, Any], place: str) -> Self:
        ones = tuple(fields.number(said, f"a count of {place}") for said in fields.field(step, "ones", list, place))
        if not divides(self.levels, ones):
            raise Rejected(f"the counts of {place} do not divide the experts that are live there")
        return type(self)(self._n_experts, sides(self.levels, ones)[_label(step.get("label"), place)])

    def move_name(self, move: int, ones: Numbers) -> str:
        return f"the advice with the counts {ones.tolist()}"

    def array(self) -> State:
        budgets, counts = zip(*self.levels, (-1, self._n_experts - self.at_least(0)), strict=True)
        return np.repeat(np.array(budgets, np.int16), counts)


def divides(levels: Levels, ones: tuple[int, ...]) -> bool:
    """Whether there is a count for each level, and the level has that many experts."""
    return len(ones) == len(levels) and all(said <= count for said, (_, count) in zip(ones, levels, strict=True))


def _label(value: Any, place: str) -> int:
    return fields.number(value, f"a label of {place}", most=1)


def _find(rising: Numbers, wanted: Numbers) -> tuple[Numbers, NDArray[np.bool_]]:
    """Where each wanted number is in a rising array, and whether it is there."""
    places = np.searchsorted(rising, wanted)
    return places, rising.take(places, mode="clip") == wanted if len(rising) else places < 0


@lru_cache(1)
def _every_point(n_points: int) -> Numbers:
    """One array for all the states of a proof."""
    return np.arange(n_points)
