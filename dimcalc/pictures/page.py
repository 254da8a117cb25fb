"""Shapes at their places on a page. Lengths are in points, x runs right and y runs down."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Spot = tuple[float, float]
Role = Literal["name", "edge", "mistake", "caption"]
Measure = Callable[[str, Role], float]
"""The width of a line of text."""

FONT_SIZES: dict[Role, float] = {"name": 10, "edge": 8, "mistake": 8, "caption": 9}
LINE, SMALL_LINE, PADDING, GAP, MARGIN = 13, 10.5, 5, 7, 8


@dataclass
class Shape:
    """A polygon in the colour of its kind. That of a question is a rectangle with round corners."""

    kind: str
    corners: list[Spot]

    @staticmethod
    def rectangle(kind: str, left: float, top: float, width: float, height: float) -> "Shape":
        return Shape(kind, [(left, top), (left + width, top), (left + width, top + height), (left, top + height)])


@dataclass
class Stroke:
    """A line through some spots, or for a self-loop an arrow along the Bézier curve that they control."""

    spots: list[Spot]
    loop: bool = False


@dataclass
class Text:
    """One line. The spot is at its centre, at one of its ends, or for "up" at the start of a line that runs upwards."""

    text: str
    role: Role
    x: float
    y: float
    anchor: Literal["center", "left", "right", "up"] = "center"


@dataclass
class Page:
    """Everything to draw, in this order."""

    strokes: list[Stroke] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    width: float = 0
    height: float = 0
