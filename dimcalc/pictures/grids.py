"""The witnesses that read best as a table of some concepts on some points."""

from dimcalc.certificates.documents import Witness, read_tree
from dimcalc.certificates.tree import Node
from dimcalc.pictures.diagrams import Diagram, Grid, Row, name_text
from dimcalc.pictures.unfolding import fitting_concept

MOST_ROWS = 32


def grid_diagram(witness: Witness) -> Diagram:
    return _shattered_set(witness)


def _shattered_set(witness: Witness) -> Diagram:
    named = witness.concept_class
    root = read_tree(named, witness.body)[0]
    points, leaves = (root.points, root.children) if isinstance(root, Node) else ((), [root])
    rows = []
    for number, leaf in enumerate(leaves[:MOST_ROWS]):
        labels = [number >> place & 1 for place in reversed(range(len(points)))]
        name, _ = fitting_concept(named, 0, leaf, [*zip(points, labels, strict=True)])
        rows.append(Row(name, "".join(map(str, labels)), frozenset(p for p, label in enumerate(labels) if label)))
    cut = [f"Cut after {MOST_ROWS} of {len(leaves):,} rows."] * (len(leaves) > MOST_ROWS)
    return Diagram(Grid([name_text(named.point_name(point)) for point in points], rows), cut)
