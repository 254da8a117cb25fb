"""An infinite class for `dimcalc ordinal ordinal_family.py:noisy_thresholds`."""


def noisy_thresholds(n):
    """Thresholds on N with at most one label flipped, as they look on the points 0 … n - 1."""
    return {
        "points": [f"x{x}" for x in range(n)],  # A point keeps its name at every size.
        # The cut and the flip may also lie beyond these points, as n does.
        "concepts": [[(x < cut) != (x == flip) for x in range(n)] for cut in range(n + 1) for flip in range(n + 1)],
    }
