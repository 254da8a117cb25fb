"""The witnesses that read best as a table of some concepts on some points: VC's, and those of the companions."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.documents import Witness, read_tree
from dimcalc.certificates.tree import Node
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.errors import InputError
from dimcalc.pictures.diagrams import Diagram, Grid, Row, name_text
from dimcalc.pictures.unfolding import fitting_concept

USUAL_SIDE, MAX_SIDE = 32, 256

Cells = NDArray[np.bool_]


def grid_diagram(witness: Witness, side: int | None) -> Diagram:
    """The table of a witness, with a sentence on how to read its marks. It is cut to `side` rows and columns."""
    side = USUAL_SIDE if side is None else side
    if not 1 <= side <= MAX_SIDE:
        raise InputError(f"the depth of a table is its number of rows, from 1 to {MAX_SIDE}, not {side}")
    dimension, body = witness.claim.dimension, witness.body
    if dimension == "vc":
        return _shattered_set(witness, side)
    if not witness.claim.bound:
        return Diagram(Grid([], []), ["Every class that has a concept reaches 0."])
    table = witness.concept_class.listed()
    if dimension == "threshold":
        return _diagram(table, side, body["concepts"], body["points"], _ones, "Each row is 1 at one more point.")
    if dimension in ("star", "eluder"):
        where = "only at its marked point" if dimension == "star" else "at its marked point, and at no earlier one"
        reading = f"Each row differs from the top one {where}."
        return _diagram(table, side, [body["centre"], *body["concepts"]], body["points"], _diagonal, reading)
    concepts = [entry["concept"] for entry in body["concepts"]]
    if dimension == "teaching":
        rivals = (rival for step in body["concepts"][0]["steps"] for rival in step["rivals"])
        reading = "Teaching the top row takes a marked point from each other row."
        return _diagram(table, side, [*dict.fromkeys([concepts[0], *rivals])], None, _differences, reading)
    reading = f"Telling any row from all the others takes {witness.claim.bound} or more of its labels."
    return _diagram(table, side, concepts, None, _ones, reading)


def _ones(labels: Cells) -> Cells:
    return labels


def _diagonal(labels: Cells) -> Cells:
    return np.eye(len(labels), labels.shape[1], k=-1, dtype=bool)


def _differences(labels: Cells) -> Cells:
    return labels != labels[0]


def _diagram(
    table: ConceptClass,
    side: int,
    concepts: Sequence[str],
    points: Sequence[str] | None,
    marks: Callable[[Cells], Cells],
    reading: str,
) -> Diagram:
    """Without `points`, it takes those at which the rows that it shows differ."""
    shown = concepts[:side]
    labels = table.table.take(np.array([*map(table.concept_index, shown)])).packed().matrix()
    places = (
        np.flatnonzero(_differences(labels).any(axis=0)).tolist()
        if points is None
        else [*map(table.point_index, points)]
    )
    labels = labels[:, places[:side]]
    rows = [_row(name_text(name), *cells) for name, *cells in zip(shown, labels, marks(labels), strict=True)]
    grid = Grid([name_text(table.point_name(point)) for point in places[:side]], rows)
    return Diagram(grid, [reading, *_cuts(side, len(concepts), len(places))])


def _shattered_set(witness: Witness, side: int) -> Diagram:
    named = witness.concept_class
    root = read_tree(named, witness.body)[0]
    points, leaves = (root.points, root.children) if isinstance(root, Node) else ((), [root])
    rows = []
    for number, leaf in enumerate(leaves[:side]):
        labels = [number >> place & 1 for place in reversed(range(len(points)))]
        name, _ = fitting_concept(named, 0, leaf, [*zip(points, labels, strict=True)])
        rows.append(_row(name, np.array(labels, bool), np.array(labels, bool)))
    return Diagram(Grid([name_text(named.point_name(point)) for point in points], rows), _cuts(side, len(leaves), 0))


def _row(concept: str, labels: Cells, marks: Cells) -> Row:
    return Row(concept, "".join(str(int(label)) for label in labels), frozenset(np.flatnonzero(marks).tolist()))


def _cuts(side: int, rows: int, columns: int) -> list[str]:
    cuts = [f"{side} of {count:,} {noun}" for count, noun in ((rows, "rows"), (columns, "columns")) if count > side]
    return [f"Cut after {' and '.join(cuts)}."] * bool(cuts)
