"""What the companion dimensions share: each has a search of its own, on the class as sets of bits."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from dimcalc.classes.base import AnyClass
from dimcalc.classes.bitsets import as_bitset
from dimcalc.classes.reductions import distinct_points
from dimcalc.classes.sizes import check_size
from dimcalc.dimensions.dimension import Bounds, Dimension
from dimcalc.dimensions.result import Value
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits

MAX_CELLS = 2**28


class Companion(Dimension):
    """Within the search, points are numbered by their place in `points`."""

    engines = ("search",)
    sees_complements: ClassVar[bool] = False
    """Whether flipping a point's labels can change the dimension. If so, opposite and constant points stay."""

    def __init__(self, concept_class: AnyClass, k: int = 0) -> None:
        super().__init__(concept_class, k)
        self.listed = concept_class.listed()
        check_size(f"cells for {self.name}", self.listed.n_concepts * self.listed.n_points, MAX_CELLS)
        self.everyone = (1 << self.listed.n_concepts) - 1
        self.shown = 0
        """The lower bound for which the search holds a witness."""

    @abstractmethod
    def search(self, limits: Limits, bounds: Bounds) -> Iterator[None]:
        """Narrows the bounds until they meet, and yields whenever it has. It may be abandoned at any yield."""

    @abstractmethod
    def body(self, lower: int) -> dict[str, Any]:
        """The body of a witness for a lower bound from 1 to `shown`."""

    def first_bounds(self) -> tuple[Value, Value]:
        """Two concepts differ somewhere, and each point that counts has its own concept besides the centre."""
        others = self.listed.n_concepts - 1
        return min(others, 1), min(others, self.listed.n_points)

    def close(self, engine: Engine[Any], bounds: Bounds, max_depth: int | None) -> str:
        steps = self.search(engine.limits, bounds)
        while bounds.open and (max_depth is None or bounds.lower < max_depth):
            engine.limits.check()
            next(steps)
        return super().close(engine, bounds, max_depth)

    def reaches(self, engine: Engine[Any], depth: int) -> bool:
        bounds = Bounds(depth - 1, depth)
        self.close(engine, bounds, None)
        return bounds.lower >= depth

    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        if lower > self.shown:  # The bound came from counting, or from another dimension.
            self.reaches(engine, int(lower))
        return self.body(int(lower)) if lower > 0 else {}

    @cached_property
    def points(self) -> list[int]:
        """One point of each group that the concepts label alike."""
        return distinct_points(self.listed, opposites=not self.sees_complements, constants=self.sees_complements)

    @cached_property
    def columns(self) -> list[int]:
        """For each point, the concepts that are 1 there."""
        return [*map(as_bitset, self.listed.table.packed().transposed().rows[self.points])]

    @cached_property
    def packed(self) -> Any:
        """For each concept, the words of its labels."""
        return self.listed.table.packed().restricted(np.array(self.points, np.intp)).rows

    @cached_property
    def rows(self) -> list[int]:
        """For each concept, the points at which it is 1."""
        return [*map(as_bitset, self.packed)]

    def agreeing(self, concept: int, point: int) -> int:
        """The concepts that label the point as this one does."""
        column = self.columns[point]
        return column if column >> concept & 1 else column ^ self.everyone

    def point_names(self, points: Iterable[int]) -> list[str]:
        """The user's names for points."""
        return [self.listed.point_name(self.points[point]) for point in points]

    def concept_names(self, concepts: Iterable[int]) -> list[str]:
        """The user's names for concepts."""
        return [*map(self.listed.concept_name, concepts)]
