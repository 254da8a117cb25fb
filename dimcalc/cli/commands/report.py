"""Measures every dimension of a class, within one time limit, and prints one table.

The dimensions share the time, and pass bounds to one another by the known inequalities. A row that is not settled in
time shows proved bounds. Only the two Littlestone dimensions take -k.
"""

from argparse import ArgumentParser, Namespace

from dimcalc.cli import options, output
from dimcalc.cli.main import DIMENSIONS
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import watchdog
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.report import DEFAULT_TIMEOUT, Report, report
from dimcalc.dimensions.result import Interrupted, Value, unanswered
from dimcalc.pictures.tables import table

EXAMPLE = """
dimcalc report class.json
dimcalc report 'intervals(20)' --timeout 120 --table latex
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser)
    options.add_budget(parser)
    options.add_dual(parser)
    options.add_limits(parser, timeout=DEFAULT_TIMEOUT)
    options.add_output(parser, table=True)


def run(args: Namespace) -> int:
    with Progress("Reading the class", args.quiet) as progress:

        def show(name: str, lower: Value, upper: Value) -> None:
            progress.title = catalogue.definition(name).title
            progress.bounds(lower, upper)

        try:
            with watchdog(args) as clock:
                given = options.load_class(args)
        except output.STOPS as stop:
            if args.json:
                reason = output.stop_reason(stop)
                budgets = {name: args.k * catalogue.definition(name).takes_budgets for name in catalogue.NAMES}
                output.print_json(
                    {name: unanswered({"dimension": name, "k": k}, reason) for name, k in budgets.items()}
                )
            raise
        asked = {name: getattr(args, name) for name in ("k", "dual", "threads", "memory")}
        try:
            found = report(given, timeout=clock.seconds_left, progress=show, announce=progress.announce, **asked)
        except Interrupted as interruption:
            found = interruption.result
    style = args.table or "text"
    if args.json:
        output.print_json(found.to_json())
    elif style == "text" and not args.quiet:
        dual = {f"Dual: {output.size_text(result.concept_class)}" for result in found.values() if result.dual}
        print(output.class_text(given), *dual, _table(found, style), sep="\n")
    else:
        print(_table(found, style))
        for line in [] if args.quiet else output.note_lines(given.notes):
            output.say(line)
    return output.exit_code(*(result.stopped for result in found.values()))


def _table(found: Report, style: str) -> str:
    if style == "csv":
        keys = ("dimension", "k", "value", "lower", "upper", "stopped", "error")
        return table(keys, [[row.get(key) for key in keys] for row in found.to_json().values()], style)
    rows = []
    for name in catalogue.NAMES:
        title = catalogue.definition(name).title.removesuffix(" dimension")
        if result := found.get(name):
            title += f", k = {result.k}" * bool(result.k) + ", with budgets" * ("budgets" in result.to_json())
            bounds = " to ".join(map(_number, sorted({result.lower, result.upper})))
            stop = f" ({output.stop_phrase(result.stopped)})" if result.stopped else ""
            rows.append([title, bounds + stop, DIMENSIONS[name]])
        else:
            rows.append([title, "not measured", found.left_out[name]])
    of_dual = any(result.dual for result in found.values())
    return table(["dimension" + " of the dual" * of_dual, "value", "meaning"], rows, style)


def _number(value: Value) -> str:
    """Exactly if that is short enough for a cell. A bound that is cut off ends in dots, as everywhere."""
    text = output.value_text(value)
    return text if len(text) <= 40 else output.decimal_text(value)
