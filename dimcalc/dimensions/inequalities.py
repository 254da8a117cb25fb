"""The inequalities between the dimensions of a non-empty class, by which a bound on one is a bound on another."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import ceil, floor, isqrt
from typing import NamedTuple

from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.result import Value


class Inequality(NamedTuple):
    """`small` is at most `most(large)`, or, which says the same, `large` is at least `least(small)`."""

    small: str
    large: str
    most: Callable[[Value], Value] = lambda large: large
    least: Callable[[Value], Value] = lambda small: small
    survives_budgets: bool = True
    """Whether it holds if the Littlestone dimensions have budgets, which can only raise them."""


INEQUALITIES = (
    Inequality("vcl", "vc"),
    # A VCL tree of depth d, asked a point at a time, is a Littlestone tree of depth d(d + 1)/2.
    Inequality("vcl", "littlestone", lambda large: (isqrt(8 * int(large) + 1) - 1) // 2, lambda d: d * (d + 1) // 2),
    Inequality("vc", "littlestone"),
    Inequality("randomized", "littlestone", Fraction, ceil),
    Inequality("littlestone", "randomized", lambda large: floor(2 * large), lambda small: Fraction(small, 2)),
    # One side of any split has a smaller Littlestone dimension, so that many labels isolate some concept.
    Inequality("recursive-teaching", "littlestone"),
    Inequality("recursive-teaching", "teaching"),
    # Each point of a minimal teaching set rules out a concept that no other does.
    Inequality("teaching", "star"),
    Inequality("vc", "star"),
    Inequality("star", "eluder"),
    # Any branch of a shattered tree rules out a concept at each step.
    Inequality("littlestone", "eluder", survives_budgets=False),
    # A staircase can be searched by halving, and followed from its longest step.
    Inequality("threshold", "littlestone", lambda large: 2 ** int(large + 1) - 1, lambda d: int(d).bit_length() - 1),
    Inequality("threshold", "eluder", lambda large: large + 1, lambda small: small - 1),
)


def propagate(bounds: Mapping[str, Bounds], *, budgets: bool) -> None:
    """Narrows the bounds of these dimensions by one another, until no inequality adds anything."""
    rules = [
        (bounds[rule.small], bounds[rule.large], rule)
        for rule in INEQUALITIES
        if rule.small in bounds and rule.large in bounds and (rule.survives_budgets or not budgets)
    ]
    before = None
    while before != (before := [(each.lower, each.upper) for each in bounds.values()]):
        for small, large, rule in rules:
            if max(small.lower, large.lower) >= 0:  # So the class is not empty.
                small.narrow(upper=rule.most(large.upper))
                large.narrow(lower=rule.least(max(small.lower, 0)))
