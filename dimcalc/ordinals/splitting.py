"""Signs that a class which looks like an infinite tree on low rungs is saturating on high ones.

On an infinite tree every labelling splits again and again, as the points are revealed. Unions of k intervals do that
too, but only 2k times. Counting shows it on rungs far higher than those whose cells can be measured.
"""

import numpy as np

from dimcalc.ordinals.ladder import Ladder, Live


def splitting_delay(ladder: Ladder, live: list[Live]) -> int | None:
    """The most rungs that a labelling in a subclass takes to split in two, or None if some labelling is overdue."""
    top = len(live) - 1

    def all_split(low: int, high: int) -> bool:
        extensions = np.bincount(ladder.ancestors(high, low)[live[high]], minlength=len(live[low]))
        return bool((extensions[live[low]] > 1).all())

    delay = 0
    for low in range(top):
        high = next((high for high in range(low + 1, top + 1) if all_split(low, high)), None)
        if high is None:
            return delay if low + delay > top else None
        delay = max(delay, high - low)
    return delay


def splitting_depth(ladder: Ladder, top: int) -> int:
    """The depth of the deepest complete tree whose every branch splits on ever higher rungs, up to `top`."""
    depths = np.zeros(ladder.rungs[top].table.n_concepts, int)
    for place in range(top, 0, -1):
        parents, deepest = ladder.rungs[place].parents, np.zeros(ladder.rungs[place - 1].table.n_concepts, int)
        np.maximum.at(deepest, parents, depths)
        depths = deepest + (np.bincount(parents[depths == deepest[parents]]) > 1)
    return int(depths[0])
