"""A table of labels in delimited text, with or without a header and a column of names."""

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.formats.columns import Columns
from dimcalc.classes.formats.sheet import Kind, Sheet, counts_rows, folded, is_index_heading, read_sheet
from dimcalc.classes.labels import pack_numbers
from dimcalc.classes.names import shown
from dimcalc.errors import InputError


def read_table(data: bytes, reading: Reading) -> ConceptClass:
    """Reads a table. What is not plainly a header or a column of names must be labels."""
    sheet = read_sheet(data)
    top = int(_has_header(sheet) if reading.header is None else reading.header)
    if top == len(sheet.cells):
        raise InputError(f"line {sheet.lines[0]} is a header, but no rows of labels follow; is the file cut off?")
    columns, notes = Columns(sheet, bool(top)), list(sheet.notes)
    named = int(_has_names(sheet, top, columns.headings[0]))
    if reading.columns is None:
        # Under a header, a column that is empty throughout only makes room.
        picked = (np.flatnonzero(sheet.cells[:, named:].any(axis=0) | (not top)) + named).tolist()
    else:
        picked = columns.chosen(reading.columns)
    kinds = sheet.kinds[top:].take(picked, axis=1)
    if (kinds > Kind.ONE).any():
        raise _not_labels(sheet, columns, top, picked, named)
    table = pack_numbers(kinds, lambda row, at: f"line {sheet.lines[top + row]}, {columns.described(picked[at])}")
    if top and reading.header is None and (sheet.kinds[0, picked] <= Kind.NUMBER).any():
        notes.append(f"Line {sheet.lines[0]} was read as a header.")
    if not top and reading.header is None and len(kinds) > 1 and _only_top_is_spelt(sheet):
        notes.append(f"Line {sheet.lines[0]} was read as labels; if it is a header, give --header.")
    across = [columns.headings[column] or f"column {sheet.positions[column]}" for column in picked] if top else None
    down = None
    if named and 0 not in picked:
        names = zip(sheet.texts(slice(top, None), 0), sheet.lines[top:], strict=True)
        down = [name or f"line {line}" for name, line in names]
        notes.append(f"The rows are named by {columns.described(0)}.")
    return reading.oriented(table, across, down, notes)


def _has_header(sheet: Sheet) -> bool:
    first, kinds = sheet.texts(0), sheet.kinds[0]
    if first == ["0", "1"]:
        raise InputError(
            f"line {sheet.lines[0]} is 0,1, which may be labels or the header that pandas writes; "
            "give --header or --no-header"
        )
    if (kinds <= Kind.ONE).all():
        return False
    has_corner = len(first) > 4 or (len(first) > 1 and is_index_heading(first[0]))
    if (len(first) > 2 and counts_rows(first)) or (has_corner and counts_rows(first[1:])):
        # A table without a header, whose first cell was left empty, can start ",1" or ",0,1".
        names = sheet.cells[1:, 0]
        return bool(first[0] or len(np.unique(names)) == len(names) or (sheet.kinds[1:, 0] > Kind.ONE).any())
    # One label makes a row data, so that a slip in the first row is reported rather than taken for a name.
    # But y and n are also everyday names of columns.
    labels, letters = kinds <= Kind.ONE, np.array([*map(_is_letter, first)])
    if letters.any() and not sheet.spelt_below(_is_letter).any():
        labels &= ~letters
    has_names = np.isin(kinds[1:], (Kind.TEXT, Kind.NUMBER)).any()
    if not first[0] and has_names and not (sheet.kinds[1:, 0] <= Kind.ONE).all():
        return True
    if labels.any():
        return False
    # Numbers alone may be wrong labels, unless they follow the heading of a column of names.
    has_text = (kinds[len(kinds) > 1 :] == Kind.TEXT).any()
    return bool(has_text or letters.any() or (is_index_heading(first[0]) and all(first[1:])))


def _is_letter(cell: str) -> bool:
    return folded(cell) in ("y", "n")


def _only_top_is_spelt(sheet: Sheet) -> bool:
    """Whether the first row is words, such as "yes,no", above labels that are numbers."""
    return all(map(str.isalpha, sheet.texts(0))) and not sheet.spelt_below(str.isalpha).any()


def _has_names(sheet: Sheet, top: int, heading: str) -> bool:
    if len(sheet.positions) == 1:
        return False
    if top and not heading:
        return True
    rows, distinct = len(sheet.cells) - top, len(np.unique(sheet.cells[top:, 0]))
    # A text column with few values is a category, which the user should hear about.
    if 2 * np.count_nonzero(sheet.kinds[top:, 0] == Kind.TEXT) > rows and 2 * distinct > rows:
        return True
    if top and is_index_heading(heading):
        return distinct == rows or not (sheet.kinds[top:, 0] <= Kind.ONE).any()
    # With three rows, 0, 1, 2 may as well be a slip.
    return rows > 3 and counts_rows(sheet.texts(slice(top, None), 0))


def _not_labels(sheet: Sheet, columns: Columns, top: int, picked: list[int], named: int) -> InputError:
    wrong = sheet.kinds[top:] > Kind.ONE
    spoilt = np.count_nonzero(wrong, axis=0).tolist()
    first, *others = [column for column in picked if spoilt[column]]

    def fault(column: int) -> str:
        row = top + int(wrong[:, column].argmax())
        cell = sheet.words[sheet.cells[row, column]]
        if sheet.kinds[row, column] == Kind.MISSING:
            cause = f"a missing value, {shown(cell)}" if cell else "a missing value: the cell is empty"
            return f"line {sheet.lines[row]}, {columns.described(column)} has {cause}"
        return f"line {sheet.lines[row]}, {columns.described(column)} has {shown(cell)}, which is not a binary label"

    message = "; ".join(map(fault, [first, *others[:2]]))
    if others[2:]:
        message += f"; and {len(others) - 2} more column{'s are' if others[3:] else ' is'} like these"
    message += ". Labels are 0/1, -1/+1, false/true, no/yes or n/y"
    good = [column for column in range(named, len(spoilt)) if not spoilt[column]]
    message += (
        f". To use only the columns of labels, give {columns.option(good)}"
        if good
        else ". --columns picks some columns"
    )
    if not top and wrong[0, picked].any():
        message += f". If line {sheet.lines[0]} is a header, give --header"
    return InputError(message)
