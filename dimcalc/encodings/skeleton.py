"""The part that all tree formulas share: which points each node asks."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from dimcalc.encodings.cnf import Cnf


def shown(branch: str) -> str:
    """A node's name: r for the root, then the labels that lead to it."""
    return f"r{branch}"


class Skeleton(Cnf):
    """A node has a slot for each point that it asks, and a slot has a variable for each of `points`."""

    def __init__(self, points: Sequence[int], point_name: Callable[[int], str]) -> None:
        super().__init__()
        self.points = points
        self.slots: dict[str, list[range]] = {}
        """By branch, which is a string of labels."""
        self._point_name = point_name

    def node(self, branch: str, width: int) -> list[range]:
        """Makes a node ask exactly one point in each slot, and those in the order of `points`."""
        slots = [self._slot(shown(branch) + (f" slot {slot + 1}" if width > 1 else "")) for slot in range(width)]
        for (asks, _), (_, next_up_to) in pairwise(slots):
            self.clauses += ([-ask, -up_to] for ask, up_to in zip(asks, next_up_to, strict=True))
        self.slots[branch] = [asks for asks, _ in slots]
        return self.slots[branch]

    def _slot(self, slot: str) -> tuple[range, range]:
        points, name = self.points, self._point_name
        asks = self.variables(len(points), lambda x: f"{slot} asks {name(points[x])}")
        up_to = self.variables(len(points), lambda x: f"{slot} asks {name(points[x])} or an earlier point")
        self.clauses.append([*asks])
        self.clauses += ([-ask, ladder] for ask, ladder in zip(asks, up_to, strict=True))
        for x in range(1, len(points)):
            self.clauses += [-up_to[x - 1], up_to[x]], [-up_to[x - 1], -asks[x]]
        return asks, up_to

    def asked(self, branch: str, model: Sequence[int]) -> tuple[int, ...]:
        """The points of a node, in a model that lists a literal for each variable."""
        return tuple(
            next(point for point, ask in zip(self.points, asks, strict=True) if model[ask - 1] > 0)
            for asks in self.slots[branch]
        )
