"""The randomized Littlestone dimension."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil
from typing import Any, Unpack

from dimcalc.certificates.documents import Claim, weighted_tree_body
from dimcalc.certificates.tree import Tree
from dimcalc.classes.base import AnyClass, IndexedClass
from dimcalc.classes.experts import Experts
from dimcalc.classes.states import MAX_HORIZON, census, horizon_gap, randomized_bound
from dimcalc.dimensions.dimension import Bounds, Dimension
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.littlestone import Littlestone
from dimcalc.dimensions.result import Result, Value
from dimcalc.engines.base import Engine
from dimcalc.errors import InputError, whole_number

_FINITE_TREES_TOLERANCE = Fraction(1, 100)
_FIRST_TURN_SECONDS = 0.25
_STEP = Fraction(1, 64)
_HORIZON_SHARE = 1 / 10
"""Of a long search for RL itself, the share spent on horizons, so that stopping it leaves a useful interval."""
_EXPERTS_LITTLESTONE_SECONDS = 0.5
"""L / 2 is only a fallback there, so it must not hold up the better bounds."""


class Randomized(Dimension):
    """Bounds RL by L / 2 ≤ RL ≤ L, then by growing horizons, and ends with the search for the value itself."""

    name = "randomized"
    title = "Randomized Littlestone dimension"
    meaning = "The best randomized online learner expects {value} mistakes in the worst case; none can promise fewer."
    engines = ("search", "cpsat")
    unlisted = (IndexedClass,)
    takes_budgets = True

    def __init__(
        self, concept_class: AnyClass, k: int = 0, horizon: int | None = None, tolerance: Fraction | None = None
    ) -> None:
        super().__init__(concept_class, k)
        self.horizon, self._tolerance = horizon, tolerance
        self._counts = census(self.state)
        self._littlestone = Bounds(*Littlestone(concept_class, k).first_bounds())
        self._next_horizon = 0
        self._trees: dict[Value, Callable[[Any], Tree]] = {}
        """For each lower bound that no horizon gave, how an engine builds its tree."""
        self._intervals: dict[Value, tuple[int, int]] = {}
        """For each upper bound that a horizon gave, the bound on L that went into it, and that horizon."""

    def first_bounds(self) -> tuple[Value, Value]:
        if self._littlestone.upper <= 0:
            return Fraction(self._littlestone.upper), Fraction(self._littlestone.upper)
        depth = self._littlestone.lower if self.horizon is None else min(self._littlestone.lower, self.horizon)
        return Fraction(depth, 2), randomized_bound(self._counts, self.horizon)

    def reaches(self, engine: Engine[Any], depth: int) -> bool:
        """Whether RL at this horizon is as large as it could be: half the horizon."""
        return engine.has_littlestone_tree(self.state, depth)

    def close(self, engine: Engine[Any], bounds: Bounds, max_depth: int | None) -> str:
        deepest = min((depth for depth in (self.horizon, max_depth) if depth is not None), default=None)
        self._close_littlestone(engine, bounds, deepest)
        tolerance = self._tolerance
        if tolerance is None and engine.name == "cpsat" and any(self._counts) and self.horizon is None:
            tolerance = _FINITE_TREES_TOLERANCE
        if tolerance or max_depth is not None or engine.name == "cpsat":
            return self._grow_horizon(engine, bounds, deepest, tolerance or 0)
        seconds = _FIRST_TURN_SECONDS
        while bounds.open:
            with engine.limits.within(seconds):
                if seconds > _FIRST_TURN_SECONDS:
                    self._press_down(engine, bounds)
                self._solve(engine, bounds)
            seconds *= 2
            with engine.limits.within(seconds * _HORIZON_SHARE):
                self._grow_horizon(engine, bounds, deepest, 0)
        return "max-depth"

    def _close_littlestone(self, engine: Engine[Any], bounds: Bounds, deepest: int | None) -> None:
        def follow(lower: Value, upper: Value) -> None:
            bounds.narrow(Fraction(lower if deepest is None else min(lower, deepest), 2), Fraction(upper))

        self._littlestone.progress = follow
        super().close(engine, self._littlestone, deepest)
        self._next_horizon = int(self._littlestone.lower)

    def _press_down(self, engine: Engine[Any], bounds: Bounds) -> None:
        """Lowers the upper bound step by step. The search for the value would have done that work anyway."""
        while (bound := (ceil(bounds.upper / _STEP) - 1) * _STEP) > bounds.lower:
            if not engine.randomized_at_most(self.state, bound, self.horizon):
                return
            bounds.narrow(upper=bound)

    def _solve(self, engine: Engine[Any], bounds: Bounds) -> None:
        value = engine.randomized(self.state, self.horizon)
        self._trees[value] = lambda engine: engine.randomized_tree(self.state, self.horizon)
        bounds.narrow(value, value)

    def _grow_horizon(self, engine: Engine[Any], bounds: Bounds, deepest: int | None, tolerance: Value) -> str:
        last = self.horizon
        if not any(self._counts):  # Without budgets each question removes a concept, and no point is asked twice.
            enough = min(self._counts[0] - 1, self.concept_class.n_points)
            last = enough if last is None else min(last, enough)
        while bounds.upper - bounds.lower > tolerance:
            engine.limits.check()
            horizon = self._next_horizon if deepest is None else min(self._next_horizon, deepest)
            complete = horizon <= self._littlestone.lower
            upper = value = Fraction(horizon, 2) if complete else engine.randomized(self.state, horizon)
            if last is None or horizon < last:
                upper += horizon_gap(self._counts, self._littlestone.upper, horizon)
                if upper < bounds.upper:
                    self._intervals[upper] = int(self._littlestone.upper), horizon
            bounds.narrow(value, upper)
            if horizon == deepest and bounds.upper - bounds.lower > tolerance:
                return "max-depth"
            self._next_horizon += 1
        return "tolerance"

    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        return weighted_tree_body(self.concept_class, self._tree(engine, lower))

    def _tree(self, engine: Engine[Any], lower: Value) -> Tree:
        if lower <= 0:
            return None
        if lower in self._trees:
            return self._trees[lower](engine)
        horizon = ceil(2 * lower)
        if self.reaches(engine, horizon):
            return engine.littlestone_tree(self.state, horizon)
        while engine.randomized(self.state, horizon) < lower:
            horizon += 1
        return engine.randomized_tree(self.state, horizon)

    def proof(self, engine: Engine[Any], claim: Claim) -> dict[str, Any]:
        from dimcalc.engines.refutations import refute_interval

        if claim.bound in self._intervals:
            return refute_interval(engine, self.state, claim, *self._intervals[claim.bound])
        return super().proof(engine, claim)


class _RandomizedOfExperts(Randomized):
    """Starts from the tree of even splits, which leaves a narrow interval where the search cannot finish."""

    def close(self, engine: Engine[Any], bounds: Bounds, max_depth: int | None) -> str:
        from dimcalc.engines.experts import ExpertsEngine

        if max_depth is not None or not isinstance(engine, ExpertsEngine):
            return super().close(engine, bounds, max_depth)
        with engine.limits.within(_EXPERTS_LITTLESTONE_SECONDS):
            self._close_littlestone(engine, bounds, self.horizon)
        even = engine.even_value(self.state, self.horizon)
        self._trees[even] = lambda engine: engine.even_tree(self.state, self.horizon)
        bounds.narrow(lower=even)
        if bounds.upper - bounds.lower > (self._tolerance or 0):
            self._solve(engine, bounds)
        return "tolerance"


def randomized(
    source: Any,
    *,
    k: int = 0,
    horizon: int | None = None,
    tolerance: Fraction | float | str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Half the largest expected branch length of a shattered tree, as an exact fraction.

    It is the optimal expected mistake bound of a randomized online learner (Filmus, Hanneke, Mehalel and Moran,
    2023). `horizon` asks for the value over that many rounds. `tolerance` and `max_depth` stop early, with an interval.

    >>> randomized(["0", "1"], k=1).value
    Fraction(7, 4)
    >>> randomized(["0", "1"], k=1, horizon=4).value
    Fraction(13, 8)
    """
    if horizon is not None:
        horizon = whole_number("horizon", horizon, most=MAX_HORIZON)
    kind = _RandomizedOfExperts if isinstance(source, Experts) else Randomized
    return solve(kind, source, k, parameters={"horizon": horizon, "tolerance": _as_width(tolerance)}, **options)


def _as_width(tolerance: Fraction | float | str | None) -> Fraction | None:
    if tolerance is None:
        return None
    try:
        if (width := Fraction(str(tolerance))) > 0:
            return width
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"tolerance must be a positive number, such as 0.01 or 1/100, not {tolerance!r}")
