"""The dimensions, written straight from their definitions, with no pruning. Rows are bit strings."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, product


def random_rows(seed, most_concepts=12, most_points=6):
    """Distinct rows of a seeded random class, of random shape and density."""
    rng = random.Random(seed)
    points, density = rng.randint(1, most_points), rng.choice([0.2, 0.35, 0.5])
    rows = ("".join("01"[rng.random() < density] for _ in range(points)) for _ in range(rng.randint(1, most_concepts)))
    return list(dict.fromkeys(rows))


def _state(rows, budgets):
    return frozenset(zip(rows, [budgets] * len(rows) if isinstance(budgets, int) else budgets, strict=True))


def _after(state, point, label):
    moved = ((row, budget - (row[point] != label)) for row, budget in state)
    return frozenset((row, budget) for row, budget in moved if budget >= 0)


def _points(state):
    return range(len(next(iter(state))[0]))


def littlestone(rows, budgets=0):
    @cache
    def reaches(state, depth):
        if not state or depth == 0:
            return bool(state)
        return any(all(reaches(_after(state, x, y), depth - 1) for y in "01") for x in _points(state))

    depth = -1
    while reaches(_state(rows, budgets), depth + 1):
        depth += 1
    return depth


def randomized(rows, budgets=0, horizon=None):
    @cache
    def value(state, left):
        if not state:
            return Fraction(-1)
        best = Fraction(0)
        for x in _points(state) if left != 0 else ():
            zero, one = _after(state, x, "0"), _after(state, x, "1")
            if left is None and state in (zero, one):
                best = max(best, 1 + value(one if zero == state else zero, None))
            else:
                rest = None if left is None else left - 1
                best = max(best, (1 + value(zero, rest) + value(one, rest)) / 2)
        return best

    return value(_state(rows, budgets), horizon)


def _cells(rows, points):
    return [
        frozenset(row for row in rows if all(row[x] == y for x, y in zip(points, labels, strict=True)))
        for labels in product("01", repeat=len(points))
    ]


def vc(rows):
    if not rows:
        return -1
    points = range(len(rows[0]))
    return max(size for size in range(len(points) + 1) if any(all(_cells(rows, s)) for s in combinations(points, size)))


def vcl(rows, level=0):
    @cache
    def value(live, level):
        if not live:
            return -1
        asked = combinations(range(len(rows[0])), level + 1)
        return max((1 + min(value(cell, level + 1) for cell in _cells(live, s)) for s in asked), default=0)

    return value(frozenset(rows), level)
