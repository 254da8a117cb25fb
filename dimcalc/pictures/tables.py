"""Tables as text, Markdown, CSV or LaTeX. Whatever a cell says, it stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

STYLES = ("text", "markdown", "csv", "latex")

_NUMBER = re.compile(r"-?\d[\d.,/]*")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # After a line break they would be its arguments.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "ω": r"$\omega$",
    }
)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], style: str = "text") -> str:
    """The table, without a final line break. None is an empty cell, and columns of numbers are aligned right.

    >>> print(table(["class", "value"], [["a_1", 3], ["b", 12]], "markdown"))
    | class | value |
    | ----- | ----: |
    | a\\_1  |     3 |
    | b     |    12 |
    """
    lines = [["" if cell is None else printable(str(cell)) for cell in row] for row in chain([header], rows)]
    if style == "csv":
        written = io.StringIO()
        csv.writer(written, lineterminator="\n").writerows(map(_spreadsheet_text, line) for line in lines)
        return written.getvalue().removesuffix("\n")
    right = [all(not cell or _NUMBER.fullmatch(cell) for cell in column[1:]) for column in zip(*lines, strict=True)]
    if style != "text":
        lines = [[*map(_markdown_text if style == "markdown" else latex_text, line)] for line in lines]
    widths = [max(3 * (style == "markdown"), *map(len, column)) for column in zip(*lines, strict=True)]
    if style == "markdown":
        lines.insert(1, ["-" * (width - flush) + ":" * flush for width, flush in zip(widths, right, strict=True)])
    lines = [
        [
            cell.rjust(width) if flush else cell.ljust(width)
            for cell, width, flush in zip(line, widths, right, strict=True)
        ]
        for line in lines
    ]
    if style == "text":
        return "\n".join("  ".join(line).rstrip() for line in lines)
    if style == "markdown":
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    head, *body = (" & ".join(line) + r" \\" for line in lines)
    columns = "".join("lr"[flush] for flush in right)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"]
    )


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out so that they cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def latex_text(text: str) -> str:
    """LaTeX that prints the text as it is written."""
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text) else text
