"""Diagrams as TikZ, for `\\input` in a paper."""

import re

from dimcalc.pictures.diagrams import COLOURS, Diagram, split_math
from dimcalc.pictures.images import text_width
from dimcalc.pictures.layout import lay_out
from dimcalc.pictures.page import FONT_SIZES, Role, Spot
from dimcalc.pictures.tables import latex_text

_ANCHORS = {"center": "mid", "left": "mid west", "right": "mid east", "up": "mid west, rotate=90"}
_SHAPES = ("question", "leaf", "cut", "plain", "marked")


def tikz(diagram: Diagram, math: bool) -> str:
    """A `tikzpicture` whose look is set by the styles at its top."""

    def width(text: str, role: Role) -> float:
        # A formula may use the paper's own macros, so each command counts as one letter.
        parts = split_math(text) if math else [text]
        parts[1::2] = [re.sub(r"[{}_^]", "", re.sub(r"\\[A-Za-z]+", "M", formula)) for formula in parts[1::2]]
        return text_width("".join(parts), role)

    def written(text: str) -> str:
        parts = split_math(text) if math else [text]
        return "".join(f"${part}$" if place % 2 else latex_text(part) for place, part in enumerate(parts))

    page = lay_out(diagram, width)
    styles = [f"line/.style={{draw={_colour('line')}, line width=0.6pt, line join=round}}"]
    styles += [
        f"{kind}/.style={{line, fill={_colour(kind)}{', rounded corners=7pt' * (kind == 'question')}}}"
        for kind in _SHAPES
        if any(shape.kind == kind for shape in page.shapes)
    ]
    styles += [
        rf"{role} text/.style={{inner sep=0pt, font=\fontsize{{{size}}}{{{size}}}\selectfont"
        + f", text={_colour('mistake')}" * (role == "mistake")
        + "}"
        for role, size in FONT_SIZES.items()
    ]
    lines = []
    for stroke in page.strokes:
        spots = [*map(_spot, stroke.spots)]
        loop = r"\path[line, -stealth] {} .. controls {} and {} .. {};"
        lines.append(loop.format(*spots) if stroke.loop else rf"\path[line] {' -- '.join(spots)};")
    lines += [rf"\path[{shape.kind}] {' -- '.join(map(_spot, shape.corners))} -- cycle;" for shape in page.shapes]
    lines += [
        rf"\node[{text.role} text, anchor={_ANCHORS[text.anchor]}] at {_spot((text.x, text.y))} "
        f"{{{written(text.text)}}};"
        for text in page.texts
    ]
    options = ",\n  ".join(["x=1pt, y=-1pt", *styles])
    body = "".join(f"  {line}\n" for line in lines)
    return f"% Needs \\usepackage{{tikz}}.\n\\begin{{tikzpicture}}[\n  {options}]\n{body}\\end{{tikzpicture}}\n"


def _spot(spot: Spot) -> str:
    return f"({round(spot[0], 1):g},{round(spot[1], 1):g})"


def _colour(name: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(COLOURS[name]))
