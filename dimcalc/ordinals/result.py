"""What an ordinal run found, with the proved facts kept apart from the estimates."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from dimcalc.ordinals.derivatives import Derivative
from dimcalc.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Status = Literal["inconclusive", "tentative", "repeated"]

RATES = ("exponential", "linear", "arbitrarily slow")
TITLES = {"littlestone": "Littlestone", "vc": "VC", "vcl": "VCL"}


@dataclass(frozen=True)
class MeasuredRung:
    """Proved facts about one restriction."""

    size: int
    points: int
    concepts: int
    bounds: dict[str, tuple[int, int]]
    """A lower and upper bound on "littlestone", "vc" and "vcl". They differ only if the exact value was slow."""

    def to_json(self) -> dict[str, Any]:
        """Each dimension is null unless its bounds meet."""
        exact = {name: lower if lower == upper else None for name, (lower, upper) in self.bounds.items()}
        bounds = {name: list(pair) for name, pair in self.bounds.items()}
        return {"size": self.size, "points": self.points, "concepts": self.concepts, **exact, "bounds": bounds}


@dataclass(frozen=True)
class Estimate:
    """An estimate of one ordinal dimension. None of it is proved."""

    value: str | None
    """Such as "3", "omega", "omega*2+1" or "infinite"; None if inconclusive."""
    status: Status
    reason: str | None
    """Why the status is not "repeated"."""
    sizes: tuple[int, ...]
    """The top sizes of the latest runs, which all gave this value."""
    derivatives: tuple[Derivative, ...]
    """Those of the latest run."""


@dataclass(frozen=True)
class OrdinalResult:
    """`rungs` are proved; `littlestone`, `vcl` and `rates` are estimates."""

    littlestone: Estimate
    vcl: Estimate
    rates: tuple[str, ...]
    """Those that the estimates leave possible."""
    rate_status: Status
    rungs: tuple[MeasuredRung, ...]
    stopped: str | None
    """"timeout", "memory" or "interrupt", if that ended the run before the answer repeated."""
    seconds: float
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        estimates = {"littlestone": self.littlestone, "vcl": self.vcl}
        return {
            "littlestone": self.littlestone.value,
            "vcl": self.vcl.value,
            "rates": list(self.rates),
            "status": self.littlestone.status,
            "reason": self.littlestone.reason,
            "vcl_status": self.vcl.status,
            "vcl_reason": self.vcl.reason,
            "rate_status": self.rate_status,
            "rungs": [rung.to_json() for rung in self.rungs],
            "derivatives": {name: [*map(asdict, each.derivatives)] for name, each in estimates.items()},
            "stopped": self.stopped,
            "notes": list(self.notes),
            "seconds": round(self.seconds, 3),
            "version": __version__,
        }

    def plot(self, title: str = "") -> "Figure":
        """The proved dimensions of the rungs against their size. A bar spans bounds that did not meet."""
        from dimcalc.pictures.plots import Series, line_plot

        sizes, series = [rung.size for rung in self.rungs], []
        for name, label in TITLES.items():
            lower, upper = ([rung.bounds[name][side] for rung in self.rungs] for side in (0, 1))
            series.append(Series(label, sizes, lower, lower, upper, bars=True))
        spread = bool(sizes) and sizes[-1] > 20 * sizes[0] > 0
        return line_plot(series, "size", "dimension of the restriction (proved)", title, log_x=spread)


class OrdinalInterrupted(KeyboardInterrupt):
    """Ctrl-C, carrying what had been found."""

    def __init__(self, result: OrdinalResult) -> None:
        super().__init__()
        self.result = result
