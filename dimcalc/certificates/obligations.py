"""What a proof owes for one state: for the Littlestone dimension and RL, a bound on the sides of every point."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from dimcalc.certificates.counting import potential_bound, sides
from dimcalc.certificates.positions import Position
from dimcalc.classes.states import fits

Bound = int | Fraction


class Obligations:
    """The moves of a state that counting leaves open, with the best upper bounds known for their two sides.

    To hold a state to L ≤ u, each point needs a side with L ≤ u - 1. To hold it to RL ≤ u, the two sides need bounds
    that sum to at most 2u - 1. Both follow by induction on the depth of a tree, so a side may rest on any listed state
    that contains it, the state itself included: each side starts at u.
    """

    def __init__(self, position: Position, randomized: bool, upper: Bound, horizon: int | None) -> None:
        self._position, self._randomized, self._upper = position, randomized, upper
        ones = position.ones()
        if randomized:
            rest = None if horizon is None else horizon - 1
            splits = [*map(tuple, ones.T.tolist())]
            known = {
                split: [min(upper, potential_bound(side, rest)) for side in sides(position.levels, split)]
                for split in set(splits)
            }
            unsettled = {split for split, pair in known.items() if not self._suffice(*pair)}
            moves = np.array([move for move, split in enumerate(splits) if split in unsettled], int)
            bounds = np.array([known[splits[move]] for move in moves], object).reshape(-1, 2).T
            sizes = bounds.astype(float)
        else:
            # Python's integers take over where 64 bits might not hold a volume.
            dtype = np.int64 if upper < 32 else object
            agreeing, erring = np.array([[fits(int(upper), b - e) for b, _ in position.levels] for e in (0, 1)], dtype)
            zeros = np.array([[count] for _, count in position.levels]) - ones
            volumes = np.array([agreeing @ zeros + erring @ ones, agreeing @ ones + erring @ zeros])
            moves = np.flatnonzero(volumes.min(axis=0) >= 1 << int(upper))
            bounds, sizes = np.full((2, len(moves)), upper), volumes[:, moves]
        self.moves, self.ones, self.bounds, self.sizes = moves, ones[:, moves], bounds, sizes

    def rest_on(self, other: Position, upper: Bound) -> None:
        """Takes in the bound of a listed state, for the sides that it contains."""
        inside = self._position.inside(other, self.moves, self.ones)
        self.bounds[inside] = np.minimum(self.bounds[inside], np.array(upper))

    def unmet(self) -> Iterator[int]:
        """The places in `moves` that are still open when their turn comes.

        The most even splits come first, since their smaller sides contain those of many others.
        """
        for place in np.argsort(-self.sizes.min(axis=0), kind="stable").tolist():
            if not self._suffice(self.bounds[0, place], self.bounds[1, place]):
                yield place

    def _suffice(self, zero: Bound, one: Bound) -> bool:
        return 1 + zero + one <= 2 * self._upper if self._randomized else min(zero, one) < self._upper
