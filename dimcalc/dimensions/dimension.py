"""What the driver needs to know about a dimension."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from dimcalc.certificates.documents import Claim
from dimcalc.classes.base import AnyClass
from dimcalc.dimensions.result import Value
from dimcalc.engines.base import Engine


@dataclass
class Bounds:
    """A proved lower and upper bound, which only ever move towards each other."""

    lower: Value
    upper: Value
    progress: Callable[[Value, Value], None] | None = None

    def narrow(self, lower: Value | None = None, upper: Value | None = None) -> None:
        """Takes in newly proved bounds."""
        self.lower = self.lower if lower is None else max(self.lower, lower)
        self.upper = self.upper if upper is None else min(self.upper, upper)
        if self.progress:
            self.progress(self.lower, self.upper)

    @property
    def open(self) -> bool:
        """Whether there is still a gap."""
        return self.lower < self.upper


class Dimension(ABC):
    """One dimension of one class: its cheap bounds, its question to an engine, and its certificates."""

    name: ClassVar[str]
    """The name of its command."""
    title: ClassVar[str]
    meaning: ClassVar[str]
    """What the value means, as a sentence with `{value}` in it that stays true for "at least 5" or "3 to 7"."""
    engines: ClassVar[tuple[str, ...]] = ("search", "sat", "cpsat")
    """The engines that can answer for a listed class, the best first."""
    unlisted: ClassVar[tuple[type[AnyClass], ...]] = ()
    """The kinds of class that it can measure without listing them."""
    takes_budgets: ClassVar[bool] = False
    horizon: int | None = None

    def __init__(self, concept_class: AnyClass, k: int = 0) -> None:
        self.concept_class = concept_class
        self.state = concept_class.state(k)

    @abstractmethod
    def first_bounds(self) -> tuple[Value, Value]:
        """Bounds that need no engine. Both are -1 for the empty class."""

    @abstractmethod
    def reaches(self, engine: Engine[Any], depth: int) -> bool:
        """Whether the dimension is at least `depth`."""

    @abstractmethod
    def witness(self, engine: Engine[Any], lower: Value) -> dict[str, Any]:
        """The body of a witness for a lower bound that has been proved."""

    def proof(self, engine: Engine[Any], claim: Claim) -> dict[str, Any]:
        """The body of a proof for an upper bound that has been proved."""
        return engine.refutation(self.state, claim)

    def close(self, engine: Engine[Any], bounds: Bounds, max_depth: int | None) -> str:
        """Grows the depth until the bounds meet. Returns the reason to report if they did not."""
        while bounds.open and (max_depth is None or bounds.lower < max_depth):
            depth = int(bounds.lower) + 1
            if self.reaches(engine, depth):
                bounds.narrow(lower=depth)
            else:
                bounds.narrow(upper=depth - 1)
        if bounds.open and max_depth is not None:
            bounds.lower = max_depth  # Even where the first bounds gave more: the witness is as deep as was asked.
        return "max-depth"
