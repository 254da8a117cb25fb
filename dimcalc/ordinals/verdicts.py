"""Turns runs on ever longer ladders into an estimate with a status, and two estimates into a rate."""

from collections.abc import Sequence
from itertools import takewhile

from dimcalc.ordinals.derivatives import Run
from dimcalc.ordinals.ladder import Ladder
from dimcalc.ordinals.result import RATES, Estimate, Status

# Smaller rungs cost next to nothing, and many classes still pass for others on them: intervals of length at most 50
# for all intervals, or sets of at most 10 points for all sets. So a chosen ladder must reach so many concepts,
# or so many points.
_AMPLE = 2**14, 2**11
_AMPLE_FOR_A_TREE = 2**16, 4000
# The user may know that a given ladder is high enough, so far less is asked of it.
_LEAST = 16, 16
_LEAST_FOR_A_TREE = 2**8, 2**12


class Record:
    """The finished runs for one kind of tree. `chosen` says whether the sizes were left to the driver."""

    def __init__(self, ladder: Ladder, chosen: bool) -> None:
        self._ladder, self._chosen = ladder, chosen
        self.runs: list[Run] = []
        self.stopped: str | None = None
        """Why the next run was not finished, if a limit was the cause."""

    @property
    def infinite(self) -> bool | None:
        """Whether the latest run suggests an infinite tree."""
        return self.runs[-1].infinite if self.runs else None

    def estimate(self) -> Estimate:
        """The value of the latest run, and how far it can be trusted."""
        if not self.runs:
            return Estimate(None, "inconclusive", self.stopped or "short", (), ())
        last = self.runs[-1]
        if last.value is None:
            return Estimate(None, "inconclusive", self.stopped or last.reason, (), last.derivatives)
        streak = [*takewhile(lambda run: run.value == last.value, reversed(self.runs))][::-1]
        doubt = last.reason or self._doubt(streak)
        sizes = tuple(self._ladder.rungs[run.top].size for run in streak)
        status: Status = "tentative" if doubt else "repeated"
        return Estimate(last.value, status, doubt and (self.stopped or doubt), sizes, last.derivatives)

    def tree_status(self) -> Status:
        """The status of `infinite`, which may be firm while the ordinal is still unsettled."""
        if self.infinite is None:
            return "inconclusive"
        if self.runs[-1].value is not None:
            return self.estimate().status
        streak = [*takewhile(lambda run: run.infinite is False, reversed(self.runs))][::-1]
        return "tentative" if self._doubt(streak) else "repeated"

    def _doubt(self, streak: Sequence[Run]) -> str | None:
        """Why runs that agree are not yet enough."""
        first, last = (self._ladder.rungs[run.top] for run in (streak[0], streak[-1]))
        concepts, points = last.table.n_concepts, last.table.n_points
        if last.size < 1.9 * first.size and concepts < 4 * first.table.n_concepts:
            return "unrepeated"
        plain, for_a_tree = (_AMPLE, _AMPLE_FOR_A_TREE) if self._chosen else (_LEAST, _LEAST_FOR_A_TREE)
        enough_concepts, enough_points = for_a_tree if streak[-1].infinite else plain
        return "small" if concepts < enough_concepts and points < enough_points else None


def rates(littlestone: Record, vcl: Record) -> tuple[tuple[str, ...], Status]:
    """The rates that the estimates leave possible, and the weakest status among the estimates that decide it."""
    exponential, linear, slow = RATES
    match littlestone.infinite, vcl.infinite:
        case False, False | None:
            return (exponential,), littlestone.tree_status()
        case True, False | True:
            repeated = littlestone.tree_status() == vcl.tree_status() == "repeated"
            return (slow if vcl.infinite else linear,), "repeated" if repeated else "tentative"
        case None, True:
            return (slow,), "tentative"
        case True, None:
            return (linear, slow), "inconclusive"
        case None, False:
            return (exponential, linear), "inconclusive"
    # Neither is known, or they contradict each other: an infinite VCL tree holds an infinite Littlestone tree.
    return RATES, "inconclusive"
