"""Builds proofs of upper bounds, by asking an engine which side of each point to refute."""

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from heapq import heappop, heappush
from math import floor
from typing import Any

from dimcalc.certificates.crowded_sets import Cells, asked_and_need, crowded_sets
from dimcalc.certificates.documents import Claim, written
from dimcalc.certificates.obligations import Bound, Obligations
from dimcalc.certificates.positions import Position, TablePosition, first_position
from dimcalc.certificates.upper_bounds import Listed, counting_suffices, depth_matters
from dimcalc.classes.states import State
from dimcalc.engines.base import Engine
from dimcalc.engines.normal_forms import MAX_CELLS, NormalForm, normal_form


def refute(engine: Engine[Any], state: State, claim: Claim) -> dict[str, Any]:
    """The body of a proof of a true claim about the first state of the engine's class."""
    if counting_suffices(engine.concept_class, claim):
        return {"method": "counting"}
    if claim.dimension == "randomized" and not engine.has_littlestone_tree(state, floor(claim.bound) + 1):
        return refute_interval(engine, state, claim, floor(claim.bound))
    return {"method": "states", "states": _Refutation(engine, claim).states(state)}


def refute_interval(
    engine: Engine[Any], state: State, claim: Claim, littlestone: int, horizon: int | None = None
) -> dict[str, Any]:
    """The body of a proof that RL is at most `littlestone`, or at most RL at the horizon plus `horizon_gap`."""
    part = engine.refutation(state, Claim("littlestone", littlestone, claim.k))
    body = {"method": "interval", "littlestone": {"upper": littlestone, **part}}
    if horizon is not None:
        within = engine.randomized(state, horizon)
        part = engine.refutation(state, replace(claim, bound=within, horizon=horizon))
        body["randomized"] = {"horizon": horizon, "upper": written(claim.dimension, within), **part}
    return body


class _Refutation:
    """Lists states from the richest down, so that all demands on a state are known before it is answered."""

    def __init__(self, engine: Engine[Any], claim: Claim) -> None:
        self._engine, self._claim = engine, claim
        self._listed: list[Listed] = []
        self._steps: list[dict[str, Any]] = []
        self._places: dict[Hashable, int] = {}
        self._waiting: list[tuple[int, int, int]] = []
        self._forms: dict[bytes, tuple[int, NormalForm]] = {}

    def states(self, first: State) -> list[dict[str, Any]]:
        dimension = self._claim.dimension
        self._demand(None, first_position(self._engine.concept_class, first), {}, self._claim.bound)
        # The checker goes through the sets of a VC question itself, and no cell of one needs refuting.
        answer = {"littlestone": self._littlestone, "randomized": self._randomized, "vcl": self._vcl}.get(dimension)
        while answer and self._waiting:
            # Twins have the same rank. The one with the lowest bound goes first, and then serves the others.
            rank, batch = self._waiting[0][:2], []
            while self._waiting and self._waiting[0][:2] == rank:
                batch.append(heappop(self._waiting)[-1])
            self._forms.clear()
            for place in sorted(batch, key=lambda place: self._listed[place].upper):
                self._engine.limits.check()
                answer(place)
        return [
            {**step, "upper": written(dimension, state.upper), "uses": state.uses}
            for step, state in zip(self._steps, self._listed, strict=True)
        ]

    def _demand(self, parent: int | None, position: Position, step: dict[str, Any], upper: Bound) -> None:
        """Has the proof hold a state to a bound, for the use of its parent."""
        self._engine.limits.check()
        depth = 0 if parent is None else self._listed[parent].depth + 1
        level = depth if depth_matters(self._claim) else 0
        place = self._places.setdefault((position.key, level), len(self._listed))
        if place == len(self._listed):
            self._listed.append(Listed(position, upper, depth, []))
            self._steps.append({} if parent is None else {"parent": parent, **step})
            heappush(self._waiting, (-_mass(position), level, place))
        self._listed[place].upper = min(self._listed[place].upper, upper)
        if parent is not None:
            self._listed[parent].uses.append(place)

    def _renamed(self, place: int) -> bool:
        """Answers a state by an earlier one of its batch that is the same table, if there is one."""
        position = self._listed[place].position
        if not isinstance(position, TablePosition) or len(position.live) * len(position.points) > MAX_CELLS:
            return False
        form = normal_form(position)
        twin, other = self._forms.setdefault(form.key, (place, form))
        if twin != place:
            self._steps[place] |= form.renaming(other, position.concept_class.point_name)
            self._listed[place].uses.append(twin)
        return twin != place

    def _littlestone(self, place: int) -> None:
        position, upper = self._listed[place].position, int(self._listed[place].upper)
        owed = Obligations(position, False, upper, None)
        if len(owed.moves) and self._renamed(place):
            return
        for move in owed.unmet():
            smaller = int(owed.sizes[1, move] < owed.sizes[0, move])
            side, step = position.side(owed.moves[move], owed.ones[:, move], smaller)
            if self._engine.has_littlestone_tree(side.array(), upper):
                side, step = position.side(owed.moves[move], owed.ones[:, move], 1 - smaller)
            self._demand(place, side, step, upper - 1)
            owed.rest_on(side, upper - 1)

    def _randomized(self, place: int) -> None:
        state = self._listed[place]
        if (horizon := state.horizon(self._claim)) == 0:
            return
        owed = Obligations(state.position, True, state.upper, horizon)
        if len(owed.moves) and self._renamed(place):
            return
        total = 2 * Fraction(state.upper) - 1
        for move in owed.unmet():
            known = owed.bounds[:, move]
            sides = [state.position.side(owed.moves[move], owed.ones[:, move], label) for label in (0, 1)]
            small, large = sorted((0, 1), key=lambda label: _mass(sides[label][0]))
            # The engine values only the smaller side. The larger gets all the slack, if it needs any.
            value = self._engine.randomized(sides[small][0].array(), horizon and horizon - 1)
            due = {small: max(value, total - known[large]), large: total - value}
            for label, (side, step) in enumerate(sides):
                if due[label] < known[label]:
                    self._demand(place, side, step, due[label])
                    owed.rest_on(side, due[label])

    def _vcl(self, place: int) -> None:
        state = self._listed[place]
        position, upper, engine = state.position, int(state.upper), self._engine
        # At the last level the checker finds no crowded set, and needs no help.
        if not upper or not isinstance(position, TablePosition) or self._renamed(place):
            return
        cells = Cells(position)
        for points in crowded_sets(position, *asked_and_need("vcl", upper, state.depth), engine.limits.check):
            engine.limits.check()
            for labels in cells.unmet(points):
                cell = position.after(labels)
                if not engine.has_vcl_tree(cell.array(), upper, state.depth + 1):
                    self._demand(place, cell, position.written(labels), upper - 1)
                    cells.rest_on(cell)
                    break


def _mass(position: Position) -> int:
    """Falls along every step that changes a state."""
    return sum((budget + 1) * count for budget, count in position.levels)
