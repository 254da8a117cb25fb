"""The CP-SAT engine: the SAT engine's tree models on another solver, and RL at a finite horizon."""

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from dimcalc.certificates.documents import Claim
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.tree import Node, Tree
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State, census, randomized_bound
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.cp_model import cp_model_of
from dimcalc.encodings.questions import Question
from dimcalc.encodings.trees import TreeFormula
from dimcalc.engines.limits import Limits
from dimcalc.engines.refutations import refute
from dimcalc.engines.solvers.cpsat_solver import solve
from dimcalc.engines.solvers.splitting import Answer, SplittingEngine, decode, is_small
from dimcalc.errors import InputError

Best = tuple[Fraction, Tree]


def _solution(limits: Limits, cnf: Cnf) -> list[int] | None:
    """An optimal solution, as a literal for each variable."""
    if (solver := solve(cp_model_of(cnf), limits, small=True)) is None:
        return None
    return [v if value else -v for v, value in enumerate(solver.response_proto.solution, 1)]


def _solve_tree(limits: Limits, question: Question) -> Answer:
    formula = TreeFormula(question)
    solution = _solution(limits, formula.counted())
    return solution is not None and decode(formula, solution)


class CpSatEngine(SplittingEngine):
    """Splits questions at the top as the SAT engine does. For RL, CP-SAT maximises the last levels of the tree."""

    name = "cpsat"

    def __init__(self, concept_class: ConceptClass, limits: Limits) -> None:
        super().__init__(concept_class, limits, partial(_solve_tree, limits))
        self._optima: dict[Hashable, Best] = {}

    def randomized(self, state: State, horizon: int | None = None) -> Fraction:
        return self._optimum(state, horizon)[0]

    def randomized_tree(self, state: State, horizon: int | None = None) -> Tree:
        # Every subtree is optimal for its own state and horizon, and RL falls with both, so it is quasi-balanced.
        return self._optimum(state, horizon)[1]

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        """CP-SAT writes no proofs, so this lists the refuted states, which the checker goes over by itself."""
        return refute(self, state, claim)

    def _optimum(self, state: State, horizon: int | None) -> Best:
        if horizon is None and (state > 0).any():
            raise InputError("with a positive budget, the cpsat engine needs a horizon; use the search engine")
        horizon = self.concept_class.n_points if horizon is None else horizon
        return unwind(self._recall(Question.about(self._table, state, (1,) * horizon)))

    def _recall(self, question: Question) -> Recursion[Best]:
        self.limits.check()
        if not len(question.concepts):
            return Fraction(-1), None
        if not question.budgets.any():
            # Each point that is worth asking then removes a concept, and is never asked again.
            longest = min(len(question.concepts) - 1, len(question.distinct))
            if longest < question.length:
                question = replace(question, widths=(1,) * longest)
        if not question.widths or not len(question.points):
            return Fraction(0), None
        if (key := question.key) not in self._optima:
            self._optima[key] = yield self._maximise(question)
        return self._optima[key]

    def _maximise(self, question: Question) -> Recursion[Best]:
        if tree := (yield self._splitter.answer(question)):
            return Fraction(question.length, 2), tree  # No tree beats a complete one.
        if is_small(question):
            formula = TreeFormula(question, partial=True)
            solution = _solution(self.limits, formula)
            assert solution, "the empty tree is a solution"
            total = sum(weight for variable, weight in formula.objective.items() if solution[variable - 1] > 0)
            return Fraction(total, 2**question.length), decode(formula, solution)
        points = question.distinct.tolist()
        candidates = []
        for place in range(len(points)):
            self.limits.check()
            candidates.append((1 + sum(_at_most(question.after(points, place, label)) for label in (0, 1)), place))
        best: Best = Fraction(0), None
        for twice_most, place in sorted(candidates, reverse=True):
            if twice_most <= 2 * best[0]:
                break
            sides = [question.after(points, place, label) for label in (0, 1)]
            if all(len(side.concepts) for side in sides):
                zero, one = (yield self._recall(sides[0])), (yield self._recall(sides[1]))
                if (value := (1 + zero[0] + one[0]) / 2) > best[0]:
                    best = value, Node((points[place],), [zero[1], one[1]])
        return best


def _at_most(question: Question) -> Fraction:
    return min(randomized_bound(census(question.budgets)), Fraction(question.length, 2))
