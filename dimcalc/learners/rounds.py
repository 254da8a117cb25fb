"""Runs an online learner, on examples or against an adversary."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Protocol

import numpy as np

from dimcalc.classes.names import shown
from dimcalc.classes.states import MAX_BUDGET
from dimcalc.errors import InputError
from dimcalc.learners.game import Game, as_label, state_of
from dimcalc.learners.online import Chance, Learner

Example = tuple[str, int]


class Adversary(Protocol):
    """The other player. Either of its methods ends the game by returning None."""

    def ask(self) -> str | None:
        """The name of the next point."""

    def answer(self, prediction: Chance, /) -> int | None:
        """The label of that point, given the learner's chance of predicting 1."""


@dataclass(frozen=True)
class Round:
    """One round. `prediction` is the chance of predicting 1, and `mistakes` are those expected up to here."""

    point: str
    prediction: Chance
    label: int
    mistakes: Chance

    @property
    def loss(self) -> Chance:
        """The chance of a mistake in this round."""
        return _loss(self.prediction, self.label)


def run(learner: Learner, examples: Iterable[Example]) -> Iterator[Round]:
    """The rounds of a learner on some (point, label) pairs, each played when it is read.

    >>> from dimcalc.learners import SOA
    >>> [step.mistakes for step in run(SOA(["000", "001", "011", "111"]), [("x1", 1), ("x2", 1), ("x0", 1)])]
    [1, 1, 2]
    """
    mistakes: Chance = 0
    for point, given in examples:
        prediction, label = _prediction(learner, point), as_label(given)
        learner.update(point, label)
        mistakes += _loss(prediction, label)
        yield Round(point, prediction, label, mistakes)


def play(learner: Learner, adversary: Adversary) -> Iterator[Round]:
    """The rounds of a learner against an adversary, each played when it is read.

    >>> from dimcalc.learners import RandomizedAdversary, RandSOA
    >>> *_, last = play(RandSOA(["0", "1"], k=1), RandomizedAdversary(["0", "1"], k=1))
    >>> last.mistakes
    Fraction(7, 4)
    """
    mistakes: Chance = 0
    while (point := adversary.ask()) is not None:
        prediction = _prediction(learner, point)
        if (label := adversary.answer(prediction)) is None:
            return
        learner.update(point, label)
        mistakes += _loss(prediction, label)
        yield Round(point, prediction, label, mistakes)


def least_k(game: Game, examples: Sequence[Example]) -> int | None:
    """The least k with which some concept fits the examples; None if none up to MAX_BUDGET does."""
    errors = np.zeros(game.concept_class.n_concepts, np.int64)
    for (point, label), count in Counter(examples).items():
        game.limits.check()
        errors += count * (game.concept_class.column(game.number(point)) != label)
    if (errors <= game.concept_class.state(0)).any():
        return 0
    fitting = errors[errors <= game.concept_class.state(MAX_BUDGET)]
    return int(fitting.min()) if len(fitting) else None


def check_fit(game: Game, examples: Sequence[Example], k: int, step: str = "round") -> None:
    """Refuses examples that no concept fits within its budget, naming the first round at which none does."""
    position = game.start(k)
    for number, (point, label) in enumerate(examples, 1):
        before, position = position, game.after(position, game.number(point), label)
        if position != before and state_of(position).max() < 0:
            least = least_k(game, examples)
            beyond = "the class gives its own budgets, and " * (game.concept_class.budgets is not None)
            raise InputError(
                f"no concept fits within its budget after {step} {number} ({shown(point)} = {label}); "
                + (f"the least k that fits them all is {least}" if least else f"{beyond}no k up to {MAX_BUDGET} fits")
            )


def _loss(prediction: Chance, label: int) -> Chance:
    return 1 - prediction if label else prediction


def _prediction(learner: Learner, point: str) -> Chance:
    chance = learner.predict(point)
    chance = chance.item() if isinstance(chance, np.generic) else chance
    if not (isinstance(chance, Real) and 0 <= chance <= 1):
        raise InputError(f"a prediction is a chance from 0 to 1, but at {shown(point)} it was {shown(chance)}")
    return chance if isinstance(chance, Fraction | float) else int(chance)
