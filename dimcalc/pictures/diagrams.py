"""What a picture says, apart from where it stands on the page. Every format starts from these."""

import re
from dataclasses import dataclass, field
from typing import Literal

from dimcalc.pictures.tables import printable

LONGEST_NAME = 80

COLOURS = {
    "question": "dce9f7",
    "leaf": "e6f2df",
    "cut": "f0f0f0",
    "plain": "ffffff",
    "marked": "ffe2a8",
    "ink": "1a1a1a",
    "line": "59636e",
    "mistake": "b3261e",
}


@dataclass
class Edge:
    """The labels that a branch gives to a node's points, with their weight if there is one."""

    text: str
    child: "Subtree | None"
    """None for a self-loop."""


@dataclass
class Subtree:
    """A node that asks its `lines`, a leaf that names a concept, or a part that is cut off and gives its depth."""

    kind: Literal["question", "leaf", "cut"]
    lines: list[str]
    mistakes: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    @property
    def children(self) -> list[tuple[str, "Subtree"]]:
        """The text and the end of each edge that leads down."""
        return [(edge.text, edge.child) for edge in self.edges if edge.child]

    @property
    def loop(self) -> str | None:
        """The text of the self-loop, if there is one."""
        return next((edge.text for edge in self.edges if not edge.child), None)


@dataclass
class Row:
    """A concept and its labels, of which those at the places in `marked` make the witness's point."""

    concept: str
    labels: str
    marked: frozenset[int] = frozenset()


@dataclass
class Grid:
    """Some concepts on some points."""

    points: list[str]
    rows: list[Row]


@dataclass
class Diagram:
    """A tree or a grid, with the sentences that go under it."""

    body: Subtree | Grid
    caption: list[str]


def name_text(name: str) -> str:
    """A user's name on one line of bounded length."""
    text = printable(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 3]}..."


def split_math(text: str) -> list[str]:
    """Plain text and formulas by turns, starting with plain text. A lone dollar sign is plain.

    >>> split_math("at $x_1$"), split_math("5$")
    (['at ', 'x_1', ''], ['5$'])
    """
    return re.split(r"\$([^$]+)\$", text)
