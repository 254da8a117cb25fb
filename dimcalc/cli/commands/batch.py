"""Runs a suite of jobs, appends a JSON line for each to a results file, and prints them as a table.

A rerun skips the jobs that are done, unless their class or options have changed. A suite is TOML:

    [[job]]
    class = ["zoo.csv", "intervals(64)"]     # any value may be a list; paths are relative to the suite
    dimension = "littlestone"
    k = [0, 1]
    timeout = 60
"""

import logging
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from dimcalc.batches.jobs import DEFAULTS, Line, identity
from dimcalc.batches.suite import Batch, batch
from dimcalc.cli import options
from dimcalc.cli.output import Exit, counted, exit_code, print_json, say, stop_phrase
from dimcalc.cli.progress import Progress
from dimcalc.cli.rows import Row
from dimcalc.cli.sweep import add_plot, check_plot, show_rows
from dimcalc.errors import InputError
from dimcalc.pictures.tables import printable

EXAMPLE = """
dimcalc batch suite.toml -o results.jsonl
dimcalc batch suite.toml -o results.jsonl --scheduler tcp://127.0.0.1:8786 --plot results.png
"""
_MOST_ERRORS = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="a TOML file with a [[job]] table for each job or grid of jobs")
    parser.add_argument("-o", "--output", metavar="RESULTS.jsonl", required=True, help="the file to append to")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    where.add_argument("--workers", metavar="N", type=options.natural, help="jobs at a time (default: one a core)")
    options.add_output(parser, table=True)
    add_plot(parser)


def run(args: Namespace) -> int:
    if args.output == "-":
        raise InputError("cannot write to '-': give the name of a file, and --json to print its lines too")
    check_plot(args, args.suite, args.output)
    if args.scheduler is not None:
        logging.disable(logging.ERROR)  # Dask logs a traceback for faults that it mends, or that get a message below.

    def announce(message: str) -> None:
        with progress.paused():
            say(message)

    try:
        with Progress("Jobs", args.quiet) as progress:
            done = batch(
                args.suite,
                args.output,
                scheduler=args.scheduler,
                workers=args.workers,
                progress=progress.count,
                announce=announce,
            )
    except KeyboardInterrupt:
        say(f"interrupted with {counted(progress.done, 'job')} done; the same command picks up from here")
        return Exit.INTERRUPTED
    if args.json:
        for line in done.lines:
            print_json(line)
    show_rows(args, _rows(done), "", table=not args.json)
    if not args.json:
        _say_errors(done.lines, args.output)
    if not args.quiet:
        say(_summary(done, args.output))
    lines = done.lines + done.other_lines
    return Exit.FAILED if any("error" in line for line in lines) else exit_code(*{line["stopped"] for line in lines})


def _rows(done: Batch) -> list[Row]:
    """Jobs that differ only in their dimension share a row, and options on which all jobs agree get no column."""
    settings = [DEFAULTS | job.options for job in done.jobs]
    keys = dict.fromkeys(key for options in settings for key in options if key not in ("class", "dimension"))
    varying = [key for key in keys if len({options.get(key) for options in settings}) > 1]
    rows: dict[str, tuple[dict[str, Any], dict[str, Line]]] = {}
    for job, chosen, line in zip(done.jobs, settings, done.lines, strict=True):
        parameters = Row.columns({"class": job.pattern} | job.parameters, {key: chosen.get(key) for key in varying})
        rows.setdefault(identity(parameters), (parameters, {}))[1][job.options["dimension"]] = line
    return [Row(*row) for row in rows.values()]


def _say_errors(lines: list[Line], output: str) -> None:
    """Each different error once, since they are too long for the table."""
    failed: dict[str, list[Line]] = {}
    for line in lines:
        if "error" in line:
            failed.setdefault(str(line["error"]), []).append(line)
    for error, (first, *others) in [*failed.items()][:_MOST_ERRORS]:
        also = f" and {counted(len(others), 'other job')}" * bool(others)
        say(printable(f"{first['job']['dimension']} of {first['job']['class']}{also} failed: {error}"))
    if len(failed) > _MOST_ERRORS:
        say(f"{output} has {counted(len(failed) - _MOST_ERRORS, 'more error')}")


def _summary(done: Batch, output: str) -> str:
    endings = Counter(
        "failed" if "error" in line else stop_phrase(line["stopped"]) if exit_code(line["stopped"]) else "answered"
        for line in done.lines
    )
    summary = (
        f"{counted(len(done.lines), 'job')} in {output}: {', '.join(f'{n:,} {how}' for how, n in endings.items())}"
    )
    if done.skipped:
        summary += f"; {done.skipped:,} done earlier"
    if done.other_lines:
        summary += f"; it also has {counted(len(done.other_lines), 'line')} from jobs that are not in the suite"
    return summary
