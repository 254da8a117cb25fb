"""A table of measurements in delimited text, whose numeric columns give decision stumps."""

import re

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.columns import Columns
from dimcalc.classes.formats.sheet import Kind, Sheet, counts_rows, folded, is_index_heading, kind_of, read_sheet
from dimcalc.classes.from_data import cuts
from dimcalc.classes.names import concept_names, shown
from dimcalc.errors import InputError


def read_stumps(data: bytes, reading: Reading) -> ConceptClass:
    """Every cut of each numeric column, or of the columns that were picked. A row is a point."""
    sheet = read_sheet(data)
    top = int(_has_header(sheet) if reading.header is None else reading.header)
    if top == len(sheet.cells):
        raise InputError(f"line {sheet.lines[0]} is a header, but no rows follow; is the file cut off?")
    columns, kinds = Columns(sheet, bool(top)), sheet.kinds[top:]
    named = bool(top) and len(sheet.positions) > 1 and is_index_heading(columns.headings[0])
    if reading.columns is None:
        numeric = (kinds <= Kind.NUMBER).sum(axis=0) >= np.maximum(1, (kinds == Kind.TEXT).sum(axis=0))
        picked = [column for column in range(named, len(numeric)) if numeric[column]]
        skipped = [columns.described(column) for column in range(len(numeric)) if column not in picked]
    else:
        picked, skipped = columns.chosen(reading.columns), []
    features = [
        (columns.headings[column] or f"column {sheet.positions[column]}", _values(sheet, columns, top, column))
        for column in picked
    ]
    points = concept_names(sheet.texts(slice(top, None), 0)) if named and 0 not in picked else None
    return cuts(features, points, skipped, sheet.notes)


def _has_header(sheet: Sheet) -> bool:
    first, line = sheet.texts(0), sheet.lines[0]
    if first[1:] and not first[0] and counts_rows(first[1:]):
        return True
    if first[1:] and first[0] == "0" and counts_rows(first):
        raise InputError(
            f"line {line} may be measurements or the header that pandas writes; give --header or --no-header"
        )
    numeric = (sheet.kinds[1:] <= Kind.NUMBER).any(axis=0)
    # Above numbers, y and n are names rather than labels.
    letters = np.array([*map(str.isalpha, first)]) & (sheet.kinds[0] <= Kind.ONE)
    is_name = (sheet.kinds[0] == Kind.TEXT) | (letters & ~sheet.spelt_below(str.isalpha))
    if is_name[numeric].any() and (~is_name & (sheet.kinds[0] <= Kind.NUMBER))[numeric].any():
        raise InputError(f"line {line} has both names and numbers; give --header or --no-header")
    return bool(is_name[numeric].any() or not numeric.any())


def _values(sheet: Sheet, columns: Columns, top: int, column: int) -> NDArray[np.generic]:
    if (wrong := sheet.kinds[top:, column] > Kind.NUMBER).any():
        row = top + int(wrong.argmax())
        cell = shown(sheet.words[sheet.cells[row, column]])
        cause = f"a missing value, {cell}" if sheet.kinds[row, column] == Kind.MISSING else f"{cell}, not a number"
        raise InputError(f"line {sheet.lines[row]}, {columns.described(column)} has {cause}; --columns picks others")
    words, places = np.unique(sheet.cells[top:, column], return_inverse=True)
    cells = [folded(sheet.words[word]) for word in words.tolist()]
    commas = [cell for cell in cells if "," in cell]
    like_thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in commas)
    if commas and (like_thousands or any("." in cell for cell in cells)):
        raise InputError(
            f"{columns.described(column)} has {shown(commas[0])}, whose comma may mark decimals or thousands; "
            "write decimals with a point, and thousands with nothing"
        )
    if all(re.fullmatch(r"[-+]?\d{1,18}", cell) for cell in cells):
        return np.array([*map(int, cells)])[places]
    values = [float(cell.replace(",", ".")) if kind_of(cell) == Kind.NUMBER else float(kind_of(cell)) for cell in cells]
    return np.array(values)[places]
