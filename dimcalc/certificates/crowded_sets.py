"""What a proof owes for one state of a VC or VCL question: the sets of points that counting leaves open."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates.positions import TablePosition
from dimcalc.classes.bitsets import as_bitset
from dimcalc.classes.reductions import distinct_points
from dimcalc.classes.tables import Numbers, Packed, blocks

_MOST_PAIRED = 2048
"""Past this many candidates, a table of their pairs costs more than it saves."""


def crowded_sets(
    position: TablePosition, size: int, need: int, pause: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, ...]]:
    """Each set of `size` points whose every labelling has at least `need` live concepts; `pause` is called often.

    Equal and opposite points cut the same cells, so one stands for all.
    """

    def extend(chosen: tuple[int, ...], cells: list[TablePosition], candidates: Numbers) -> Iterator[tuple[int, ...]]:
        pause()
        left = size - len(chosen)
        cells.sort(key=lambda cell: len(cell.live))  # The smallest rules out the most, and costs the least.
        # Each of the 2^left labellings still to come needs its own concepts within each cell.
        for cell in cells:
            ones = cell.count(cell.live, candidates)
            candidates = candidates[np.minimum(ones, len(cell.live) - ones) >= need << left - 1]
            if len(candidates) < left:
                return
        if left == 1:
            yield from ((*chosen, point) for point in candidates.tolist())
            return
        pairs = _pairs(cells, candidates, left, need) if len(candidates) <= _MOST_PAIRED else None
        for place, point in enumerate(candidates.tolist()):
            later = candidates[place + 1 :] if pairs is None else candidates[pairs[place]]
            if len(later) < left - 1:
                continue
            if left == 2 and pairs is not None:
                yield from ((*chosen, point, last) for last in later.tolist())
            else:
                yield from extend((*chosen, point), [half for cell in cells for half in cell.halves(point)], later)

    if len(position.live) >= need << size:
        points = np.array(distinct_points(position.concept_class, position.array()), int)
        yield from extend((), [position], points)


def _pairs(cells: list[TablePosition], candidates: Numbers, left: int, need: int) -> NDArray[np.bool_]:
    """For each candidate, the later ones with which it can be among `left` more points."""
    pairs = ~np.tri(len(candidates), dtype=bool)
    for cell in cells:
        both = _products(cell, candidates)
        only = both.diagonal()[:, None] - both
        neither = len(cell.live) - both - only - only.T
        pairs &= np.minimum(np.minimum(both, neither), np.minimum(only, only.T)) >= need << left - 2
        if pairs.sum(axis=1).max() < left - 1:
            break  # No candidate has partners enough, so none will be tried.
    return pairs


def _products(cell: TablePosition, points: Numbers) -> Numbers:
    """For each pair of the points, the live concepts that label both 1."""
    table = cell.concept_class.table
    if not isinstance(table, Packed):
        ones = cell.concept_class.sparse()[cell.live][:, points].astype(np.int32)
        return (ones.T @ ones).toarray()
    total = np.zeros((len(points), len(points)), np.int32)
    for run in blocks(len(cell.live), table.n_points):
        # A block has under 2^24 rows, so these sums are exact.
        block = table.matrix(cell.live[run])[:, points].astype(np.float32)
        total += (block.T @ block).astype(np.int32)
    return total


def asked_and_need(dimension: str, upper: int, level: int) -> tuple[int, int]:
    """In a tree that would exceed `upper`, the points at a node of this level, and the concepts under each edge."""
    if dimension == "vc":
        return upper + 1, 1
    return level + 1, 1 << sum(range(level + 2, level + 2 + upper))


class Cells:
    """The cells that sets of points cut from a state, as bit sets over its live concepts."""

    def __init__(self, position: TablePosition) -> None:
        self._position = position
        self._columns: dict[int, int] = {}
        self._outsides: list[int] = []

    def rest_on(self, other: TablePosition) -> None:
        """Takes in a listed state that is too shallow to go under an edge."""
        self._outsides.append(as_bitset(~np.isin(self._position.live, other.live, assume_unique=True)))

    def unmet(self, points: tuple[int, ...]) -> list[dict[int, int]]:
        """The labellings of the points, the smallest cell first; or none, if some cell lies in such a state."""
        cells: list[tuple[int, dict[int, int]]] = [((1 << len(self._position.live)) - 1, {})]
        for x in points:
            if x not in self._columns:
                self._columns[x] = as_bitset(self._position.column(x))
            sides = ~self._columns[x], self._columns[x]
            cells = [(cell & sides[y], {**labels, x: y}) for cell, labels in cells for y in (0, 1)]
        cells.sort(key=lambda pair: pair[0].bit_count())
        if any(not cell & outside for cell, _ in cells for outside in reversed(self._outsides)):
            return []
        return [labels for _, labels in cells]
