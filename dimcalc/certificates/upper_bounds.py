"""Checks the proofs of upper bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dimcalc.certificates import fields
from dimcalc.certificates.counting import as_levels, counting_bound
from dimcalc.certificates.crowded_sets import Cells, asked_and_need, crowded_sets
from dimcalc.certificates.documents import Claim
from dimcalc.certificates.obligations import Bound, Obligations
from dimcalc.certificates.positions import Position, TablePosition, first_position
from dimcalc.certificates.renamings import check_renaming
from dimcalc.certificates.shattering import TREE_DIMENSIONS
from dimcalc.classes.base import AnyClass
from dimcalc.classes.states import MAX_HORIZON, census, horizon_gap, volume_bound
from dimcalc.errors import Rejected

_ONE_POINT = ("littlestone", "randomized")
"""The dimensions whose nodes ask one point."""


@dataclass
class Listed:
    """A state of a proof, held to a bound. Its `depth`, in steps from the first, sets its horizon or VCL level."""

    position: Position
    upper: Bound
    depth: int
    uses: list[int]

    def horizon(self, claim: Claim) -> int | None:
        """The rounds that are left."""
        return None if claim.horizon is None else claim.horizon - self.depth


def depth_matters(claim: Claim) -> bool:
    """Whether a state poses another question at another depth."""
    return claim.horizon is not None or claim.dimension == "vcl"


def check_upper_bound(concept_class: AnyClass, claim: Claim, body: Mapping[str, Any]) -> None:
    """Raises Rejected unless the body proves the claim."""
    method = fields.field(body, "method", str, "the proof")
    unknown = Rejected(f"there is no proof of {claim.dimension} by the method {method!r}")
    if method == "drat":
        from dimcalc.certificates.drat import check_drat

        check_drat(concept_class, claim, dict(body))
    elif claim.dimension not in TREE_DIMENSIONS:
        from dimcalc.certificates.companions import PROOF_RULES

        if (claim.dimension, method) not in PROOF_RULES:
            raise unknown
        PROOF_RULES[claim.dimension, method](concept_class.listed(), claim, dict(body))
    elif method == "counting":
        if not counting_suffices(concept_class, claim):
            raise Rejected(f"counting alone does not give the bound {fields.exact(claim.bound)}")
    elif method == "states":
        _check_states(concept_class, claim, fields.field(body, "states", list, "the proof"))
    elif method == "interval" and claim.dimension == "randomized":
        _check_interval(concept_class, claim, body)
    else:
        raise unknown


def counting_suffices(concept_class: AnyClass, claim: Claim) -> bool:
    """Whether the census of the class gives the claim. A formula is listed only if all labellings are too many."""
    counts = (
        {claim.k: 1 << concept_class.n_points}
        if concept_class.n_concepts is None
        else census(concept_class.state(claim.k))
    )
    if counting_bound(claim.dimension, as_levels(counts), concept_class.n_points, claim.horizon) <= claim.bound:
        return True
    return concept_class.n_concepts is None and counting_suffices(concept_class.listed(), claim)


def _check_interval(concept_class: AnyClass, claim: Claim, body: Mapping[str, Any]) -> None:
    """RL is at most L, and at most RL at a horizon plus what the deeper nodes can add."""
    part = fields.field(body, "littlestone", dict, "the proof")
    counts = census((concept_class.listed() if concept_class.n_concepts is None else concept_class).state(claim.k))
    littlestone = fields.number(part.get("upper"), "the bound on the Littlestone dimension", most=volume_bound(counts))
    check_upper_bound(concept_class, Claim("littlestone", littlestone, claim.k), part)
    proved: Bound = littlestone
    if "randomized" in body:
        part = fields.field(body, "randomized", dict, "the proof")
        horizon = fields.number(part.get("horizon"), "the horizon of the proof", most=MAX_HORIZON)
        within = fields.fraction(part.get("upper"), "the bound at that horizon")
        check_upper_bound(concept_class, replace(claim, bound=within, horizon=horizon), part)
        proved = within + horizon_gap(counts, littlestone, horizon)
    if proved > claim.bound:
        raise Rejected(f"the parts of the proof give the bound {fields.exact(proved)}, not {fields.exact(claim.bound)}")


def _check_states(concept_class: AnyClass, claim: Claim, entries: list[Any]) -> None:
    states = _read_states(concept_class, claim, entries)
    for place, state in enumerate(states):
        horizon = state.horizon(claim)
        if counting_bound(claim.dimension, state.position.levels, concept_class.n_points, horizon) <= state.upper:
            continue
        if state.upper < 0:
            raise Rejected(f"state {place} is not empty, so its bound cannot be {fields.exact(state.upper)}")
        # A state with more rounds left, or smaller VCL nodes, only has it easier.
        renamed = "renaming" in entries[place]
        deepest = state.depth + (not renamed) if depth_matters(claim) else len(states)
        used = [other for other in state.uses if states[other].depth <= deepest]
        if renamed:
            # Renamings must not go round in a circle, in which no state would be checked.
            twins = [states[other] for other in used if "renaming" not in entries[other]]
            _check_twin(state, twins, entries[place], f"state {place}")
            continue
        open_part = _open_move if claim.dimension in _ONE_POINT else _open_set
        fault = open_part(claim, state, [states[other] for other in used])
        if fault:
            raise Rejected(
                f"state {place} is not shown to stay within {fields.exact(state.upper)}: nothing answers {fault}"
            )


def _read_states(concept_class: AnyClass, claim: Claim, entries: list[Any]) -> list[Listed]:
    states: list[Listed] = []
    for place, entry in enumerate(entries):
        name = f"state {place}"
        uses = [
            fields.number(other, f"a state that {name} uses", most=len(entries) - 1)
            for other in fields.field(entry, "uses", list, name)
        ]
        read = fields.fraction if claim.dimension == "randomized" else fields.number
        upper = read(entry.get("upper"), f"the bound of {name}")
        if place:
            parent = states[fields.number(entry.get("parent"), f"the parent of {name}", most=place - 1)]
            states.append(Listed(parent.position.follow(entry, name), upper, parent.depth + 1, uses))
        else:
            listed = concept_class if claim.dimension in _ONE_POINT else concept_class.listed()
            states.append(Listed(first_position(listed, claim.k), upper, 0, uses))
        if claim.horizon is not None and states[-1].depth > claim.horizon:
            raise Rejected(f"{name} lies past the horizon")
    if not states or states[0].upper != claim.bound:
        raise Rejected(f"the first state of the proof must be held to the bound {fields.exact(claim.bound)}")
    return states


def _check_twin(state: Listed, twins: list[Listed], entry: Mapping[str, Any], place: str) -> None:
    if len(twins) != 1 or twins[0].upper > state.upper or not twins[0].position.levels:
        raise Rejected(f"{place} is a renaming, but not of one checked state with a bound as low")
    mine, other = state.position, twins[0].position
    if not isinstance(mine, TablePosition) or not isinstance(other, TablePosition):
        raise Rejected(f"{place} renames points, but the states of experts name none")
    check_renaming(mine, other, entry, place)


def _open_move(claim: Claim, state: Listed, used: list[Listed]) -> str | None:
    owed = Obligations(state.position, claim.dimension == "randomized", state.upper, state.horizon(claim))
    for other in used:
        owed.rest_on(other.position, other.upper)
    return next((state.position.move_name(owed.moves[place], owed.ones[:, place]) for place in owed.unmet()), None)


def _open_set(claim: Claim, state: Listed, used: list[Listed]) -> str | None:
    position = state.position
    assert isinstance(position, TablePosition)
    cells = Cells(position)
    for other in used:
        if claim.dimension == "vcl" and other.upper < state.upper and isinstance(other.position, TablePosition):
            cells.rest_on(other.position)
    for points in crowded_sets(position, *asked_and_need(claim.dimension, int(state.upper), state.depth)):
        if cells.unmet(points):
            return f"the points {', '.join(map(position.concept_class.point_name, points))}"
    return None
