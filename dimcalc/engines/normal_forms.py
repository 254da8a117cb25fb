"""Finds the states of a proof that are one table up to reordering and negating points, so that it is refuted once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.positions import TablePosition
from dimcalc.certificates.renamings import row_keys

MAX_CELLS = 2**20
"""A larger state is too costly to compare."""
_MOST_CHOICES = 6


@dataclass(frozen=True)
class NormalForm:
    """Equal keys mean equal tables. The converse nearly always holds, and a miss only makes the proof longer."""

    key: bytes
    points: list[int]
    negated: list[bool]

    def renaming(self, other: "NormalForm", name: Callable[[int], str]) -> dict[str, Any]:
        """The step from this form's state to that of another with the same key, as a proof writes it."""
        flips = zip(self.points, self.negated, other.negated, strict=True)
        return {
            "renaming": dict(zip(map(name, self.points), map(name, other.points), strict=True)),
            "negated": [name(point) for point, mine, theirs in flips if mine != theirs],
        }


def normal_form(position: TablePosition) -> NormalForm:
    """Orders the concepts by colour refinement, and then the points by their columns."""
    labels = position.matrix()
    distinct = dict(zip(row_keys((labels ^ labels[:1]).T), range(labels.shape[1]), strict=True))
    moves = np.array([*distinct.values()], int)
    if not position.budgets.any():
        moves = moves[(labels[:, moves] != labels[:1, moves]).any(axis=0)]
    labels = labels.take(moves, axis=1)
    order = np.argsort(_colours(labels, position.budgets), kind="stable")
    negated = labels[order[0]]
    columns = row_keys((labels[order] ^ negated).T)
    places = sorted(range(len(moves)), key=columns.__getitem__)
    key = b"".join([position.budgets[order].tobytes(), *(columns[place] for place in places)])
    return NormalForm(len(order).to_bytes(8) + key, position.points[moves[places]].tolist(), negated[places].tolist())


def _colours(labels: NDArray[np.bool_], budgets: NDArray[np.int16]) -> NDArray[np.uint32]:
    """A number for each concept that depends on its place in the table, but not on any order or negation."""
    cells = labels.astype(np.uint32)
    colours, choices, count = _mixed(budgets.astype(np.uint32)), 0, 0
    while True:
        # Each side of a point takes the colours of its concepts, and each concept those of its sides. Sums wrap round.
        sums = np.einsum("c,cx->x", colours, cells)
        ones, zeros = _mixed(sums), _mixed(colours.sum(dtype=np.uint32) - sums)
        colours = _mixed(colours + np.einsum("cx,x->c", cells, ones - zeros) + zeros.sum(dtype=np.uint32))
        values, sizes = np.unique(colours, return_counts=True)
        if len(values) == len(colours) or (len(values) <= count and choices == _MOST_CHOICES):
            return colours
        if len(values) <= count:
            # Concepts that still look alike are most likely symmetric, so it does not matter which is singled out.
            colours[np.argmax(colours == values[np.argmax(sizes)])] ^= 1
            choices += 1
        count = max(count, len(values))


def _mixed(numbers: NDArray[Any]) -> NDArray[np.uint32]:
    for _ in range(2):
        numbers = (numbers ^ numbers >> 15) * np.uint32(0x9E3779B1) + np.uint32(1)
    return numbers
