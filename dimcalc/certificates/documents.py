"""Witnesses and proofs, as they are stored: a claim, and a body in the user's own names."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dimcalc.certificates.tree import Node, Tree
from dimcalc.classes.base import AnyClass


@dataclass(frozen=True)
class Claim:
    """A bound on one dimension of a class: a lower bound in a witness, an upper bound in a proof."""

    dimension: str
    bound: int | Fraction
    k: int = 0
    horizon: int | None = None
    dual: bool = False


@dataclass(frozen=True)
class Witness:
    """Shows a lower bound. If the claim is about the dual, `concept_class` is the dual."""

    concept_class: AnyClass
    claim: Claim
    body: dict[str, Any]


@dataclass(frozen=True)
class Proof:
    """Shows an upper bound. If the claim is about the dual, `concept_class` is the dual."""

    concept_class: AnyClass
    claim: Claim
    body: dict[str, Any]


def tree_body(concept_class: AnyClass, root: Tree) -> dict[str, Any]:
    """The body of a tree's witness: a list of nodes, the root first, whose children are places in that list."""
    order = [root] if isinstance(root, Node) else []
    places = {id(root): 0}

    def child_json(child: Tree) -> Any:
        if not isinstance(child, Node):
            return child and {"model": list(child.true)}
        if places.setdefault(id(child), len(order)) == len(order):
            order.append(child)
        return places[id(child)]

    return {
        "nodes": [
            {"points": [*map(concept_class.point_name, node.points)], "children": [*map(child_json, node.children)]}
            for node in order
        ]
    }
