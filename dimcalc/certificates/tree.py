"""Shattered trees as the engines return them, with points as numbers."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.errors import Rejected


@dataclass(frozen=True)
class Model:
    """A leaf for a class given as a formula: the variables that are true in a model which fits the branch."""

    true: tuple[int, ...]


@dataclass(eq=False)
class Node:
    """An inner node. Equal subtrees may be one object, and a node that is its own child is a self-loop.

    `children[i]` follows the labelling whose bits, with the first point as the highest, spell i.
    A Littlestone node has one point; a shattered set is a single node.
    """

    points: tuple[int, ...]
    children: list["Tree"]


class Tally(Node):
    """A node for experts that names no column of advice: `points` counts those that say 1, for each live budget from
    the largest down."""


Tree: TypeAlias = Node | Model | None


def postorder(root: Tree) -> list[Node]:
    """Each node once, after all of its children but itself. A longer cycle has no such order, and is rejected."""
    order: list[Node] = []
    finished: dict[Node, bool] = {}

    def visit(node: Node) -> Recursion[None]:
        finished[node] = False
        for child in node.children:
            if isinstance(child, Node) and child is not node:
                if child not in finished:
                    yield visit(child)
                elif not finished[child]:
                    raise Rejected("the nodes form a cycle that is not a self-loop")
        finished[node] = True
        order.append(node)

    if isinstance(root, Node):
        unwind(visit(root))
    return order


def randomized_values(root: Tree) -> defaultdict[Tree, Fraction]:
    """Half of the expected branch length below each node of a binary tree; 0 at a leaf."""
    values: defaultdict[Tree, Fraction] = defaultdict(Fraction)
    for node in postorder(root):
        below = [values[child] for child in node.children if child is not node]
        if not below:
            raise Rejected("both edges of a node are self-loops, so no branch below it ends")
        # With a self-loop, r = (1 + r + other) / 2 gives r = 1 + other.
        values[node] = (1 + sum(below, Fraction())) / len(below)
    return values


def edge_weights(node: Node, values: defaultdict[Tree, Fraction]) -> tuple[Fraction, Fraction]:
    """The weights of the 0 edge and the 1 edge under which every branch weighs the root's value."""
    zero, one = node.children
    return values[node] - values[zero], values[node] - values[one]
