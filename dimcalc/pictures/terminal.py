"""Diagrams as text."""

from collections.abc import Iterator

from dimcalc.pictures.diagrams import Diagram, Grid, Subtree
from dimcalc.pictures.tables import table


def text(diagram: Diagram) -> str:
    """A tree with a line for each edge, or a table with brackets around the marked labels."""
    body = diagram.body
    if isinstance(body, Grid):
        rows = [
            [row.concept, *(f"[{label}]" if at in row.marked else f" {label}" for at, label in enumerate(row.labels))]
            for row in body.rows
        ]
        lines = [table(["", *(f" {point}" for point in body.points)], rows).strip("\n")] if rows else []
    else:
        lines = [_node_text(body), *_edge_lines(body, "")]
    return "\n".join(lines + diagram.caption)


def _node_text(node: Subtree) -> str:
    mistakes = f"  ({', '.join(node.mistakes)})" if node.mistakes else ""
    return ", ".join(node.lines) + "?" * (node.kind == "question") + mistakes


def _edge_lines(node: Subtree, indent: str) -> Iterator[str]:
    for edge in node.edges:
        last = edge is node.edges[-1]
        end = f"→ {_node_text(edge.child)}" if edge.child else "↺ ask again"
        yield f"{indent}{'└' if last else '├'}─ {edge.text} {end}"
        if edge.child:
            yield from _edge_lines(edge.child, indent + ("   " if last else "│  "))
