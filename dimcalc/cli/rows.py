"""The rows of a sweep or a batch, as a table or a plot."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from dimcalc.cli.output import decimal_text, fraction_text, stop_phrase
from dimcalc.pictures.plots import Series, line_plot, save_figure
from dimcalc.pictures.tables import table

Answer = Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    """Each answer is a result as `--json` prints it, an object with an `error`, or a plain number."""

    parameters: Mapping[str, Any]
    answers: Mapping[str, Answer | int]

    @staticmethod
    def columns(arguments: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters of a row, keeping an option such as -k apart from a family's argument of the same name."""
        return {**arguments, **{f"option {name}" if name in arguments else name: v for name, v in options.items()}}

    def answer(self, name: str) -> Answer:
        """One answer in the form of a result, which is empty if the row has none of this name."""
        answer = self.answers.get(name, {})
        return {"value": answer, "lower": answer, "upper": answer} if isinstance(answer, int) else answer


def rows_table(rows: Sequence[Row], style: str) -> str:
    """A table with a column for each parameter, and those of each answer."""
    columns = [(name, [row.parameters.get(name) for row in rows]) for name in _parameter_names(rows)]
    names = _answer_names(rows)
    for name in names:
        answers = [row.answer(name) for row in rows]
        values, *details = (_data_columns if style == "csv" else _readable_columns)(answers).items()
        columns += [(name, values[1])]
        columns += [(f"{name} {detail}" if len(names) > 1 else detail, cells) for detail, cells in details]
    return table([name for name, _ in columns], zip(*(cells for _, cells in columns), strict=True), style)


def plot_rows(rows: Sequence[Row], path: str, title: str = "") -> None:
    """Plots the answers against the parameter with the most values, with a line for each value of the others."""
    values = {name: {str(row.parameters.get(name)) for row in rows} for name in _parameter_names(rows)}
    across = max(values, key=lambda name: len(values[name]))
    others = [name for name in values if name != across and len(values[name]) > 1]
    numeric = all(type(row.parameters.get(across)) in (int, float) for row in rows)
    names = _answer_names(rows)
    lines = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.parameters[across]) if numeric else rows:
        x = row.parameters[across] if numeric else str(row.parameters.get(across, ""))
        held = [f"{other} = {row.parameters[other]}" for other in others if row.parameters.get(other) is not None]
        for name in row.answers:
            lower, upper = map(float, _bounds(row.answer(name)) or (math.nan, math.nan))
            label = ", ".join([name] * (len(names) > 1) + held)
            lines[label].append((x, lower if row.answer(name).get("value") is not None else math.nan, lower, upper))
    drawn = {label: points for label, points in lines.items() if not all(math.isnan(point[2]) for point in points)}
    series = [Series(label, *zip(*points, strict=True), bars=True) for label, points in drawn.items()]  # type: ignore[misc]
    unsettled = any(point[2] < point[3] for points in lines.values() for point in points)
    y_label = (names[0] if len(names) == 1 else "value") + " (a bar spans proved bounds)" * unsettled
    save_figure(line_plot(series, across, y_label, title), path)


def _parameter_names(rows: Sequence[Row]) -> list[str]:
    return list({name: None for row in rows for name in row.parameters})


def _answer_names(rows: Sequence[Row]) -> list[str]:
    return list({name: None for row in rows for name in row.answers})


def _bounds(answer: Answer) -> list[Fraction]:
    """Both bounds, or none. Unlike `Fraction`, Decimal reads integers of any length."""
    written = [answer[side] for side in ("lower", "upper") if answer.get(side) is not None]
    return [Fraction(*(int(Decimal(part)) for part in str(bound).split("/"))) for bound in written]


def _readable_columns(answers: Sequence[Answer]) -> dict[str, list[Any]]:
    """The value or the interval, and whichever of the other columns have something to say."""
    bounds = [sorted(set(_bounds(answer))) for answer in answers]
    fractions = any(bound.denominator > 1 for pair in bounds for bound in pair)
    details: dict[str, list[Any]] = {
        "decimal": [" to ".join(map(decimal_text, pair)) for pair in bounds if fractions],
        "note": ["failed" if "error" in a else a.get("stopped") and stop_phrase(a["stopped"]) for a in answers],
    }
    values = [" to ".join(map(fraction_text, pair)) for pair in bounds]
    return {"value": values} | {name: cells for name, cells in details.items() if any(cells)}


def _data_columns(answers: Sequence[Answer]) -> dict[str, list[Any]]:
    """One number to a cell, for programs and spreadsheets."""
    keys = ["value"]
    if any(answer.get("stopped") for answer in answers):
        keys += ["lower", "upper", "stopped"]
    if any("error" in answer for answer in answers):
        keys += ["error"]
    columns = {key: [answer.get(key) for answer in answers] for key in keys}
    if any(isinstance(value, str) for value in columns["value"]):
        columns["decimal"] = [None if a.get("value") is None else float(_bounds(a)[0]) for a in answers]
    return columns
