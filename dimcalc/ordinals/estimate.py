"""The driver: adds rungs until the answer repeats or the time is up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from dimcalc.classes.names import shown
from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.littlestone import Littlestone
from dimcalc.dimensions.vc import Vc
from dimcalc.dimensions.vcl import Vcl
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError, Stopped
from dimcalc.ordinals.builder import Builder
from dimcalc.ordinals.derivatives import Deriver
from dimcalc.ordinals.families import built_in
from dimcalc.ordinals.gauge import Gauge
from dimcalc.ordinals.ladder import Ladder
from dimcalc.ordinals.result import MeasuredRung, OrdinalInterrupted, OrdinalResult
from dimcalc.ordinals.sizes import Build, OddSize, checked_sizes, chosen_rungs, given_rungs
from dimcalc.ordinals.verdicts import Record, rates

TIMEOUT = 60.0

_LITTLESTONE_SHARE = 0.8
_VCL_SHARE = 0.9
"""Of the time that is left. The remainder is for the exact dimensions of the rungs."""
_SIDE_SHARE = 0.1
"""The same for VCL, where the rate does not hang on it."""
_TABLE_SECONDS = 0.25, 2.0
"""For the dimensions of the rungs, which no estimate needs: each has a short turn, and the hard ones share the rest."""


def ordinal(
    family: str | Callable[[int], Any],
    *,
    sizes: Iterable[int] | None = None,
    timeout: float | None = TIMEOUT,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: Callable[[str], None] | None = None,
    announce: Callable[[str], None] | None = None,
) -> OrdinalResult:
    """Estimates the ordinal Littlestone and VCL dimensions of an infinite class, and so its universal learning rate.

    `family` is a built-in name, "file.py:function", or a function from a size to the traces of the whole class on
    that many named points. It runs in a process of its own. The sizes are chosen unless `sizes` are given. The
    definitions are those of Bousquet, Hanneke, Moran, van Handel and Yehudayoff (2021).

    >>> result = ordinal("thresholds_z", sizes=[1, 2, 4, 8, 16, 32])
    >>> result.littlestone.value, result.littlestone.status, result.rates
    ('omega+1', 'repeated', ('exponential',))
    """
    if isinstance(family, str):
        family = family if ".py" in family.lower() else built_in(family)
    elif not callable(family):
        raise InputError(f"a family is a name, 'file.py:function' or a function of the size, not {shown(family)}")
    given = None if sizes is None else checked_sizes(sizes)
    limits = Limits(timeout, memory, threads, announce and cache(announce))
    with Builder(family, limits) as build:
        return estimate(build, given, limits, progress)


def estimate(
    build: Build, sizes: Sequence[int] | None, limits: Limits, progress: Callable[[str], None] | None = None
) -> OrdinalResult:
    """The same, for a function that gives tables and keeps to the limits."""
    try:
        return _Climb(build, sizes, limits, progress).result()
    except OddSize as fault:
        try:
            result = _Climb(build, sizes, limits, progress, doubling=True).result()
        except InputError:
            raise InputError(str(fault)) from None
        return replace(result, notes=(f"Only powers of two were used as sizes, because {fault}.",))


class _Climb:
    """One ladder, and the runs on it."""

    def __init__(
        self,
        build: Build,
        sizes: Sequence[int] | None,
        limits: Limits,
        progress: Callable[[str], None] | None,
        doubling: bool = False,
    ) -> None:
        self._limits, self._progress, self._chosen = limits, progress or (lambda text: None), sizes is None
        self._ladder = ladder = Ladder(sizes[0] if sizes else 1)
        self._supply = given_rungs(ladder, build, sizes) if sizes else chosen_rungs(ladder, build, doubling)
        self._supply_stop: Stopped | None = None
        self._gauges = {kind.name: Gauge(kind, ladder, limits) for kind in (Littlestone, Vc, Vcl)}
        self._littlestone, self._vcl = Record(ladder, self._chosen), Record(ladder, self._chosen)
        self._bounds: dict[tuple[int, str], Bounds] = {}

    def result(self) -> OrdinalResult:
        """Does the work."""
        try:
            self._climb(self._littlestone, "littlestone", "littlestone", _LITTLESTONE_SHARE)
            needed = bool(self._littlestone.infinite)
            self._climb(self._vcl, "vc", "vcl", _VCL_SHARE if needed else _SIDE_SHARE, needed)
            self._measure_rungs()
        except KeyboardInterrupt:
            for record in self._littlestone, self._vcl:
                record.stopped = "interrupt"
            raise OrdinalInterrupted(replace(self._summary(), stopped="interrupt")) from None
        return self._summary()

    def _climb(self, record: Record, growth: str, rest: str, share: float, extend: bool = True) -> None:
        """Runs on each rung in turn. All given sizes are used, and chosen ones are added until the answer repeats."""
        deriver = Deriver(self._ladder, self._gauges[growth], self._gauges[rest])
        record.stopped = "timeout"  # Unless the block reaches its end.
        try:
            with self._limits.within(share * self._limits.seconds_left):
                while True:
                    top = len(record.runs) + 1
                    if top > self._ladder.top:
                        if self._chosen and record.estimate().status == "repeated":
                            break
                        if not extend or not self._add_rung():
                            break
                    self._progress(f"{rest} trees up to size {self._ladder.rungs[top].size}")
                    record.runs.append(deriver.run(top))
                # Whatever cut the Littlestone ladder short also cuts short a climb that only follows it.
                record.stopped = None if extend else self._littlestone.stopped
        except Stopped as stop:
            record.stopped = stop.reason
        except MemoryError:
            record.stopped = "memory"

    def _add_rung(self) -> bool:
        if self._supply_stop:
            raise self._supply_stop
        self._progress(f"building the rung above size {self._ladder.rungs[-1].size}")
        try:
            rung = next(self._supply, None)
        except Stopped as stop:
            self._supply_stop = stop  # A generator that has raised would seem merely to have run out.
            raise
        if rung:
            self._ladder.rungs.append(rung)
        return rung is not None

    def _measure_rungs(self) -> None:
        self._progress("measuring the rungs")
        turn, shared = _TABLE_SECONDS
        places = [(rung, name) for rung in range(1, self._ladder.top + 1) for name in self._gauges]
        try:
            for rung, name in places:
                probe = self._gauges[name].probe(rung)
                self._bounds[rung, name] = probe.bounds
                probe.bounds.narrow(*self._proved(rung, name))
                with self._limits.within(turn):
                    probe.raise_lower()
            with self._limits.within(shared):
                for rung, name in places:
                    if self._bounds[rung, name].open:
                        self._gauges[name].probe(rung).value()
        except (Stopped, MemoryError):
            pass  # The bounds proved so far are reported.

    def _proved(self, rung: int, name: str) -> tuple[int, int]:
        """Bounds on a dimension of a rung: it is at least that of any rung below, and VCL ≤ VC ≤ Littlestone."""
        names = [*self._gauges]
        larger, smaller = names[: names.index(name) + 1], names[names.index(name) :]
        concepts = self._ladder.rungs[rung].table.n_concepts
        lower, upper = min(concepts - 1, 1), concepts.bit_length() - 1
        for (place, other), bounds in self._bounds.items():
            if place <= rung and other in smaller:
                lower = max(lower, int(bounds.lower))
            if place >= rung and other in larger:
                upper = min(upper, int(bounds.upper))
        return lower, upper

    def _summary(self) -> OrdinalResult:
        rungs = tuple(
            MeasuredRung(
                rung.size,
                rung.table.n_points,
                rung.table.n_concepts,
                {name: self._proved(place, name) for name in self._gauges},
            )
            for place, rung in enumerate(self._ladder.rungs)
            if place
        )
        possible, status = rates(self._littlestone, self._vcl)
        stopped = self._littlestone.stopped or (self._vcl.stopped if self._littlestone.infinite else None)
        littlestone, vcl = self._littlestone.estimate(), self._vcl.estimate()
        stopped = None if status == "repeated" else stopped
        return OrdinalResult(littlestone, vcl, possible, status, rungs, stopped, self._limits.seconds)
