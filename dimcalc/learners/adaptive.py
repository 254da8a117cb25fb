"""The learner that does not know k: Squint (Koolen and van Erven, 2015) over the RandSOAs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.states import MAX_BUDGET
from dimcalc.errors import whole_number
from dimcalc.learners.game import Game, Point, as_label
from dimcalc.learners.online import RandSOA

MAX_K = 3


class Adaptive:
    """Averages the predictions of the RandSOAs for k = 0 … `max_k`, with the learning rates 1/2, 1/4, … 2^-`rates`.

    `regrets[k]` sums, over the rounds so far, this learner's expected loss less that of RandSOA k, and
    `variances[k]` sums the squares. These and the predictions are floats.
    """

    def __init__(self, source: Any, *, max_k: int = MAX_K, rates: int = 5) -> None:
        self.game = Game.of(source)
        budgets = np.arange(whole_number("max_k", max_k, most=MAX_BUDGET) + 1)
        self.advisers = [RandSOA(self.game, k=int(k)) for k in budgets]
        self.rates = 0.5 ** np.arange(1, whole_number("rates", rates, 1, 100) + 1)
        self.prior = 1 / ((budgets + 1) * (budgets + 2))
        self.prior /= self.prior.sum()
        self.regrets, self.variances = np.zeros(len(budgets)), np.zeros(len(budgets))

    @property
    def live(self) -> bool:
        """Whether some concept still fits the examples within the largest budget."""
        return self.advisers[-1].live

    @property
    def regret_bounds(self) -> NDArray[np.float64]:
        """For each k, what Squint guarantees of `regrets[k]` on any sequence, at the best of the rates."""
        penalties = np.log(len(self.rates) / self.prior)
        return (np.outer(self.variances, self.rates) + np.outer(penalties, 1 / self.rates)).min(axis=1)

    @property
    def bound(self) -> float:
        """A bound on the expected mistakes so far: the least, over the k that fit, of RL plus the regret bound."""
        pairs = zip(self.advisers, self.regret_bounds.tolist(), strict=True)
        return min((float(adviser.bound) + regret for adviser, regret in pairs if adviser.live), default=np.inf)

    def predict(self, point: Point) -> float:
        """The chance of predicting 1."""
        return self._average(self._advice(self.game.number(point)))

    def update(self, point: Point, label: int) -> None:
        """Takes in the true label."""
        point, label = self.game.number(point), as_label(label)
        advice = self._advice(point)
        regrets = abs(self._average(advice) - label) - abs(advice - label)
        self.regrets += regrets
        self.variances += regrets**2
        for adviser in self.advisers:
            adviser.update(point, label)

    def _advice(self, point: int) -> NDArray[np.float64]:
        return np.array([float(adviser.predict(point)) for adviser in self.advisers])

    def _average(self, advice: NDArray[np.float64]) -> float:
        exponents = np.outer(self.regrets, self.rates) - np.outer(self.variances, self.rates**2)
        weights = self.prior * (np.exp(exponents - exponents.max()) @ self.rates)
        # Rounding must not carry the average outside the advice, least of all when that is unanimous.
        return min(max(float(weights @ advice / weights.sum()), float(advice.min())), float(advice.max()))
