"""Following a state down a tree, without walking a shared subtree once for each branch that leads to it."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from dimcalc.classes.base import IndexedClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State

T = TypeVar("T")

Live: TypeAlias = dict[int, int]
"""The live concepts with their budgets. Unlike a State, it shrinks on the way down."""


class Walk(Generic[T]):
    """Splits states, and remembers the subtrees that have been walked.

    The *need* of a subtree is a state that just shatters it: one concept for each leaf, with the mistakes that it
    makes on the way there. Any state with at least those budgets shatters the subtree too. Without budgets no two
    branches have a concept in common, so needs are never met twice, and are left empty.
    """

    def __init__(self, concept_class: IndexedClass, state: State) -> None:
        live = np.flatnonzero(state >= 0)
        self.start: Live = dict(zip(live.tolist(), state[live].tolist(), strict=True))
        self._ones = _ones_finder(concept_class)
        self.has_budgets = bool((state > 0).any())
        self._walked: dict[Hashable, dict[int, list[tuple[Live, T]]]] = {}

    def split(self, live: Live, point: int) -> list[Live]:
        """W[x→0] and W[x→1]."""
        ones = self._ones(point, live)
        return [
            {c: budget - (c in ones) for c, budget in live.items() if budget or c not in ones},
            {c: budget - (c not in ones) for c, budget in live.items() if budget or c in ones},
        ]

    def agreeing(self, live: Live, point: int, label: int) -> Live:
        """What is left after the same label, given again and again."""
        ones = self._ones(point, live)
        return {c: budget for c, budget in live.items() if (c in ones) == label}

    def leaf_need(self, live: Live) -> Live:
        """The need of a leaf. The richest concept is likely to serve the leaves around it too."""
        return {max(live, key=live.__getitem__): 0} if self.has_budgets else {}

    def node_need(self, point: int, below: Sequence[Live]) -> Live:
        """The need of a node, from those of its 0 child and its 1 child."""
        need: Live = {}
        for label, child in enumerate(below if self.has_budgets else ()):
            ones = self._ones(point, child)
            for c, budget in child.items():
                need[c] = max(need.get(c, 0), budget + ((c in ones) != label))
        return need

    def remember(self, key: Hashable, need: Live, subtree: T) -> None:
        """Files a subtree under its neediest concept."""
        if need:
            self._walked.setdefault(key, {}).setdefault(max(need, key=need.__getitem__), []).append((need, subtree))

    def recall(self, key: Hashable, live: Live) -> tuple[Live, T] | None:
        """A subtree with this key that the state shatters, with its need, if one was remembered."""
        filed = self._walked.get(key, {})
        for concept in sorted(filed.keys() & live.keys()):
            for need, subtree in filed[concept]:
                for c, budget in need.items():
                    if live.get(c, -1) < budget:
                        break
                else:
                    return need, subtree
        return None


def _ones_finder(concept_class: IndexedClass) -> Callable[[int, Live], set[int]]:
    """A function from a point and some concepts to a set that has those of them which label the point 1."""
    if isinstance(concept_class, ConceptClass) and not concept_class.is_sparse:
        # A whole column for each node would cost concepts × nodes, so only the live concepts' cells are read.
        cells, width = concept_class.rows.view(np.uint8).ravel().data, 8 * concept_class.rows.shape[1]

        def read(point: int, live: Live) -> set[int]:
            byte, bit = point >> 3, 1 << (point & 7)
            return {c for c in live if cells[c * width + byte] & bit}

        return read
    column = cache(lambda point: set(np.flatnonzero(concept_class.column(point)).tolist()))
    return lambda point, live: column(point)
