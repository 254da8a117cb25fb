"""Turns what a caller passes to the library into a class."""

import os
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.graphs import neighbourhood_class
from dimcalc.classes.names import point_names, shown
from dimcalc.errors import InputError


def as_class(source: Any, *, neighbourhoods: str = "closed") -> AnyClass:
    """A class from nested lists, bit strings, an array, a sparse matrix, a frame, a graph or a class file's object.

    Rows are concepts. A frame's columns name the points, and its index the concepts. An undirected NetworkX graph
    gives its "closed" or "open" `neighbourhoods`. A class is returned as it is.

    >>> as_class({"sets": [["a"], ["a", "b"]]}).to_json()
    {'points': ['a', 'b'], 'concepts': ['10', '11']}
    """
    if callable(getattr(source, "is_directed", None)):
        return _from_graph(source, neighbourhoods)
    if neighbourhoods != "closed":
        raise InputError("--neighbourhoods is only for a graph")
    if isinstance(source, AnyClass):
        return source
    if isinstance(source, str | os.PathLike):
        raise InputError(f"{shown(source)} is not a class; dimcalc.load reads a file or a family")
    if isinstance(source, Mapping) and not hasattr(source, "tocoo"):
        from dimcalc.classes.formats.class_json import from_document

        return from_document(source)
    if is_frame(source):
        return ConceptClass(source.to_numpy(), source.columns, row_names(source))
    return ConceptClass(source)


def is_frame(source: Any) -> bool:
    """Whether this is a data frame. pandas is not imported to find out."""
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


def row_names(frame: Any) -> list[Any] | None:
    """The index of a frame, unless it only counts the rows."""
    names = list(getattr(frame, "index", ()))
    return None if [*map(str, names)] == [*map(str, range(len(names)))] else names


def _from_graph(graph: Any, neighbourhoods: str) -> ConceptClass:
    if graph.is_directed():
        raise InputError("the graph is directed, so its neighbourhoods are ambiguous; pass graph.to_undirected()")
    places = {vertex: place for place, vertex in enumerate(graph)}
    ends = np.fromiter(map(places.__getitem__, chain.from_iterable(graph.edges())), np.int32)
    return neighbourhood_class(point_names(list(places)), ends.reshape(-1, 2), neighbourhoods)
