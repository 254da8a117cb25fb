"""A formula whose models are classes: it has a variable for each labelling of the points, true if that is a concept."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations, groupby, product

from dimcalc.encodings.cnf import Cnf
from dimcalc.engines.limits import Limits
from dimcalc.synthesis.conditions import Condition, Quantity

Cube = tuple[int, int]
"""The labellings that give some points fixed labels: those points, and those of them with label 1, as sets of bits."""

_WHOLE: Cube = 0, 0
_COMPARED_LABELLINGS = 64
_STATED = ("vc", "vcl", "littlestone", "teaching", "recursive-teaching", "star", "threshold", "eluder")


def can_state(condition: Condition) -> bool:
    """Whether the formula can say that the condition holds."""
    return all(quantity.dimension in _STATED and not quantity.options for quantity in condition.quantities)


class ClassFormula:
    """The non-empty classes of at most `most` concepts. Labelling c has the variable c + 1.

    Each dimension is built from gates that say what a cube holds, and each gate is made when it is first needed.
    """

    def __init__(self, points: int, most: int, rounds: int, limits: Limits) -> None:
        self._points, self._most, self._rounds, self._limits = points, most, rounds, limits
        self.is_complete = True
        """False if it leaves out the classes whose recursive teaching takes more than `rounds` rounds."""
        self.cnf = Cnf(2**points)
        self.members = range(1, 2**points + 1)
        self._true = self._variable()
        self._gates: dict[frozenset[int], int] = {}
        self._shatters = cache(self._shatters_tree)
        self._eludes = cache(self._eludes_for)
        self._descends = cache(self._has_staircase)
        self._grows = cache(self._has_vcl_tree)
        self._at_least = cache(self._reaches)
        self._at_most = cache(self._stays_within)
        self._holds = self._counter([*self.members])
        self.cnf.clauses += [self._true], [*self.members]
        self.limit_concepts(most)

    def limit_concepts(self, most: int) -> None:
        """Requires at most this many concepts."""
        self.cnf.at_least(len(self.members) - most, [-member for member in self.members], "labellings are left out")

    def require(self, condition: Condition) -> None:
        """Requires a condition that `can_state` allows."""
        self.cnf.clauses.append([self._satisfied(condition, {})])

    def break_symmetry(self, flips: bool) -> None:
        """Requires that no swap of two points, and no flip of labels, gives a class that comes earlier.

        Of any symmetric classes the earliest passes, so no class is lost but for one like it.
        """
        swaps = [0, *(1 << x | 1 << y for x, y in combinations(range(self._points), 2))]
        for swap in swaps:
            # Without a swap any flip is tried, and with one the flip of just the swapped points.
            for flip in ((0, swap) if swap else range(len(self.members))) if flips else [0]:
                equal = self._true
                for row in range(min(len(self.members), _COMPARED_LABELLINGS)):
                    image = row ^ flip ^ swap * (row & swap not in (0, swap))
                    if image > row:  # Otherwise the pair has been compared, as each of these maps undoes itself.
                        here, there, earlier, equal = row + 1, image + 1, equal, self._variable()
                        self.cnf.clauses += [-earlier, here, -there], [-earlier, here, equal], [-earlier, -there, equal]

    def _satisfied(self, condition: Condition, fixed: dict[Quantity, int]) -> int:
        """Implies the condition, by cases on the values of its quantities, and on runs of values of the last."""
        quantity, *later = condition.quantities[len(fixed) :]
        values, name = range(self._points + 1), quantity.dimension
        if later:
            cases = [(value, value, self._satisfied(condition, fixed | {quantity: value})) for value in values]
        else:
            runs = groupby(values, lambda value: condition.holds(fixed | {quantity: value}))
            cases = [(run[0], run[-1], self._true) for run in ([*run] for holds, run in runs if holds)]
        self._limits.check()
        return self._any(
            self._all([rest, self._at_least(name, least), self._at_most(name, most)])
            for least, most, rest in cases
            if rest != -self._true
        )

    def _reaches(self, name: str, value: int) -> int:
        """Implies that the dimension is at least the value, and but for recursive teaching is implied by it."""
        if not 0 < value <= self._points:
            return self._true if value <= 0 else -self._true
        match name:
            case "littlestone":
                return self._shatters(_WHOLE, value)
            case "eluder":
                return self._eludes(_WHOLE, value)
            case "threshold":
                return self._any(self._descends(cube) for cube in self._cubes(value) if cube[0] == cube[1])
            case "vcl":
                return self._grows(_WHOLE, value, 1)
            case "vc":
                return self._grows(_WHOLE, 1, value)
            case "star":
                return self._any(
                    self._all(self._holds((fixed, ones ^ flip), 1) for flip in [0, *self._bits(fixed)])
                    for fixed, ones in self._cubes(value)
                )
            case "teaching":
                return self._any(self._untaught([*self.members], value - 1))
            case _:  # Some subclass has no concept that is easy to teach within it.
                subclass = [self._variable() for _ in self.members]
                hard = self._untaught(subclass, value - 1)
                self.cnf.clauses += ([-part, member] for part, member in zip(subclass, self.members, strict=True))
                self.cnf.clauses += ([-part, is_hard] for part, is_hard in zip(subclass, hard, strict=True))
                return self._any(subclass)

    def _stays_within(self, name: str, value: int) -> int:
        """Implies that the dimension is at most the value."""
        if name != "recursive-teaching":
            return -self._at_least(name, value + 1)
        if value >= self._most.bit_length() - 1:  # Each label can halve the concepts.
            return self._true
        # Each round removes all that are easy, and so some concept.
        left = [*self.members]
        self.is_complete = self._rounds >= self._most
        for _ in range(min(self._rounds, self._most)):
            left = self._untaught(left, value)
        return -self._any(left)

    def _untaught(self, members: list[int], size: int) -> list[int]:
        """For each labelling, whether it is a member that no `size` points tell from all other members."""
        holds = self._counter(members)
        sets = [sum(points) for points in combinations(self._bits(len(members) - 1), size)]
        return [
            self._all([member, *(holds((points, row & points), 2) for points in sets)])
            for row, member in enumerate(members)
        ]

    def _counter(self, members: list[int]) -> Callable[[Cube, int], int]:
        """Gives whether a cube holds at least 1, or at least 2, of these members."""

        @cache
        def holds(cube: Cube, count: int) -> int:
            for halves in self._splits(cube, 1):
                both = [self._all(holds(half, 1) for half in halves)] if count == 2 else []
                return self._any([*both, *(holds(half, count) for half in halves)])
            return members[cube[1]] if count == 1 else -self._true

        return holds

    def _shatters_tree(self, cube: Cube, depth: int) -> int:
        if depth <= 1:
            return self._holds(cube, depth + 1)
        return self._any(self._all(self._shatters(half, depth - 1) for half in s) for s in self._splits(cube, 1))

    def _has_vcl_tree(self, cube: Cube, depth: int, width: int) -> int:
        if depth == 0:
            return self._holds(cube, 1)
        splits = self._splits(cube, width)
        return self._any(self._all(self._grows(cell, depth - 1, width + 1) for cell in cells) for cells in splits)

    def _eludes_for(self, cube: Cube, length: int) -> int:
        if length <= 1:
            return self._holds(cube, length + 1)
        return self._any(
            self._all([self._eludes(kept, length - 1), self._holds(ruled_out, 1)])
            for halves in self._splits(cube, 1)
            for kept, ruled_out in (halves, halves[::-1])
        )

    def _has_staircase(self, cube: Cube) -> int:
        """Whether the cube holds a concept, and still does as its ones turn to 0 in some order, down to the last."""
        fixed, ones = cube
        if not ones:
            return self._true
        lower = self._any(self._descends((fixed, ones ^ point)) for point in self._bits(ones))
        return self._all([self._holds(cube, 1), lower])

    def _splits(self, cube: Cube, width: int) -> Iterator[list[Cube]]:
        """For each set of `width` free points, the cubes that their labellings make."""
        fixed, ones = cube
        for points in combinations(self._bits(~fixed), width):
            yield [(fixed | sum(points), ones | sum(labels)) for labels in product(*((0, point) for point in points))]

    def _cubes(self, width: int) -> Iterator[Cube]:
        return (cube for cubes in self._splits(_WHOLE, width) for cube in cubes)

    def _bits(self, points: int) -> list[int]:
        return [1 << point for point in range(self._points) if points >> point & 1]

    def _all(self, literals: Iterable[int]) -> int:
        parts = frozenset(literals) - {self._true}
        if -self._true in parts or len(parts) <= 1:
            return -self._true if -self._true in parts else next(iter(parts), self._true)
        if parts not in self._gates:
            gate = self._gates[parts] = self._variable()
            self.cnf.clauses += [[gate, *(-part for part in parts)], *([-gate, part] for part in parts)]
        return self._gates[parts]

    def _any(self, literals: Iterable[int]) -> int:
        return -self._all(-literal for literal in literals)

    def _variable(self) -> int:
        self._limits.check()
        self.cnf.n_variables += 1
        return self.cnf.n_variables
