"""The companion dimensions, written straight from their definitions, with no pruning. Rows are bit strings."""

from itertools import combinations, permutations

import oracle

WARMUTH = ["00011", "00110", "01100", "11000", "10001", "01011", "10110", "01101", "11010", "10101"]


def _agree(one, other, points):
    return all(one[x] == other[x] for x in points)


def _subsets(rows):
    points = range(len(rows[0]))
    return [subset for size in range(len(points) + 1) for subset in combinations(points, size)]


def _sequences(rows):
    return [order for subset in _subsets(rows) for order in permutations(subset)]


def _labels_needed(row, rows):
    return next(len(s) for s in _subsets(rows) if not any(_agree(row, other, s) for other in rows if other != row))


def teaching(rows):
    return max(_labels_needed(row, rows) for row in rows)


def recursive_teaching(rows):
    left, largest = list(rows), 0
    while left:
        size, easiest = min((_labels_needed(row, left), row) for row in left)
        largest = max(largest, size)
        left.remove(easiest)
    return largest


def star(rows):
    def is_star(centre, points):
        return all(any(h[x] != centre[x] and _agree(h, centre, set(points) - {x}) for h in rows) for x in points)

    return max(len(points) for points in _subsets(rows) if any(is_star(centre, points) for centre in rows))


def threshold(rows):
    def is_staircase(points):
        shown = {"".join(row[x] for x in points) for row in rows}
        return all("1" * i + "0" * (len(points) - i) in shown for i in range(1, len(points) + 1))

    return max(len(points) for points in _sequences(rows) if is_staircase(points))


def eluder(rows):
    def longest(centre, earlier):
        agreeing = [h for h in rows if _agree(h, centre, earlier)]
        following = [x for x in range(len(centre)) if any(h[x] != centre[x] for h in agreeing)]
        return max((1 + longest(centre, [*earlier, x]) for x in following), default=0)

    return max(longest(centre, []) for centre in rows)


COMPANIONS = {
    "teaching": teaching,
    "recursive-teaching": recursive_teaching,
    "star": star,
    "threshold": threshold,
    "eluder": eluder,
}
DIMENSIONS = {"littlestone": oracle.littlestone, "randomized": oracle.randomized, "vcl": oracle.vcl, "vc": oracle.vc}
DIMENSIONS |= COMPANIONS
