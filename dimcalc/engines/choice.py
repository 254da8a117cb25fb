"""Picks an engine, and imports only that one."""

from fractions import Fraction
from itertools import count
from typing import Any

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError

ENGINES = ("search", "sat", "cpsat")

_TINY_DEPTH, _TINY_SIDE = 5, 64
_tiny_calls = count(1)
_TINY_CALLS_WITHOUT_COMPILING = 100


def choose(name: str, able: tuple[str, ...], question: str, concept_class: AnyClass, upper: int | Fraction) -> str:
    """The engine that `name` stands for, among those able to answer the question, which are listed best first.

    The search is the fastest wherever it applies, but a few tiny classes are not worth its one-time compile.
    """
    if name != "auto" and name not in ENGINES:
        raise InputError(f"there is no engine {name!r}; choose auto, {', '.join(ENGINES)}")
    if name != "auto":
        if name not in able:
            raise InputError(f"the {name} engine cannot answer {question}; use {' or '.join(able)}")
        return name
    concepts, points = concept_class.n_concepts or 0, concept_class.n_points
    tiny = upper <= _TINY_DEPTH and max(concepts, points) <= _TINY_SIDE
    if able[:2] == ("search", "sat") and tiny:
        from dimcalc.engines.search.native import is_ready

        if not is_ready() and next(_tiny_calls) <= _TINY_CALLS_WITHOUT_COMPILING:
            return "sat"
    return able[0]


def open_engine(concept_class: AnyClass, limits: Limits, name: str = "search") -> Engine[Any]:
    """A new engine of this name, in the form that suits the kind of class."""
    with limits.loading():
        kind = _engine_type(concept_class, name)
    return kind(concept_class, limits)


def _engine_type(concept_class: AnyClass, name: str) -> type[Engine[Any]]:
    if name == "cpsat":
        from dimcalc.engines.solvers.cpsat import CpSatEngine

        return CpSatEngine
    if concept_class.n_concepts is None:
        from dimcalc.engines.solvers.formula import FormulaEngine

        return FormulaEngine
    if name == "sat":
        from dimcalc.engines.solvers.sat import SatEngine

        return SatEngine
    if not isinstance(concept_class, ConceptClass):
        from dimcalc.engines.experts import ExpertsEngine

        return ExpertsEngine
    if concept_class.is_sparse:
        from dimcalc.engines.sparse.engine import SparseEngine

        return SparseEngine
    from dimcalc.engines.search.engine import SearchEngine

    return SearchEngine
