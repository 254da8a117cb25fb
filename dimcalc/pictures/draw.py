"""Draws a witness."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dimcalc.certificates.documents import Witness
from dimcalc.errors import InputError, whole_number
from dimcalc.files import StrPath, write_atomically
from dimcalc.pictures.diagrams import Diagram, Grid
from dimcalc.pictures.dot import dot
from dimcalc.pictures.grids import grid_diagram
from dimcalc.pictures.terminal import text
from dimcalc.pictures.unfolding import tree_diagram

FORMATS = {
    "svg": "svg",
    "png": "png",
    "pdf": "pdf",
    "dot": "dot",
    "gv": "dot",
    "tex": "tikz",
    "tikz": "tikz",
    "txt": "text",
}
"""The format of each extension."""

_TREES = ("littlestone", "randomized", "vcl")
_TITLES = {
    "randomized": "Randomized Littlestone dimension",
    "vcl": "VCL dimension",
    "vc": "VC dimension",
    "star": "Star number",
}


@dataclass(frozen=True, repr=False)
class Picture:
    """The picture of a witness. It prints as text, and shows itself in a notebook."""

    diagram: Diagram
    math: bool = False

    def render(self, format: str) -> bytes:
        """The picture as "svg", "png", "pdf", "dot", "tikz" or "text". It is the same each time."""
        if format in ("svg", "png", "pdf"):
            from dimcalc.pictures.images import image

            return image(self.diagram, format, self.math)
        if format == "tikz":
            from dimcalc.pictures.tikz import tikz

            return tikz(self.diagram, self.math).encode()
        if format not in FORMATS.values():
            raise InputError(f"there is no format {format!r}; choose {', '.join(dict.fromkeys(FORMATS.values()))}")
        return (dot(self.diagram, self.math) if format == "dot" else f"{self}\n").encode()

    def save(self, path: StrPath) -> None:
        """Writes the picture in the format that the file's name asks for."""
        write_atomically(path, self.render(picture_format(path)))

    def __repr__(self) -> str:
        return text(self.diagram)

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()


def picture_format(path: StrPath) -> str:
    """The format that a picture's file name asks for."""
    if (extension := Path(path).suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"cannot write a picture to {path}: its name must end in .{', .'.join(FORMATS)}")
    return FORMATS[extension]


def draw(
    witness: Any, path: StrPath | None = None, *, depth: int | None = None, math: bool = False, title: bool = True
) -> Picture:
    """The picture of a witness, or of a result's witness, which is also saved if a `path` is given.

    A large one is cut to a readable top, or to `depth` levels of a tree or rows of a table. `math` typesets what names
    have between dollar signs.

    >>> import dimcalc
    >>> draw(dimcalc.littlestone(["00", "01"]))
    x1?
    ├─ 0 → h0
    └─ 1 → h1
    Littlestone dimension at least 1
    """
    witness = getattr(witness, "witness", witness)
    if not isinstance(witness, Witness):
        raise InputError(
            f"draw takes a result or a witness, as in draw(littlestone(c)), not a {type(witness).__name__}"
        )
    depth = None if depth is None else whole_number("depth", depth)
    if witness.claim.bound < 0:
        diagram = Diagram(Grid([], []), ["There is no concept to show."])
    else:
        diagram = (tree_diagram if witness.claim.dimension in _TREES else grid_diagram)(witness, depth)
    if title:
        diagram.caption[:0] = _title(witness)
    picture = Picture(diagram, math)
    if path is not None:
        picture.save(path)
    return picture


def _title(witness: Witness) -> list[str]:
    claim = witness.claim
    name = _TITLES.get(claim.dimension, f"{claim.dimension.replace('-', ' ').capitalize()} dimension")
    terms = [f"k = {claim.k}"] * bool(claim.k) + [f"horizon {claim.horizon}"] * (claim.horizon is not None)
    terms += ["the class's budgets"] * (witness.concept_class.budgets is not None)
    exact = claim.bound.denominator < 2**32
    bound = claim.bound if exact else f"{int(claim.bound * 10**6) / 10**6:.6f}..."
    title = f"{name}{' of the dual' * claim.dual} at least {bound}" + f", with {' and '.join(terms)}" * bool(terms)
    weighted = claim.dimension == "randomized" and claim.bound > 0
    return [title] + ["Each edge has its label and (weight); every branch weighs the same."] * weighted
