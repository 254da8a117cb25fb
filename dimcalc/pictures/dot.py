"""Diagrams as DOT, which Graphviz lays out by itself."""

import html
from itertools import count, groupby

from dimcalc.pictures.diagrams import COLOURS, Diagram, Grid, Subtree, split_math

_SHAPES = {
    "question": 'style="rounded,filled"',
    "leaf": "style=filled",
    "cut": "style=filled, shape=triangle, margin=0, fontsize=9",
}


def dot(diagram: Diagram, math: bool) -> str:
    """A directed graph; a grid is one node that holds a table."""
    lines = [
        f'graph [ordering=out, fontname=Helvetica, fontsize=11, labeljust=l, label="{_caption(diagram.caption)}"];',
        f'node [shape=box, fontname=Helvetica, fontsize=12, width=0.3, height=0.3, color="#{COLOURS["line"]}"];',
        f'edge [fontname=Helvetica, fontsize=10, arrowsize=0.6, color="#{COLOURS["line"]}"];',
    ]
    numbers = count()

    def add(node: Subtree) -> str:
        name = f"n{next(numbers)}"
        texts = node.lines + node.mistakes
        if math and any(len(split_math(text)) > 1 for text in texts):
            label = f"<{'<br/>'.join(_markup(text, math) for text in texts)}>"
        else:
            label = '"' + r"\n".join(map(_quoted, texts)) + '"'
        border = f', color="#{COLOURS["mistake"]}"' * bool(node.mistakes)
        lines.append(f'{name} [label={label}, {_SHAPES[node.kind]}, fillcolor="#{COLOURS[node.kind]}"{border}];')
        for edge in node.edges:
            lines.append(f'{name} -> {add(edge.child) if edge.child else name} [label=" {edge.text}"];')
        return name

    if isinstance(diagram.body, Subtree):
        add(diagram.body)
    elif diagram.body.rows:
        lines.append(f"grid [shape=plain, label=<{_table(diagram.body, math)}>];")
    return "digraph witness {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _caption(lines: list[str]) -> str:
    return "".join(rf"{_quoted(line)}\l" for line in lines)


def _table(grid: Grid, math: bool) -> str:
    rows = ["".join(f'<td border="0">{_markup(point, math)}</td>' for point in ["", *grid.points])]
    for row in grid.rows:
        cells = "".join(
            f'<td bgcolor="#{COLOURS["marked" if place in row.marked else "plain"]}">{label}</td>'
            for place, label in enumerate(row.labels)
        )
        rows.append(f'<td border="0" align="right">{_markup(row.concept, math)}</td>{cells}')
    body = "".join(f"\n    <tr>{row}</tr>" for row in rows)
    return f'<table border="0" cellborder="1" cellspacing="0" cellpadding="4">{body}</table>'


def _quoted(text: str) -> str:
    """Graphviz reads entities and backslashes even inside quotes."""
    return text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')


def _markup(text: str, math: bool) -> str:
    parts = split_math(text) if math else [text]
    return "".join(_formula(part) if place % 2 else _escaped(part) for place, part in enumerate(parts))


def _escaped(text: str) -> str:
    return html.escape(text).replace("\\", "\\\\")


def _formula(formula: str) -> str:
    """As much of a formula as Graphviz can show: its symbols, on the line, below it or above it."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    from dimcalc.pictures.images import text_width, typesetting

    text_width(f"${formula}$", "name", math=True)  # Refuses a formula that cannot be read.
    with typesetting():
        glyphs = MathTextParser("path").parse(f"${formula}$", prop=FontProperties(size=10)).glyphs
    runs = groupby(glyphs, lambda glyph: "i" if glyph[1] >= 10 else "sub" if glyph[-1] < 0 else "sup")
    return "".join(f"<{tag}>{_escaped(''.join(chr(glyph[2]) for glyph in run))}</{tag}>" for tag, run in runs)
