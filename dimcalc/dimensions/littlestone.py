"""The Littlestone and k-Littlestone dimension."""

from typing import Any, Unpack

from dimcalc.certificates.documents import tree_body
from dimcalc.classes.base import AnyClass
from dimcalc.classes.states import census, volume_bound
from dimcalc.dimensions.dimension import Dimension
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.result import Result, Value
from dimcalc.engines.base import Engine


class Littlestone(Dimension):
    name = "littlestone"
    title = "Littlestone dimension"
    meaning = "The best deterministic online learner makes {value} mistakes in the worst case; none can promise fewer."
    unlisted = (AnyClass,)
    takes_budgets = True

    def first_bounds(self) -> tuple[Value, Value]:
        points = self.concept_class.n_points
        if self.concept_class.n_concepts is None:
            return -1, points and volume_bound({int(self.state[0]): 2**points})  # It has from 0 to 2^n models.
        counts = census(self.state)
        if not counts or not points:
            return (0, 0) if counts else (-1, -1)
        # One concept outlasts as many rounds as its budget; two that differ outlast a + b + 1 at such a point.
        richest = [budget for budget in sorted(counts)[-2:] for _ in range(min(counts[budget], 2))][-2:]
        return sum(richest) + len(richest) - 1, volume_bound(counts)

    def reaches(self, engine: Engine[Any], depth: int) -> bool:
        return engine.has_littlestone_tree(self.state, depth)

    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        return tree_body(self.concept_class, engine.littlestone_tree(self.state, int(lower)) if lower >= 0 else None)


def littlestone(source: Any, *, k: int = 0, **options: Unpack[Options]) -> Result:
    """The largest depth of a complete tree in which every branch agrees with some concept, up to `k` mistakes.

    It is the optimal mistake bound of a deterministic online learner (Littlestone, 1988; with mistakes, Filmus,
    Hanneke, Mehalel and Moran, 2023). `k` is the budget of each concept that has none of its own.

    >>> littlestone(["000", "001", "011", "111"]).value
    2
    >>> littlestone(["0", "1"], k=3).value
    7
    """
    return solve(Littlestone, source, k, **options)
