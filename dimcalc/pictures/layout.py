"""Places a diagram on a page."""

from functools import cache

from dimcalc.errors import InputError
from dimcalc.pictures.diagrams import Diagram, Grid
from dimcalc.pictures.page import GAP, LINE, MARGIN, PADDING, Measure, Page, Shape, Text
from dimcalc.pictures.tree_layout import Sideways, Upright

_CELL = 19
_WIDEST = 800
_MAX_SIDE, _MAX_AREA = 16_000, 20_000_000  # TeX has no length past 16,383 points, and a PNG must fit in memory.


def lay_out(diagram: Diagram, measure: Measure) -> Page:
    """The diagram above its caption. A tree grows downwards, or to the right if it would be too wide."""
    measure = cache(measure)
    if isinstance(diagram.body, Grid):
        page = _grid_page(diagram.body, measure)
    else:
        page = Upright(diagram.body, measure).page()
        if page.width > _WIDEST and (other := Sideways(diagram.body, measure).page()).width < page.width:
            page = other
    page.height += GAP * bool(diagram.caption)
    for line in diagram.caption:
        page.texts.append(Text(line, "caption", MARGIN, page.height + LINE / 2, "left"))
        page.width, page.height = max(page.width, MARGIN + measure(line, "caption")), page.height + LINE
    page.width, page.height = page.width + MARGIN, page.height + MARGIN
    if max(page.width, page.height) > _MAX_SIDE or page.width * page.height > _MAX_AREA:
        raise InputError("this picture is too large for a page; use a smaller depth, or DOT")
    return page


def _grid_page(grid: Grid, measure: Measure) -> Page:
    page = Page()
    widest = max((measure(point, "name") for point in grid.points), default=0)
    flat = widest <= 1.5 * _CELL or widest * len(grid.points) <= _WIDEST / 2
    cell = max(_CELL, widest + GAP) if flat else _CELL
    left = MARGIN + max((measure(row.concept, "name") for row in grid.rows), default=0) + GAP
    top = MARGIN + (LINE if flat else widest) + PADDING if grid.points else MARGIN
    for place, point in enumerate(grid.points):
        x = left + (place + 0.5) * cell
        page.texts.append(Text(point, "name", x, top - PADDING - flat * LINE / 2, "center" if flat else "up"))
    for number, row in enumerate(grid.rows):
        y = top + number * _CELL
        page.texts.append(Text(row.concept, "name", left - GAP, y + _CELL / 2, "right"))
        for place, label in enumerate(row.labels):
            x = left + place * cell
            page.shapes.append(Shape.rectangle("marked" if place in row.marked else "plain", x, y, cell, _CELL))
            page.texts.append(Text(label, "name", x + cell / 2, y + _CELL / 2))
    page.width, page.height = left + cell * len(grid.points), top + _CELL * len(grid.rows)
    return page
