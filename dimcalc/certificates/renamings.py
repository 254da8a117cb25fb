"""Checks that a state of a proof is another one in disguise, so that the other's bound holds for it too."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates import fields
from dimcalc.certificates.positions import TablePosition
from dimcalc.classes.tables import Numbers, Packed
from dimcalc.errors import Rejected


def check_renaming(position: TablePosition, other: TablePosition, entry: Mapping[str, Any], place: str) -> None:
    """Raises Rejected unless the renaming turns each tree that `position` shatters into one that `other` does.

    It must cover every point up to negation, and give each concept a twin in `other` with at least its budget.
    """
    concept_class = position.concept_class
    renaming = fields.field(entry, "renaming", dict, place)
    negated = {fields.point(concept_class, name, place) for name in fields.field(entry, "negated", list, place)}
    points = [fields.point(concept_class, name, place) for name in renaming]
    images = [fields.point(concept_class, name, place) for name in renaming.values()]
    labels, moves = position.matrix(), _moves(position, points, place)
    columns = row_keys((labels ^ labels[:1]).T)
    # Without budgets, no tree asks a point on which all concepts agree.
    needless = [] if position.budgets.any() else row_keys(np.zeros((1, len(labels)), bool))
    if not {*columns} <= {*needless, *(columns[move] for move in moves)}:
        raise Rejected(f"the renaming of {place} leaves out a point")
    twins = row_keys(other.matrix().take(_moves(other, images, place), axis=1))
    richest = dict(sorted(zip(twins, other.budgets.tolist(), strict=True)))
    renamed = row_keys(labels.take(moves, axis=1) ^ np.array([point in negated for point in points], bool))
    if any(richest.get(row, -1) < budget for row, budget in zip(renamed, position.budgets.tolist(), strict=True)):
        raise Rejected(f"under its renaming, a concept of {place} has no twin")


def _moves(position: TablePosition, points: list[int], place: str) -> Numbers:
    moves = np.searchsorted(position.points, points)
    if not np.array_equal(position.points.take(moves, mode="clip"), points):
        raise Rejected(f"the renaming of {place} has a point that plays no part there")
    return moves


def row_keys(labels: NDArray[np.bool_]) -> list[bytes]:
    """For each row, bytes that are equal just when the rows are."""
    return Packed.of(np.ascontiguousarray(labels)).keys()
