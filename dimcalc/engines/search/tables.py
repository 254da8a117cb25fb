"""The weights by which the kernels turn counts of concepts into bounds."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.states import volume_bound
from dimcalc.engines.search.layout import FULL_COVER, ONE

_MOST_CONCEPTS = 1 << 30


@lru_cache(maxsize=8)
def weights(layers: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The cover and the potential of a concept of budget b after t fair coins, at [t, b + 1], rounded up.

    Cover starts at 1 and potential at 2b + 1. Each coin costs the concept one mistake with chance 1/2, and a dead
    concept, in column 0, has nothing. The rows go past the depth of any shattered tree.
    """
    tables = np.zeros((2, volume_bound({layers - 1: _MOST_CONCEPTS}) + 3, layers + 1), np.int64)
    tables[0, 0, 1:] = FULL_COVER
    tables[1, 0, 1:] = (2 * np.arange(layers) + 1) * ONE
    for t in range(1, tables.shape[1]):
        tables[:, t, 1:] = (tables[:, t - 1, 1:] + tables[:, t - 1, :-1] + 1) >> 1
    return tables[0], tables[1]
