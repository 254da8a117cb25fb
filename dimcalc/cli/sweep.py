"""Sweeps: one question for each value of the ranges, answered as a table, JSON lines or a plot."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

from dimcalc.cli.options import check_writable
from dimcalc.cli.output import Exit, exit_code, note_lines, print_json, say
from dimcalc.cli.progress import Progress
from dimcalc.errors import InputError

if TYPE_CHECKING:
    from dimcalc.cli.rows import Row

T = TypeVar("T")

MAX_ROWS = 100_000


def add_plot(parser: ArgumentParser) -> None:
    """--plot."""
    parser.add_argument("--plot", metavar="FILE", help="also plot the table, as .png, .svg or .pdf")


def check_plot(args: Namespace, *inputs: str) -> None:
    """Refuses, before the work, a plot that could not be written after it."""
    if args.plot is not None:
        from dimcalc.pictures.plots import plot_format

        plot_format(args.plot)
        check_writable(args.plot, *inputs)


def grid(**axes: Any) -> list[dict[str, Any]]:
    """Each combination of the axes, the last changing fastest. An axis is a range, a list or a single value.

    >>> grid(k=range(2), horizon=None)
    [{'k': 0, 'horizon': None}, {'k': 1, 'horizon': None}]
    """
    values = [axis[: MAX_ROWS + 1] if isinstance(axis, range | list) else [axis] for axis in axes.values()]
    if math.prod(map(len, values)) > MAX_ROWS:
        raise InputError(f"these ranges give more than {MAX_ROWS:,} rows; narrow them")
    return [dict(zip(axes, combination, strict=True)) for combination in product(*values)]


def sweep(
    args: Namespace,
    title: str,
    questions: Sequence[T],
    answer: Callable[[T, Progress], tuple["Row", dict[str, Any]]],
) -> Exit:
    """Shows the answers as --json, --table and --plot ask. `answer` gives a row and the object of its JSON line.

    A row that was interrupted is the last. Whatever ends the sweep, the rows found by then are shown.
    """
    rows: list[Row] = []
    stops: set[str | None] = set()
    try:
        with Progress(title, args.quiet, len(questions)) as progress:
            for question in questions:
                row, document = answer(question, progress)
                rows.append(row)
                if args.json:
                    with progress.paused():
                        print_json(document)
                progress.advance()
                stops.update(row.answer(name).get("stopped") for name in row.answers)
                if "interrupt" in stops:
                    break
    finally:
        show_rows(args, rows, title, table=not args.json)
    return exit_code(*stops)


def show_rows(args: Namespace, rows: Sequence["Row"], title: str, *, table: bool) -> None:
    """Prints the table, if there is to be one, and writes the plot, if --plot asks for one."""
    from dimcalc.cli.rows import plot_rows, rows_table

    if rows and table:
        print(rows_table(rows, args.table or "text"), flush=True)
        if not args.quiet:
            answers = (row.answer(name) for row in rows for name in row.answers)
            for line in note_lines(note for answer in answers for note in answer.get("notes", ())):
                say(line)
    if rows and args.plot is not None:
        plot_rows(rows, args.plot, title)
