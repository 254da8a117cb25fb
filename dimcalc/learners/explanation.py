"""What asking each point is worth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import inf, prod
from typing import Any

import numpy as np

from dimcalc.classes.experts import Experts
from dimcalc.classes.sizes import check_size
from dimcalc.classes.states import State, census
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import Stopped
from dimcalc.learners.game import Game, as_label, state_of
from dimcalc.learners.rounds import Example, check_fit

MAX_MOVES = 100_000
MOST_EXPERTS_IN_FULL = 8


@dataclass(frozen=True)
class Move:
    """A point, with the values that its labels 0 and 1 leave. A label that no concept survives leaves -1."""

    point: str
    littlestone: tuple[int, int]
    randomized: tuple[Fraction, Fraction] | None
    optimal_for_littlestone: bool
    optimal_for_randomized: bool | None


@dataclass(frozen=True)
class Explanation:
    """A position of the game. The randomized values are None if they took too long."""

    live: dict[str, int]
    """The live concepts, with their budgets."""
    littlestone: int
    randomized: Fraction | None
    moves: list[Move]
    stopped: str | None
    """Why some randomized values are missing: "timeout", "memory" or "interrupt"."""

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        moves = [vars(move) | {"randomized": move.randomized and [*map(str, move.randomized)]} for move in self.moves]
        return vars(self) | {"randomized": None if self.randomized is None else str(self.randomized), "moves": moves}


def explain(
    source: Any, given: Mapping[str, int] | Iterable[Example] = (), *, k: int = 0, patience: float | None = None
) -> Explanation:
    """The position after the labels given. The randomized values get `patience` seconds, or all that they need.

    >>> [move.point for move in explain(["000", "001", "011", "111"]).moves if move.optimal_for_littlestone]
    ['x1']
    """
    game = Game.of(source)
    named = game.concept_class
    examples = [(point, as_label(label)) for point, label in (given.items() if isinstance(given, Mapping) else given)]
    check_fit(game, examples, k, "label")
    position = game.start(k)
    for point, label in examples:
        position = game.after(position, game.number(point), label)
    state = state_of(position)
    points = _points(game, state)
    depth, value = game.littlestone(position), None
    depths = [[game.littlestone(game.after(position, point, label)) for label in (0, 1)] for point in points]
    values: dict[int, tuple[Fraction, Fraction]] = {}
    stopped = "timeout"
    try:
        with game.limits.within(inf if patience is None else patience):
            value = game.randomized(position)
            for point in points:
                zero, one = (game.randomized(game.after(position, point, label)) for label in (0, 1))
                values[point] = zero, one
    except Stopped as stop:
        stopped = stop.reason
    except KeyboardInterrupt:
        stopped = "interrupt"
    moves = [
        Move(
            named.point_name(point),
            (if_zero, if_one),
            values.get(point),
            depth > 0 and 1 + min(if_zero, if_one) == depth,
            # Where all concepts agree, one side is worth RL itself, and this says that the other is worth 1 less.
            None if value is None or point not in values else value > 0 and 1 + sum(values[point]) == 2 * value,
        )
        for point, (if_zero, if_one) in zip(points, depths, strict=True)
    ]
    live = {named.concept_name(concept): int(state[concept]) for concept in np.flatnonzero(state >= 0).tolist()}
    found = Explanation(live, depth, value, moves, stopped if value is None or len(values) < len(points) else None)
    if stopped == "interrupt":
        raise Interrupted(found)
    return found


def _points(game: Game, state: State) -> list[int]:
    """Every point; but of many experts' columns, one for each count of ones among the experts of each budget."""
    named = game.concept_class
    if not isinstance(named, Experts) or named.n_concepts <= MOST_EXPERTS_IN_FULL:
        check_size("points to explain", named.n_points, MAX_MOVES)
        return list(range(named.n_points))
    counts = [count for _, count in sorted(census(state).items(), reverse=True)]
    check_size("columns of advice to explain", prod(count + 1 for count in counts), MAX_MOVES)
    return [named.tally_point(state, ones) for ones in product(*(range(count + 1) for count in counts))]
