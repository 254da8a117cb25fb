"""The --sizes of `curve` and `ordinal`."""

from argparse import ArgumentTypeError
from itertools import chain, islice

from dimcalc.cli.options import naturals


def size_list(text: str, longest: int) -> list[int]:
    """The type of an option that lists whole numbers and ranges.

    >>> size_list("1..3, 8 16", 10)
    [1, 2, 3, 8, 16]
    """
    parts = map(naturals, text.replace(",", " ").replace(";", " ").split())
    sizes = [*islice(chain.from_iterable([part] if isinstance(part, int) else part for part in parts), longest + 1)]
    if not 1 <= len(sizes) <= longest:
        raise ArgumentTypeError(f"must list from 1 to {longest:,} sizes, such as 1,2,4,8 or 1..8")
    return sizes
