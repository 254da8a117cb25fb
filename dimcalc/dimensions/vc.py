"""The VC dimension."""

from typing import Any, Unpack

from dimcalc.certificates.documents import tree_body
from dimcalc.classes.base import AnyClass
from dimcalc.classes.formula import FormulaClass
from dimcalc.dimensions.dimension import Dimension
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.result import Result, Value
from dimcalc.engines.base import Engine


def counting_bounds(concept_class: AnyClass) -> tuple[int, int]:
    """Two concepts shatter a point, and d points need 2^d concepts. A formula has from 0 to 2^n."""
    concepts = concept_class.n_concepts
    return (-1, concept_class.n_points) if concepts is None else (min(concepts - 1, 1), concepts.bit_length() - 1)


class Vc(Dimension):
    name = "vc"
    title = "VC dimension"
    meaning = "The largest set on which the class shows every labelling has {value} points."
    unlisted = (FormulaClass,)

    def first_bounds(self) -> tuple[Value, Value]:
        return counting_bounds(self.concept_class)

    def reaches(self, engine: Engine[Any], depth: int) -> bool:
        return engine.has_shattered_set(self.state, depth)

    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        return tree_body(self.concept_class, engine.shattered_set(self.state, int(lower)) if lower >= 0 else None)


def vc(source: Any, **options: Unpack[Options]) -> Result:
    """The largest number of points on which the class shows every labelling (Vapnik and Chervonenkis, 1971).

    >>> vc(["000", "001", "011", "111"]).value
    1
    """
    return solve(Vc, source, 0, **options)
