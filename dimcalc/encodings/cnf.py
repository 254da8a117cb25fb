"""A formula under construction, which knows what its variables mean."""

from collections.abc import Callable, Iterator, Sequence


class Cnf:
    """Clauses of DIMACS literals, and for a question of optimisation the weights of the variables to maximise."""

    def __init__(self, n_variables: int = 0) -> None:
        self.n_variables = n_variables
        self.clauses: list[list[int]] = []
        self.objective: dict[int, int] = {}
        self.objective_unit = 1.0
        """What a weight of 1 is worth."""
        self._blocks: list[tuple[range, Callable[[int], str]]] = []

    def variables(self, count: int, meaning: Callable[[int], str]) -> range:
        """New variables. `meaning(i)` describes the one at place i, and is called only for an export."""
        block = range(self.n_variables + 1, self.n_variables + count + 1)
        self.n_variables += count
        self._blocks.append((block, meaning))
        return block

    def meanings(self) -> Iterator[tuple[int, str]]:
        """Each variable made by `variables`, with its meaning."""
        return ((variable, meaning(place)) for block, meaning in self._blocks for place, variable in enumerate(block))

    def at_least(self, count: int, literals: Sequence[int], name: str, unless: Sequence[int] = ()) -> None:
        """Requires `count` of the literals, or one of `unless`. A literal that is listed twice counts twice.

        A sequential counter: "j of the first i hold" needs j - 1 of the first i - 1, and either the i-th or one more.

        >>> cnf = Cnf(2)
        >>> cnf.at_least(1, [1, 2], "x")
        >>> cnf.clauses
        [[-3, 1], [-4, 2, 3], [4]]
        """
        if count > len(literals):
            self.clauses.append([*unless])
        elif count == len(literals):
            self.clauses += ([*unless, literal] for literal in literals)
        elif count > 0:
            before: dict[int, int] = {}
            for i, literal in enumerate(literals, 1):
                # With fewer, the literals that are left could not make up the count.
                now = self._tallies(range(max(1, count - len(literals) + i), min(i, count) + 1), i, name)
                for j, tally in now.items():
                    self.clauses.append([-tally, literal, before[j]] if j < i else [-tally, literal])
                    if j > 1:
                        self.clauses.append([-tally, before[j - 1]])
                before = now
            self.clauses.append([*unless, before[count]])

    def _tallies(self, counts: range, first: int, name: str) -> dict[int, int]:
        block = self.variables(len(counts), lambda place: f"at least {counts[place]} of the first {first} {name}")
        return dict(zip(counts, block, strict=True))
