"""Reductions that leave the dimensions unchanged."""

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State
from dimcalc.classes.tables import Ones, Packed


def distinct_points(
    concept_class: ConceptClass, state: State | None = None, *, opposites: bool = True, constants: bool | None = None
) -> list[int]:
    """The first point of each group of points that the live concepts label alike, in order.

    With `opposites`, a point and its negation are in one group. The points on which all live concepts agree are left
    out unless `constants` is true, when they form groups like any others. By default it is true just if a budget is
    positive, since the adversary can then spend it there. The threshold dimension needs
    `opposites=False, constants=True`.

    >>> table = ConceptClass(["00101", "11001"])
    >>> distinct_points(table), distinct_points(table, table.state(k=1)), distinct_points(table, opposites=False)
    ([0], [0, 3], [0, 2])
    """
    state = concept_class.state() if state is None else state
    if constants is None:
        constants = bool((state > 0).any())
    live = np.flatnonzero(state >= 0)
    columns = (concept_class.table if len(live) == len(state) else concept_class.table.take(live)).transposed()
    if isinstance(columns, Packed):
        full = Packed.of(np.ones((1, len(live)), bool))
        keys, constant = columns.keys(), {*full.keys(), bytes(full.rows.nbytes)}
        if opposites:
            keys = Packed(columns.rows ^ (columns.rows[:, :1] & 1) * full.rows, len(live)).keys()
    else:
        keys, constant = _sparse_keys(columns, opposites), {b"", np.arange(len(live), dtype=np.int32).tobytes()}
    first = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
    return sorted(point for key, point in first.items() if constants or key not in constant)


def _sparse_keys(columns: Ones, opposites: bool) -> list[bytes]:
    keys = columns.keys()
    if opposites:
        # Of a column and its negation, the one with fewer ones stands for both; in a tie, the one that starts with 0.
        excess = 2 * np.diff(columns.starts) - columns.n_points
        for point in np.flatnonzero(excess >= 0).tolist():
            zeros = np.ones(columns.n_points, bool)
            zeros[np.frombuffer(keys[point], np.int32)] = False
            if excess[point] or not zeros[:1].any():
                keys[point] = np.flatnonzero(zeros).astype(np.int32).tobytes()
    return keys
