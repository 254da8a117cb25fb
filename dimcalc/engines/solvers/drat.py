"""Writes the proofs of the SAT engines, which certificates/drat.py describes and checks."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.drat import ENCODING
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.classes.base import AnyClass
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.questions import Question
from dimcalc.encodings.trees import TreeFormula
from dimcalc.engines.limits import Limits
from dimcalc.engines.solvers.cadical import Cadical
from dimcalc.engines.solvers.splitting import Answer, Q, Splitter, is_small

Step = dict[str, Any]


def bits(row: NDArray[np.bool_]) -> str:
    """A labelling as text."""
    return (row.astype(np.uint8) + ord("0")).tobytes().decode()


class Refuter:
    """Collects the steps of one proof. Each step refutes a question, and has a place in the list."""

    def __init__(self, concept_class: AnyClass, limits: Limits) -> None:
        self._name, self._limits = concept_class.point_name, limits
        self._steps: list[Step] = []
        self._places: dict[Hashable, int] = {}

    def body(self, root: Recursion[int]) -> dict[str, Any]:
        """The proof, whose first step is this one."""
        unwind(root)
        return {"method": "drat", "encoding": ENCODING, "steps": self._steps}

    def step(self, key: Hashable, written: Recursion[Step]) -> Recursion[int]:
        """The place of a step, which is written only once."""
        self._limits.check()
        if key not in self._places:
            place = self._places[key] = len(self._steps)
            self._steps.append({})
            self._steps[place] = yield written
        return self._places[key]

    def drat(self, cnf: Cnf) -> list[str]:
        """The lemmas that refute a formula. A new solver finds them, as they must follow from this formula alone."""
        if [] in cnf.clauses:
            return ["0"]
        solver = Cadical(self._limits, cnf.clauses, with_proof=True)
        if solver.solve():
            raise ValueError("the claim is false, so it has no proof")
        return solver.proof()

    def cases(
        self,
        question: Q,
        order: Sequence[int],
        known: Callable[[Hashable], Answer],
        refute: Callable[[Q], Recursion[int]],
    ) -> Recursion[Step]:
        """The step which shows, for each move, a part that is known to fail."""
        cases = []
        for place, point in enumerate(order):
            parts = (question.after(order, place, part) for part in range(question.n_parts))
            part, failing = next((part, below) for part, below in enumerate(parts) if known(below.key) is False)
            cases.append([self._name(point), part, (yield refute(failing))])
        return {"cases": cases}

    def of_table(self, question: Question, splitter: Splitter) -> Recursion[int]:
        """Refutes a question about a listed class, along the splits that the splitter made."""
        return self.step((splitter, question.key), self._table_step(question, splitter))

    def _table_step(self, question: Question, splitter: Splitter) -> Recursion[Step]:
        if (yield splitter.answer(question)) is not False:
            raise ValueError("the claim is false, so it has no proof")
        if not question.widths or not question.moves:
            return {"cases": []}
        if is_small(question):
            return {"drat": self.drat(TreeFormula(question).counted())}
        return (yield self.cases(question, [*question.moves], splitter.memo.get, lambda q: self.of_table(q, splitter)))
