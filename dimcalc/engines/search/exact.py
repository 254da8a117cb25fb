"""Exact randomized dimensions, from the kernels' fixed-point bounds.

The bounds meet unless a best tree is deeper than their 44 bits. Then the recursion is taken further here, in
fractions, over the few points that the bounds cannot tell apart.
"""

from collections.abc import Generator
from fractions import Fraction
from math import floor

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State
from dimcalc.engines.search.layout import NO_HORIZON, ONE
from dimcalc.engines.search.workers import Workers

_Question = tuple[State, int]


class ExactValues:
    """RL of the non-empty states of a class that has a point."""

    def __init__(self, concept_class: ConceptClass, workers: Workers) -> None:
        self._class, self._workers = concept_class, workers
        self._deep: dict[tuple[int, int, int], Fraction] = {}

    def value(self, state: State, horizon: int | None) -> Fraction:
        """Runs the recursion on a stack of its own, as it may be thousands deep."""
        stack = [self._resolve(state, _encoded(horizon))]
        answer = None
        while stack:
            try:
                stack.append(self._resolve(*stack[-1].send(answer)))  # type: ignore[arg-type]
                answer = None
            except StopIteration as finished:
                stack.pop()
                answer = finished.value
        assert answer is not None
        return answer

    def at_most(self, state: State, bound: Fraction, horizon: int | None) -> bool:
        """Searches only as far as it takes to tell."""
        scaled = max(-1, min(floor(bound * ONE), ONE << 14))
        reply = self._workers.ask("ask_randomized", state, scaled, _encoded(horizon))
        return reply.upper <= scaled or (reply.lower <= scaled and self.value(state, horizon) <= bound)

    def best_point(self, state: State, horizon: int | None) -> int:
        """A point that attains the value, which must be positive."""
        points = self._near_best(state, _encoded(horizon))
        if len(points) == 1:
            return points[0]
        rest = None if horizon is None else horizon - 1

        def worth(point: int) -> Fraction:
            return _worth([self.value(side, rest) for side in self._sides(state, point, _encoded(horizon))])

        return max(points, key=worth)

    def _resolve(self, state: State, horizon: int) -> Generator[_Question, Fraction, Fraction]:
        reply = self._workers.ask("ask_randomized", state, -1, horizon)
        if reply.lower == reply.upper:
            return Fraction(reply.lower, ONE)
        shape = self._workers.ask("ask_equivalence", state)
        key = (shape.lower, shape.upper, horizon)
        if key not in self._deep:
            best = Fraction(0)
            for point in self._near_best(state, horizon):
                values = []
                for side in self._sides(state, point, horizon):
                    values.append((yield side, max(horizon - 1, NO_HORIZON)))
                best = max(best, _worth(values))
            self._deep[key] = best
        return self._deep[key]

    def _near_best(self, state: State, horizon: int) -> list[int]:
        bounds = self._workers.ask("ask_randomized", state, -1, horizon)
        room = self._class.n_points + 1
        return self._workers.ask("ask_best_points", state, bounds.lower, horizon, room=room, upper=bounds.upper).points

    def _sides(self, state: State, point: int, horizon: int) -> list[State]:
        """Both sides of a point, or just the other one if, with no horizon, one is the state itself."""
        sides = [self._class.after(state, point, label) for label in (0, 1)]
        return [side for side in sides if horizon != NO_HORIZON or (side != state).any()]


def _encoded(horizon: int | None) -> int:
    return NO_HORIZON if horizon is None else horizon


def _worth(values: list[Fraction]) -> Fraction:
    return (1 + sum(values)) / len(values)  # type: ignore[return-value]
