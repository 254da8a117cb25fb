"""The JSON class file."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.json_rows import parse_with_rows
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.names import Names, point_names, shown
from dimcalc.classes.sizes import MAX_SIDE, check_size
from dimcalc.classes.tables import Ones
from dimcalc.errors import InputError

_BODIES = ("concepts", "sets", "cnf")
_KEYS = ("points", *_BODIES, "budgets")


def read_class_json(data: bytes, reading: Reading) -> AnyClass:
    """Reads a table, or the object of a class file."""
    document = parse_with_rows(data)
    return from_document(document) if isinstance(document, dict) else ConceptClass(document)


def from_document(document: Mapping[str, Any]) -> AnyClass:
    """The class that the object of a class file describes."""
    for key in document:
        if key not in _KEYS:
            raise InputError(f"unknown key {shown(key)}; the keys of a class are {', '.join(_KEYS)}")
    if len(bodies := [key for key in _BODIES if key in document]) != 1:
        found = " and ".join(bodies) or "none"
        raise InputError(f"a class needs exactly one of the keys {', '.join(_BODIES)}, but this has {found}")
    body, points, budgets = document[bodies[0]], _points(document.get("points")), document.get("budgets")
    if "cnf" in document:
        if budgets is not None:
            raise InputError('the concepts of "cnf" are not listed, so they cannot have "budgets"; use -k')
        return FormulaClass(body, points)
    concepts = None
    if isinstance(body, Mapping) and not hasattr(body, "tocoo"):
        concepts, body = list(body), list(body.values())
    if "sets" in document:
        if isinstance(points, int):
            raise InputError('with "sets", "points" must list the names of the points, or be left out')
        body, points = _sets(body, points, concepts)
    return ConceptClass(body, Names(range(points), "x") if isinstance(points, int) else points, concepts, budgets)


def _points(points: Any) -> int | Names | None:
    if type(points) is int and points >= 0:
        check_size("points", points, MAX_SIDE)
        return points
    if isinstance(points, list):
        for place, name in enumerate(points, 1):
            if name is None or isinstance(name, list | dict):
                raise InputError(f'entry {place} of "points" is {shown(name)}, but a name is text or a number')
        points = _spelt(points)
    return None if points is None else point_names(points)


def _spelt(names: list[Any]) -> list[str]:
    """The names of points as text. The numbers 1 and 1.0 are one point."""
    return [str(int(name) if isinstance(name, float) and name.is_integer() else name) for name in names]


def _sets(sets: Any, points: Names | None, names: list[str] | None) -> tuple[Ones, Names]:
    def place(row: int) -> str:
        return f"set {shown(names[row]) if names else row + 1}"

    if isinstance(sets, str) or not isinstance(sets, Iterable):
        raise InputError(f'"sets" must be a list of lists of points, not {shown(sets)}')
    sets = list(sets)
    for row, members in enumerate(sets):
        if isinstance(members, str | Mapping) or not isinstance(members, Iterable):
            raise InputError(f"{place(row)} is {shown(members)}, not a list of points")
        sets[row] = list(members)
    owners = np.repeat(np.arange(len(sets)), [*map(len, sets)])
    members = list(chain.from_iterable(sets))
    if odd := {*map(type, members)} & {list, dict, type(None)}:
        at = next(at for at, member in enumerate(members) if type(member) in odd)
        raise InputError(f"{place(owners[at])} has {shown(members[at])}, but a point's name is text or a number")
    members = _spelt(members)
    points = Names.in_order(members) if points is None else points
    if unknown := {*members} - points.places.keys():
        at = next(at for at, member in enumerate(members) if member in unknown)
        raise InputError(f'{place(owners[at])} has {shown(members[at])}, which is not among the "points"')
    return Ones.at(owners, points.find(members), len(sets), len(points)), points
