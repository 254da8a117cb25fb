"""Draws varied models of a formula class from CaDiCaL."""

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.formula import FormulaClass
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.models import ModelQuestion, differences
from dimcalc.engines.limits import Limits
from dimcalc.engines.solvers.cadical import Cadical

Models = NDArray[np.bool_]
"""A row for each model, and a column for each variable."""

_SPARE_VARIABLES = 300


class Sampler:
    """One incremental solver holds the formula. The clauses of each draw hang on a variable that is then retired."""

    def __init__(self, formula: FormulaClass, limits: Limits) -> None:
        self._formula, self._limits = formula, limits
        self._variables = np.array(formula.point_variables, np.intp)
        self._random = np.random.default_rng(0)
        self._solver: Cadical | None = None
        self._used = 0

    def table(self, models: Models) -> NDArray[np.bool_]:
        """The concepts of these models."""
        return models[:, self._variables - 1]

    def row(self, solver: Cadical) -> NDArray[np.bool_]:
        """The model that a solver has just found."""
        row, model = np.zeros(self._formula.n_variables, bool), solver.model()[: self._formula.n_variables]
        row[: len(model)] = np.array(model) > 0
        return row

    def draw(self, question: ModelQuestion, known: Models, count: int) -> Models:
        """Adds live models to those known until they show `count` concepts. Fewer means that there are no others."""
        if len(known) >= count:
            return known
        solver = self._fresh_solver()
        cnf = Cnf(self._used + 1)
        guard = cnf.n_variables
        question.keep_live(cnf, unless=[-guard])
        self._used = cnf.n_variables
        solver.add(cnf.clauses)
        found = {concept.tobytes(): model for concept, model in zip(self.table(known), known, strict=True)}
        while len(found) < count:
            heads = self._random.random(len(self._variables)) < 0.5
            solver.prefer(np.where(heads, self._variables, -self._variables).tolist())
            if not solver.solve([guard]):
                break
            model = self.row(solver)
            concept = model[self._variables - 1]
            # Most concepts never come up again, so only one that does is worth a clause.
            if found.setdefault(concept.tobytes(), model) is not model:
                solver.add([[-guard, *differences(self._formula, concept)]])
        solver.add([-variable] for variable in range(guard, self._used + 1))
        return np.array([*found.values()], bool).reshape(len(found), self._formula.n_variables)

    def _fresh_solver(self) -> Cadical:
        """Retired variables lengthen every model, so the solver is replaced once they cost more than loading it."""
        formula = self._formula
        if self._solver is None or self._used > formula.n_variables + _SPARE_VARIABLES + len(formula.clauses) // 10:
            # A clause on the last variable lets `prefer` reach the points that the formula never mentions.
            self._solver = Cadical(self._limits, [*formula.clauses, [formula.n_variables + 1]])
            self._used = formula.n_variables + 1
        return self._solver
