"""The search for the largest pattern of points and concepts in a class, such as a star or a staircase."""

import sys
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sized
from heapq import nlargest
from itertools import islice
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
_PATIENCE = 64
_STEPS_PER_BEAM_STEP = 4
_MEMO_BYTES = 2**27
_BEAM_BYTES = 2**28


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
        yield from self._beam(*next(iter(self.starts())), 1, 1, limits, bounds)
        # The pattern is a triangular table, once any centre is subtracted, and so has full rank.
        if self.sees_complements:
            bounds.narrow(upper=rank(self.columns, int(bounds.upper), limits))
        else:
            bounds.narrow(upper=rank([self.everyone, *self.columns], int(bounds.upper) + 1, limits) - 1)
        yield
        refutations = self._refutations(limits, bounds)
        for width in _BEAM_WIDTHS:
            for start, whole in self.starts():
                for _ in self._beam(start, whole, width, _BEAM_MOVES, limits, bounds):
                    yield
                    yield from islice(refutations, _STEPS_PER_BEAM_STEP)
        yield from refutations

    def _beam(self, start: int, whole: Rest, width: int, moves: int, limits: Limits, bounds: Bounds) -> Iterator[None]:
        """Grows the `width` most promising patterns of each size by their first few moves."""
        beam: dict[Rest, Trail] = {whole: (start, None)}
        depth = 0
        while beam:
            need, depth = max(1, int(bounds.lower) + 1 - depth), depth + 1
            grown: dict[Rest, Trail] = {}
            for rest, trail in beam.items():
                for move, after in islice(self.moves(rest, need, limits), moves):
                    grown[after] = move, trail
                    self._found(grown[after], depth, bounds)
                yield
            room = min(_BEAM_BYTES, limits.memory // 4) // (moves * max(map(self._bytes, grown), default=1))
            kept = max(1, min(width, room))
            best = nlargest(kept, grown, self.promise) if len(grown) > kept else grown
            beam = {rest: grown[rest] for rest in best}

    def _refutations(self, limits: Limits, bounds: Bounds) -> Iterator[None]:
        """Lowers the upper bound in strides as long as each start is quick to refute, and then one at a time."""
        stride = int(bounds.upper)
        while True:
            stride = min(stride, int(bounds.upper - bounds.lower) // 2)
            target = int(bounds.upper) - stride
            for start, whole in self.starts():
                steps = self._exhaust(start, whole, target, limits, bounds)
                yield from islice(steps, _PATIENCE + target if stride else None)
                if bounds.lower >= target or next(steps, True) is None:
                    stride //= 2
                    break
            else:
                bounds.narrow(upper=target - 1)
            yield

    def _exhaust(self, start: int, whole: Rest, target: int, limits: Limits, bounds: Bounds) -> Iterator[None]:
        """Searches depth first until the lower bound reaches the target, or this start is shown not to."""
        trail: Trail = start, None
        stack = [(whole, trail, self.moves(whole, target, limits))]
        while stack and bounds.lower < target:
            yield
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

    def _found(self, trail: Trail, size: int, bounds: Bounds) -> None:
        if size > self.shown:
            self._best, self.shown = trail, size
        if size > bounds.lower:
            bounds.narrow(lower=size)

    def _remember(self, rest: Rest, most: int, limits: Limits) -> None:
        self._memo_bytes += self._bytes(rest)
        if self._memo_bytes > min(_MEMO_BYTES, limits.memory // 4):
            self._most, self._memo_bytes = {}, 0
        self._most[rest] = most

    def _bytes(self, rest: Rest) -> int:
        """Roughly what it takes to keep a rest, with any sets of points in it."""
        return 100 + sys.getsizeof(rest) + (len(rest) * (32 + len(self.points) // 8) if isinstance(rest, Sized) else 0)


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
