"""Reads files of examples and of masses: tables with a point in each row."""

import re
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, TypeVar

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.experts import Experts
from dimcalc.classes.formats.sheet import Kind, Sheet, folded, is_index_heading, kind_of, read_sheet
from dimcalc.classes.names import shown
from dimcalc.classes.text import located, read_bytes
from dimcalc.errors import InputError
from dimcalc.files import StrPath
from dimcalc.learners.game import Game

T = TypeVar("T")

_HEADINGS = {
    "point": ("point", "points", "advice"),
    "label": ("label", "labels"),
    "mass": ("mass", "masses", "weight", "probability"),
}


def read_label(text: str) -> int:
    """0 or 1, from any of the spellings that a table may use."""
    if (kind := kind_of(text)) > Kind.ONE:
        cause = f"{shown(text)} is not a label" if text.strip() else "the label is missing"
        raise InputError(f"{cause}; labels are 0/1, -1/+1, false/true or no/yes")
    return int(kind == Kind.ONE)


def read_examples(source: Any, path: StrPath) -> list[tuple[str, int]]:
    """The rows of a table with the columns `point,label`. For experts, each may have a column in place of `point`."""
    with located(path):
        records = _Records(Game.of(source), read_sheet(read_bytes(path)), "label", ["point", "label"])
        return [*zip(records.points(), records.labels(), strict=True)]


def read_masses(source: Any, path: StrPath) -> tuple[dict[str, float], dict[str, int] | None]:
    """The masses in a table with the columns `point,mass`, and the labels if it also has the column `label`."""
    with located(path):
        records = _Records(Game.of(source), read_sheet(read_bytes(path)), "mass", ["point", "mass", "label"])
        points = records.points()
        lines: dict[str, int] = {}
        for point, line in zip(points, records.lines, strict=True):
            if lines.setdefault(point, line) != line:
                raise InputError(f"line {line}: the point {shown(point)} already has a mass, on line {lines[point]}")
        masses = dict(zip(points, records.column("mass", _mass), strict=True))
        return masses, dict(zip(points, records.labels(), strict=True)) if "label" in records.places else None


class _Records:
    """The rows under a header that names the `needed` column; without one, the columns are in the `usual` order."""

    def __init__(self, game: Game, sheet: Sheet, needed: str, usual: list[str]) -> None:
        self._game, self._sheet, self._top = game, sheet, 0
        self.places: dict[str, int] = {}
        self._others = [*range(len(sheet.positions))]
        # A title can be as wide as the table, but has no label or number in it.
        for row in range(len(sheet.cells)):
            headings = [*map(folded, sheet.texts(row))]
            if any(heading in _HEADINGS[needed] for heading in headings):
                self._top = row + 1
                self._take_header(headings, sheet.lines[row])
            if self._top or (sheet.kinds[row] <= Kind.NUMBER).any():
                break
        named = game.concept_class
        advisers = named.n_concepts if isinstance(named, Experts) and needed == "label" else None
        if not self._top and 2 <= len(self._others) <= len(usual):
            self.places = dict(zip(usual, self._others, strict=False))
        elif not self._top and len(self._others) - 1 == advisers:
            self.places = {"label": self._others.pop()}
        if "point" not in self.places and not (self.places and len(self._others) == advisers):
            choice = f", or a column for each of the {advisers} experts and then label" if advisers else ""
            raise InputError(f"line {sheet.lines[max(self._top - 1, 0)]}: expected the columns point,{needed}{choice}")
        self.lines: list[int] = sheet.lines[self._top :].tolist()

    def _take_header(self, headings: list[str], line: int) -> None:
        for place, heading in enumerate(headings):
            for name in (name for name, spellings in _HEADINGS.items() if heading in spellings):
                if self.places.setdefault(name, place) != place:
                    raise InputError(f"line {line}: two columns give the {name}")
        counters = {0} if is_index_heading(headings[0]) or headings[0] == "round" else set()
        self._others = [place for place in self._others if place not in {*self.places.values(), *counters}]

    def column(self, name: str, read: Callable[[str], T]) -> list[T]:
        """What `read` makes of each cell of a column."""
        return self._cells(self.places[name], read)

    def points(self) -> list[str]:
        """The name of each row's point."""
        if "point" in self.places:
            return self.column("point", self._point)
        advice = [self._cells(place, lambda cell: str(read_label(cell))) for place in self._others]
        return [*map("".join, zip(*advice, strict=True))]

    def labels(self) -> list[int]:
        """The label of each row."""
        labels = self.column("label", read_label)
        kinds = self._sheet.kinds[self._top :, self.places["label"]].tolist()
        if Kind.MINUS in kinds and Kind.ZERO in kinds:
            minus, zero = (self.lines[kinds.index(kind)] for kind in (Kind.MINUS, Kind.ZERO))
            raise InputError(f"the labels mix -1 (line {minus}) with 0 (line {zero}); use 0/1 or -1/+1 throughout")
        return labels

    def _point(self, name: str) -> str:
        """The class's own spelling of a name, which may differ in letter case if that leaves no doubt."""
        if not name and "" not in self._spellings:
            raise InputError("the point is missing")
        if len(spellings := self._spellings.get(name.casefold(), [])) == 1:
            return spellings[0]
        self._game.number(name)
        return name

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        named, spellings = self._game.concept_class, defaultdict(list)
        for name in named.points if isinstance(named, ConceptClass) else ():
            spellings[name.strip().casefold()].append(name)
        return spellings

    def _cells(self, place: int, read: Callable[[str], T]) -> list[T]:
        values, once = [], cache(read)
        try:
            for cell in self._sheet.texts(slice(self._top, None), place):
                values.append(once(cell))
        except InputError as error:
            hint = f"; a header names the columns {','.join(self.places)}" * (not values and not self._top)
            raise InputError(f"line {self.lines[len(values)]}: {error}{hint}") from None
        return values


def _mass(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"the comma in {shown(text)} may mark decimals or thousands; write it with a point or without")
    number = text.replace(",", ".").removesuffix("%")
    try:
        mass = float(Fraction(number) if "/" in number else number)
    except (ValueError, ZeroDivisionError, OverflowError):
        mass = -1
    if not 0 <= mass < float("inf"):
        raise InputError(f"{shown(text)} is not a mass; a mass is 0 or more, as in 3, 0.25, 1/4 or 25%")
    return mass / 100 if text.endswith("%") else mass
