"""A family of one's own. Try: dimcalc vc 'mine.py:multiples(10..12)'"""

import dimcalc


def multiples(n):
    """For each d up to n, the multiples of d among 1 … n."""
    numbers = range(1, n + 1)
    return dimcalc.from_predicate(lambda d, x: x % d == 0, numbers, numbers)
