"""Files with a set on each line: FIMI transactions, and hypergraphs."""

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.words import Lines, check_count, plain_lines
from dimcalc.classes.names import Names
from dimcalc.classes.sizes import check_shape
from dimcalc.classes.tables import Ones
from dimcalc.errors import InputError

_COMMENTS = "#%@"


def read_fimi(data: bytes, reading: Reading) -> ConceptClass:
    """Reads a set of whole numbers from each line. The points are the numbers that occur."""
    lines = Lines.of(plain_lines(data, ""), b",;")
    is_comment = np.isin(lines.initials(), list(_COMMENTS.encode()))
    filled, lines = lines.numbers, lines[~is_comment]
    if not len(lines):
        raise InputError("the file has no sets")
    items, owners = lines.integers(lines.every_word(), "an item"), lines.owners()
    if items.max() <= 1 and lines.counts.min() == lines.counts.max() > 2:
        raise InputError("the lines look like rows of labels, not sets of items; for a table, give --format csv")
    lasts, notes = lines.counts.cumsum() - 1, []
    if not items[lasts].any():
        items, owners = np.delete(items, lasts), np.delete(owners, lasts)
        notes.append("The 0 that ends every line was read as a terminator, not as a point.")
    elif len(blank := np.setdiff1d(np.arange(lines.numbers[0], lines.numbers[-1]), filled, assume_unique=True)):
        raise InputError(
            f"line {blank[0]} is empty, which may or may not mean the empty set; remove it, "
            "or end every line with a 0 and write the empty set as a lone 0"
        )
    points, places = Names.of_numbers(items)
    return ConceptClass(Ones.at(owners, places, len(lines), len(points)), points, notes=notes)


def read_hypergraph(data: bytes, reading: Reading) -> ConceptClass:
    """Reads PACE's `p hs` or `p htd` form, or that of hMETIS. The hyperedges are the concepts."""
    lines = Lines.of(plain_lines(data, "cC#%").lower())
    words, notes = lines.words(0) if len(lines) else [], ["The concepts are the hyperedges."]
    if words[:1] == ["p"]:
        n, m = lines.sizes(2, 2, "'p hs VERTICES EDGES'")
        if words[1] not in ("hs", "htd"):
            raise lines.error(0, "expected the header 'p hs VERTICES EDGES'")
        # In the htd form each line starts with the edge's number.
        edges = lines[1:].without_first(words[1] == "htd")
    else:
        m, n, *weights = lines.sizes(0, 3 if len(words) == 3 else 2, "'p hs VERTICES EDGES' or 'EDGES VERTICES'")
        # The tens say that n lines of vertex weights come last, and the units that each edge starts with its weight.
        for_vertices, for_edges = divmod(sum(weights), 10)
        if for_vertices > 1 or for_edges > 1:
            raise lines.error(0, "the third number of an hMETIS header is 1, 10 or 11")
        if for_vertices:
            check_count("hyperedges and vertex weights", m + n, len(lines) - 1)
            lines[m + 1 :].require(lines.counts[m + 1 :] == 1, "expected the weight of a vertex")
        edges = lines[1 : m + 1 if for_vertices else None].without_first(for_edges)
        notes += ["Weights are ignored."] * any(weights)
    check_shape(m, n, sparse=True)
    vertices = edges.integers(edges.every_word(), "a vertex", 1, n)
    check_count("hyperedges", m, len(edges))
    table = Ones.at(edges.owners(), vertices - 1, m, n)
    return ConceptClass(table, Names(range(1, n + 1)), Names(range(1, m + 1), "e"), notes=notes)
