"""A class whose concepts are listed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.base import AnyClass, IndexedClass
from dimcalc.classes.labels import as_table
from dimcalc.classes.names import Names, concept_names, point_names, shown
from dimcalc.classes.sizes import MAX_ONES, check_shape, check_size
from dimcalc.classes.states import MAX_BUDGET, State
from dimcalc.classes.tables import Ones, Packed, Table, digest, first_equal
from dimcalc.errors import InputError

Budgets = Sequence[int | None] | Mapping[str, int | None] | NDArray[np.integer[Any]]

_BUDGETS = frozenset(range(MAX_BUDGET + 1))


class ConceptClass(IndexedClass):
    """A table with a row for each concept and a column for each point. Repeated rows count once.

    `table` is nested lists, bit strings, a NumPy array or a SciPy sparse matrix, with labels 0/1, -1/+1 or
    false/true. `points` and `concepts` are names, x0, x1, … and h0, h1, … unless given. `budgets` is a list, or a map
    from names; a concept that it leaves out, or gives None, takes the `k` of each question. `notes` are sentences that
    every answer repeats.

    >>> pets = ConceptClass(["011", "110", "011"], points=["cat", "dog", "eel"], budgets={"h1": 2})
    >>> pets, pets.concepts, pets.repeats, pets.state(k=1).tolist()
    (<ConceptClass of 2 concepts on 3 points>, ['h0', 'h1'], 1, [1, 2])
    """

    def __init__(
        self,
        table: Any,
        points: Iterable[Any] | Names | None = None,
        concepts: Iterable[Any] | Names | None = None,
        budgets: Budgets | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        points = None if points is None else point_names(points)
        concepts = None if concepts is None else concept_names(concepts)
        given = as_table(table, points, concepts)
        self.n_points = given.n_points
        self._points = _fitted(points, given.n_points, "point", "x")
        self._concepts = _fitted(concepts, len(given), "concept", "h")
        self.notes = tuple(notes)
        own = None if budgets is None else _budget_array(budgets, self._concepts)
        self._takes_k = None if own is None else own < 0
        if (first := first_equal(given)) is not None:
            kept = np.flatnonzero(first == np.arange(len(first)))
            self.repeats = len(first) - len(kept)
            given, self._concepts = given.take(kept), self._concepts.take(kept)
            if own is not None:
                # Of equal concepts the larger budget counts, and which is larger may depend on k.
                self._takes_k = np.isin(kept, first[own < 0])
                np.maximum.at(own, first, own.copy())
                own = own[kept]
        if own is not None and (own >= 0).any():
            self.budgets = own
        self.is_sparse = isinstance(given, Ones) and given.is_worth_keeping
        """Whether the table is held only as a list of its ones, because it is too large to hold as bits."""
        self.table: Table = given if self.is_sparse else given.packed()

    def __repr__(self) -> str:
        return f"<ConceptClass of {self.n_concepts} concepts on {self.n_points} points>"

    @property
    def n_concepts(self) -> int:
        return len(self.table)

    @property
    def points(self) -> list[str]:
        """The names of the points."""
        return list(self._points.all)

    @property
    def concepts(self) -> list[str]:
        """The names of the concepts. Equal concepts go by the name of the first."""
        return list(self._concepts.all)

    @cached_property
    def sha256(self) -> str:
        """A digest of the set of labellings. It ignores names, budgets and the order of the concepts."""
        return digest(self.table)

    def point_name(self, point: int) -> str:
        return self._points[point]

    def concept_name(self, concept: int) -> str:
        return self._concepts[concept]

    def point_index(self, name: str) -> int:
        return self._points.index(name, "point")

    def concept_index(self, name: str) -> int:
        """The concept with this name. Raises InputError if there is none."""
        return self._concepts.index(name, "concept")

    def state(self, k: int = 0) -> State:
        if self.budgets is None or self._takes_k is None:
            return np.full(self.n_concepts, k, np.int16)
        return np.where(self._takes_k, np.maximum(self.budgets, k), self.budgets)

    def listed(self) -> "ConceptClass":
        return self

    @cached_property
    def rows(self) -> NDArray[np.uint64]:
        """Bit x % 64 of rows[c, x // 64] is the label of concept c at point x. Bits past the last point are 0.

        Raises InputError for a sparse class of more than 2^31 cells.
        """
        return self.table.packed().rows

    def matrix(self) -> NDArray[np.bool_]:
        """The table, with one byte for each cell. Raises InputError for a sparse class of more than 2^31 cells."""
        return Packed(self.rows, self.n_points).matrix()

    def sparse(self) -> Any:
        """The table as a SciPy `csr_array` of booleans, with sorted indices."""
        from scipy.sparse import csr_array

        ones = self.table.listed()
        return csr_array((np.ones(len(ones.points), bool), ones.points, ones.starts), (len(ones), self.n_points))

    @cached_property
    def _holders(self) -> Ones:
        return self.table.listed().transposed()

    def column(self, point: int) -> NDArray[np.bool_]:
        if isinstance(self.table, Packed):
            return self.table.column(point)
        labels = np.zeros(self.n_concepts, bool)
        labels[self._holders.points[self._holders.starts[point] : self._holders.starts[point + 1]]] = True
        return labels

    def dual(self) -> "ConceptClass":
        """The class with points and concepts swapped."""
        self.refuse_budgets("the dual")
        return ConceptClass(self.table.transposed(), self._concepts, self._points, notes=self.notes)

    def restriction(self, points: Iterable[str | int] | str | int) -> "ConceptClass":
        """The class on some of its points, given by name or by number from 0.

        >>> ConceptClass(["011", "110", "010"]).restriction(["x0", "x1"]).to_json()
        {'points': ['x0', 'x1'], 'concepts': ['01', '11']}
        """
        places = np.array([*map(self._place, [points] if isinstance(points, str | int) else points)], np.intp)
        rows, budgets = self._written()
        names = point_names(self._points.take(places).all)
        table = self.table.restricted(places).take(rows)
        return ConceptClass(table, names, self._concepts.take(rows), budgets, self.notes)

    def union(self, other: AnyClass) -> "ConceptClass":
        """The concepts of either class. Both must have the same points, in any order."""
        other = _listed(other)
        if lone := sorted({*self.points} ^ {*other.points}):
            raise InputError(f"a union needs the same points in both classes, but only one has {shown(lone[0])}")
        (mine, my_budgets), (theirs, their_budgets) = self._written(), other._written()
        order = np.array([*map(other.point_index, self.points)], np.intp)
        top, bottom = self.table.take(mine), other.table.restricted(order).take(theirs)
        names = self._concepts.take(mine).all + other._concepts.take(theirs).all
        return ConceptClass(top.above(bottom), self._points, names, my_budgets + their_budgets, self._notes(other))

    def product(self, other: AnyClass) -> "ConceptClass":
        """Each concept of this class beside each of the other, on the points of both.

        If the classes share a point name, all names get "1." or "2." in front.
        """
        other = _listed(other)
        self.refuse_budgets("a product")
        other.refuse_budgets("a product")
        count, width = self.n_concepts * other.n_concepts, self.n_points + other.n_points
        check_shape(count, width, sparse=True)
        left, right = self.table.listed(), other.table.listed()
        check_size("ones in a product", len(left.points) * len(right) + len(right.points) * len(left), MAX_ONES)
        left, right = left.take(np.arange(count) // len(right)), right.take(np.arange(count) % len(right))
        owners, points = np.append(left.owners(), right.owners()), np.append(left.points, right.points + self.n_points)
        names = self.points + other.points
        if len({*names}) < width:
            names = [f"1.{name}" for name in self.points] + [f"2.{name}" for name in other.points]
        pairs = [f"({mine}, {theirs})" for mine in self._concepts.all for theirs in other._concepts.all]
        return ConceptClass(Ones.at(owners, points, count, width), names, pairs, notes=self._notes(other))

    def complement(self) -> "ConceptClass":
        """The complement of each concept: every label is flipped."""
        rows, budgets = self._written()
        flipped = Packed(self.rows[rows] ^ Packed.of(np.ones((1, self.n_points), bool)).rows, self.n_points)
        return ConceptClass(flipped, self._points, self._concepts.take(rows), budgets, self.notes)

    def to_json(self) -> dict[str, Any]:
        """The object of a class file that gives this class: with bit strings, or with sets if it is sparse."""
        rows, budgets = self._written()
        table, names = self.table.take(rows), concept_names(self._concepts.take(rows).all).all
        if isinstance(table, Ones):
            members = [self._points.all[point] for point in table.points.tolist()]
            key, concepts = "sets", [members[start:end] for start, end in pairwise(table.starts.tolist())]
        else:
            key, concepts = "concepts", table.bit_strings()  # type: ignore[assignment]
        named = any(name != f"h{place}" for place, name in enumerate(names))
        document = {"points": self.points, key: dict(zip(names, concepts, strict=True)) if named else concepts}
        return document if self.budgets is None else document | {"budgets": budgets}

    def _written(self) -> tuple[NDArray[np.intp], list[int | None]]:
        """Rows and budgets that give this class again. A concept with its own budget that also takes k comes twice."""
        rows = np.arange(self.n_concepts)
        if self.budgets is None or self._takes_k is None:
            return rows, [None] * self.n_concepts
        twice = rows[self._takes_k & (self.budgets >= 0)]
        budgets = [None if budget < 0 else budget for budget in self.budgets.tolist()]
        return np.append(rows, twice), budgets + [None] * len(twice)

    def _place(self, point: str | int) -> int:
        if isinstance(point, int | np.integer) and not isinstance(point, bool) and 0 <= point < self.n_points:
            return int(point)
        return self.point_index(point)  # type: ignore[arg-type]

    def _notes(self, other: "ConceptClass") -> list[str]:
        return [*dict.fromkeys(self.notes + other.notes)]


def _listed(other: object) -> ConceptClass:
    if not isinstance(other, AnyClass):
        raise InputError(f"{shown(other)} is not a class yet; dimcalc.as_class makes one")
    return other.listed()


def _fitted(names: Names | None, count: int, kind: str, prefix: str) -> Names:
    if names is None:
        return Names(range(count), prefix)
    if len(names) != count:
        raise InputError(f"there are {len(names)} {kind} names, but the table has {count} {kind}s")
    return names


def _budget_array(budgets: Any, concepts: Names) -> NDArray[np.int16]:
    """Each concept's budget, or -1 where it has none."""
    if isinstance(budgets, Mapping):
        given: Iterable[tuple[int, Any]] = [(concepts.index(str(key), "concept"), budgets[key]) for key in budgets]
    elif isinstance(budgets, str) or not isinstance(budgets, Sequence | np.ndarray) or getattr(budgets, "ndim", 1) != 1:
        raise InputError(f"budgets must be a list, or a map from the names of concepts, not {shown(budgets)}")
    elif len(budgets) != len(concepts):
        raise InputError(f"there are {len(budgets)} budgets, but the table has {len(concepts)} concepts")
    else:
        given = enumerate(budgets)
    array = np.full(len(concepts), -1, np.int16)
    for concept, budget in given:
        if budget is None:
            continue
        if isinstance(budget, bool) or not isinstance(budget, int | float | np.number) or budget not in _BUDGETS:
            raise InputError(
                f"the budget of concept {shown(concepts[concept])} is {shown(budget)}, "
                f"but a budget is a whole number from 0 to {MAX_BUDGET}, never negative"
            )
        array[concept] = budget
    return array
