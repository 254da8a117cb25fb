"""The SAT engine for listed classes: CaDiCaL decides the formulas into which a question splits."""

from typing import Any

import numpy as np

from dimcalc.certificates.documents import Claim
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State
from dimcalc.encodings.questions import Question, Widths, widths_of
from dimcalc.encodings.trees import TreeFormula
from dimcalc.engines.limits import Limits
from dimcalc.engines.solvers.cadical import Cadical
from dimcalc.engines.solvers.splitting import FORMULA_CELLS, Answer, SplittingEngine, decode


class TreeSolver:
    """Decides small questions about one table.

    A small table gets one formula for each shape, and a state is a set of assumptions. So the clauses that CaDiCaL
    learns about one state serve all the others. In a large table, each question gets a formula on its own part.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._lasting: dict[tuple[Widths, int], tuple[TreeFormula, Cadical]] = {}

    def __call__(self, question: Question) -> Answer:
        if question.table.size > FORMULA_CELLS or question.chosen:
            formula, solver = self._load(question)
        else:
            shape = widths, budget = question.widths, int(question.budgets.max())
            if shape not in self._lasting:
                concepts, points = map(np.arange, question.table.shape)
                budgets = np.full(len(concepts), budget, np.int16)
                self._lasting[shape] = self._load(Question(question.table, concepts, budgets, points, widths))
            formula, solver = self._lasting[shape]
        return solver.solve(formula.assumptions(question)) and decode(formula, solver.model())

    def _load(self, question: Question) -> tuple[TreeFormula, Cadical]:
        formula = TreeFormula(question)
        return formula, Cadical(self._limits, formula.clauses)


class SatEngine(SplittingEngine):
    """Answers Littlestone questions with any budgets, and VCL and VC questions."""

    name = "sat"

    def __init__(self, concept_class: ConceptClass, limits: Limits) -> None:
        super().__init__(concept_class, limits, TreeSolver(limits))

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        from dimcalc.certificates.upper_bounds import counting_suffices
        from dimcalc.engines.solvers.drat import Refuter

        if counting_suffices(self.concept_class, claim):
            return {"method": "counting"}
        refuter = Refuter(self.concept_class, self.limits)
        question = Question.about(self._table, state, widths_of(claim.dimension, int(claim.bound) + 1))
        return refuter.body(refuter.of_table(question, self._splitter))
