"""The optimal mistake bounds of prediction with expert advice."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Unpack

from dimcalc.certificates.documents import weighted_tree_body
from dimcalc.classes.experts import Experts
from dimcalc.classes.states import volume_bound
from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.driver import Options, solve
from dimcalc.dimensions.littlestone import littlestone
from dimcalc.dimensions.randomized import MAX_HORIZON, Randomized, _as_width
from dimcalc.dimensions.result import Interrupted, Result, Value
from dimcalc.engines.base import Engine
from dimcalc.engines.experts import ExpertsEngine
from dimcalc.engines.limits import Limits, whole_number
from dimcalc.errors import InputError

DEFAULT_TIMEOUT = 30.0


@dataclass(frozen=True)
class ExpertsResult:
    """The mistakes of the best learners, when the best expert errs at most k times."""

    littlestone: Result
    """Of a deterministic learner."""
    randomized: Result
    """Of a randomized learner, in expectation."""
    binomial_weights: int
    """The bound that the binomial-weights algorithm guarantees."""

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "littlestone": self.littlestone.to_json(),
            "randomized": self.randomized.to_json(),
            "binomial_weights": self.binomial_weights,
        }


class _ExpertsRandomized(Randomized):
    """Starts from the tree of even splits, which leaves a narrow interval where the search cannot finish."""

    _even: Fraction | None = None

    def close(self, engine: Engine[Any], bounds: Bounds, max_depth: int | None) -> str:
        if not isinstance(engine, ExpertsEngine) or max_depth is not None:
            return super().close(engine, bounds, max_depth)
        self._even = engine.even_value(self.state, self.horizon)
        bounds.narrow(lower=self._even)
        if bounds.upper - bounds.lower > (self._tolerance or 0):
            value = engine.randomized(self.state, self.horizon)
            self._solved = True
            bounds.narrow(value, value)
        return "tolerance"

    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        if isinstance(engine, ExpertsEngine) and lower == self._even:
            return weighted_tree_body(self.concept_class, engine.even_tree(self.state, self.horizon))
        return super().witness(engine, lower)


def experts(
    n: int,
    *,
    k: int = 0,
    horizon: int | None = None,
    tolerance: Fraction | float | str | None = None,
    **options: Unpack[Options],
) -> ExpertsResult:
    """The optimal mistake bounds with n experts, of whom the best errs at most `k` times.

    They are the k-Littlestone dimension and RL of `Experts(n)` (Filmus, Hanneke, Mehalel and Moran, 2023). `horizon`
    and `tolerance` apply to RL. One `timeout` covers both bounds, and is 30 seconds unless given; None lifts it.

    >>> bounds = experts(3, k=2)
    >>> bounds.littlestone.value, bounds.randomized.value, bounds.binomial_weights
    (5, Fraction(857, 256), 6)
    """
    if options.get("dual"):
        raise InputError("the bounds for experts have no dual; ask for a dimension of the dual of experts(n)")
    concept_class = Experts(n)
    parameters = {
        "horizon": None if horizon is None else whole_number("horizon", horizon, most=MAX_HORIZON),
        "tolerance": _as_width(tolerance),
    }
    clock, interrupted = Limits(options.get("timeout", DEFAULT_TIMEOUT)), False
    try:
        options["timeout"] = clock.seconds_left / 2
        deterministic = littlestone(concept_class, k=k, **options)
    except Interrupted as interruption:
        deterministic, interrupted = interruption.result, True
    try:
        options["timeout"] = 0 if interrupted else clock.seconds_left
        depth = deterministic.lower if horizon is None else min(deterministic.lower, horizon)
        expected = solve(_ExpertsRandomized, concept_class, k, (Fraction(depth, 2), None), parameters, **options)
    except Interrupted as interruption:
        expected, interrupted = interruption.result, True
    result = ExpertsResult(deterministic, expected, volume_bound({deterministic.k: concept_class.n_concepts}))
    if interrupted:
        raise Interrupted(result)
    return result
