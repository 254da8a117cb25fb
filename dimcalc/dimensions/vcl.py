"""The VCL dimension."""

from math import isqrt
from typing import Any, Unpack

from dimcalc.certificates.documents import tree_body
from dimcalc.classes.formula import FormulaClass
from dimcalc.dimensions.dimension import Dimension
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.result import Result, Value
from dimcalc.dimensions.vc import counting_bounds
from dimcalc.engines.base import Engine


class Vcl(Dimension):
    name = "vcl"
    title = "VCL dimension"
    meaning = "The deepest shattered tree whose nodes ask 1, 2, 3, … points at once has {value} levels."
    unlisted = (FormulaClass,)

    def first_bounds(self) -> tuple[Value, Value]:
        lower, labels = counting_bounds(self.concept_class)
        # A branch of depth d has d(d + 1)/2 labels, and each branch needs its own concept.
        return lower, (isqrt(8 * labels + 1) - 1) // 2 if labels >= 0 else -1

    def reaches(self, engine: Engine[Any], depth: int) -> bool:
        return engine.has_vcl_tree(self.state, depth)

    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        return tree_body(self.concept_class, engine.vcl_tree(self.state, int(lower)) if lower >= 0 else None)


def vcl(source: Any, **options: Unpack[Options]) -> Result:
    """The most complete levels of a shattered tree in which a node at depth j asks j + 1 points.

    This is Definition 1.8 of Bousquet, Hanneke, Moran, van Handel and Yehudayoff (2021).

    >>> vcl([f"{concept:03b}" for concept in range(8)]).value
    2
    """
    return solve(Vcl, source, 0, **options)
