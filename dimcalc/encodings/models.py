"""Questions about a class that is given as a formula, and the formulas that settle them with one copy of it.

Stored proofs name these questions and variables, so a change needs a new ENCODING in certificates/drat.py.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.formula import FormulaClass
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.questions import Question, Widths


@dataclass(frozen=True, eq=False)
class ModelQuestion:
    """Asks for a tree below the models that miss at most k of the labels so far. The rest is as in `Question`."""

    formula: FormulaClass
    k: int
    widths: Widths
    history: tuple[tuple[int, int], ...] = ()
    """Pairs of a point and its label, sorted."""
    chosen: tuple[int, ...] = ()
    allowed: tuple[int, ...] | None = None

    @property
    def key(self) -> Hashable:
        """Equal for equal questions about one formula."""
        return self.k, self.widths, self.history, self.chosen, self.allowed

    @property
    def moves(self) -> Sequence[int]:
        """The points that the root may ask."""
        return range(self.formula.n_points) if self.allowed is None else self.allowed

    @property
    def n_parts(self) -> int:
        """A part for each labelling of the root's points so far and, if it has more to ask, one for the rest of it."""
        return (2 << len(self.chosen)) + (self.widths[0] > 1)

    def after(self, order: Sequence[int], place: int, part: int) -> "ModelQuestion":
        """One of the questions that are left once the root asks `order[place]`, and no earlier move of that order."""
        chosen, width, rest = (*self.chosen, order[place]), self.widths[0], self.widths[1:]
        if part >> len(chosen):
            return replace(self, widths=(width - 1, *rest), chosen=chosen, allowed=tuple(order[place + 1 :]))
        labelled = ((point, part >> bit & 1) for bit, point in enumerate(reversed(chosen)))
        return ModelQuestion(self.formula, self.k, () if width > 1 else rest, tuple(sorted((*self.history, *labelled))))

    def budgets(self, table: NDArray[np.bool_]) -> NDArray[np.int16]:
        """The state of the concepts of a table."""
        points, labels = [point for point, _ in self.history], [label for _, label in self.history]
        return np.maximum(self.k - (table[:, points] != labels).sum(axis=1), -1).astype(np.int16)

    def on_table(self, table: NDArray[np.bool_]) -> Question:
        """The same question, without chosen points, for the concepts of a table."""
        return Question.about(table, self.budgets(table), self.widths)

    @property
    def length(self) -> int:
        """The number of labels that each branch still has to give."""
        return sum(self.widths)

    def keep_live(self, cnf: Cnf, unless: Sequence[int] = ()) -> None:
        """Adds the clauses which say that the formula's variables fit the history."""
        cnf.at_least(len(self.history) - self.k, self._labels(), "labels are right", unless)

    def live(self) -> Cnf:
        """The formula of the live models."""
        cnf = Cnf(self.formula.n_variables)
        cnf.clauses += self.formula.clauses
        self.keep_live(cnf)
        return cnf

    def far_from(self, centre: NDArray[np.bool_]) -> Cnf:
        """Satisfiable if there is a tree, whatever the centre: a live model has distance + 2 budget ≥ length.

        Follow the branch that contradicts the last label of each point, or at first the centre. A model fits such
        labels once for free at each point where it differs from the centre, and twice more for each mistake.
        """
        cnf = self.live()
        right = self._labels() if self.k else []  # Its budget is k, less the labels so far, plus those that are right.
        count = self.length - 2 * (self.k - len(right))
        cnf.at_least(count, [*differences(self.formula, centre), *right, *right], "terms of the distance hold")
        return cnf

    def outside(self, table: NDArray[np.bool_]) -> Cnf:
        """Satisfiable exactly when a live model is missing from the table."""
        cnf = self.live()
        cnf.clauses += (differences(self.formula, row) for row in table)
        return cnf

    def _labels(self) -> list[int]:
        variables = self.formula.point_variables
        return [variables[point] if label else -variables[point] for point, label in self.history]


def differences(formula: FormulaClass, row: NDArray[np.bool_]) -> list[int]:
    """For each point, the literal which says that a model differs there from this labelling."""
    return [-v if label else v for v, label in zip(formula.point_variables, row.tolist(), strict=True)]
