"""The online learners of Filmus, Hanneke, Mehalel and Moran (2023)."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from dimcalc.classes.states import census, volume, volume_bound
from dimcalc.errors import InputError, whole_number
from dimcalc.learners.game import Game, Point, as_label, state_of

Chance: TypeAlias = int | Fraction | float


class Learner(Protocol):
    """All that an adversary needs from a learner. It is shown each point by its name."""

    def predict(self, point: str, /) -> Chance:
        """The chance of predicting 1; a deterministic learner returns 0 or 1."""

    def update(self, point: str, label: int, /) -> object:
        """Takes in the true label."""


class _Follower(ABC):
    """A learner whose only memory is the state. `source` is a class, or a Game whose memo it will share."""

    def __init__(self, source: Any, *, k: int = 0) -> None:
        self.game = Game.of(source)
        self.position = self._start = self.game.start(k)

    @property
    def live(self) -> bool:
        """Whether some concept still fits the examples within its budget. The bound holds for as long as one does."""
        return bool(state_of(self.position).max() >= 0)

    @abstractmethod
    def predict(self, point: Point) -> Chance:
        """The chance of predicting 1."""

    def update(self, point: Point, label: int) -> None:
        """Takes in the true label."""
        self.position = self.game.after(self.position, self.game.number(point), as_label(label))


class SOA(_Follower):
    """The Standard Optimal Algorithm: predicts the label that leaves the larger L, and 0 at a tie.

    >>> learner = SOA(["000", "001", "011", "111"])
    >>> learner.bound, learner.predict("x2")
    (2, 1)
    >>> learner.update("x2", 0)
    >>> learner.predict("x2")
    0
    """

    @property
    def bound(self) -> int:
        """L: the most mistakes that it can make."""
        return self.game.littlestone(self._start)

    def predict(self, point: Point) -> int:
        return self.game.deeper_side(self.position, self.game.number(point))


class RandSOA(_Follower):
    """The optimal randomized learner. With a `horizon` it is the bounded one, which plays only that many rounds.

    >>> learner = RandSOA(["00", "01", "11"])
    >>> learner.bound, learner.predict("x0")
    (Fraction(3, 4), Fraction(1, 4))
    """

    def __init__(self, source: Any, *, k: int = 0, horizon: int | None = None) -> None:
        super().__init__(source, k=k)
        self.horizon = self._left = None if horizon is None else whole_number("horizon", horizon)

    @property
    def bound(self) -> Fraction:
        """RL, at the horizon if there is one: the most mistakes that it can expect."""
        return self.game.randomized(self._start, self.horizon)

    def predict(self, point: Point) -> Fraction:
        return self.game.chance_of_one(self.position, self.game.number(point), self._left_after_round())

    def update(self, point: Point, label: int) -> None:
        left = self._left_after_round()
        super().update(point, label)
        self._left = left

    def _left_after_round(self) -> int | None:
        if self._left == 0:
            raise InputError(f"round {(self.horizon or 0) + 1} is past the horizon of {self.horizon}")
        return self._left and self._left - 1


class BinomialWeights(_Follower):
    """Predicts the label that leaves the larger volume, and 0 at a tie. It needs no engine, and is not optimal."""

    @property
    def bound(self) -> int:
        """The volume bound, which for n experts is D(n, k)."""
        return volume_bound(census(state_of(self._start)))

    def predict(self, point: Point) -> int:
        number = self.game.number(point)
        zero, one = (self.game.after(self.position, number, label) for label in (0, 1))
        if self.position == zero:  # The other side cannot have more volume.
            return 0
        depth = volume_bound(census(state_of(self.position)))
        return int(volume(census(state_of(one)), depth) > volume(census(state_of(zero)), depth))
