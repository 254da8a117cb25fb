"""The stated limits on input. Each is checked before the work that it guards against."""

from dimcalc.errors import InputError

MAX_BYTES = 2**30
"""Of a file, after unpacking."""
MAX_NESTING = 200
"""Of JSON."""
MAX_SIDE = 20_000_000
"""Concepts or points."""
MAX_VARIABLES = 2_000_000
"""Of a formula."""
MAX_CELLS = 2**31
"""Of a table that is held cell by cell."""
MAX_ONES = 2**28
"""Of a table that is held as a list of its ones."""
SPARSE_CELLS = 2**28
"""Past this many cells, a table that comes as a list of its ones stays so."""


def check_size(what: str, count: int, limit: int) -> None:
    """Refuses a count that is past its limit."""
    if count > limit:
        shown = f"at least {count:,}" if count < 10**18 else "over 10^18"
        raise InputError(f"too many {what}: {shown}, where the limit is {limit:,}")


def check_shape(concepts: int, points: int, *, sparse: bool = False) -> None:
    """Refuses a table that would be too large."""
    check_size("points", points, MAX_SIDE)
    check_size("concepts", concepts, MAX_SIDE)
    if not sparse:
        check_size("cells in a dense table", concepts * points, MAX_CELLS)
