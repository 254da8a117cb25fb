"""A person at the terminal, as the adversary of `learn --interactive`. The dialogue goes to standard error."""

import re
import sys
from collections.abc import Callable
from typing import TypeVar

from dimcalc.cli.games import PATIENCE, chance_text, moves_text, position_text
from dimcalc.errors import InputError
from dimcalc.learners.explanation import explain
from dimcalc.learners.game import Game
from dimcalc.learners.online import Chance
from dimcalc.learners.records import read_label
from dimcalc.learners.rounds import Example, check_fit
from dimcalc.pictures.tables import printable

T = TypeVar("T")


class Person:
    """Types a point, sees the prediction, and types a label. A slip is refused, and asked for again."""

    def __init__(self, game: Game, k: int, horizon: int | None, deterministic: bool) -> None:
        self._game, self._k, self._horizon, self._deterministic = game, k, horizon, deterministic
        self._given: list[Example] = []
        self._point = ""
        self._typed_ahead: list[str] = []
        named = game.concept_class
        names = ", ".join(printable(named.point_name(point)) for point in range(min(named.n_points, 8)))
        _tell(f"You are the adversary. The points are {names}{', ...' * (named.n_points > 8)}")
        _tell("Type a point, ? for what each point is worth, or an empty line to stop.")

    def ask(self) -> str | None:
        """The point that the person asks, or None if they stop."""
        if len(self._given) == self._horizon:
            return None
        return self._prompt(f"Round {len(self._given) + 1}, point: ", self._take_point)

    def answer(self, prediction: Chance) -> int | None:
        """The label that the person gives, or None if they stop."""
        said = prediction if self._deterministic else f"1 with chance {chance_text(prediction)}"
        _tell(f"The learner predicts {said}.")
        return self._prompt("Label: ", self._take_label)

    def _take_point(self, text: str) -> str:
        try:
            self._game.number(text)
        except InputError:
            # A point and its label may come on one line, as they do in a file of examples.
            if not (both := re.fullmatch(r"(.+?)[\s,=]+([01])", text)):
                raise
            self._game.number(text := both[1])
            self._typed_ahead.append(both[2])
        self._point = text
        return text

    def _take_label(self, text: str) -> int:
        label = read_label(text)
        check_fit(self._game, [*self._given, (self._point, label)], self._k)
        self._given.append((self._point, label))
        return label

    def _prompt(self, question: str, take: Callable[[str], T]) -> T | None:
        while text := self._typed_ahead.pop() if self._typed_ahead else _typed(question):
            try:
                if text != "?":
                    return take(text)
                found = explain(self._game, self._given, k=self._k, patience=PATIENCE)
                _tell(f"{position_text(found)}\n{moves_text(found)}")
            except InputError as error:
                _tell(f"Try again: {error}")
        return None


def _typed(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):  # Nothing was echoed.
        _tell(printable(line.strip()))
    return line.strip()


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
