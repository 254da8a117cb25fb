"""Every dimension of one class, within one time limit."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dimcalc.classes.base import AnyClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.states import MAX_BUDGET
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.driver import solve
from dimcalc.dimensions.inequalities import propagate
from dimcalc.dimensions.result import Interrupted, Result, Value
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError, Stopped, whole_number

DEFAULT_TIMEOUT = 25.0

_GLANCE_SECONDS = 0.5
_GLANCE_SHARE = 1 / 40
_LISTING_SHARE = 1 / 4
_WORTH_RETRYING = 1.5
"""A second try starts afresh, so it must be this many times as long as the first."""


@dataclass(frozen=True, eq=False)
class Report(Mapping[str, Result]):
    """The results, each under its command's name."""

    results: dict[str, Result]
    left_out: dict[str, str]
    """Why each of the other dimensions has no result."""

    def __getitem__(self, name: str) -> Result:
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        unknown = {"value": None, "lower": None, "upper": None, "exact": False, "stopped": None}
        return {
            name: self[name].to_json() if name in self else {"dimension": name, **unknown, "error": self.left_out[name]}
            for name in catalogue.NAMES
        }


def report(
    source: Any,
    *,
    k: int = 0,
    dual: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: Callable[[str, Value, Value], None] | None = None,
    announce: Callable[[str], None] | None = None,
) -> Report:
    """Every dimension of a class. They share the `timeout`, and pass bounds to one another by the known inequalities.

    `k` goes to the two dimensions that take budgets. `progress` is called with a name and its bounds.

    >>> found = report(["000", "001", "011", "111"])
    >>> found["littlestone"].value, found["eluder"].value
    (2, 3)
    """
    given, k = as_class(source), whole_number("k", k, most=MAX_BUDGET)
    limits = Limits(timeout, memory, threads)
    if dual:
        given.refuse_budgets("the dual", k)
    options = {"dual": dual, "threads": threads, "memory": memory, "announce": announce}
    table = _Table(given, k, limits, options, progress)
    try:
        table.fill()
    except KeyboardInterrupt:
        raise Interrupted(table.report(interrupted=True)) from None
    return table.report()


class _Table:
    """The rows so far."""

    def __init__(
        self,
        concept_class: AnyClass,
        k: int,
        limits: Limits,
        options: dict[str, Any],
        progress: Callable[[str, Value, Value], None] | None,
    ) -> None:
        self._class, self._k, self._limits, self._options, self._progress = concept_class, k, limits, options, progress
        self._has_budgets = concept_class.has_budgets(k)
        self._results: dict[str, Result] = {}
        self._bounds: dict[str, Bounds] = {}
        self._left_out: dict[str, str] = {}
        self._not_listed = "the formula's models were not listed within the limits"

    def fill(self) -> None:
        """A glance at each dimension settles the easy ones. The others then take even shares of the time left."""
        if isinstance(self._class, FormulaClass):
            self._list_models(self._class)
        if self._options["dual"]:
            if isinstance(self._class, FormulaClass):
                raise InputError(f"the dual needs a table, but {self._not_listed}")
            self._class.listed().dual()  # Whatever is wrong with it is wrong for every row.
        glance = min(_GLANCE_SECONDS, self._limits.seconds_left * _GLANCE_SHARE)
        for name in catalogue.NAMES:
            self._measure(name, glance)
        given = dict.fromkeys(self._results, glance)
        before = None
        while before != (before := dict(given)):
            for place, name in enumerate(names := [*given]):
                # One that ends early leaves its time to those after it.
                share = self._limits.seconds_left / max(1, sum(map(self._is_worth_more_time, names[place:])))
                if self._is_worth_more_time(name) and share > _WORTH_RETRYING * given[name]:
                    given[name] = share
                    self._measure(name, share)

    def report(self, *, interrupted: bool = False) -> Report:
        """The rows, each with the best bounds that any has given it."""
        for name in catalogue.NAMES:
            if name not in self._results and name not in self._left_out:
                self._measure(name, 0)
        for name, result in self._results.items():
            if (result.lower, result.upper) != (self._bounds[name].lower, self._bounds[name].upper):
                self._measure(name, 0)
            if not self._results[name].exact:
                self._results[name] = replace(
                    self._results[name], stopped="interrupt" if interrupted else result.stopped
                )
        return Report(self._results, self._left_out)

    def _is_worth_more_time(self, name: str) -> bool:
        return self._bounds[name].open and self._results[name].stopped == "timeout"

    def _list_models(self, formula: FormulaClass) -> None:
        try:
            with self._limits.within(self._limits.seconds_left * _LISTING_SHARE):
                self._class = formula.listed(self._limits.check)
        except InputError as error:
            self._not_listed = str(error)
        except Stopped:
            pass  # Three dimensions can still be had from the formula itself.

    def _measure(self, name: str, seconds: float) -> None:
        kind, before, bounds = catalogue.definition(name), self._results.get(name), self._bounds.get(name)
        if isinstance(self._class, FormulaClass) and (
            self._options["dual"] or not isinstance(self._class, kind.unlisted)
        ):
            self._left_out[name] = self._not_listed
            return
        try:
            result = solve(
                kind,
                self._class,
                self._k * kind.takes_budgets,
                (bounds.lower, bounds.upper) if bounds else (None, None),
                timeout=min(seconds, self._limits.seconds_left),
                progress=self._progress and partial(self._progress, name),
                **self._options,
            )
        except InputError as error:
            self._left_out[name] = str(error)
        except Interrupted as interruption:
            self._record(interruption.result, before)
            raise
        else:
            self._record(result, before)

    def _record(self, result: Result, before: Result | None) -> None:
        self._results[result.dimension] = replace(result, seconds=result.seconds + (before.seconds if before else 0))
        self._bounds[result.dimension] = Bounds(result.lower, result.upper)
        propagate(self._bounds, budgets=self._has_budgets)
