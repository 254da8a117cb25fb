"""Learning curves: error against sample size, estimated from seeded trials."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.names import shown
from dimcalc.classes.sizes import check_size
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import InputError, Stopped, whole_number
from dimcalc.learners.distributions import Distribution, RandomDistribution
from dimcalc.learners.erm import ERM, WorstERM
from dimcalc.learners.exponential_rate import ExponentialRate
from dimcalc.learners.game import Game
from dimcalc.learners.linear_rate import LinearRate
from dimcalc.learners.live_sets import LiveSets
from dimcalc.pictures.plots import Series, line_plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class StatisticalLearner(Protocol):
    """All that a curve needs from a learner. It is shown each point by its name."""

    def fit(self, examples: list[tuple[str, int]], /) -> object:
        """Learns from a sample, and forgets any earlier one."""

    def predict(self, point: str, /) -> int:
        """The label that it gives to a point."""


LEARNERS: dict[str, Callable[[Game], StatisticalLearner]] = {
    "exponential": ExponentialRate,
    "linear": LinearRate,
    "erm": ERM,
    "worst-erm": WorstERM,
}
USUAL_LEARNERS = ("exponential", "linear", "erm")
SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)
TRIALS = 100
MAX_SIZE, MAX_FITS = 100_000, 10_000_000


@dataclass(frozen=True)
class Curve:
    """`errors[learner][trial, place]` is the exact error after `sizes[place]` examples of one trial."""

    sizes: list[int]
    errors: dict[str, NDArray[np.float64]]
    trials: int
    seed: int
    stopped: str | None = None
    """Why there are fewer trials than were asked for: "timeout", "memory" or "interrupt"."""

    def mean(self, learner: str) -> NDArray[np.float64]:
        """For each size, the estimate of the expected error."""
        return self.errors[learner].mean(axis=0)

    def band(self, learner: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each size, an approximate 95% confidence interval: the mean, give or take 1.96 standard errors."""
        mean = self.mean(learner)
        reach = 1.96 * self.errors[learner].std(axis=0, ddof=1) / self.trials**0.5
        return np.maximum(mean - reach, 0), np.minimum(mean + reach, 1)

    def rows(self) -> list[dict[str, Any]]:
        """The numbers, with one row for each learner and size."""
        return [
            {"learner": name, "n": size, "error": float(mean), "lower": float(lower), "upper": float(upper)}
            for name in self.errors
            for size, mean, lower, upper in zip(self.sizes, self.mean(name), *self.band(name), strict=True)
        ]

    def figure(self, title: str = "", *, log_x: bool = True) -> "Figure":
        """A plot on which 1/n is a straight line; or, without `log_x`, on which an exponential rate is."""
        # A logarithmic axis has no place for 0: a band that reaches it runs off the bottom, and a line ends.
        floor = min([1 / self.sizes[-1], *(row["error"] for row in self.rows() if row["error"])]) / 4
        series = []
        for name in self.errors:
            mean, (lower, upper) = self.mean(name), self.band(name)
            last = max(np.flatnonzero(mean), default=-1)
            ending = f" (0 from n = {self.sizes[last + 1]})" if last + 1 < len(self.sizes) else ""
            line, low, high = (np.where(mean > 0, y, np.nan).tolist() for y in (mean, np.maximum(lower, floor), upper))
            series.append(Series(name + ending, self.sizes, line, low, high))
        series.append(Series("1/n", self.sizes, [1 / size for size in self.sizes], dashed=True))
        y_label = f"mean error of {self.trials:,} trials, with 95% band"
        figure = line_plot(series, "sample size n", y_label, title, log_x=log_x, log_y=True)
        figure.axes[0].set_ylim(floor, 1.2)
        figure.axes[0].title.set_fontsize("medium")
        return figure


def curve(
    source: Any,
    distribution: Distribution | RandomDistribution,
    learners: Iterable[str] | Mapping[str, StatisticalLearner] = USUAL_LEARNERS,
    *,
    sizes: Iterable[int] = SIZES,
    trials: int = TRIALS,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Curve:
    """The curves of some learners, given by name or as objects. In each trial all of them see the same examples.

    If a game's limits or Ctrl-C stop it after two trials or more, it keeps those; after Ctrl-C, in Interrupted.

    >>> rows = ["000", "001", "011", "111"]
    >>> curve(rows, Distribution.of(rows, "h2"), ["erm"], sizes=[50], trials=5).mean("erm").tolist()
    [0.0]
    """
    sizes = sorted({whole_number("a sample size", size, 1, MAX_SIZE) for size in sizes})
    trials, seed = whole_number("trials", trials, 2), whole_number("seed", seed)
    check_size("samples (trials times sizes)", trials * len(sizes), MAX_FITS)
    game = Game.of(source)
    sets, chosen = LiveSets(game), _learners(game, learners)
    if not (sizes and chosen):
        raise InputError("a curve needs a learner and a sample size")
    errors = {name: np.zeros((trials, len(sizes))) for name in chosen}
    done, stop = 0, None
    try:
        for trial in range(trials):
            rng = np.random.default_rng([seed, trial])
            drawn = distribution if isinstance(distribution, Distribution) else distribution(rng)
            if not trial or drawn is not distribution:
                sets.fitting(sets.sample(drawn.examples), "the labels of the distribution")
            sample = drawn.sample(sizes[-1], rng)
            for name, learner in chosen.items():
                if isinstance(learner, WorstERM):
                    learner.peek(drawn)
                for place, size in enumerate(sizes):
                    game.limits.check()
                    learner.fit(sample[:size])
                    errors[name][trial, place] = drawn.error(learner.predict)
            done += 1
            if progress:
                progress(done, trials)
    except (Stopped, KeyboardInterrupt) as reason:
        if done < 2:
            raise
        stop = reason.reason if isinstance(reason, Stopped) else "interrupt"
    result = Curve(sizes, {name: table[:done] for name, table in errors.items()}, done, seed, stop)
    if stop == "interrupt":
        raise Interrupted(result)
    return result


def _learners(game: Game, asked: Iterable[str] | Mapping[str, StatisticalLearner]) -> dict[str, StatisticalLearner]:
    if isinstance(asked, Mapping):
        return dict(asked)
    names = [asked] if isinstance(asked, str) else list(asked)
    if unknown := [name for name in names if name not in LEARNERS]:
        raise InputError(f"there is no statistical learner {shown(unknown[0])}; choose {', '.join(LEARNERS)}")
    return {name: LEARNERS[name](game) for name in names}
