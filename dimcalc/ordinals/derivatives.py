"""One run: derives the class on the lowest rungs of a ladder until nothing or everything is kept."""

from dataclasses import dataclass, replace

import numpy as np

from dimcalc.ordinals.gauge import Gauge
from dimcalc.ordinals.ladder import Ladder, Live
from dimcalc.ordinals.splitting import splitting_delay, splitting_depth

_HIGHEST_BASE = 0.6
"""Of the top size. Cells of a higher rung have too little room to show whether they saturate."""
_REHEARSALS = 0.75, 0.375
"""Of the top size: where a derivative is taken again, to see whether it depends on the scale."""
_LEAST_TREE = 5
"""How often the branches of a suspected tree must have split."""


@dataclass(frozen=True)
class Derivative:
    """Of the `labellings` at size `base`, those `kept` have a cell that grew from size `low` to size `high`."""

    base: int
    low: int
    high: int
    labellings: int
    kept: int


@dataclass(frozen=True)
class Run:
    """What the rungs up to `top` suggest."""

    top: int
    value: str | None = None
    """Such as "omega*2+1" or "infinite"."""
    infinite: bool | None = None
    """Whether there seems to be an infinite tree. This can be False while the value is still unknown."""
    reason: str | None = None
    """Why there is no value, or why the value should not yet be called repeated."""
    derivatives: tuple[Derivative, ...] = ()


def ordinal_text(omegas: int, rest: int) -> str:
    """The name of omega * omegas + rest.

    >>> [ordinal_text(*pair) for pair in [(0, 0), (0, 3), (1, 0), (1, 1), (2, 1)]]
    ['0', '3', 'omega', 'omega+1', 'omega*2+1']
    """
    multiple = ["omega" + f"*{omegas}" * (omegas > 1)] * (omegas > 0)
    return "+".join(multiple + [str(rest)] * (rest > 0)) or "0"


class Deriver:
    """Derives by the growth of one dimension, and measures the last derivative that is not empty by another.

    Both are the Littlestone dimension for Littlestone trees; for VCL trees they are VC and VCL.
    A subclass is `live`: its concepts on rung 0, 1, … for as far up as it is known.
    """

    def __init__(self, ladder: Ladder, growth: Gauge, rest: Gauge) -> None:
        self._ladder, self._growth, self._rest = ladder, growth, rest
        self._for_vcl = rest is not growth

    def run(self, top: int) -> Run:
        """Reads the ordinal dimension from the rungs up to `top`."""
        live = [np.ones(rung.table.n_concepts, bool) for rung in self._ladder.rungs[: top + 1]]
        derivatives: list[Derivative] = []
        previous = None
        while True:
            outcome = self._step(live, previous, top, derivatives)
            if isinstance(outcome, Run):
                return replace(outcome, derivatives=tuple(derivatives))
            previous, live = live, outcome

    def _step(
        self, live: list[Live], previous: list[Live] | None, top: int, derivatives: list[Derivative]
    ) -> list[Live] | Run:
        """The derivative of a subclass, which is added to the record, or else the end of the run."""
        high, omegas = len(live) - 1, len(derivatives)
        if omegas and live[high].sum() == 1:
            return self._ordinal(live, top, omegas)
        if (middle := self._ladder.midpoint(0, high)) is None:
            return Run(top, reason="crowded" if high > 2 and not omegas else "short")
        grows = self._growth.grows(live, middle, high)
        if not (bases := self._bases(high)):
            return Run(top, reason="short") if grows else self._ordinal(live, top, omegas)
        if not (found := self._steady_cells(live, bases)):
            return Run(top, reason="drift")
        base, low, kept = found
        if not grows and self._for_vcl:
            # A gap between old points takes a few new ones to show the VC dimension of the class. A cell that had
            # reached it a rung ago is full, since any further growth would be growth of the class.
            kept = self._growth.lagging_cells(live, base, high - 1, kept)
        counts = int(live[base].sum()), int(kept.sum())
        derivatives.append(Derivative(self._size(base), self._size(low), self._size(high), *counts))
        if grows != kept.any():
            return Run(top, reason="mismatch")
        if not grows:
            return self._ordinal(live, top, omegas)
        traces = self._ladder.projections(base, kept)
        # A cell that grows more slowly than log n can look flat from a high base, yet rise when seen from a low one.
        for early, halfway in bases:
            if early < base and self._growth.growing_cells(live, early, halfway, high, ~traces[early]).any():
                return Run(top, reason="drift")
        if (kept == live[base]).all():
            # If the derivative before dropped nothing this low down either, keeping everything here shows nothing.
            blind = previous is not None and (previous[base] == kept).all()
            return Run(top, reason="saturating") if blind else self._tree(live, top)
        return traces

    def _size(self, rung: int) -> int:
        return self._ladder.rungs[rung].size

    def _bases(self, high: int, lowest: int = 1) -> list[tuple[int, int]]:
        """The rungs whose cells can be watched up to rung `high`, the highest first, each with its midpoint."""
        pairs = ((base, self._ladder.midpoint(base, high)) for base in range(high - 2, lowest - 1, -1))
        return [(base, low) for base, low in pairs if low and self._size(base) <= _HIGHEST_BASE * self._size(high)]

    def _steady_cells(self, live: list[Live], bases: list[tuple[int, int]]) -> tuple[int, int, Live] | None:
        """The highest base whose growing cells agree with a rehearsal at a smaller scale; its midpoint; those cells.

        A finite cell that is still filling up passes for a growing one. The rehearsal sees fewer points, so it is
        fooled by other cells, and the two then disagree.
        """
        high = len(live) - 1
        for base, low in bases:
            kept = self._growth.growing_cells(live, base, low, high)
            # Once one base has failed, cells are known to fill up late, and one agreement among many may be chance.
            shares = _REHEARSALS[: 1 if base == bases[0][0] else None]
            rehearsals = [found for share in shares if (found := self._rehearsal(base, high, share))]
            traces = self._ladder.projections(base, kept)
            if all((traces[rungs[0]] == self._growth.growing_cells(live, *rungs)).all() for rungs in rehearsals):
                # Higher cells fill up later, so after a failure only the rung that was rehearsed is trusted.
                trusted = rehearsals[0][0] if rehearsals and len(shares) > 1 else base
                return (trusted, low, traces[trusted]) if trusted else None
        return None

    def _rehearsal(self, base: int, high: int, share: float) -> tuple[int, int, int] | None:
        """A base, its midpoint and a top that stand as `base` and `high` do, at no more than this share of the size."""
        top = max(rung for rung in range(high) if self._size(rung) <= share * self._size(high))
        scaled = self._size(base) * self._size(top) / self._size(high)
        choices = [(early, middle, top) for early, middle in self._bases(top, 0) if early < base]
        return min(choices, key=lambda rungs: abs(self._size(rungs[0]) - scaled), default=None)

    def _ordinal(self, live: list[Live], top: int, omegas: int) -> Run:
        """The end of a run whose last subclass does not grow."""
        values = [self._rest.probe(rung, live[rung]).value() for rung in range(len(live))]
        # A dimension that rises ever more slowly, like log log n, has plateaus whose length doubles on a log scale.
        rises = [max(1, self._size(rung)) for rung in range(1, len(live)) if values[rung] > values[rung - 1]] or [1]
        before, last, size = rises[-2:][0], rises[-1], self._size(len(live) - 1)
        lasting = size >= 2 * last and size > last * (last / before) ** 2
        if self._for_vcl:
            # VCL can rise long after VC has stopped, but never past it.
            capped = values[-1] == self._growth.probe(len(live) - 1, live[-1]).value()
            if not (capped or (lasting and size >= 8 * last)):
                return Run(top, infinite=False, reason="unsettled")
        return Run(top, ordinal_text(omegas, values[-1]), False, None if lasting else "plateau")

    def _tree(self, live: list[Live], top: int) -> Run:
        """The end of a run whose last subclass keeps all its labellings."""
        high, delay = len(live) - 1, splitting_delay(self._ladder, live)
        free = [int(live[rung].sum()) == 2 ** self._ladder.rungs[rung].table.n_points for rung in (high - 1, high)]
        # A class that has only just stopped showing every labelling has only just begun to saturate.
        if free == [True, False] or not delay or not self._growth.grows(live, high - delay, high):
            return Run(top, reason="saturating")
        depth = splitting_depth(self._ladder, top)
        if depth == splitting_depth(self._ladder, top - delay):
            return Run(top, reason="saturating")
        return Run(top, "infinite", True, None if depth >= _LEAST_TREE else "small")
