"""The one-inclusion graph predictor of Haussler, Littlestone and Warmuth (1994)."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from dimcalc.classes.bitsets import as_bitset, members
from dimcalc.errors import InputError
from dimcalc.learners.game import Point
from dimcalc.learners.live_sets import Live, LiveSets

Edge = tuple[int, int]


def one_inclusion(
    source: Any, examples: Iterable[tuple[Point, int]], point: Point, *, out_degree: int | None = None
) -> int:
    """The predicted label of a point. Of n examples, each predicted from the others, at most `out_degree` are missed.

    `out_degree` is the VC dimension of the class unless given, which is always enough.

    >>> one_inclusion(["000", "001", "011", "111"], [("x0", 0), ("x2", 1)], "x1")
    0
    """
    sets = LiveSets(source)
    sample, asked = sets.sample(examples), sets.game.number(point)
    if out_degree is None:
        out_degree = 0
        while sets.game.engine.has_shattered_set(sets.table.state(), out_degree + 1):
            out_degree += 1
    return OneInclusion(sets).predict(sets.everything, sets.fitting(sample), [x for x, _ in sample], asked, out_degree)


class OneInclusion:
    """Predicts on the graph whose vertices are the labellings that some concepts give to some points."""

    def __init__(self, sets: LiveSets) -> None:
        self._sets = sets
        # Edges start out pointing at the label that most concepts give, which often leaves nothing to repair.
        ones = np.array([sets.sides(point)[1].bit_count() for point in range(sets.table.n_points)])
        self._usual = as_bitset(2 * ones > sets.table.n_concepts)
        self._rows = np.array([as_bitset(row) ^ self._usual for row in sets.table.rows], object)

    def predict(self, live: Live, fitting: Live, seen: Iterable[int], asked: int, out_degree: int) -> int:
        """The head of the edge that the sample leaves open. `fitting` are the concepts that agree with the sample."""
        zeros, ones = (live & fitting & side for side in self._sets.sides(asked))
        if not (zeros and ones):
            return int(bool(ones))
        mask = sum(1 << point for point in {*seen, asked})
        vertices = set((self._rows[self._sets.members(live)] & mask).tolist())
        tail = self._rows[ones.bit_length() - 1] & mask | 1 << asked
        return (self._usual >> asked & 1) ^ ((tail, tail ^ 1 << asked) in reversed_edges(vertices, out_degree))


def reversed_edges(vertices: set[int], out_degree: int) -> set[Edge]:
    """The edges to turn round so that no vertex has more than `out_degree` leaving, if all start from bit 1 to bit 0.

    The answer depends on the set of vertices alone, and not on which point is asked; the guarantee rests on that.
    """
    edges = [(tail, head) for tail in vertices for point in members(tail) if (head := tail ^ 1 << point) in vertices]
    degrees = Counter(tail for tail, _ in edges)
    if max(degrees.values(), default=0) <= out_degree:
        return set()
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    # Turning a path round moves one out-edge from its start to its end. So the paths to turn are a flow from the
    # vertices with too many to those with room.
    edges.sort()
    places = {vertex: place for place, vertex in enumerate(sorted(vertices))}
    source, sink = len(places), len(places) + 1
    excess = np.array([degrees[vertex] - out_degree for vertex in places], np.int32)
    tails, heads = np.array([(places[tail], places[head]) for tail, head in edges], np.int32).T
    every = np.arange(len(places), dtype=np.int32)
    starts, ends = (
        np.append(tails, np.where(excess > 0, source, every)),
        np.append(heads, np.where(excess > 0, every, sink)),
    )
    network = csr_array((np.append(np.ones_like(tails), abs(excess)), (starts, ends)), (sink + 1, sink + 1))
    solution = maximum_flow(network, source, sink)
    if solution.flow_value < excess[excess > 0].sum():
        raise InputError(f"this one-inclusion graph has no orientation with out-degree {out_degree}")
    return {edges[place] for place in np.flatnonzero(solution.flow[tails, heads] > 0)}
