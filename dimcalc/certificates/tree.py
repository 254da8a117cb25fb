"""Shattered trees as the engines return them, with points as numbers."""

from dataclasses import dataclass
from typing import TypeAlias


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


Tree: TypeAlias = Node | Model | None
