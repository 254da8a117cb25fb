"""Picks an engine, and imports only that one."""

from collections.abc import Sequence
from typing import Any

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError

ENGINES = ("search", "sat", "cpsat")


def choose(concept_class: AnyClass, name: str, able: Sequence[str], question: str) -> str:
    """The engine that `name` stands for, among those able to answer the question, which are listed best first."""
    if name != "auto" and name not in ENGINES:
        raise InputError(f"there is no engine {name!r}; choose auto, {', '.join(ENGINES)}")
    if name != "auto" and name not in able:
        raise InputError(f"the {name} engine cannot answer {question}; use {' or '.join(able)}")
    return able[0] if name == "auto" else name


def open_engine(concept_class: AnyClass, limits: Limits, name: str = "search") -> Engine[Any]:
    """A new engine of this name, in the form that suits the kind of class."""
    with limits.loading():
        kind = _engine_type(concept_class, name)
    return kind(concept_class, limits)


def _engine_type(concept_class: AnyClass, name: str) -> type[Engine[Any]]:
    if name == "cpsat":
        from dimcalc.engines.cpsat import CpSatEngine

        return CpSatEngine
    if concept_class.n_concepts is None:
        from dimcalc.engines.formula import FormulaEngine

        return FormulaEngine
    if name == "sat":
        from dimcalc.engines.sat import SatEngine

        return SatEngine
    if not isinstance(concept_class, ConceptClass):
        from dimcalc.engines.experts import ExpertsEngine

        return ExpertsEngine
    if concept_class.is_sparse:
        from dimcalc.engines.sparse import SparseEngine

        return SparseEngine
    from dimcalc.engines.search.engine import SearchEngine

    return SearchEngine
