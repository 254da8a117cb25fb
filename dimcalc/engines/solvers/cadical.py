"""CaDiCaL under the limits of a run."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice

import pysolvers
from pysat.solvers import Cadical195

from dimcalc.engines.limits import Limits

_SLICE_SECONDS = 0.05
_FIRST_CONFLICTS = 100
_CLAUSES_PER_CHECK = 2000


class Cadical:
    """An incremental solver. It stays usable after Stopped or Ctrl-C, and is freed with its last reference.

    >>> solver = Cadical(Limits(), [[1, 2], [-1]])
    >>> solver.solve(), solver.model(), solver.solve([-2])
    (True, [-1, 2], False)
    """

    def __init__(self, limits: Limits, clauses: Iterable[Sequence[int]] = (), *, with_proof: bool = False) -> None:
        self._limits = limits
        self._solver = Cadical195(with_proof=with_proof)
        self._conflicts = _FIRST_CONFLICTS
        self.add(clauses)

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        """Adds clauses of DIMACS literals, which must be Python integers."""
        waiting = iter(clauses)
        while batch := list(islice(waiting, _CLAUSES_PER_CHECK)):
            self._limits.check()
            for clause in batch:
                self._solver.add_clause(clause)

    def prefer(self, literals: list[int]) -> None:
        """Has every later decision on these variables try these values first."""
        self._solver.set_phases(literals)

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        """Whether the clauses have a model in which the assumptions hold. Raises Stopped if a limit comes first."""
        while True:
            # CaDiCaL cannot be interrupted and holds the GIL, so it runs in short slices, counted in conflicts.
            self._limits.check()
            started = time.perf_counter()
            self._solver.conf_budget(self._conflicts)
            # This is `solve_limited`, but for the last argument. On the main thread that would set a SIGINT handler
            # which jumps out of the solver, leaving the signal blocked and the solver certain to abort the process.
            status = pysolvers.cadical195_solve_lim(self._solver.cadical, list(assumptions), 0)
            if status:
                return status > 0
            quick = time.perf_counter() - started < _SLICE_SECONDS
            self._conflicts = 2 * self._conflicts if quick else max(self._conflicts // 2, 10)

    def model(self) -> list[int]:
        """Straight after `solve` returned True: a literal for each variable, up to the largest that it was given."""
        return pysolvers.cadical195_model(self._solver.cadical) or []

    def proof(self) -> list[str]:
        """After `solve` returned False without assumptions, and given `with_proof`: the lines of a DRAT proof."""
        lines = self._solver.get_proof()
        return lines[: lines.index("0") + 1] if "0" in lines else [*lines, "0"]
