"""Censuses as keys: how a point divides one, and the bound that counting gives each dimension."""

from fractions import Fraction
from functools import lru_cache
from math import isqrt
from typing import TypeAlias

from dimcalc.classes.states import Census, randomized_bound, volume_bound

Levels: TypeAlias = tuple[tuple[int, int], ...]
"""A census that can be a key: pairs of a budget and its number of live concepts, which is not 0, the richest first."""


def as_levels(counts: Census) -> Levels:
    """The levels of a census."""
    return tuple(sorted(((budget, count) for budget, count in counts.items() if budget >= 0 < count), reverse=True))


def sides(levels: Levels, ones: tuple[int, ...]) -> tuple[Levels, Levels]:
    """The levels after label 0 and after label 1, at a point that `ones[i]` concepts of level i label 1.

    >>> sides(((1, 3), (0, 1)), (1, 1))
    (((1, 2), (0, 1)), ((1, 1), (0, 3)))
    """
    zero: dict[int, int] = {}
    one: dict[int, int] = {}
    for (budget, count), said in zip(levels, ones, strict=True):
        zero[budget], zero[budget - 1] = zero.get(budget, 0) + count - said, said
        one[budget], one[budget - 1] = one.get(budget, 0) + said, count - said
    return as_levels(zero), as_levels(one)


@lru_cache(2**17)
def potential_bound(levels: Levels, horizon: int | None = None) -> Fraction:
    """`randomized_bound`, remembered: a search or a proof meets the same census again and again."""
    return randomized_bound(dict(levels), horizon)


def counting_bound(dimension: str, levels: Levels, n_points: int, horizon: int | None = None) -> int | Fraction:
    """The bound on the Littlestone, randomized, VC or VCL dimension of any class with this census."""
    if not levels or not n_points:
        return 0 if levels else -1
    if dimension == "randomized":
        return potential_bound(levels, horizon)
    depth = volume_bound(dict(levels))
    # A branch of a VCL tree with d levels has d(d + 1)/2 labels.
    return (isqrt(8 * depth + 1) - 1) // 2 if dimension == "vcl" else depth
