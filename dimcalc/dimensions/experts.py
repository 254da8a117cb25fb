"""The optimal mistake bounds of prediction with expert advice."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Unpack

from dimcalc.classes.experts import Experts
from dimcalc.classes.states import volume_bound
from dimcalc.dimensions.driver import Options
from dimcalc.dimensions.littlestone import littlestone
from dimcalc.dimensions.randomized import randomized
from dimcalc.dimensions.result import Interrupted, Result
from dimcalc.engines.limits import Limits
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
            "n": self.littlestone.concept_class.n_concepts,
            "littlestone": self.littlestone.to_json(),
            "randomized": self.randomized.to_json(),
            "binomial_weights": self.binomial_weights,
        }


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
    clock, interrupted = Limits(options.get("timeout", DEFAULT_TIMEOUT)), False
    try:
        options["timeout"] = clock.seconds_left / 2
        deterministic = littlestone(concept_class, k=k, **options)
    except Interrupted as interruption:
        deterministic, interrupted = interruption.result, True
    try:
        options["timeout"] = 0 if interrupted else clock.seconds_left
        expected = randomized(concept_class, k=k, horizon=horizon, tolerance=tolerance, **options)
    except Interrupted as interruption:
        expected, interrupted = interruption.result, True
    if deterministic.stopped == "interrupt" and not expected.exact:
        expected = replace(expected, stopped="interrupt")  # It was given no time, but no limit ran out.
    result = ExpertsResult(deterministic, expected, volume_bound({deterministic.k: concept_class.n_concepts}))
    if interrupted:
        raise Interrupted(result)
    return result
