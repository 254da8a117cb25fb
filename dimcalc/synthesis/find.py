"""Finds a class that meets conditions on its dimensions, or shows that there is none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.result import Interrupted, Value
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError, Stopped, whole_number
from dimcalc.synthesis.class_formula import ClassFormula, can_state
from dimcalc.synthesis.conditions import Condition, Quantity, parse
from dimcalc.synthesis.listing import MAX_LISTED_POINTS, class_of, representatives
from dimcalc.version import __version__

MAX_POINTS = 10

_FIRST_ROUNDS = 2
"""Few rounds of recursive teaching make a small formula, and are often enough for an example."""


@dataclass(frozen=True)
class Finding:
    """What a search for a class came to."""

    conditions: tuple[str, ...]
    points: int
    most_concepts: int | None
    method: str
    """"sat" or "listing"."""
    found: bool | None = None
    """False if no such class exists; None if the search was stopped before it could tell."""
    concept_class: ConceptClass | None = None
    values: dict[str, Value] = field(default_factory=dict)
    """The dimensions that the conditions name, as the ordinary engines measured them on the class."""
    smallest: bool = False
    """Whether it is proved that no class with fewer concepts meets the conditions."""
    stopped: str | None = None
    seconds: float = 0.0

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "found": self.found,
            "class": self.concept_class and self.concept_class.to_json(),
            "values": {name: value if isinstance(value, int) else str(value) for name, value in self.values.items()},
            "smallest": self.smallest,
            "stopped": self.stopped,
            "conditions": [*self.conditions],
            "points": self.points,
            "most_concepts": self.most_concepts,
            "method": self.method,
            "seconds": round(self.seconds, 6),
            "version": __version__,
        }


def find(
    *conditions: str | list[str] | tuple[str, ...],
    points: int,
    concepts: int | None = None,
    smallest: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: Callable[[str], None] | None = None,
    announce: Callable[[str], None] | None = None,
) -> Finding:
    """A non-empty class on the points, with at most `concepts` concepts, that meets every condition.

    With `smallest` it has as few concepts as can be. `progress` is called with a few words on how far the search is.

    >>> find("vc == 1", "teaching >= 3", points=3, smallest=True).concept_class.to_json()["concepts"]
    ['000', '001', '010', '100']
    >>> find("littlestone > 2 * vc", points=3).found
    False
    """
    texts = [text for each in conditions for text in (each if isinstance(each, list | tuple) else [each])]
    if not (parsed := [*map(parse, texts)]):
        raise InputError("find needs a condition, such as 'vc <= 2'")
    points = whole_number("points", points, 1, MAX_POINTS)
    concepts = None if concepts is None else whole_number("concepts", concepts, 1)
    limits = Limits(timeout, memory, threads, announce)
    search = _Search(parsed, points, min(concepts or 2**points, 2**points), limits, progress or (lambda status: None))
    listing = points <= MAX_LISTED_POINTS and not any(map(can_state, parsed))
    finding = Finding(tuple(each.text for each in parsed), points, concepts, "listing" if listing else "sat")
    try:
        for concept_class, values in search.by_listing() if listing else search.by_sat():
            finding = replace(finding, found=True, concept_class=concept_class, values=values, smallest=listing)
            if listing or not smallest:
                break
        else:
            finding = replace(finding, found=bool(finding.found), smallest=bool(finding.found))
    except Stopped as stop:
        finding = replace(finding, stopped=stop.reason)
    except MemoryError:
        finding = replace(finding, stopped="memory")
    except KeyboardInterrupt:
        raise Interrupted(replace(finding, stopped="interrupt", seconds=limits.seconds)) from None
    return replace(finding, seconds=limits.seconds)


@dataclass
class _Search:
    conditions: list[Condition]
    points: int
    most: int
    limits: Limits
    progress: Callable[[str], None]

    @property
    def _flips(self) -> bool:
        return all(quantity.ignores_flips for each in self.conditions for quantity in each.quantities)

    def by_listing(self) -> Iterator[tuple[ConceptClass, dict[str, Value]]]:
        """The classes that meet the conditions, from the smallest up."""
        for tried, rows in enumerate(representatives(self.points, self.most, self._flips, self.limits)):
            self.progress(f"{tried:,} classes tried, now those of {len(rows)} concepts")
            concept_class = class_of(rows, self.points)
            if values := self._checked(concept_class):
                yield concept_class, values

    def by_sat(self) -> Iterator[tuple[ConceptClass, dict[str, Value]]]:
        """Ever smaller classes that meet the conditions. The solver proposes, and the engines test what it cannot."""
        rounds = _FIRST_ROUNDS
        while self.most:
            formula = ClassFormula(self.points, self.most, rounds, self.limits)
            yield from self._models(formula)
            if formula.is_complete:
                return
            rounds *= 4

    def _models(self, formula: ClassFormula) -> Iterator[tuple[ConceptClass, dict[str, Value]]]:
        with self.limits.loading():
            from dimcalc.engines.solvers.cadical import Cadical

        for condition in filter(can_state, self.conditions):
            formula.require(condition)
        formula.break_symmetry(self._flips)
        solver = Cadical(self.limits, formula.cnf.clauses)
        solver.prefer([-member for member in formula.members])  # A small class is the easier to read, and to check.
        while solver.solve():
            chosen = solver.model()[: len(formula.members)]
            concept_class = class_of([literal - 1 for literal in chosen if literal > 0], self.points)
            formula.cnf.clauses.clear()
            if values := self._checked(concept_class):
                yield concept_class, values
                self.progress(f"found {concept_class.n_concepts} concepts, trying fewer")
                self.most = concept_class.n_concepts - 1
                formula.limit_concepts(self.most)
            elif all(map(can_state, self.conditions)):
                raise RuntimeError(f"the engines reject the solver's class, {concept_class.to_json()['concepts']}")
            solver.add([[-literal for literal in chosen], *formula.cnf.clauses])

    def _checked(self, concept_class: ConceptClass) -> dict[str, Value] | None:
        """The values of the quantities by the ordinary engines, if they meet every condition."""
        values: dict[Quantity, Value] = {}
        for condition in self.conditions:
            for quantity in condition.quantities:
                if quantity not in values:
                    values[quantity] = self._value(concept_class, quantity)
            if not condition.holds(values):
                return None
        return {str(quantity): value for quantity, value in values.items()}

    def _value(self, concept_class: ConceptClass, quantity: Quantity) -> Value:
        limits = self.limits
        limits.check()
        options = {"timeout": limits.seconds_left, "threads": limits.threads, "memory": limits.memory}
        result = catalogue.function(quantity.dimension)(
            concept_class, announce=limits.announce, **options, **quantity.options
        )
        if not result.exact:
            raise Stopped("memory" if result.stopped == "memory" else "timeout")
        return result.lower
