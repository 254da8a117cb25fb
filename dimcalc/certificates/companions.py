"""The rules that check the witnesses and proofs of the companion dimensions. docs/companions.md has their formats."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates import fields
from dimcalc.certificates.documents import Claim
from dimcalc.classes.bitsets import as_bitset, members
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.reductions import distinct_points
from dimcalc.errors import InputError, Rejected

Body = dict[str, Any]
Rule = Callable[[ConceptClass, Claim, Body], None]


def _star(concept_class: ConceptClass, claim: Claim, body: Body) -> None:
    """The i-th concept differs from the centre at the i-th point, and at no other of them."""
    for i, point, differs, concepts in _columns(concept_class, claim, body, centred=True):
        _expect(concept_class, point, concepts, differs, np.arange(len(concepts)) == i, "agree with", "differ from")


def _eluder(concept_class: ConceptClass, claim: Claim, body: Body) -> None:
    """The i-th concept differs from the centre at the i-th point, and at no earlier one."""
    for i, point, differs, concepts in _columns(concept_class, claim, body, centred=True):
        wanted = np.arange(len(concepts) - i) == 0
        _expect(concept_class, point, concepts[i:], differs[i:], wanted, "agree with", "differ from")


def _threshold(concept_class: ConceptClass, claim: Claim, body: Body) -> None:
    """The i-th concept is 1 at just the first i points."""
    for i, point, labels, concepts in _columns(concept_class, claim, body, centred=False):
        _expect(concept_class, point, concepts, labels, np.arange(len(concepts)) >= i)


def _teaching(concept_class: ConceptClass, claim: Claim, body: Body, *, recursive: bool = False) -> None:
    """No listed concept has a teaching set smaller than the bound.

    For recursive teaching the rivals must be listed concepts too. In any order of teaching, the first of the listed
    concepts still has all the others to be told from.
    """
    if _is_trivial(concept_class, claim):
        return
    entries = fields.field(body, "concepts", list, "the witness")
    if not entries:
        raise Rejected("the witness names no concept")
    taught = [_concept(concept_class, fields.field(entry, "concept", str, "each entry")) for entry in entries]
    pool = set(taught) if recursive else range(concept_class.n_concepts)
    # Equal and opposite points tell the same concepts apart, so the first of each group stands for all.
    useful = np.zeros(concept_class.n_points, bool)
    useful[distinct_points(concept_class)] = True
    points = as_bitset(useful)
    for concept, entry in zip(taught, entries, strict=True):
        steps = fields.field(entry, "steps", list, f"the entry of {entry['concept']}")
        _check_steps(concept_class, concept, steps, int(claim.bound) - 1, points, pool)


def _check_steps(
    concept_class: ConceptClass, concept: int, steps: list[Any], size: int, points: int, pool: set[int] | range
) -> None:
    """Follows a case analysis which shows that no `size` of the points tell the concept from all of the pool.

    A case is the points that the teaching set holds, and those that it may still take. A step names rivals that agree
    with the concept on the points held. It either has too many of them for the points that are left, or has one, and
    opens a case for each point that could be the first to rule that one out.
    """
    cases = [(0, points)]
    for number, step in enumerate(steps):
        place = f"step {number} for {concept_class.concept_name(concept)}"
        if not cases:
            raise Rejected(f"{place} comes after the last case")
        held, allowed = cases.pop()
        differences = []
        for name in fields.field(step, "rivals", list, place):
            rival = _concept(concept_class, name)
            difference = as_bitset(concept_class.rows[rival] ^ concept_class.rows[concept])
            if rival == concept or rival not in pool or difference & held:
                raise Rejected(f"{place}: {name} is not a rival that is still to be ruled out")
            differences.append(difference & allowed)
        if "points" in step:
            split = [fields.point(concept_class, name, place) for name in fields.field(step, "points", list, place)]
            if len(differences) != 1 or sorted(split) != [*members(differences[0])]:
                raise Rejected(f"{place} must list just the remaining points that rule out its one rival")
            opened = []
            for point in split:
                allowed ^= 1 << point
                opened.append((held | 1 << point, allowed))
            cases += reversed(opened)
        else:
            ruled_out = Counter(point for difference in differences for point in members(difference))
            left = max(0, size - held.bit_count())
            if sum(count for _, count in ruled_out.most_common(left)) >= len(differences):
                raise Rejected(f"{place}: {left} more points might rule out all of its rivals")
    if cases:
        raise Rejected(f"the steps for {concept_class.concept_name(concept)} leave a case open")


def _teaching_sets(concept_class: ConceptClass, claim: Claim, body: Body, *, recursive: bool = False) -> None:
    """Each concept has a set within the bound that tells it from all others or, if recursive, from all later ones."""
    if concept_class.n_concepts and claim.bound < 0:
        raise Rejected("only the empty class has dimension -1")
    everyone = untaught = (1 << concept_class.n_concepts) - 1
    columns: dict[int, int] = {}
    for entry in fields.field(body, "sets", list, "the proof"):
        name = fields.field(entry, "concept", str, "each entry")
        concept, place = _concept(concept_class, name), f"the teaching set of {name}"
        points = [fields.point(concept_class, point, place) for point in fields.field(entry, "points", list, place)]
        if len(points) > claim.bound:
            raise Rejected(f"{place} has {len(points)} points, which is more than {claim.bound}")
        untaught &= ~(1 << concept)
        rivals = untaught if recursive else everyone ^ 1 << concept
        for point in points:
            if point not in columns:
                columns[point] = as_bitset(concept_class.column(point))
            rivals &= columns[point] if columns[point] >> concept & 1 else ~columns[point]
        if rivals:
            raise Rejected(f"{place} does not tell it from {concept_class.concept_name(next(members(rivals)))}")
    if untaught:
        raise Rejected(f"{concept_class.concept_name(next(members(untaught)))} has no teaching set")


RULES: dict[str, Rule] = {
    "teaching": _teaching,
    "recursive-teaching": partial(_teaching, recursive=True),
    "star": _star,
    "threshold": _threshold,
    "eluder": _eluder,
}
"""For witnesses."""

PROOF_RULES: dict[tuple[str, str], Rule] = {
    ("teaching", "teaching-sets"): _teaching_sets,
    ("recursive-teaching", "teaching-sets"): partial(_teaching_sets, recursive=True),
}
"""For proofs, by dimension and method."""


def _is_trivial(concept_class: ConceptClass, claim: Claim) -> bool:
    """Whether the claim holds for no other reason than that the class is there."""
    if claim.bound >= 0 and not concept_class.n_concepts:
        raise Rejected("the class is empty")
    return claim.bound <= 0


def _concept(concept_class: ConceptClass, name: Any) -> int:
    if not isinstance(name, str):
        raise Rejected(f"a concept's name must be text, not {brief(name)}")
    try:
        return concept_class.concept_index(name)
    except InputError as error:
        raise Rejected(str(error)) from None


def _columns(
    concept_class: ConceptClass, claim: Claim, body: Body, *, centred: bool
) -> Iterator[tuple[int, int, NDArray[np.bool_], NDArray[np.intp]]]:
    """For each listed point: its place, itself, the concepts' labels there (against any centre), and the concepts."""
    if _is_trivial(concept_class, claim):
        return
    points = [fields.point(concept_class, name, "points") for name in fields.field(body, "points", list, "the witness")]
    concepts = np.array([_concept(concept_class, name) for name in fields.field(body, "concepts", list, "the witness")])
    if not len(points) == len(concepts) == claim.bound:
        raise Rejected(f"the witness needs {claim.bound} points and {claim.bound} concepts")
    centre = _concept(concept_class, fields.field(body, "centre", str, "the witness")) if centred else None
    for place, point in enumerate(points):
        labels = concept_class.column(point)
        yield place, point, labels[concepts] ^ (centre is not None and labels[centre]), concepts


def _expect(
    concept_class: ConceptClass,
    point: int,
    concepts: NDArray[np.intp],
    found: NDArray[np.bool_],
    wanted: NDArray[np.bool_],
    *verbs: str,
) -> None:
    for place in np.flatnonzero(found != wanted)[:1]:
        duty = f"{verbs[int(wanted[place])]} the centre" if verbs else f"be {int(wanted[place])}"
        name = concept_class.concept_name(int(concepts[place]))
        raise Rejected(f"{name} should {duty} at {concept_class.point_name(point)}")
