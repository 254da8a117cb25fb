"""The Matrix Market format. A symmetric matrix is a graph, and a general one a table."""

import re

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.words import Lines, check_count, plain_lines
from dimcalc.classes.graphs import neighbourhood_class
from dimcalc.classes.labels import listed_cells
from dimcalc.classes.names import Names
from dimcalc.classes.sizes import check_shape
from dimcalc.errors import InputError

_BANNER = re.compile(
    rb"\s*%%?matrixmarket\s+matrix\s+(coordinate|array)\s+(pattern|(?:unsigned-)?integer|real|double)\s+"
    rb"(general|symmetric)\s"
)


def read_matrix_market(data: bytes, reading: Reading) -> ConceptClass:
    """Reads the coordinate or the array form, with any entries but complex ones."""
    if not (banner := _BANNER.match(plain_lines(data, "").lower())) or banner.group(1, 2) == (b"array", b"pattern"):
        raise InputError(
            "line 1 must be like '%%MatrixMarket matrix coordinate pattern symmetric': "
            "coordinate or array; pattern, integer or real; general or symmetric"
        )
    listed, has_values, symmetric = banner[1] == b"coordinate", banner[2] != b"pattern", banner[3] == b"symmetric"
    lines = Lines.of(plain_lines(data, "%"))
    m, n, *stated = lines.sizes(0, 2 + listed, "'ROWS COLUMNS ENTRIES'" if listed else "'ROWS COLUMNS'")
    check_shape(m, n, sparse=True)
    if symmetric and m != n:
        raise lines.error(0, "a symmetric matrix must be square")
    entries, width = lines[1:], 2 * listed + has_values
    entries.require(entries.counts == width, f"each entry of this matrix has {width} number{'s' * (width > 1)}")
    check_count("entries", stated[0] if listed else n * (n + 1) // 2 if symmetric else m * n, len(entries))
    values = entries.reals(entries.firsts + width - 1, "a value") if has_values else np.ones(len(entries))
    if listed:
        rows = entries.integers(entries.firsts, "a row", 1, m) - 1
        columns = entries.integers(entries.firsts + 1, "a column", 1, n) - 1
    else:
        # An array goes down its columns, and a symmetric one has only the lower triangle.
        columns, rows = np.triu_indices(n) if symmetric else np.divmod(np.arange(m * n), max(m, 1))
    points = Names(range(1, n + 1))
    if symmetric:
        return neighbourhood_class(points, np.column_stack([rows, columns])[values != 0], reading.neighbourhoods)
    reading.allow("a general matrix, which is a table", "transpose")
    table = listed_cells(rows, columns, values, (m, n))
    note = "The matrix is general, so it was read as a table, not as a graph."
    return reading.oriented(table, points, Names(range(1, m + 1)), [note])
