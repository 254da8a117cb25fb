"""The search engine's answers, put together from those of its kernels."""

from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from dimcalc.certificates.documents import Claim
from dimcalc.certificates.tree import Node, Tree
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.engines.search.exact import ExactValues
from dimcalc.engines.search.workers import Workers


class SearchEngine(Engine[ConceptClass]):
    """`symmetry` and `dominance` switch those kinds of pruning, so that a value can be confirmed without them."""

    name = "search"

    def __init__(
        self, concept_class: ConceptClass, limits: Limits, *, symmetry: bool = True, dominance: bool = True
    ) -> None:
        super().__init__(concept_class, limits)
        self._pruning = symmetry, dominance

    @cached_property
    def _workers(self) -> Workers:
        return Workers(self.concept_class, self.limits, *self._pruning)

    @cached_property
    def _exact(self) -> ExactValues:
        return ExactValues(self.concept_class, self._workers)

    def has_littlestone_tree(self, state: State, depth: int) -> bool:
        richest = int(state.max(initial=-1))
        if richest < 0 or depth <= 0 or not self.concept_class.n_points:
            return richest >= 0 >= depth
        return self._workers.ask("ask_littlestone", state, depth).yes

    def littlestone_tree(self, state: State, depth: int) -> Tree:
        if depth == 0:
            return None
        if state.max() > 0:
            from dimcalc.engines.optimal_trees import littlestone_tree

            return littlestone_tree(self, state, depth, lambda state, depth: self._top_levels(state, depth, 1)[1])
        # Without budgets no state comes twice, so the kernel writes out the whole tree.
        points = self._top_levels(state, depth, depth)
        trees: list[Tree] = [None] * (2 * len(points))
        shared: dict[tuple[int, Tree, Tree], Node] = {}
        for node in reversed(range(1, len(points))):
            point, zero, one = points[node], trees[2 * node], trees[2 * node + 1]
            trees[node] = shared.setdefault((point, zero, one), Node((point,), [zero, one]))
        return trees[1]

    def _top_levels(self, state: State, depth: int, levels: int) -> list[int]:
        return self._workers.ask("ask_littlestone_tree", state, depth, levels, room=1 << levels, alone=True).points

    def has_vcl_tree(self, state: State, depth: int, level: int = 0) -> bool:
        concepts = int((state >= 0).sum())
        if concepts >> (depth * level + depth * (depth + 1) // 2) == 0:
            return False  # Each branch needs a concept of its own.
        return depth == 0 or self._workers.ask("ask_vcl", state, depth, level, room=level + 1).yes

    def vcl_tree(self, state: State, depth: int, level: int = 0) -> Tree:
        if depth == 0:
            return None
        points = sorted(self._workers.ask("ask_vcl", state, depth, level, room=level + 1, alone=True).points)
        if depth == 1:
            return Node(tuple(points), [None] * 2 ** len(points))
        cells = [state]
        for point in points:
            cells = [self.concept_class.after(cell, point, label) for cell, label in product(cells, (0, 1))]
        return Node(tuple(points), [self.vcl_tree(cell, depth - 1, level + 1) for cell in cells])

    def randomized(self, state: State, horizon: int | None = None) -> Fraction:
        if state.max(initial=-1) < 0:
            return Fraction(-1)
        return self._exact.value(state, horizon) if self.concept_class.n_points else Fraction(0)

    def randomized_at_most(self, state: State, bound: Fraction, horizon: int | None = None) -> bool:
        if state.max(initial=-1) < 0 or not self.concept_class.n_points:
            return super().randomized_at_most(state, bound, horizon)
        return self._exact.at_most(state, bound, horizon)

    def randomized_tree(self, state: State, horizon: int | None = None) -> Tree:
        from dimcalc.engines.optimal_trees import randomized_tree

        return randomized_tree(self, state, horizon, lambda state, horizon: self._exact.best_point(state, horizon))

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        from dimcalc.engines.refutations import refute

        return refute(self, state, claim)
