"""The search for the largest pattern of points and concepts in a class, such as a star or a staircase."""

import sys
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from heapq import nlargest
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from dimcalc.certificates.documents import Claim
from dimcalc.classes.base import AnyClass
from dimcalc.dimensions.companion import Companion
from dimcalc.dimensions.dimension import Bounds
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError

Rest = TypeVar("Rest", bound=Hashable)
"""What is left of the class for extending a pattern."""

Trail = tuple[int, "Trail | None"]
"""The last move and the trail before it. The earliest entry is the start."""

_BEAM_WIDTHS = (1, 4, 16, 64, 256, 1024, 4096)
_BEAM_MOVES = 8
_STEPS_PER_BEAM_STEP = 4
_MEMO_BYTES = 2**25


class Pattern(Companion, Generic[Rest]):
    """A pattern grows by one move at a time. Beams of growing width raise the lower bound.

    In turns with them, an exhaustive search asks for a pattern near the upper bound. It prunes the more, the more
    it asks, so a run that is stopped has moved both bounds.
    """

    def __init__(self, concept_class: AnyClass, k: int = 0) -> None:
        super().__init__(concept_class, k)
        self._best: Trail = 0, None
        self._most: dict[Rest, int] = {}
        """Upper bounds on the moves that can follow."""
        self._memo_bytes = 0

    @abstractmethod
    def starts(self) -> Iterable[tuple[int, Rest]]:
        """Each way to begin, under a number for `pattern`."""

    @abstractmethod
    def moves(self, rest: Rest, need: int, limits: Limits) -> Iterator[tuple[int, Rest]]:
        """Moves, the most promising first. If `need` more can be made at all, they can after one of these."""

    @abstractmethod
    def promise(self, rest: Rest) -> Any:
        """A guess, by which a beam keeps the largest."""

    @abstractmethod
    def pattern(self, start: int, moves: list[int]) -> dict[str, Any]:
        """The body of the witness that these moves make."""

    def body(self, lower: int) -> dict[str, Any]:
        trail: Trail | None = self._best
        moves = []
        while trail:
            move, trail = trail
            moves.append(move)
        return self.pattern(moves.pop(), moves[::-1][:lower])

    def proof(self, engine: Engine[Any], claim: Claim) -> dict[str, Any]:
        raise InputError(f"{self.name} has no proof file: its upper bound rests on an exhaustive search")

    def search(self, limits: Limits, bounds: Bounds) -> Iterator[None]:
        beams = (self._beam(*start, width, limits, bounds) for width in _BEAM_WIDTHS for start in self.starts())
        yield from next(beams)
        # The pattern is a triangular table, once any centre is subtracted, and so has full rank.
        if self.sees_complements:
            bounds.narrow(upper=rank(self.columns, int(bounds.upper), limits))
        else:
            bounds.narrow(upper=rank([self.everyone, *self.columns], int(bounds.upper) + 1, limits) - 1)
        yield
        refutations = self._refutations(limits, bounds)
        for _ in chain.from_iterable(beams):
            yield
            yield from islice(refutations, _STEPS_PER_BEAM_STEP)
        yield from refutations

    def _beam(self, start: int, whole: Rest, width: int, limits: Limits, bounds: Bounds) -> Iterator[None]:
        beam: dict[Rest, Trail] = {whole: (start, None)}
        depth = 0
        while beam:
            need, depth = max(1, int(bounds.lower) + 1 - depth), depth + 1
            grown: dict[Rest, Trail] = {}
            for rest, trail in beam.items():
                for move, after in islice(self.moves(rest, need, limits), _BEAM_MOVES):
                    grown[after] = move, trail
                    self._found(grown[after], depth, bounds)
                yield
            best = nlargest(width, grown, self.promise) if len(grown) > width else grown
            beam = {rest: grown[rest] for rest in best}

    def _refutations(self, limits: Limits, bounds: Bounds) -> Iterator[None]:
        stride, cost = 0, 0
        while True:
            target = max(int(bounds.upper) - stride, int(bounds.lower) + 1)
            previous, cost = cost, 0
            for start, whole in self.starts():
                stack = [(whole, (start, None), self.moves(whole, target, limits))]
                while stack and bounds.lower < target:
                    yield
                    cost += 1
                    rest, trail, moves = stack[-1]
                    need = target - len(stack)
                    for move, after in moves:
                        self._found((move, trail), len(stack), bounds)
                        if self._most.get(after, need) >= need:
                            stack.append((after, (move, trail), self.moves(after, need, limits)))
                            break
                    else:
                        stack.pop()
                        self._remember(rest, need, limits)
            if bounds.lower < target:
                bounds.narrow(upper=target - 1)
            # Strides grow only while asking for less has cost no more.
            stride = min(2 * stride + 1, int(bounds.upper - bounds.lower) // 2) if cost <= previous else 0
            yield

    def _found(self, trail: Trail, size: int, bounds: Bounds) -> None:
        if size > self.shown:
            self._best, self.shown = trail, size
        if size > bounds.lower:
            bounds.narrow(lower=size)

    def _remember(self, rest: Rest, most: int, limits: Limits) -> None:
        self._memo_bytes += sys.getsizeof(rest) + 100
        if self._memo_bytes > min(_MEMO_BYTES, limits.memory // 16):
            self._most, self._memo_bytes = {}, 0
        self._most[rest] = most


def rank(vectors: Iterable[int], enough: int, limits: Limits) -> int:
    """The rank of bitsets over GF(2), or `enough` if it is more. A triangular pattern of size d has rank d.

    >>> rank([0b011, 0b110, 0b101], 5, Limits())
    2
    """
    basis: dict[int, int] = {}
    for count, vector in enumerate(vectors, 1):
        if len(basis) >= enough:
            break
        if not count % 64:
            limits.check()
        while pivot := basis.get(vector.bit_length()):
            vector ^= pivot
        if vector:
            basis[vector.bit_length()] = vector
    return len(basis)
