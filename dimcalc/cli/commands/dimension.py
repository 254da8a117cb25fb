"""The commands that measure one dimension of a class."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from inspect import getdoc
from typing import TYPE_CHECKING, Any

from dimcalc.classes.base import AnyClass
from dimcalc.classes.sources import expand
from dimcalc.cli import options, output
from dimcalc.cli.certify import add_certificates, check_certificates, write_certificates
from dimcalc.cli.progress import Progress
from dimcalc.cli.sweep import add_plot, check_plot, grid, sweep
from dimcalc.cli.watchdog import Clock
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.result import Interrupted, Result, unanswered

if TYPE_CHECKING:
    from dimcalc.cli.rows import Row


@dataclass(frozen=True)
class _Outcome:
    """How far one question got. Without a result, it was stopped before any bound was proved."""

    given: AnyClass | None
    result: Result | None
    document: dict[str, Any]
    stopped: str | None
    """Unlike the result's own, it keeps a Ctrl-C that came just as the bounds met."""


def help_for(name: str) -> tuple[str, str]:
    """The description and the examples of one dimension's command."""
    definition = (getdoc(catalogue.function(name)) or "").partition("\n\n")[0]
    examples = ["class.json --witness witness.json", "'intervals(1..8)' --table latex"]
    if catalogue.definition(name).takes_budgets:
        examples.append("'thresholds(7)' -k 0..3 --timeout 60")
    return (
        f"{catalogue.definition(name).title}.\n\n{definition}\n\n"
        "A range such as 1..20 gives a table, in which each row has its own --timeout.",
        "\n".join(f"dimcalc {name} {example}" for example in examples),
    )


def add_arguments(parser: ArgumentParser) -> None:
    name = parser.get_default("command")
    options.add_class(parser)
    if catalogue.definition(name).takes_budgets:
        options.add_budget(parser, ranges=True)
    else:
        parser.add_argument("-k", type=_no_budget, default=0, help=SUPPRESS)
    if name == "randomized":
        options.add_horizon(parser, ranges=True)
        options.add_tolerance(parser)
    options.add_dual(parser)
    options.add_search(parser)
    options.add_limits(parser)
    add_certificates(parser)
    options.add_output(parser, table=True)
    add_plot(parser)


def run(args: Namespace) -> int:
    classes = expand(args.source)
    asked = {name: getattr(args, name) for name in ("k", "horizon", "tolerance") if name in args}
    ranged = [name for name, value in asked.items() if isinstance(value, range)]
    sweeping = bool(ranged or classes[0][0] or args.table or args.plot is not None)
    check_certificates(args, args.source, sweeping=sweeping)
    check_plot(args, args.source)
    load = lru_cache(1)(lambda source: options.load_class(args, source))  # Standard input can be read only once.
    title = catalogue.definition(args.command).title

    def row(question: dict[str, Any], progress: Progress) -> tuple["Row", dict[str, Any]]:
        from dimcalc.cli.rows import Row

        parameters, source = question.pop("source")
        progress.title = _qualified(source, **question)
        outcome = _measure(args, lambda: load(source), question, Clock(args.timeout), progress)
        document = outcome.document
        if len(classes) == 1 and outcome.given is not None and not (progress.done or args.quiet or args.json):
            with progress.paused():
                output.say(f"read {output.size_text(outcome.given)}")
        if outcome.stopped == "interrupt" and document["exact"]:
            raise KeyboardInterrupt
        columns = Row.columns(parameters, {name: question[name] for name in ranged})
        line = {"class": source, "parameters": parameters} | document
        return Row(columns or {"class": source}, {args.command: document}), line

    if sweeping:
        fixed = {name: value for name, value in asked.items() if name not in ranged}
        heading = _qualified(f"{title} of {'the dual of ' * args.dual}{args.source}", **fixed)
        return sweep(args, heading, grid(source=classes, **asked), row)
    clock = Clock(args.timeout)
    with Progress(title, args.quiet) as progress:
        outcome = _measure(args, lambda: load(args.source), asked, clock, progress)
    if args.json:
        output.print_json(outcome.document)
    else:
        print(_described(args, outcome), flush=True)
    if outcome.result is None:
        return output.exit_code(outcome.stopped)
    return write_certificates(args, outcome.result, clock)


def _measure(
    args: Namespace, load: Callable[[], AnyClass], asked: dict[str, Any], clock: Clock, progress: Progress
) -> _Outcome:
    given = result = None
    try:
        progress.status("reading the class")
        with clock.enforced(args.memory):
            given = load()
        progress.status("")
        keywords = {**options.solver_options(args, progress), "timeout": clock.seconds_left}
        keywords |= asked if catalogue.definition(args.command).takes_budgets else {}
        with clock.enforced():
            result = catalogue.function(args.command)(given, **keywords)
    except output.STOPS as stop:
        reason = output.stop_reason(stop)
        result = stop.result if isinstance(stop, Interrupted) else result
        if result is None:
            job = {"dimension": args.command, "dual": args.dual, **asked}
            return _Outcome(given, None, unanswered(job, reason), reason)
        return _Outcome(given, result, result.to_json(), reason)
    return _Outcome(given, result, result.to_json(), result.stopped)


def _described(args: Namespace, outcome: _Outcome) -> str:
    kind, result = catalogue.definition(args.command), outcome.result
    if result is None:
        when = "while reading the class" if outcome.given is None else "before any bound was proved"
        answer = f"unknown ({output.stop_phrase(outcome.document['stopped'])} {when})"
    else:
        answer = output.answer_text(result)
    if args.quiet:
        return answer
    lines = [] if outcome.given is None else [output.class_text(outcome.given)]
    if result is not None and result.dual:
        lines.append(f"Dual: {output.size_text(result.concept_class)}")
    title = _qualified(kind.title + " of the dual" * args.dual, args.k, getattr(args, "horizon", None))
    lines.append(f"{title}{', with the budgets of the class' * ('budgets' in outcome.document)}: {answer}")
    if result is not None and result.upper < 0:
        lines.append("The class is empty, and every dimension of the empty class is -1.")
    elif result is not None and result.lower >= 0:
        lines.append(output.meaning_text(kind.meaning, result))
    return "\n".join(lines)


def _qualified(title: str, k: int = 0, horizon: int | None = None, **_: object) -> str:
    return title + f", k = {k}" * bool(k) + f", horizon {horizon}" * (horizon is not None)


def _no_budget(text: str) -> int:
    if text != "0":
        raise ArgumentTypeError("budgets belong to littlestone and randomized")
    return 0
