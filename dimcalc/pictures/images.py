"""Diagrams as SVG, PNG or PDF, through Matplotlib and the font that it brings."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.patches import BoxStyle, FancyArrowPatch, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from dimcalc.classes.names import shown
from dimcalc.errors import InputError
from dimcalc.pictures.diagrams import COLOURS, Diagram, split_math
from dimcalc.pictures.layout import lay_out
from dimcalc.pictures.page import FONT_SIZES, Page, Role, Text
from dimcalc.pictures.plots import figure_bytes

_FONT = "DejaVu Sans"
_SLACK = 1.03  # Hinting, or another font, can make a line a little wider than its outline.
_lock = threading.RLock()


@contextmanager
def typesetting() -> Iterator[None]:
    """Matplotlib has one formula parser for all threads, and warns of missing glyphs, which are dealt with here."""
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def text_width(text: str, role: Role, math: bool = False) -> float:
    """The width of a line in points."""
    source, is_math = _source(text, math)
    font = FontProperties(family=[_FONT], size=FONT_SIZES[role])
    try:
        with typesetting():
            return _SLACK * text_to_path.get_text_width_height_descent(source, font, is_math)[0]
    except ValueError as error:
        raise InputError(f"cannot typeset {shown(text)}: {str(error).strip().splitlines()[-1]}") from None


def image(diagram: Diagram, format: str, math: bool) -> bytes:
    """The diagram as "svg", "png" or "pdf"."""
    page = lay_out(diagram, lambda text, role: text_width(text, role, math))
    with typesetting():
        # An SVG holds the characters themselves, and its viewer finds the fonts.
        fonts = [_FONT, "sans-serif"] if format == "svg" else _fonts_for(page.texts)
        return figure_bytes(_figure(page, fonts, math), format)


def _source(text: str, math: bool) -> tuple[str, bool]:
    """The text as Matplotlib wants it, and whether it has a formula."""
    parts = split_math(text) if math else [text]
    if len(parts) == 1:
        return text, False
    return "$".join(part if place % 2 else part.replace("$", r"\$") for place, part in enumerate(parts)), True


@cache
def _characters(path: str) -> frozenset[str]:
    return frozenset(map(chr, get_font(path).get_charmap()))


def _fonts_for(texts: list[Text]) -> list[str]:
    """The usual font, and installed ones for any characters that it lacks."""
    fonts = [_FONT]
    missing = {*"".join(text.text for text in texts)} - _characters(findfont(FontProperties(family=[_FONT])))
    for font in sorted(fontManager.ttflist, key=lambda font: font.name) if missing else ():
        usable = font.style == "normal" and font.weight == 400 and not font.name.startswith("Last Resort")
        if usable and missing & _characters(font.fname):
            fonts.append(font.name)
            missing -= _characters(font.fname)
    if missing:
        raise InputError(f"no installed font has the character {shown(min(missing))}; draw an SVG, which needs none")
    return fonts


def _figure(page: Page, fonts: list[str], math: bool) -> Figure:
    figure = Figure((page.width / 72, page.height / 72), facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, page.width), ylim=(page.height, 0))
    axes.set_axis_off()
    pen: dict[str, Any] = {"edgecolor": f"#{COLOURS['line']}", "linewidth": 0.7, "clip_on": False, "snap": False}
    for stroke in page.strokes:
        if stroke.loop:
            curve = Path(stroke.spots, [Path.MOVETO, *[Path.CURVE4] * 3])
            head: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 8, "facecolor": pen["edgecolor"]}
            axes.add_artist(FancyArrowPatch(path=curve, **head, **pen))
        else:
            axes.add_artist(PathPatch(Path(stroke.spots), fill=False, joinstyle="round", **pen))
    for shape in page.shapes:
        fill: dict[str, Any] = pen | {"facecolor": f"#{COLOURS[shape.kind]}"}
        if shape.kind == "question":
            (left, top), _, (right, bottom), _ = shape.corners
            rounded = BoxStyle("round", pad=0, rounding_size=7)
            axes.add_artist(FancyBboxPatch((left, top), right - left, bottom - top, rounded, **fill))
        else:
            axes.add_artist(Polygon(shape.corners, **fill))
    for text in page.texts:
        source, is_math = _source(text.text, math)
        size, up = FONT_SIZES[text.role], text.anchor == "up"
        drop = 0.35 * size  # From the middle of the line to its baseline, which keeps neighbours level.
        axes.text(
            text.x + drop * up,
            text.y + drop * (not up),
            source,
            color=f"#{COLOURS['mistake' if text.role == 'mistake' else 'ink']}",
            fontproperties=FontProperties(family=fonts, size=size),
            ha="left" if up else text.anchor,
            va="baseline",
            rotation=90 * up,
            rotation_mode="anchor",
            parse_math=is_math,
            usetex=False,
        )
    return figure
