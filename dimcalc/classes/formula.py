"""A class given as a CNF formula, whose concepts need never be listed."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.names import Names, point_names, shown
from dimcalc.classes.sizes import MAX_VARIABLES, check_shape, check_size
from dimcalc.classes.states import State
from dimcalc.classes.tables import Packed
from dimcalc.errors import InputError

MAX_MODELS = 50_000
"""The most concepts that are listed."""
MAX_LISTING_CONFLICTS = 500_000
"""The most conflicts that the solver may meet while it lists them."""
_CONFLICTS_PER_CALL = 2000


class FormulaClass(AnyClass):
    """The models of a formula, projected on the variables that are points.

    Clauses are lists of literals, as in DIMACS. `points` is a number n, for the variables 1 … n, or a list of names
    for the first variables; all variables unless given. `variables` picks other variables than the first. A point
    without a name goes by the number of its variable.

    >>> FormulaClass([[-1, -2], [1, 3]], points=2).listed().to_json()["concepts"]
    ['00', '01', '10']
    """

    def __init__(
        self,
        clauses: Iterable[Iterable[int]],
        points: int | Iterable[Any] | Names | None = None,
        *,
        variables: Sequence[int] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        if isinstance(clauses, str | dict) or not isinstance(clauses, Iterable):
            raise InputError(f"a formula is a list of clauses, such as [[1, -2], [2, 3]], not {shown(clauses)}")
        self.clauses = [_literals(clause, f"clause {place}") for place, clause in enumerate(clauses, 1)]
        used = max(map(abs, chain.from_iterable(self.clauses)), default=0)
        if points is None:
            points = used if variables is None else len(variables)
        if isinstance(points, int | np.integer) and not isinstance(points, bool) and points >= 0:
            names, self.n_points = None, int(points)
        else:
            names = point_names(points)  # type: ignore[arg-type]
            self.n_points = len(names)
        check_size("points", self.n_points, MAX_VARIABLES)
        chosen = [*range(1, self.n_points + 1)] if variables is None else _literals(variables, "the list of variables")
        if variables is not None and (len({*chosen}) != len(chosen) or len(chosen) != self.n_points):
            raise InputError(f"each of the {self.n_points} points needs a variable of its own, not {shown(chosen)}")
        if min(chosen, default=1) < 1:
            raise InputError(f"variables are numbered from 1, so {min(chosen)} is none")
        self.point_variables = chosen
        """The variable of each point."""
        self.n_variables = max(used, max(chosen, default=0))
        check_size("variables", self.n_variables, MAX_VARIABLES)
        self.notes = tuple(notes)
        self._points = names or Names(np.array(chosen, np.int64))
        self._listed: ConceptClass | None = None

    def __repr__(self) -> str:
        return f"<FormulaClass of {len(self.clauses)} clauses on {self.n_points} points>"

    @property
    def n_concepts(self) -> None:
        return None

    @property
    def points(self) -> list[str]:
        """The names of the points."""
        return list(self._points.all)

    @cached_property
    def sha256(self) -> str:
        """A digest of the points' variables and the clauses, as they were written."""
        import hashlib

        lines = (" ".join(map(str, [*numbers, 0])) for numbers in [self.point_variables, *self.clauses])
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def point_name(self, point: int) -> str:
        return self._points[point]

    def point_index(self, name: str) -> int:
        return self._points.index(name, "point")

    def state(self, k: int = 0) -> State:
        """One entry, the budget that all concepts share."""
        return np.array([k], np.int16)

    def listed(self, check: Callable[[], None] = lambda: None) -> ConceptClass:
        """The models as a table, in sorted order. `check` is called often, and may raise to stop the work."""
        if self._listed is None:
            self._listed = ConceptClass(self._models(check), self._points, notes=self.notes)
        return self._listed

    def to_json(self) -> dict[str, Any]:
        """The object of a class file that gives this class. There the points are the first variables."""
        others = sorted({*map(abs, chain.from_iterable(self.clauses))} - {*self.point_variables})
        number = {old: new for new, old in enumerate(self.point_variables + others, 1)}
        clauses = [[number[each] if each > 0 else -number[-each] for each in clause] for clause in self.clauses]
        return {"points": self.points, "cnf": clauses}

    def _models(self, check: Callable[[], None]) -> Packed:
        from pysat.solvers import Minisat22

        # Each point that no clause mentions doubles the models, so the solver need not meet it.
        used = {*map(abs, chain.from_iterable(self.clauses))}
        is_bound = np.array([variable in used for variable in self.point_variables], bool)
        places = [variable - 1 for variable in self.point_variables if variable in used]
        free = self.n_points - len(places)
        found: list[bytes] = []
        with Minisat22(bootstrap_with=self.clauses) as solver:
            while True:
                check()
                solver.conf_budget(_CONFLICTS_PER_CALL)
                # Expecting an interrupt keeps python-sat away from the signal handlers.
                if (answer := solver.solve_limited(expect_interrupt=True)) is False:
                    break
                if answer:
                    model = solver.get_model()
                    blocking = [-model[place] for place in places]
                    found.append(bytes([literal < 0 for literal in blocking]))
                    solver.add_clause(blocking)
                if len(found) << free > MAX_MODELS:
                    raise _unlisted(f"it has more than {MAX_MODELS:,}")
                check_shape(len(found) << free, self.n_points)
                if answer is None and solver.accum_stats()["conflicts"] > MAX_LISTING_CONFLICTS:
                    raise _unlisted(f"the solver met more than {MAX_LISTING_CONFLICTS:,} conflicts")
        labels = np.zeros((len(found) << free, self.n_points), bool)
        if found:
            bound = np.frombuffer(b"".join(found), bool).reshape(len(found), len(places))
            labels[:, is_bound] = bound.repeat(1 << free, axis=0)
            labels[:, ~is_bound] = np.arange(len(labels))[:, None] >> np.arange(free) & 1
        return Packed.of(labels).distinct()


def _unlisted(cause: str) -> InputError:
    return InputError(
        f"this needs a list of the formula's concepts, but {cause}; "
        "littlestone, vc and vcl take a formula without listing it, on the sat engine"
    )


def _literals(clause: Any, place: str) -> list[int]:
    if isinstance(clause, str | dict) or not isinstance(clause, Iterable):
        raise InputError(f"{place} is {shown(clause)}, not a list of literals")
    literals = list(clause)
    for literal in literals:
        if not (type(literal) is int or isinstance(literal, np.integer)) or not literal:
            raise InputError(f"{place} has {shown(literal)}, but a literal is a whole number other than 0")
    return [*map(int, literals)]
