"""Every class on a few points, once each up to symmetry."""

from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.engines.limits import Limits
from dimcalc.errors import whole_number

MAX_LISTED_POINTS = 6


def all_classes(points: int, concepts: int | None = None, *, flips: bool = True) -> Iterator[ConceptClass]:
    """Each non-empty class on the points, with at most `concepts` concepts, from the smallest up.

    Classes that differ only in the order of the points come once. With `flips`, so do those that differ by flipping
    the labels of some points, which changes no dimension but the threshold dimension and those of the dual.

    >>> [found.to_json()["concepts"] for found in all_classes(2)]
    [['00'], ['00', '01'], ['00', '11'], ['00', '01', '10'], ['00', '01', '10', '11']]
    """
    points = whole_number("points", points, 1, MAX_LISTED_POINTS)
    most = 2**points if concepts is None else whole_number("concepts", concepts, 1)
    return (class_of(rows, points) for rows in representatives(points, most, flips, None))


def class_of(rows: Iterable[int], points: int) -> ConceptClass:
    """The class whose concepts are these numbers in binary."""
    return ConceptClass([f"{row:0{points}b}" for row in rows])


def representatives(points: int, most: int, flips: bool, limits: Limits | None) -> Iterator[list[int]]:
    """Of each group of symmetric classes, the one whose sorted list of concepts comes first.

    Such a list without its last concept is one too, so each arises just once by extending a shorter one
    (orderly generation).
    """
    images = _images(points, flips)
    level: list[list[int]] = [[]]
    for _ in range(min(most, 2**points)):
        shorter, level = level, []
        for rows in shorter:
            if limits:
                limits.check()
            start = rows[-1] + 1 if rows else 0
            extended = np.bitwise_or.reduce(images[rows]) | images[start:]
            for row in np.flatnonzero(extended.argmax(axis=1) == 0).tolist():
                level.append([*rows, start + row])
                yield level[-1]


def _images(points: int, flips: bool) -> NDArray[np.uint64]:
    """For each concept and symmetry, the identity first, the bit of its image. Earlier concepts have higher bits."""
    rows = np.arange(2**points)
    labels = rows[:, None] >> np.arange(points) & 1
    permuted = labels @ (1 << np.array([*permutations(range(points))])).T
    moved = (permuted[:, :, None] ^ (rows if flips else rows[:1])).reshape(len(rows), -1)
    return np.uint64(1) << (rows[-1] - moved).astype(np.uint64)
