"""A graph as a class: each vertex is a point, and its neighbourhood is a concept."""

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.names import Names
from dimcalc.classes.sizes import MAX_SIDE, check_size
from dimcalc.classes.tables import Numbers, Ones
from dimcalc.errors import InputError


def check_neighbourhoods(kind: str) -> None:
    """Refuses an unknown kind of neighbourhood."""
    if kind not in ("closed", "open"):
        raise InputError(f'neighbourhoods must be "closed" or "open", not {kind!r}')


def neighbourhood_class(vertices: Names, ends: Numbers, kind: str, *notes: str) -> ConceptClass:
    """The "closed" or "open" neighbourhoods of a graph. `ends` has a row for each edge, with places in `vertices`."""
    check_neighbourhoods(kind)
    check_size("vertices", n := len(vertices), MAX_SIDE)
    tails, heads = ends[ends[:, 0] != ends[:, 1]].astype(np.int32).T
    selves = np.arange(n if kind == "closed" else 0, dtype=np.int32)
    table = Ones.at(np.concatenate([tails, heads, selves]), np.concatenate([heads, tails, selves]), n, n)
    edges = (len(table.points) - len(selves)) // 2
    note = (
        f"The concepts are the {kind} neighbourhoods of a graph with {n:,} {'vertex' if n == 1 else 'vertices'} and "
        f"{edges:,} edge{'s' * (edges != 1)}. Edges are undirected; loops, repeats and weights are ignored."
    )
    return ConceptClass(table, vertices, vertices, notes=[note, *notes])
