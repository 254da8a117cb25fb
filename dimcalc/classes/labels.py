"""Checks a table of labels, in any of the forms that Python users have, and names the cell that is wrong."""

from collections.abc import Callable, Iterable, Mapping
from collections.abc import Set as AbstractSet
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.names import Names, shown
from dimcalc.classes.sizes import check_shape
from dimcalc.classes.tables import Numbers, Ones, Packed, Table, blocks
from dimcalc.errors import InputError

Place = Callable[[int, int], str]
"""Says where the cell of a row and a column is, for a message."""

_BAD = 2
_CODE_OF_NUMBER: dict[Any, int] = {0: 0, 1: 1, -1: 255}
_CODE_OF_CHARACTER = bytes(b"01".index(byte) if byte in b"01" else _BAD for byte in range(256))


def as_table(source: Any, points: Names | None = None, concepts: Names | None = None) -> Table:
    """A checked table from nested lists, bit strings, an array or a sparse matrix. The names are for messages."""

    def row_place(row: int) -> str:
        return f"concept {shown(concepts[row])}" if concepts and row < len(concepts) else f"row {row + 1}"

    def place(row: int, column: int) -> str:
        named = points and column < len(points)
        return f"{row_place(row)}, " + (
            f"point {shown(points[column])}" if points and named else f"column {column + 1}"
        )

    if isinstance(source, Packed | Ones):
        return source
    if hasattr(source, "tocoo"):
        return _from_sparse(source, place)
    if isinstance(source, np.ndarray) and hasattr(source, "mask"):
        source = np.ma.filled(source.astype(float), np.nan)
    if hasattr(source, "__array__"):
        source = np.asarray(source)
        if source.ndim == 2 and source.dtype.kind in "biuf":
            return pack_numbers(source, place)
        if source.ndim != 2 and not (source.ndim == 1 and (source.dtype.kind in "USO" or not len(source))):
            raise InputError(f"a table has rows and columns, but this array has the shape {source.shape}")
        source = source.astype(str).tolist() if source.dtype.kind == "S" else source.tolist()
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable):
        raise InputError(
            f"a class is a list of concepts, such as [[0, 1], [1, 1]] or ['01', '11'], not {shown(source)}"
        )
    rows = source if isinstance(source, list) else list(source)
    codes = [_codes(row) for row in rows]
    if None in codes:
        row = codes.index(None)
        raise InputError(f"{row_place(row)} is {shown(rows[row])}, but a concept is a list of labels or a bit string")
    width = len(rows[0]) if rows else len(points or ())
    if len({*map(len, rows)}) > 1:
        row = next(row for row, labels in enumerate(rows) if len(labels) != width)
        raise InputError(f"{row_place(row)} has {len(rows[row])} labels, but {row_place(0)} has {width}")
    numbers = np.frombuffer(b"".join(codes), np.int8).reshape(len(rows), width)  # type: ignore[arg-type]
    return pack_numbers(numbers, place, lambda row, column: rows[row][column])


def pack_numbers(numbers: NDArray[Any], place: Place, written: Callable[[int, int], Any] | None = None) -> Packed:
    """Packs a table of 0/1 or of -1/+1. `written` gives a cell as the user wrote it."""
    check_shape(*numbers.shape)
    if numbers.dtype.kind == "b" or (numbers.itemsize == 1 and numbers.view(np.uint8).max(initial=0) <= 1):
        return Packed.of(numbers.view(bool))
    cell = written or (lambda row, column: numbers[row, column])
    runs = list(blocks(*numbers.shape))

    def first(test: Callable[[NDArray[Any]], NDArray[np.bool_]]) -> tuple[int, int] | None:
        for run in runs:
            if (found := test(numbers[run])).any():
                row, column = divmod(int(found.argmax()), numbers.shape[1])
                return run.start + row, column
        return None

    if bad := first(lambda part: (part != 0) & (part != 1) & (part != -1)):
        raise _not_a_label(place(*bad), cell(*bad))
    if (minus := first(lambda part: part < 0)) and (zero := first(lambda part: part == 0)):
        raise _mixed(place(*minus), place(*zero))
    return Packed.stack((numbers[run] > 0 for run in runs), numbers.shape[1])


def _codes(row: Any) -> bytes | None:
    """A signed byte for each label of a row, outside -1 … 1 if it is no label; or None if this is no row."""
    if isinstance(row, str):
        return row.encode("ascii", "replace").translate(_CODE_OF_CHARACTER)
    if isinstance(row, np.ndarray) and row.ndim == 1 and row.dtype.kind in "bif":
        return np.where((row == 0) | (abs(row) == 1), row, _BAD).astype(np.int8).tobytes()
    if isinstance(row, list | tuple):
        # 255 would pass for -1.
        with suppress(TypeError, ValueError):
            if 255 not in (codes := bytes(row)):
                return codes
    elif isinstance(row, Mapping | AbstractSet | bytes) or not hasattr(row, "__len__") or getattr(row, "ndim", 1) != 1:
        return None
    with suppress(KeyError, TypeError):
        return bytes(map(_CODE_OF_NUMBER.__getitem__, row))
    return bytes(_CODE_OF_NUMBER.get(label, _BAD) if isinstance(label, Number | np.bool_) else _BAD for label in row)


def _from_sparse(source: Any, place: Place) -> Ones:
    if source.ndim != 2:
        raise InputError(f"a table has rows and columns, but this array has the shape {source.shape}")
    check_shape(*source.shape, sparse=True)
    cells = source.tocoo(copy=True)
    cells.sum_duplicates()
    return listed_cells(cells.row, cells.col, cells.data, cells.shape, place)


def listed_cells(
    rows: Numbers,
    columns: Numbers,
    values: NDArray[Any],
    shape: tuple[int, int],
    place: Place = lambda row, column: f"row {row + 1}, column {column + 1}",
) -> Ones:
    """Checks a table in which the cells that are not listed are 0."""
    if (bad := (values != 0) & (values != 1) & (values != -1)).any():
        raise _not_a_label(place(rows[bad][0], columns[bad][0]), values[bad][0])
    if (minus := values == -1).any():
        labelled = Ones.at(rows[values != 0], columns[values != 0], *shape)
        if len(short := np.flatnonzero(np.diff(labelled.starts) < shape[1])):
            zero = place(short[0], int(labelled.take(short[:1]).packed().matrix().argmin()))
            raise _mixed(place(rows[minus][0], columns[minus][0]), zero)
    return Ones.at(rows[values == 1], columns[values == 1], *shape)


def _not_a_label(place: str, value: Any) -> InputError:
    missing = value is None or (isinstance(value, str) and not value) or (isinstance(value, float) and value != value)
    cause = "the label is missing" if missing else f"{shown(value)} is not a label"
    return InputError(f"{place}: {cause}; labels are 0/1, -1/+1 or false/true")


def _mixed(minus: str, zero: str) -> InputError:
    return InputError(f"the labels mix -1 ({minus}) with 0 ({zero}); use 0/1 or -1/+1 throughout")
