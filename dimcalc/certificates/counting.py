"""The upper bounds that follow from a census alone."""

from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import isqrt
from typing import TypeAlias

Levels: TypeAlias = tuple[tuple[int, int], ...]
"""A census that can be a key: pairs of a budget and its number of live concepts, which is not 0, the richest first."""

LONGEST_HORIZON = 100_000


def as_levels(counts: dict[int, int]) -> Levels:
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


def fits(depth: int, budget: int) -> int:
    """C(depth, ≤budget): the branches of this length that one concept can fit."""
    if budget < 0 or budget >= depth:
        return (budget >= 0) << depth
    return _partial_sums(depth, min(depth, 1 << budget.bit_length()))[budget]


@lru_cache(1024)
def _partial_sums(depth: int, length: int) -> list[int]:
    return list(accumulate(accumulate(range(1, length), lambda last, j: last * (depth + 1 - j) // j, initial=1)))


def has_volume(levels: Levels, depth: int) -> bool:
    """Whether the concepts can fit all 2^depth branches between them."""
    return sum(count * fits(depth, budget) for budget, count in levels) >> depth > 0


def littlestone_bound(levels: Levels) -> int:
    """The largest depth that has the volume; -1 for the empty state."""
    # The share of branches covered falls with the depth, so doubling and halving find the last depth that passes.
    passes, step = -1, 1
    while step:
        passes, step = (passes + step, 2 * step) if has_volume(levels, passes + step) else (passes, step // 2)
    return passes


@lru_cache(2**17)
def potential_bound(levels: Levels, horizon: int | None = None) -> Fraction:
    """An upper bound on RL at a horizon; -1 for the empty state.

    Give a concept the potential 1 + 2 RL, with the RL that it would have alone: 2b + 1 for budget b and no horizon.
    Over the two labels of a point it loses 1 on average, or 1/2 if b = 0, so the expected branch length E is at most
    the total potential less 1. Using that only after t rounds gives E ≤ t - 1 + (the expected potential after t fair
    coins), for every t within the horizon. This is convex in t, and a horizon lowers it by the same amount at every t.

    >>> potential_bound(((1, 2),)), potential_bound(((1, 2),), 4), potential_bound(((2, 16),))
    (Fraction(7, 4), Fraction(13, 8), Fraction(81, 16))
    """
    if not levels:
        return Fraction(-1)

    def spare(rounds: int) -> int:
        """The budget left after this many rounds, summed over all branches and concepts."""
        return sum(count * (b * fits(rounds, b) - rounds * fits(max(rounds - 1, 0), b - 1)) for b, count in levels)

    def after(rounds: int) -> Fraction:
        potential = 2 * spare(rounds) + sum(count * fits(rounds, budget) for budget, count in levels)
        return Fraction(((rounds - 1) << rounds) + potential, 2 << rounds)

    rounds = littlestone_bound(levels)
    best = after(rounds)
    for step in (-1, 1):
        while rounds + step >= 0 and (bound := after(rounds + step)) < best:
            rounds, best = rounds + step, bound
    if horizon is None or horizon > LONGEST_HORIZON:
        return best
    within = after(min(rounds, horizon)) - Fraction(spare(horizon), 1 << horizon)
    return min(best, within, Fraction(horizon, 2))


def counting_bound(dimension: str, levels: Levels, n_points: int, horizon: int | None = None) -> int | Fraction:
    """The bound on the Littlestone, randomized, VC or VCL dimension of any class with this census."""
    if not levels or not n_points:
        return 0 if levels else -1
    if dimension == "randomized":
        return potential_bound(levels, horizon)
    depth = littlestone_bound(levels)
    # A branch of a VCL tree with d levels has d(d + 1)/2 labels.
    return (isqrt(8 * depth + 1) - 1) // 2 if dimension == "vcl" else depth
