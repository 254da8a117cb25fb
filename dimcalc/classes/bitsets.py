"""Sets of points or concepts, held as the bits of a Python integer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_bitset(labels: NDArray[Any]) -> int:
    """The places that are true in an array of booleans, or that are 1 in a packed row.

    >>> as_bitset(np.array([True, False, True]))
    5
    """
    packed = np.packbits(labels, bitorder="little") if labels.dtype == bool else labels
    return int.from_bytes(packed.tobytes(), "little")


def members(bitset: int) -> Iterator[int]:
    """The members, in rising order.

    >>> [*members(5)]
    [0, 2]
    """
    while bitset:
        lowest = bitset & -bitset
        yield lowest.bit_length() - 1
        bitset ^= lowest
