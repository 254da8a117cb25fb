"""The engine for large sparse classes. After a 1 label the state is small, and the dense search takes over."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from dimcalc.certificates.documents import Claim
from dimcalc.certificates.tree import Node, Tree, postorder
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.sizes import MAX_CELLS
from dimcalc.classes.states import State, census, volume_bound
from dimcalc.classes.tables import Numbers, Ones
from dimcalc.encodings.questions import Widths, widths_of
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.engines.search.engine import SearchEngine
from dimcalc.engines.sparse.parts import Part, Sheet
from dimcalc.errors import Stopped

DENSE_CELLS = 2**26
"""A part with no more cells than this is quicker as bits."""
_BITS_PER_CELL = 8
"""Of the memory limit: the dense search holds its table several times over, and needs room for a memo."""
_KEPT_PER_LEAF = 4


class SparseEngine(Engine[ConceptClass]):
    """Exact without budgets. With them, and for RL, no state is local, so it needs the live concepts as bits."""

    name = "search"

    def __init__(self, concept_class: ConceptClass, limits: Limits) -> None:
        super().__init__(concept_class, limits)
        self._roots: dict[tuple[Hashable, Widths], tuple[int, ...] | None] = {}
        self._answers: dict[tuple[Hashable, Widths], bool] = {}
        self._latest: tuple[SearchEngine, Numbers, Numbers] | None = None

    def has_littlestone_tree(self, state: State, depth: int) -> bool:
        if state.max(initial=0) == 0:
            return self._shatters(self._part(state), (1,) * depth)
        if volume_bound(census(state)) < depth:
            return False
        tried = self._affordable(state)
        engine, local, _ = self._as_bits(tried)
        if (reached := engine.has_littlestone_tree(local, depth)) or tried is state:
            return reached
        raise Stopped("memory")

    def littlestone_tree(self, state: State, depth: int) -> Tree:
        if state.max(initial=0) == 0:
            return self._tree(self._part(state), (1,) * depth)
        engine, local, points = self._as_bits(self._affordable(state))
        return _renumbered(engine.littlestone_tree(local, depth), points)

    def has_vcl_tree(self, state: State, depth: int, level: int = 0) -> bool:
        return self._shatters(self._part(state), widths_of("vcl", depth, level))

    def vcl_tree(self, state: State, depth: int, level: int = 0) -> Tree:
        return self._tree(self._part(state), widths_of("vcl", depth, level))

    def randomized(self, state: State, horizon: int | None = None) -> Fraction:
        engine, local, _ = self._as_bits(state)
        return engine.randomized(local, horizon)

    def randomized_tree(self, state: State, horizon: int | None = None) -> Tree:
        engine, local, points = self._as_bits(state)
        return _renumbered(engine.randomized_tree(local, horizon), points)

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        from dimcalc.engines.refutations import refute

        return refute(self, state, claim)

    @cached_property
    def _whole(self) -> Sheet:
        table = self.concept_class.table.listed()
        return Sheet(table, np.arange(len(table)), np.arange(table.n_points))

    def _part(self, state: State) -> Part:
        live = np.flatnonzero(state >= 0)
        return Part(self._whole) if len(live) == len(state) else self._whole.rows(live)

    def _shatters(self, part: Part, widths: Widths) -> bool:
        self.limits.check()
        if not widths or len(part) >> sum(widths) == 0:
            return len(part) >> sum(widths) > 0  # Each branch needs a concept of its own.
        if (key := (part.key, widths)) not in self._answers:
            if _is_small(part.sheet.table):
                self._answers[key] = _dense_answer(self._dense(part.sheet.table), widths)
            else:
                self._roots[key] = self._set(part, widths[0]) if len(widths) == 1 else self._root(part, widths)
                self._answers[key] = self._roots[key] is not None
        return self._answers[key]

    def _tree(self, part: Part, widths: Widths) -> Tree:
        if not widths:
            return None
        if _is_small(part.sheet.table):
            return _renumbered(_dense_tree(self._dense(part.sheet.table), widths), part.sheet.points)
        self._shatters(part, widths)
        points = self._roots[part.key, widths] or ()
        labellings = product((0, 1), repeat=len(points))
        below = [self._tree(part.cell(points, labels), widths[1:]) if widths[1:] else None for labels in labellings]
        return Node(tuple(part.sheet.points[list(points)].tolist()), below)

    def _root(self, part: Part, widths: Widths) -> tuple[int, ...] | None:
        """The points at the root of a tree of two or more levels, if there is one."""
        for points in self._crowded(part, widths[0], 1 << sum(widths[1:])):
            # The cell of all 0s is nearly the whole part, so it comes last.
            labellings = product((1, 0), repeat=len(points))
            if all(self._shatters(part.cell(points, labels), widths[1:]) for labels in labellings):
                return points
        return None

    def _crowded(self, part: Part, size: int, need: int) -> Iterator[tuple[int, ...]]:
        """Sets of points, among them all whose every cell has `need` concepts and is split in half by some point."""
        side = need << size - 1
        points = part.splitting(side)
        earlier = np.zeros(len(part.sheet.points), bool)
        for point, _ in part.with_partners(points, side // 2, max(size - 1, 1), self.limits.check):
            if size == 1:
                yield (point,)
                continue
            # The others cut the 1 side of this one likewise. A set comes once, at the last of its points.
            ones, earlier[point] = part.cell((point,), (1,)), True
            for others in self._crowded(ones, size - 1, need):
                places = np.searchsorted(part.sheet.points, ones.sheet.points[list(others)])
                if earlier[places].all():
                    yield (point, *places.tolist())

    def _set(self, part: Part, size: int) -> tuple[int, ...] | None:
        """A shattered set, if there is one. Only the traces on points that could be in it matter."""
        points = part.splitting(1 << size - 1)
        if size == 1 or len(points) < size:
            return tuple(points[:size].tolist()) if len(points) >= size else None
        if _is_small(traces := part.traces(points)):
            return self._set_among(traces, points, size)
        earlier = np.zeros(len(part.sheet.points), bool)
        for point, partners in part.with_partners(points, 1 << size - 2, size - 1, self.limits.check):
            # If this is the last point of the set, its 1 side shatters the others, which are earlier partners.
            others, earlier[point] = np.sort(partners[earlier[partners]]), True
            if len(others) < size - 1:
                continue
            ones = part.cell((point,), (1,))
            near = ones.traces(np.searchsorted(ones.sheet.points, part.sheet.points[others]))
            if self._shatters(Part(Sheet(near, np.arange(len(near)), others)), (size - 1,)):
                others = np.append(others, point)
                if found := self._set_among(part.traces(others), others, size):
                    return found
        return None

    def _set_among(self, traces: Ones, points: Numbers, size: int) -> tuple[int, ...] | None:
        engine = self._dense(traces)
        state = engine.concept_class.state()
        found = engine.shattered_set(state, size) if engine.has_shattered_set(state, size) else None
        return tuple(points[list(found.points)].tolist()) if isinstance(found, Node) else None

    def _fits(self, concepts: int, points: int) -> bool:
        return concepts * points <= min(MAX_CELLS, 8 * self.limits.memory // _BITS_PER_CELL)

    def _dense(self, table: Ones) -> SearchEngine:
        """A dense engine for a table, whose equal rows are merged."""
        if not self._fits(len(table), table.n_points):
            raise Stopped("memory")
        return SearchEngine(ConceptClass(table.packed()), self.limits)

    def _as_bits(self, state: State) -> tuple[SearchEngine, State, Numbers]:
        """A dense engine that has the live concepts, the state as it numbers them, and the class's own points."""
        if self._latest is None or np.count_nonzero(state[self._latest[1]] >= 0) < np.count_nonzero(state >= 0):
            part = self._part(state)
            # One point at which every live concept says 0 stands for all such: with budgets it is worth asking.
            unused = np.setdiff1d(
                np.arange(min(len(part.sheet.points) + 1, self.concept_class.n_points)), part.sheet.points
            )[:1]
            table = Ones(part.sheet.table.starts, part.sheet.table.points, len(part.sheet.points) + len(unused))
            self._latest = self._dense(table), part.sheet.concepts, np.append(part.sheet.points, unused)
        engine, concepts, points = self._latest
        return engine, state[concepts], points

    def _affordable(self, state: State) -> State:
        """The state if it fits as bits. If not, a few concepts from each leaf of its deepest tree without budgets."""
        part = self._part(state)
        if self._fits(len(part), len(part.sheet.points) + 1):
            return state
        depth = 0
        while self._shatters(part, (1,) * (depth + 1)):
            depth += 1
        cells = [(self._tree(part, (1,) * depth), state >= 0)]
        kept = np.full_like(state, -1)
        while cells:
            tree, live = cells.pop()
            if isinstance(tree, Node):
                column = self.concept_class.column(tree.points[0])
                cells += zip(tree.children, (live & ~column, live & column), strict=True)
            else:
                concepts = np.flatnonzero(live)
                concepts = concepts[np.argsort(-state[concepts], kind="stable")[:_KEPT_PER_LEAF]]
                kept[concepts] = state[concepts]
        return kept


def _is_small(table: Ones) -> bool:
    return len(table) * table.n_points <= DENSE_CELLS


def _dense_answer(engine: SearchEngine, widths: Widths) -> bool:
    state, depth = engine.concept_class.state(), len(widths)
    if widths[-1] == 1:
        return engine.has_littlestone_tree(state, depth)
    return engine.has_vcl_tree(state, depth, widths[0] - 1)


def _dense_tree(engine: SearchEngine, widths: Widths) -> Tree:
    state, depth = engine.concept_class.state(), len(widths)
    return engine.littlestone_tree(state, depth) if widths[-1] == 1 else engine.vcl_tree(state, depth, widths[0] - 1)


def _renumbered(tree: Tree, points: Numbers) -> Tree:
    for node in postorder(tree):
        node.points = tuple(points[list(node.points)].tolist())
    return tree
