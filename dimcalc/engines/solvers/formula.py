"""The SAT engine for a class given as a formula. It draws only as many models as a question calls for."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.counting import as_levels, counting_bound
from dimcalc.certificates.documents import Claim
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.tree import Model, Node, Tree
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.states import State, fits
from dimcalc.encodings.models import ModelQuestion
from dimcalc.encodings.questions import Widths, widths_of
from dimcalc.engines.limits import Limits
from dimcalc.engines.solvers.cadical import Cadical
from dimcalc.engines.solvers.drat import Refuter, Step, bits
from dimcalc.engines.solvers.sampler import Models, Sampler
from dimcalc.engines.solvers.sat import TreeSolver
from dimcalc.engines.solvers.splitting import Answer, Splitter, TreeEngine, split

_FIRST_SAMPLE = 48
_LARGEST_SAMPLE = 1 << 14
_MODELS_PER_FAILURE = 2
_CENTRES = 20
_RANKED = 256


class FormulaEngine(TreeEngine[FormulaClass]):
    """Splits a question on the point that a sample of its live models suggests. The sample proves nothing.

    A question is refuted when all its moves are, when CaDiCaL finds no model far from a centre, or when it finds
    none beyond the sample, and the sample has no tree.
    """

    name = "sat"

    def __init__(self, concept_class: FormulaClass, limits: Limits) -> None:
        super().__init__(concept_class, limits)
        self._sampler = Sampler(concept_class, limits)
        self._memo: dict[Hashable, Answer] = {}
        self._orders: dict[Hashable, Sequence[int]] = {}
        self._centres: dict[Hashable, NDArray[np.bool_]] = {}
        self._tables: dict[Hashable, NDArray[np.bool_]] = {}
        """These three keep why each refuted question failed, for a proof."""

    def _answer(self, state: State, widths: Widths) -> Answer:
        question = ModelQuestion(self.concept_class, int(state[0]), widths)
        return unwind(self._recall(np.zeros((0, self.concept_class.n_variables), bool), question))

    def _recall(self, models: Models, question: ModelQuestion) -> Recursion[Answer]:
        self.limits.check()
        if (key := question.key) not in self._memo:
            live = question.budgets(self._sampler.table(models)) >= 0
            self._memo[key] = yield self._decide(question, models[live])
        return self._memo[key]

    def _decide(self, question: ModelQuestion, models: Models) -> Recursion[Answer]:
        length, order, asked_before = question.length, question.moves, len(self._memo)
        # With fewer than half of `enough`, counting would refute the question.
        enough = 2 * -(-(1 << length) // fits(length, question.k)) if length else 1
        wanted, drawn = min(max(enough, 2 * length), _FIRST_SAMPLE), 0
        for place in range(max(len(order), 1)):
            if not question.chosen and wanted >= 2 * drawn:
                models, drawn = self._sampler.draw(question, models, wanted), wanted
                table = self._sampler.table(models)
                budgets = question.budgets(table)
                if len(models) < wanted or budgets.max() >= length:
                    return (yield self._on_table(question, models))
                if (centre := self._tight_centre(question, table)) is not None:
                    self._centres[question.key] = centre
                    return False
                order = order if place else _ranked(table, budgets, length)
            if order:
                rarer = 2 * models[:, self.concept_class.point_variables[order[place]] - 1].sum() < len(models)
                if tree := (yield split(question, order, place, int(rarer), partial(self._recall, models))):
                    return tree
            # Moves fail, so see whether the models are few, with an effort in step with what the failures have cost.
            wanted = min(max(2 * enough, _MODELS_PER_FAILURE * (len(self._memo) - asked_before)), _LARGEST_SAMPLE)
        self._orders[question.key] = order
        return False

    def _tight_centre(self, question: ModelQuestion, table: NDArray[np.bool_]) -> NDArray[np.bool_] | None:
        """A labelling so close to every live model that there is no tree, if a weighted vote of models finds one."""
        weights = np.ones(len(table))
        for _ in range(_CENTRES):
            centre = 2 * np.einsum("c,cx->x", weights, table) > weights.sum()
            distances = (table != centre).sum(axis=1) + 2 * question.budgets(table)
            if (weights * distances).sum() > (question.length - 1) * weights.sum():
                break  # The vote has the least mean distance, so every centre is far from one of these models.
            if distances.max() >= question.length:
                weights[distances >= question.length] *= 2
                continue
            solver = Cadical(self.limits, question.far_from(centre).clauses)
            if not solver.solve():
                return centre
            table = np.vstack([table, self._sampler.table(self._sampler.row(solver)[None])])
            weights = np.append(weights, weights.sum() // 4 + 1)
        return None

    def _on_table(self, question: ModelQuestion, models: Models) -> Recursion[Answer]:
        """Answers from these models alone. They must be all the live ones, or include one that can miss every label."""
        table = self._sampler.table(models)
        tree = yield Splitter(TreeSolver(self.limits), self.limits).answer(question.on_table(table))
        if tree is False:
            self._tables[question.key] = table
            return False
        filled: dict[Hashable, Tree] = {}

        def with_models(tree: Tree, budgets: NDArray[Any]) -> Recursion[Tree]:
            self.limits.check()
            if not isinstance(tree, Node):
                return Model(tuple((np.flatnonzero(models[budgets.argmax()]) + 1).tolist()))
            if (key := (tree, budgets.tobytes())) not in filled:
                shifts, children = np.arange(len(tree.points))[::-1], []
                for labels, child in enumerate(tree.children):
                    mistakes = (table[:, tree.points] != labels >> shifts & 1).sum(axis=1)
                    children.append((yield with_models(child, np.maximum(budgets - mistakes, -1))))
                filled[key] = Node(tree.points, children)
            return filled[key]

        return (yield with_models(tree, question.budgets(table)))

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        widths = widths_of(claim.dimension, int(claim.bound) + 1)
        all_labellings = as_levels({claim.k: 1 << self.concept_class.n_points})
        if counting_bound(claim.dimension, all_labellings, self.concept_class.n_points) <= claim.bound:
            return {"method": "counting"}
        if self._answer(state, widths) is not False:
            raise ValueError("the claim is false, so it has no proof")
        refuter = Refuter(self.concept_class, self.limits)

        def refute(question: ModelQuestion) -> Recursion[int]:
            return refuter.step(question.key, written(question))

        def written(question: ModelQuestion) -> Recursion[Step]:
            if (centre := self._centres.get(question.key)) is not None:
                return {"centre": bits(centre), "drat": refuter.drat(question.far_from(centre))}
            if (table := self._tables.get(question.key)) is not None:
                then = yield refuter.of_table(question.on_table(table), Splitter(TreeSolver(self.limits), self.limits))
                return {"models": [*map(bits, table)], "drat": refuter.drat(question.outside(table)), "then": then}
            return (yield refuter.cases(question, self._orders[question.key], self._memo.get, refute))

        return refuter.body(refute(ModelQuestion(self.concept_class, int(state[0]), widths)))


def _ranked(table: NDArray[np.bool_], budgets: State, length: int) -> list[int]:
    """All points, the most promising first: those that leave the most other points undecided after either label.

    The solver's samples are far from uniform, so an even split of the sample says less, and only breaks ties.
    """
    share = np.array([fits(length, budget) / 2**length for budget in range(budgets.max() + 1)])[budgets]
    ones = np.einsum("c,cx->x", share, table)
    order = np.argsort(-np.minimum(ones, share.sum() - ones), kind="stable")
    # Each point is one word, with a bit for each of 64 models.
    powers = np.uint64(1) << np.arange(min(len(table), 64), dtype=np.uint64)
    words, spare = powers @ table[:64, order[:_RANKED]], powers @ (budgets[:64] > 0)
    live = (np.array([words, words ^ powers.sum()]) | spare)[:, :, None]
    together = live & words
    undecided = ((together != 0) & (together != live)).sum(axis=2).min(axis=0)
    order[:_RANKED] = order[np.argsort(-undecided, kind="stable")]
    return order.tolist()
