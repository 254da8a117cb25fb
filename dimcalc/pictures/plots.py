"""Line plots, saved as the same bytes each time."""

import io
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dimcalc.errors import InputError
from dimcalc.files import StrPath, write_atomically
from dimcalc.pictures.tables import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each format, with the metadata that would otherwise hold the time.
_UNDATED: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MARKERS = "os^DvPX"
_MOST_MARKERS = 60
_LEGEND_ROWS = 18
_MOST_INCHES = 100
_settings_lock = threading.Lock()


@dataclass(frozen=True)
class Series:
    """One line. A NaN in `y` leaves a gap; `lower` and `upper` give a band, or with `bars` a bar at each x."""

    name: str
    x: Sequence[float] | Sequence[str]
    y: Sequence[float]
    lower: Sequence[float] | None = None
    upper: Sequence[float] | None = None
    bars: bool = False
    dashed: bool = False


def plot_format(path: StrPath) -> str:
    """The format that a plot's file name asks for."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in _UNDATED:
        raise InputError(f"cannot write a plot to {path}: its name must end in .png, .svg or .pdf")
    return extension


def line_plot(
    series: Sequence[Series], x_label: str, y_label: str, title: str = "", *, log_x: bool = False, log_y: bool = False
) -> "Figure":
    """A figure of these lines. If their x values are names, the marks are left unjoined."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    # The figure grows with its legend, which would otherwise squeeze the axes to nothing.
    legend_columns = math.ceil(len(series) / _LEGEND_ROWS)
    legend_inches = legend_columns * (0.7 + 0.08 * max((len(line.name) for line in series), default=0))
    figure = Figure(figsize=(min(max(7, 5 + legend_inches), _MOST_INCHES), 4.4), layout="constrained")
    axes = figure.add_subplot()
    names = {name: place for place, name in enumerate({x: 0 for line in series for x in line.x if isinstance(x, str)})}
    handles = []
    for number, line in enumerate(series):
        # Marks at one name stand side by side, since equal values would hide each other.
        shift = (number - (len(series) - 1) / 2) * 0.3 / len(series)
        places = [names[x] + shift if isinstance(x, str) else x for x in line.x]
        marker = _MARKERS[number % len(_MARKERS)] if names or len(places) <= _MOST_MARKERS else "."
        stroke = "none" if names else "--" if line.dashed else "-"
        handles += axes.plot(places, line.y, linestyle=stroke, marker="" if line.dashed else marker, markersize=4.5)
        if line.lower is not None and line.upper is not None:
            shade: dict[str, Any] = {"alpha": 0.45, "linewidth": 5} if line.bars else {"alpha": 0.2, "linewidth": 0}
            draw = axes.vlines if line.bars else axes.fill_between
            draw(places, line.lower, line.upper, color=handles[-1].get_color(), **shade)
    for axis, log, values in (
        (axes.xaxis, log_x, [x for line in series for x in line.x]),
        (axes.yaxis, log_y, [y for line in series for y in line.y]),
    ):
        if not log and all(isinstance(value, str) or not value % 1 > 0 for value in values):
            axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if log_x:
        axes.set_xscale("log")
    if log_y:
        axes.set_yscale("log")
    if names:
        axes.set_xticks(range(len(names)), [*map(printable, names)], rotation=30, ha="right", parse_math=False)
        axes.set_xlim(-0.5, len(names) - 0.5)
    for label, text in ((axes.set_xlabel, x_label), (axes.set_ylabel, y_label), (axes.set_title, title)):
        label(printable(text), parse_math=False)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if any(line.name for line in series):
        # The names go in afterwards, because a legend leaves out those that start with an underscore.
        blanks = ["name"] * len(handles)
        legend = figure.legend(handles, blanks, loc="outside right upper", ncols=legend_columns, frameon=False)
        for entry, line in zip(legend.get_texts(), series, strict=True):
            entry.set(text=printable(line.name), parse_math=False)
    return figure


def figure_bytes(figure: "Figure", format: str) -> bytes:
    """The figure as "png", "svg" or "pdf". In SVG, text stays text."""
    from matplotlib import rc_context

    picture = io.BytesIO()
    # Matplotlib's settings belong to the whole process.
    with _settings_lock, rc_context({"svg.fonttype": "none", "svg.hashsalt": "dimcalc", "pdf.fonttype": 42}):
        figure.savefig(picture, format=format, dpi=150, metadata=_UNDATED[format])
    return picture.getvalue()


def save_figure(figure: "Figure", path: StrPath) -> None:
    """Writes the figure in the format that the file's name asks for."""
    write_atomically(path, figure_bytes(figure, plot_format(path)))
