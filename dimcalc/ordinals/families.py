"""Infinite classes, each as a function from a size to a restriction. Numbers are examples of Bousquet et al. (2021)."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import comb

import numpy as np

from dimcalc.classes import families as textbook
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.names import shown
from dimcalc.classes.sizes import check_shape, check_size
from dimcalc.classes.tables import Packed
from dimcalc.errors import InputError

Family = Callable[[int], ConceptClass]

FAMILIES: dict[str, Family] = {}


def _family(build: Family) -> Family:
    FAMILIES[build.__name__] = build
    return build


def built_in(name: str) -> Family:
    """The family with this name, in any letter case and with hyphens or spaces for underscores."""
    key = "_".join(name.lower().replace("-", " ").split())
    if copies := re.fullmatch(r"thresholds_omega[_*]([1-9]\d{0,3})", key):
        return partial(thresholds_on_copies, int(copies[1]))
    if key not in FAMILIES:
        from difflib import get_close_matches

        guess = "".join(f" (did you mean {close}?)" for close in get_close_matches(key, FAMILIES, 1))
        raise InputError(
            f"there is no infinite family named {shown(name)}{guess}; give a name without a size, or file.py:function. "
            "`dimcalc ordinal --list` lists the names"
        )
    return FAMILIES[key]


def descriptions() -> dict[str, str]:
    """A line on each name that `built_in` knows."""
    lines = {name: str(build.__doc__) for name, build in FAMILIES.items()}
    return lines | {"thresholds_omega_M": "Thresholds on omega*M, for a number M: that many copies of N in a row."}


@_family
def finite(n: int) -> ConceptClass:
    """All subsets of three points of N."""
    check_shape(8, n)
    return ConceptClass(np.pad(textbook.all_sets(min(n, 3)).matrix(), ((0, 0), (0, max(0, n - 3)))))


@_family
def singletons(n: int) -> ConceptClass:
    """Sets of at most one point of N."""
    return textbook.small_sets(n, 1)


@_family
def blocks(n: int) -> ConceptClass:
    """Subsets of one block, among disjoint blocks of sizes 1, 2, 3, … (2.3, 3.8)."""
    return _disjoint([textbook.all_sets(size) for size in range(n, 0, -1)], range(n, 0, -1))


@_family
def thresholds(n: int) -> ConceptClass:
    """Thresholds on N (2.1, 3.9)."""
    return _initial_segments(range(n))


@_family
def thresholds_z(n: int) -> ConceptClass:
    """Thresholds on Z (3.10)."""
    return _initial_segments(range(-n, n + 1))


@_family
def thresholds_omega_squared(n: int) -> ConceptClass:
    """Thresholds on omega^2, the pairs of numbers in lexicographic order."""
    return thresholds_on_copies(n, n)


@_family
def dyadic_thresholds(n: int) -> ConceptClass:
    """Thresholds on the dyadic fractions between 0 and 1 (2.2)."""
    return _initial_segments(_dyadic(n)[1:])


@_family
def partitions(n: int) -> ConceptClass:
    """Dyadic intervals [a/2^k, (a+1)/2^k), and the empty set (3.11)."""
    points = _dyadic(n)
    levels = (np.arange(2**n) >> n - k == np.arange(2**k + (k == 0))[:, None] for k in range(n + 1))
    return ConceptClass(Packed.stack(levels, 2**n), points)


@_family
def mixed(n: int) -> ConceptClass:
    """Dyadic thresholds beside blocks (2.4)."""
    return _disjoint([dyadic_thresholds(n), blocks(n)], ["line", "blocks"])


@_family
def all_functions(n: int) -> ConceptClass:
    """All subsets of N (2.5)."""
    return textbook.all_sets(n)


@_family
def large_subsets(n: int) -> ConceptClass:
    """Sets that fill at least half of one block, among blocks of sizes 1, 2, 4, … (2.6)."""
    subsets = [textbook.all_sets(2**power).matrix() for power in range(n)]
    return _disjoint([ConceptClass(table[2 * table.sum(axis=1) >= table.shape[1]]) for table in subsets], range(n))


@_family
def membership(n: int) -> ConceptClass:
    """Points are finite subsets of N; a concept asks whether they contain one number (2.7)."""
    check_shape(n + 1, 1 << n)
    return ConceptClass(np.arange(2**n) >> np.arange(n + 1)[:, None] & 1 == 1)


@_family
def vcl_tree(n: int) -> ConceptClass:
    """A concept for each branch of an infinite VCL tree, zero off it (2.8)."""
    check_size("levels", n, 5)
    branches = np.arange(2 ** comb(n + 1, 2))
    table = np.zeros((len(branches), sum((level + 1) << comb(level + 1, 2) for level in range(n))), bool)
    start = 0
    for level in range(n):
        # The low bits of a branch are its labels above this level, and so the number of its node here.
        above = comb(level + 1, 2)
        for point in range(level + 1):
            table[branches, start + branches % 2**above] = branches >> above + point & 1
            start += 2**above
    return ConceptClass(table)


@_family
def positive_halfspaces(n: int) -> ConceptClass:
    """Halfspaces px + qy >= b with p, q, b > 0, on the pairs of positive numbers (2.10)."""
    every = textbook.halfplanes(n)
    columns = every.table.packed().transposed().rows.reshape(n, n, -1)
    # They are the halfplanes that never fall from 1 to 0 along either axis.
    falls = [np.bitwise_or.reduce(grid[:-1] & ~grid[1:], axis=(0, 1)) for grid in (columns, columns.swapaxes(0, 1))]
    rising = ~Packed((falls[0] | falls[1])[None], every.n_concepts).matrix()[0]
    return ConceptClass(every.table.take(np.flatnonzero(rising)), every.points)


@_family
def intervals(n: int) -> ConceptClass:
    """Intervals on N."""
    return textbook.intervals(n)


@_family
def intervals_z(n: int) -> ConceptClass:
    """Intervals on Z."""
    return ConceptClass(textbook.intervals(2 * n + 1).table, range(-n, n + 1))


@_family
def interval_and_ray(n: int) -> ConceptClass:
    """Unions of an interval and a ray [a, infinity) on N."""
    return _few_changes(n, 3)


@_family
def two_intervals(n: int) -> ConceptClass:
    """Unions of two intervals on N."""
    return textbook.two_intervals(n)


@_family
def three_intervals(n: int) -> ConceptClass:
    """Unions of three intervals on N."""
    return _few_changes(n, 6)


@_family
def rectangles(n: int) -> ConceptClass:
    """Axis-parallel rectangles on N^2."""
    return textbook.rectangles(n)


def thresholds_on_copies(copies: int, n: int) -> ConceptClass:
    """Thresholds on the first n points of each of some copies of N in a row."""
    check_shape(copies * n + 1, copies * n)
    return _initial_segments([f"{copy}_{place}" for copy in range(copies) for place in range(n)])


def _dyadic(n: int) -> list[Fraction]:
    check_shape(2 << n, 1 << n)
    return [Fraction(numerator, 2**n) for numerator in range(2**n)]


def _initial_segments(points: Sequence[object]) -> ConceptClass:
    return ConceptClass(textbook.thresholds(len(points)).complement().table, points)


def _few_changes(n: int, most: int) -> ConceptClass:
    """The labellings of a line that start from 0 and change at most so often."""
    changes = textbook.small_sets(n, most).matrix()
    return ConceptClass(np.logical_xor.accumulate(changes, axis=1))


def _disjoint(parts: Sequence[ConceptClass], names: Sequence[object]) -> ConceptClass:
    """The empty set, and the concepts of each part with 0 on the points of the others."""
    points = [f"{name}.{point}" for name, part in zip(names, parts, strict=True) for point in part.points]
    check_shape(1 + sum(part.n_concepts for part in parts), len(points))
    starts = np.cumsum([0, *(part.n_points for part in parts)])
    tables = [
        np.pad(part.matrix(), ((0, 0), (start, len(points) - start - part.n_points)))
        for start, part in zip(starts, parts, strict=False)
    ]
    return ConceptClass(Packed.stack([np.zeros((1, len(points)), bool), *tables], len(points)).distinct(), points)
