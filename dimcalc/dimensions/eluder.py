"""The eluder dimension."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Unpack

from dimcalc.classes.bitsets import members
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.patterns import Pattern, rank
from dimcalc.dimensions.result import Result
from dimcalc.engines.limits import Limits


class Eluder(Pattern[int]):
    """The longest sequence of labels that each rule out some concept, and leave one to be the centre.

    The rest is the version space. A move is a point and its label, as 2 · point + label.
    """

    name = "eluder"
    title = "Eluder dimension"
    meaning = "The longest sequence in which each label still rules out some concept has {value} points."

    def starts(self) -> Iterable[tuple[int, int]]:
        return [(0, self.everyone)]

    def moves(self, rest: int, need: int, limits: Limits) -> Iterator[tuple[int, int]]:
        size = rest.bit_count()
        if size <= max(need, 1):
            return
        sides: dict[int, int] = {}
        # The scan starts anywhere but at the first points, which earlier moves have used up.
        middle = hash(rest) % len(self.columns)
        for point in chain(range(middle, len(self.columns)), range(middle)):
            if (ones := self.columns[point] & rest) and ones != rest:
                count = ones.bit_count()
                if count in (1, size - 1):
                    # Without any one concept a sequence loses at most one step, and this move wins one.
                    yield (2 * point, rest ^ ones) if count == 1 else (2 * point + 1, ones)
                    return
                sides[ones], sides[rest ^ ones] = 2 * point + 1, 2 * point
        # The labels of a sequence and the constant 1 are linearly independent on the version space.
        if rank([rest, *(side for side, move in sides.items() if move & 1)], need + 1, limits) <= need:
            return
        tried: list[int] = []
        for side in sorted(sides, key=int.bit_count, reverse=True):
            limits.check()
            if side.bit_count() < need:
                return
            if all(side & other != side for other in tried):  # A subclass has no longer sequence.
                tried.append(side)
                yield sides[side], side

    def promise(self, rest: int) -> tuple[int, int]:
        return len({min(ones := column & rest, rest ^ ones) for column in self.columns}), rest.bit_count()

    def pattern(self, start: int, moves: list[int]) -> dict[str, Any]:
        rest, ruled_out = self.everyone, []
        for move in moves:
            wrong = rest & (self.columns[move >> 1] ^ self.everyone * (move & 1))
            ruled_out.append(next(members(wrong)))
            rest ^= wrong
        return {
            "centre": self.listed.concept_name(next(members(rest))),
            "points": self.point_names(move >> 1 for move in moves),
            "concepts": self.concept_names(ruled_out),
        }


def eluder(source: Any, **options: Unpack[Options]) -> Result:
    """The longest sequence of points at each of which some concept differs from a centre concept for the first time.

    >>> eluder(["000", "001", "011", "111"]).value
    3
    """
    return solve(Eluder, source, 0, **options)
