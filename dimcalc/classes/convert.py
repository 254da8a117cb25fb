"""Turns what a caller passes to the library into a class."""

from typing import Any

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass


def as_class(source: Any) -> AnyClass:
    """A class from a class, nested lists, bit strings or an array."""
    return source if isinstance(source, AnyClass) else ConceptClass([[int(label) for label in row] for row in source])
