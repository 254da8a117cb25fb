"""What a dimension's function returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from dimcalc.certificates.documents import Proof, Witness, written
from dimcalc.classes.base import AnyClass
from dimcalc.version import __version__

Value = int | Fraction

_MAX_JSON_INTEGER = 2**64


@dataclass(frozen=True, eq=False)
class Result:
    """Proved bounds on one dimension of a class. The answer is exact when they meet."""

    dimension: str
    lower: Value
    upper: Value
    stopped: str | None
    """Why the bounds did not meet: "max-depth", "tolerance", "timeout", "memory" or "interrupt"."""
    engine: str
    seconds: float
    k: int
    horizon: int | None
    dual: bool
    concept_class: AnyClass = field(repr=False)
    """The class that was measured: the dual, if that was asked for."""
    build_witness: Callable[[float | None], Witness] = field(repr=False)
    """Builds the witness within the given seconds, or raises Stopped."""
    build_proof: Callable[[float | None], Proof] = field(repr=False)
    """Builds the proof within the given seconds, or raises Stopped."""

    @property
    def exact(self) -> bool:
        """Whether the bounds meet."""
        return self.lower == self.upper

    @property
    def value(self) -> Value | None:
        """The dimension, or None if the bounds do not meet."""
        return self.lower if self.exact else None

    @cached_property
    def witness(self) -> Witness:
        """A witness of `lower`, built when it is first read."""
        return self.build_witness(None)

    @cached_property
    def proof(self) -> Proof:
        """A proof of `upper`, built when it is first read."""
        return self.build_proof(None)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        measured = self.concept_class
        lower, upper = (written(self.dimension, bound) for bound in (self.lower, self.upper))
        fields = {
            "dimension": self.dimension,
            "k": self.k,
            "value": lower if self.exact else None,
            "lower": lower,
            "upper": upper,
            "exact": self.exact,
            "stopped": self.stopped,
            "engine": self.engine,
            "concepts": measured.n_concepts,
            "points": measured.n_points if measured.n_points <= _MAX_JSON_INTEGER else None,
            "repeats": measured.repeats,
            "seconds": round(self.seconds, 6),
            "version": __version__,
            "class_sha256": measured.sha256,
        }
        return fields | _that_apply(
            horizon=self.horizon,
            dual=self.dual or None,
            budgets=None if measured.budgets is None else measured.state(self.k).tolist(),
            notes=list(measured.notes) or None,
        )


def unanswered(question: Mapping[str, Any], stopped: str) -> dict[str, Any]:
    """In the place of a result's JSON, when a run was stopped before it proved any bound."""
    unknown = dict.fromkeys(("value", "lower", "upper", "engine", "concepts", "points", "seconds", "class_sha256"))
    asked = {"dimension": question["dimension"], "k": question.get("k", 0)}
    fields = {**asked, **unknown, "exact": False, "stopped": stopped, "version": __version__}
    return fields | _that_apply(horizon=question.get("horizon"), dual=question.get("dual") or None)


def _that_apply(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, carrying what had been proved by then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result
