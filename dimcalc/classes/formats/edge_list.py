"""A graph as a list of edges: two vertices on each line, named by numbers or by words."""

import csv
import re

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.words import Lines, plain_lines
from dimcalc.classes.graphs import neighbourhood_class
from dimcalc.classes.names import Names
from dimcalc.classes.tables import Numbers
from dimcalc.errors import InputError

_END = r"(?:source|src|from|target|dst|dest|destination|to)"
_HEADING = re.compile(rf"{_END}|{_END}?[ _]?(?:node|vertex|id)[ _]?(?:id|[12ab])?", re.I)
_WEIGHT = re.compile(r"[-+]?[\d.,]+(?:e[-+]?\d+)?|nan|inf|", re.I)
_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]*)?(?:e[-+]?[0-9]+)?", re.I)
_LINK = re.compile(r"[-<>=:|~→↔–—]+")
_SHAPE = "an edge is two vertices, and at most two numbers such as a weight"
_MAX_HEADINGS = 5


def read_edge_list(data: bytes, reading: Reading) -> ConceptClass:
    """Reads `u v` from each line, with # or % comments, perhaps a header, and perhaps weights."""
    text = plain_lines(data, "#%")
    # NetworkX writes an edge's attributes as a dictionary.
    text = re.sub(rb"\{(?:'.*|\}[ \t]*(?![^\n]))", b"", text)
    separator = _separator(text)
    lines = Lines.of(text, b'"' + separator.encode())
    if not len(lines):
        raise InputError("the file has no edges")
    ends, whole = lines.parsed(lines.firsts[:, None] + (np.arange(2) & (lines.counts > 1)[:, None]))
    whole[:, 1] &= lines.counts > 1
    top = _headings(lines, separator, whole) if reading.header is None else int(reading.header)
    if not len(edges := lines[top:]):
        raise InputError("the file has a heading, but no edges; is it cut off?")
    if whole[top:].all() and not _has_empty_field(text, separator):
        edges.require(edges.counts <= 4, _SHAPE)
        vertices, places = Names.of_numbers(ends[top:])
        # Some files start with the number of vertices and of edges.
        doubtful = len(edges) > 1 and ends[0, 1] == len(edges) - 1 and ends[0, 0] >= ends[1:].max()
    else:
        vertices, places = _named(edges, separator)
        doubtful = len(edges) > 1 and not np.isin(places[0], places[1:]).any()
    notes = [f"Line {number} was read as a heading, not as an edge." for number in lines.numbers[:top]]
    if doubtful and reading.header is None and not top:
        notes.append(f"Line {lines.numbers[0]} was read as an edge; if it is a header, give --header.")
    return neighbourhood_class(vertices, places, reading.neighbourhoods, *notes)


def _separator(text: bytes) -> str:
    """What parts the fields of the last line, which is an edge whatever the first is."""
    line = text.rstrip(b" \t\n,;").rpartition(b"\n")[2].strip().decode()
    for separator in "\t;,":
        if separator in line and not any(re.fullmatch(r"\d+ +\d+", part.strip()) for part in line.split(separator)):
            return separator
    return " "


def _has_empty_field(text: bytes, separator: str) -> bool:
    """Whether a weight could be taken for a vertex, as in "1,,5"."""
    return separator in ",;" and bool(re.search(rf"\n(?:[-\d ]*+{separator})? *+{separator} *+\d".encode(), text))


def _fields(line: str, separator: str) -> list[str]:
    if separator == " " or separator not in line.strip():
        line, separator = line.strip().replace("\t", " "), " "
    if '"' in line:
        return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    return line.split() if separator == " " else [field.strip() for field in line.split(separator)]


def _headings(lines: Lines, separator: str, whole: NDArray[np.bool_]) -> int:
    """How many lines at the top are a title or a header. `whole` says which ends are whole numbers."""
    top = int(whole.all(axis=1).argmax())
    if 0 < top <= _MAX_HEADINGS and whole[top:].all():
        clear = ~whole[:top].any(axis=1) | (lines.counts[:top] > 3)
        lines.require(clear, "this may be an edge or a heading; give --header or --no-header")
        return top
    for line in range(0 if whole.all() else min(len(lines), _MAX_HEADINGS)):
        names = _fields(lines.quoted(line)[:1000].replace('"', ""), separator)[:2]
        # A vertex may be called "source" or "node1" too, but then it is likely to have another edge.
        if len(names) == 2 and all(map(_HEADING.fullmatch, names)):
            mentions = re.findall(rf"(?<![\w.-])(?:{names[0]}|{names[1]})(?![\w.-])".encode(), lines.text)
            return line + 1 if len(mentions) == 2 else 0
    return 0


def _named(edges: Lines, separator: str) -> tuple[Names, Numbers]:
    texts, mentions = edges.text.decode().split("\n"), []
    for line, number in enumerate(edges.numbers.tolist()):
        try:
            fields = _fields(texts[number], separator)
        except csv.Error as error:
            raise edges.error(line, str(error)) from None
        if len(fields) < 2 or not all(fields[:2]) or any(fields[4:]) or not all(map(_WEIGHT.fullmatch, fields[2:])):
            raise edges.error(line, _SHAPE + "; a heading needs --header, or a # in front" * (line == 0))
        if fields[2:] and _LINK.fullmatch(fields[1]):
            raise edges.error(line, f"an edge is two vertices, without {fields[1]} between them")
        mentions += fields[:2]
    vertices = Names.in_order(mentions)
    # A column of floats spells vertex 1 as 1.0.
    if all(_DECIMAL.fullmatch(name) and float(name).is_integer() and float(name) < 2**53 for name in vertices.all):
        return Names.of_numbers(np.array(mentions, float).astype(np.int64).reshape(-1, 2))
    return vertices, vertices.find(mentions).reshape(-1, 2)
