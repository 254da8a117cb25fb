"""An infinite class for `dimcalc ordinal ordinal_family.py:quadrants`: the sets {x >= a and y >= b} of N^2."""


def quadrants(n):
    """What every quadrant shows on the n by n corner. One that starts beyond the corner shows the empty set."""
    grid = [(x, y) for x in range(n) for y in range(n)]
    return {
        "points": [f"{x},{y}" for x, y in grid],  # A point keeps its name at every size.
        "concepts": [[x >= a and y >= b for x, y in grid] for a in range(n + 1) for b in range(n + 1)],
    }
