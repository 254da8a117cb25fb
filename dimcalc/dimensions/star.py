"""The star number."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from random import Random
from typing import Any, Unpack

import numpy as np

from dimcalc.classes.bitsets import as_bitset, members
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.patterns import Pattern
from dimcalc.dimensions.result import Result
from dimcalc.engines.limits import Limits

Differences = frozenset[int]


class Star(Pattern[Differences]):
    """Starts from each centre in turn. A move is a point, and stands with some concept that differs there.

    The rest is the concepts that agree with the centre at every point so far, each as the set of points where it
    differs from the centre and no concept so far does.
    """

    name = "star"
    title = "Star number"
    meaning = "The largest set on which one concept can have each label flipped alone has {value} points."

    def starts(self) -> Iterable[tuple[int, Differences]]:
        """First the concept nearest to the majority's labels, which tends to have many neighbours. Then a fair mix."""
        rows = self.rows
        majority = as_bitset(np.array([2 * column.bit_count() > len(rows) for column in self.columns], bool))
        first = min(range(len(rows)), key=lambda concept: (rows[concept] ^ majority).bit_count())
        for centre in dict.fromkeys([first, *Random(0).sample(range(len(rows)), len(rows))]):
            yield centre, frozenset(map(rows[centre].__xor__, rows)) - {0}

    def moves(self, rest: Differences, need: int, limits: Limits) -> Iterator[tuple[int, Differences]]:
        rows = sorted(rest, key=int.bit_count)
        while _has_chains(rows := _usable(rows, need), need):
            limits.check()
            point = min(members(rows[0]), key=lambda point: sum([row >> point & 1 for row in rows]))
            bit = 1 << point
            others = [row for row in rows if not row & bit]
            tried: list[int] = []
            for row in rows:
                if row & bit and all(other & row != other for other in tried):  # A subset would leave more points.
                    tried.append(row)
                    free = ~row
                    yield point, frozenset([left for other in others if (left := other & free)])
            rows = sorted({row & ~bit for row in rows} - {0}, key=int.bit_count)

    def promise(self, rest: Differences) -> float:
        return sum(1 / row.bit_count() ** 2 for row in rest)

    def pattern(self, start: int, moves: list[int]) -> dict[str, Any]:
        agree = [self.agreeing(start, point) for point in moves]
        before = accumulate(agree, and_, initial=self.everyone)
        after = [*accumulate(reversed(agree), and_, initial=self.everyone)][-2::-1]
        flipped = (next(members(left & ~here & right)) for left, here, right in zip(before, agree, after, strict=False))
        return {
            "centre": self.listed.concept_name(start),
            "points": self.point_names(moves),
            "concepts": self.concept_names(flipped),
        }


def _usable(rows: list[int], need: int) -> list[int]:
    """Of differences in rising order of size, those small enough to miss all but one of `need` points."""
    while len(rows) >= need:
        most = reduce(or_, rows).bit_count() - need + 1
        if rows[-1].bit_count() <= most:
            return rows
        rows = [row for row in rows if row.bit_count() <= most]
    return []


def _has_chains(rows: list[int], need: int) -> bool:
    """Whether a greedy cover of the rows by nested chains takes `need` of them. A star has one row of each at most."""
    tops: list[int] = []
    for row in rows:
        for place, top in enumerate(tops):
            if top & row == top:
                tops[place] = row
                break
        else:
            tops.append(row)
            if len(tops) >= need:
                return True
    return False


def star(source: Any, **options: Unpack[Options]) -> Result:
    """The most points with a centre concept and, for each, a concept that differs from it at that one of them alone.

    >>> star(["000", "001", "011", "111"]).value
    2
    """
    return solve(Star, source, 0, **options)
