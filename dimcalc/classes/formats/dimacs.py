"""The formats that start with a `p` line: graphs, as DIMACS and PACE write them, and CNF."""

import re
from itertools import pairwise

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.words import Lines, check_count, plain_lines
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.graphs import neighbourhood_class
from dimcalc.classes.names import Names
from dimcalc.classes.sizes import MAX_SIDE, MAX_VARIABLES, check_size
from dimcalc.errors import InputError


def read_graph(data: bytes, reading: Reading) -> ConceptClass:
    """Reads `p KIND VERTICES EDGES`, then an edge a line: `u v`, `e u v` or `a u v`, each perhaps with a weight."""
    lines = Lines.of(plain_lines(data, "cC#%").lower())
    n, m = lines.sizes(2, 2, "'p KIND VERTICES EDGES'")
    kind = lines.words(0)[:2]
    if kind[0] != "p" or kind[1] in ("cnf", "hs", "htd"):
        raise lines.error(0, "expected the header of a graph, such as 'p edge 5 4' or 'p ds 5 4'")
    check_size("vertices", n, MAX_SIDE)
    # A line that starts with n gives a vertex a weight.
    edges = lines[1:][lines.initials()[1:] != ord("n")]
    lettered = np.isin(edges.initials(), list(b"ea"))
    edges.require(np.isin(edges.counts - lettered, (2, 3)), "an edge is two vertices, and perhaps a weight")
    edges = edges.without_first(lettered)
    ends = edges.integers(edges.firsts[:, None] + np.arange(2), "a vertex", 1, n)
    check_count("edges", m, len(edges))
    return neighbourhood_class(Names(range(1, n + 1)), ends - 1, reading.neighbourhoods)


def read_cnf(data: bytes, reading: Reading) -> FormulaClass:
    """Reads DIMACS CNF. The points are the variables of the `c p show` lines, or else all of them."""
    # The files of SATLIB end with a line "%" and a stray 0.
    text = re.split(rb"\n%\s*(?:0\s*)?$", plain_lines(data, "").lower())[0]
    lines = Lines.of(re.sub(rb"\n[ \t]*c.*", b"\n", text))
    n, m = lines.sizes(2, 2, "'p cnf VARIABLES CLAUSES'")
    if lines.words(0)[:2] != ["p", "cnf"]:
        raise lines.error(0, "expected the header 'p cnf VARIABLES CLAUSES'")
    check_size("variables", n, MAX_VARIABLES)
    literals = lines.integers(lines[1:].every_word(), "a literal", -n, n)
    if literals[-1:].any():
        raise lines.error(-1, "the last clause does not end with 0; is the file cut off?")
    ends = np.flatnonzero(literals == 0).tolist()
    check_count("clauses", m, len(ends))
    flat = literals.tolist()
    clauses = [flat[start + 1 : end] for start, end in pairwise([-1, *ends])]
    if (variables := _shown_variables(text, n)) is not None:
        return FormulaClass(clauses, variables=variables, notes=["The points are the variables of 'c p show'."])
    if re.search(rb"\n[ \t]*c[ \t]+ind([ \t]+\d+)+[ \t]+0\s", text):
        raise InputError("a line 'c ind … 0' may name the points; write it as 'c p show … 0', or remove it")
    return FormulaClass(clauses, n)


def _shown_variables(text: bytes, n: int) -> list[int] | None:
    lines = Lines.of(re.sub(rb"\n(?![ \t]*c[ \t]+p[ \t]+show\b).*", b"\n", text))
    if not len(lines):
        return None
    variables = lines.integers(lines.without_first(3).every_word(), "a variable", 0, n)
    return np.unique(variables[variables > 0]).tolist()
