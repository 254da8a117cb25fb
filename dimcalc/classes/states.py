"""States: the live concepts of a class with their budgets, and what counting alone says about them."""

from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

State: TypeAlias = NDArray[np.int16]
"""For each concept of a class, the mistakes that it may still make, or -1 if it is no longer live."""

Census: TypeAlias = dict[int, int]
"""For each budget, the number of live concepts that have it."""

MAX_BUDGET = 1000
MAX_HORIZON = 100_000


def census(state: State) -> Census:
    """Counts the live concepts of each budget."""
    return {budget: count for budget, count in enumerate(np.bincount(state + 1).tolist()[1:]) if count}


def fits(depth: int, budget: int) -> int:
    """C(depth, ≤budget): the branches of this length that one concept can fit."""
    if budget < 0 or budget >= depth:
        return (budget >= 0) << depth
    return _partial_sums(depth, min(depth, 1 << budget.bit_length()))[budget]


@lru_cache(1024)
def _partial_sums(depth: int, length: int) -> list[int]:
    return list(accumulate(accumulate(range(1, length), lambda last, j: last * (depth + 1 - j) // j, initial=1)))


def volume(counts: Census, depth: int) -> int:
    """The most branches of length `depth` that can leave a live concept: each concept fits C(depth, ≤budget)."""
    return sum(count * fits(depth, budget) for budget, count in counts.items())


def volume_bound(counts: Census) -> int:
    """The largest depth d whose 2^d branches the volume can cover; an upper bound on the Littlestone dimension.

    >>> volume_bound({0: 8}), volume_bound({2: 3}), volume_bound({})
    (3, 6, -1)
    """
    # The share of branches covered falls with the depth, so doubling and halving find the last depth that passes.
    passes, step = -1, 1
    while step:
        if volume(counts, passes + step) >> passes + step:
            passes, step = passes + step, 2 * step
        else:
            step //= 2
    return passes


def randomized_bound(counts: Census, horizon: int | None = None) -> Fraction:
    """An upper bound on the randomized dimension, at a horizon, of any state with this census.

    Give a concept the potential 1 + 2 RL, with the RL that it would have alone: 2b + 1 for budget b and no horizon.
    Over the two labels of a point it loses 1 on average, or 1/2 if b = 0, so the expected branch length E is at most
    the total potential less 1. Using that only after t rounds gives E ≤ t - 1 + (the expected potential after t fair
    coins), for every t within the horizon. This is convex in t, and a horizon lowers it by the same amount at every t.

    >>> randomized_bound({1: 2}), randomized_bound({1: 2}, 4), randomized_bound({2: 16})
    (Fraction(7, 4), Fraction(13, 8), Fraction(81, 16))
    """
    if not counts:
        return Fraction(-1)

    def spare(rounds: int) -> int:
        """The budget left after this many rounds, summed over all branches and concepts."""
        return sum(
            count * (b * fits(rounds, b) - rounds * fits(max(rounds - 1, 0), b - 1)) for b, count in counts.items()
        )

    def after(rounds: int) -> Fraction:
        potential = 2 * spare(rounds) + volume(counts, rounds)
        return Fraction(((rounds - 1) << rounds) + potential, 2 << rounds)

    rounds = volume_bound(counts)
    best = after(rounds)
    for step in (-1, 1):
        while rounds + step >= 0 and (bound := after(rounds + step)) < best:
            rounds, best = rounds + step, bound
    if horizon is None or horizon > MAX_HORIZON:
        return best
    within = after(min(rounds, horizon)) - Fraction(spare(horizon), 1 << horizon)
    return min(best, within, Fraction(horizon, 2))


def horizon_gap(counts: Census, littlestone: int | Fraction, horizon: int) -> Fraction:
    """The most by which RL can exceed RL at this horizon, given an upper bound on the Littlestone dimension.

    A shattered tree has at most min(2^t, volume, C(t, ≤L)) nodes at depth t, and each adds 2^-t / 2 to the value.

    >>> horizon_gap({0: 3}, 1, 1), horizon_gap({0: 3}, 1, 4)
    (Fraction(3, 4), Fraction(3, 32))
    """
    limits = counts, {int(littlestone): 1}
    last = max(horizon, 2 * int(littlestone))
    gap = sum(
        Fraction(min(1 << t, *(volume(limit, t) for limit in limits)), 1 << t) for t in range(horizon + 1, last + 1)
    )
    # The sum of C(t, j) / 2^t over all t > last is C(last + 1, ≤j) / 2^last.
    tails = [
        sum(count * fits(last + 1, j) for budget, count in limit.items() for j in range(budget + 1)) for limit in limits
    ]
    return (gap + Fraction(min(tails), 1 << last)) / 2
