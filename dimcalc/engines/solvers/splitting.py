"""Splits a tree question at the top, where counting prunes best, into small formulas for a solver.

One formula for a deep tree would have to rediscover the volume bound as a pigeonhole problem.
"""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import product
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.tree import Node, Tree
from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State
from dimcalc.encodings.models import ModelQuestion
from dimcalc.encodings.questions import Question, Widths, widths_of
from dimcalc.encodings.trees import TreeFormula
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.errors import Stopped

Q = TypeVar("Q", Question, ModelQuestion)
C = TypeVar("C", bound=AnyClass)

Answer: TypeAlias = Tree | Literal[False]
"""A tree, or False if there is none. None is the tree of depth 0."""

FORMULA_LENGTH = 3
"""The most labels on a branch of one formula."""
FORMULA_CELLS = 4096
"""The most cells of the table in one formula."""
_SAMPLE = 24


def is_small(question: Question) -> bool:
    """Whether the question goes to the solver as it stands."""
    return question.is_shallow(FORMULA_LENGTH) and len(question.concepts) * len(question.distinct) <= FORMULA_CELLS


def decode(formula: TreeFormula, model: Sequence[int], branch: str = "") -> Tree:
    """The tree that a model of the formula describes."""
    if branch not in formula.slots or (formula.inner and model[formula.inner[branch] - 1] < 0):
        return None
    points = formula.asked(branch, model)
    children = [decode(formula, model, branch + "".join(labels)) for labels in product("01", repeat=len(points))]
    return Node(points, children * (1 << len(formula.question.chosen)))


def split(
    question: Q, order: Sequence[int], place: int, first: int, answer: Callable[[Q], Recursion[Answer]]
) -> Recursion[Answer]:
    """A tree whose root asks `order[place]`. The part most likely to fail is tried `first`."""
    # An odd stride visits all 2^j labellings, scattered, so it soon meets one that fails. The rest of a node is last.
    labellings = question.n_parts & -2
    below: dict[int, Any] = {}
    stride = labellings * 618 // 1000 | 1
    for turn in range(question.n_parts):
        part: int = (first + turn * stride) % labellings if turn < labellings else turn
        below[part] = yield answer(question.after(order, place, part))
        if below[part] is False:
            return False
    if question.widths[0] > 1:
        return Node((order[place], *below[part].points), below[part].children)
    return Node((order[place],), [below[part] for part in range(question.n_parts)])


class Splitter:
    """Answers questions about one table, and remembers every answer. `solve` decides the small ones."""

    def __init__(self, solve: Callable[[Question], Answer], limits: Limits) -> None:
        self._solve, self._limits = solve, limits
        self.memo: dict[Hashable, Answer] = {}

    def answer(self, question: Question) -> Recursion[Answer]:
        """A tree for the question, whose root leaves out the chosen points."""
        self._limits.check()
        if (key := question.key) not in self.memo:
            self.memo[key] = yield from self._decide(question)
        return self.memo[key]

    def _decide(self, question: Question) -> Recursion[Answer]:
        if not question.widths:
            return None if len(question.concepts) else False
        if not question.moves:
            return False
        if is_small(question):
            return self._solve(question)
        # A sample seldom has room for several points in every cell at once.
        promising = question.is_shallow(FORMULA_LENGTH) and (question.length == 1 or not question.chosen)
        if promising and (tree := self._solve(question.sample(_SAMPLE))):
            return tree
        order = [*question.moves]
        for place, weakest in enumerate(question.moves.values()):
            if tree := (yield from split(question, order, place, weakest, self.answer)):
                return tree
        return False


class TreeEngine(Engine[C]):
    """An engine to which all dimensions are trees of different widths."""

    @abstractmethod
    def _answer(self, state: State, widths: Widths) -> Answer:
        """A tree of this shape that the state shatters."""

    def has_littlestone_tree(self, state: State, depth: int) -> bool:
        return self._answer(state, widths_of("littlestone", depth)) is not False

    def littlestone_tree(self, state: State, depth: int) -> Tree:
        return self._tree(state, widths_of("littlestone", depth))

    def has_vcl_tree(self, state: State, depth: int, level: int = 0) -> bool:
        return self._answer(np.minimum(state, 0), widths_of("vcl", depth, level)) is not False

    def vcl_tree(self, state: State, depth: int, level: int = 0) -> Tree:
        return self._tree(np.minimum(state, 0), widths_of("vcl", depth, level))

    def _tree(self, state: State, widths: Widths) -> Tree:
        if (tree := self._answer(state, widths)) is False:
            raise ValueError("the state shatters no such tree")
        return tree


class SplittingEngine(TreeEngine[ConceptClass]):
    """Splits the questions about a listed class. The solver is left to a subclass."""

    def __init__(self, concept_class: ConceptClass, limits: Limits, solve: Callable[[Question], Answer]) -> None:
        super().__init__(concept_class, limits)
        self._splitter = Splitter(solve, limits)

    @cached_property
    def _table(self) -> NDArray[np.bool_]:
        # The table has a byte for each cell, and the questions on the way down hold parts of it.
        if 4 * self.concept_class.n_concepts * self.concept_class.n_points > self.limits.memory:
            raise Stopped("memory")
        return self.concept_class.matrix()

    def _answer(self, state: State, widths: Widths) -> Answer:
        return unwind(self._splitter.answer(Question.about(self._table, state, widths)))
