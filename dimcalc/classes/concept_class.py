"""A class whose concepts are listed."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.base import IndexedClass
from dimcalc.classes.states import State
from dimcalc.errors import InputError


class ConceptClass(IndexedClass):
    """A table with a row for each concept and a column for each point. Repeated rows count once."""

    is_sparse = False
    """Whether the table is held only as a list of its ones, because it is too large to hold as bits."""

    def __init__(
        self,
        table: Any,
        points: Sequence[str] | None = None,
        concepts: Sequence[str] | None = None,
        budgets: Sequence[int | None] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        labels = np.asarray(table, bool)
        self.n_points = labels.shape[1]
        packed = np.zeros((len(labels), 8 * max(1, -(-self.n_points // 64))), np.uint8)
        packed[:, : -(-self.n_points // 8)] = np.packbits(labels, axis=1, bitorder="little")
        _, first, inverse = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
        kept = np.sort(first)
        self.rows: NDArray[np.uint64] = packed[kept].view(np.uint64)
        """Bit x % 64 of rows[c, x // 64] is the label of concept c at point x. Bits past the last point are 0."""
        self.repeats = len(labels) - len(kept)
        self.notes = tuple(notes)
        self.points = points or [f"x{x}" for x in range(self.n_points)]
        self.concepts = [concepts[c] if concepts else f"h{c}" for c in kept]
        if budgets is not None:
            self.budgets = np.full(len(kept), -1, np.int16)
            np.maximum.at(self.budgets, np.searchsorted(kept, first[inverse]), [-1 if b is None else b for b in budgets])

    @property
    def n_concepts(self) -> int:
        return len(self.rows)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.rows.tobytes()).hexdigest()

    def point_name(self, point: int) -> str:
        return self.points[point]

    def concept_name(self, concept: int) -> str:
        return self.concepts[concept]

    def point_index(self, name: str) -> int:
        if name not in self.points:
            raise InputError(f"the class has no point named {name!r}")
        return self.points.index(name)

    def state(self, k: int = 0) -> State:
        if self.budgets is None:
            return np.full(self.n_concepts, k, np.int16)
        return np.where(self.budgets < 0, k, self.budgets).astype(np.int16)

    def listed(self) -> "ConceptClass":
        return self

    def column(self, point: int) -> NDArray[np.bool_]:
        return (self.rows.view(np.uint8)[:, point >> 3] >> (point & 7) & 1).view(bool)

    def matrix(self) -> NDArray[np.bool_]:
        """The table, with one byte for each cell."""
        return np.unpackbits(self.rows.view(np.uint8), axis=1, count=self.n_points, bitorder="little").view(bool)

    def sparse(self) -> Any:
        """The table as a SciPy `csr_array` of booleans."""
        from scipy.sparse import csr_array

        return csr_array(self.matrix())

    def dual(self) -> "ConceptClass":
        """The class with points and concepts swapped."""
        return ConceptClass(self.matrix().T, self.concepts, self.points)
