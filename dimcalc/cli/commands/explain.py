"""Answers "why that point?": lists the live concepts and the L and RL that each point's two labels leave.

A point is optimal for L if both labels leave at least L - 1, and for RL if their values sum to 2 RL - 1.
Without --timeout, RL gets 10 seconds, and is left blank if it needs more.
"""

import re
from argparse import ArgumentParser, Namespace

from dimcalc.classes.names import shown
from dimcalc.cli import options, output
from dimcalc.cli.games import PATIENCE, moves_text, open_game, position_text
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import Clock
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import InputError
from dimcalc.learners.explanation import explain
from dimcalc.learners.records import read_label

EXAMPLE = """
dimcalc explain 'thresholds(7)'
dimcalc explain 'thresholds(7)' --given x3=1,x1=0 -k 1
"""

# A name may hold commas and equals signs, so a pair ends only at a label.
_PAIR = re.compile(r"\s*(.+?)\s*=\s*([-+]?1|0|true|false|yes|no|y|n)\s*(?:,|$)", re.IGNORECASE | re.DOTALL)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser)
    about = "the labels so far, as in a=1,b=0; a point may come more than once"
    parser.add_argument("--given", metavar="LABELS", action="append", default=[], help=about)
    options.add_budget(parser)
    options.add_limits(parser)
    options.add_output(parser, table=True)


def run(args: Namespace) -> int:
    given = [pair for text in args.given for pair in _pairs(text)]
    clock = Clock(args.timeout)
    try:
        with Progress("Weighing the points", args.quiet) as progress:
            game = open_game(args, clock, progress)
            with clock.enforced():
                found = explain(game, given, k=args.k, patience=PATIENCE if args.timeout is None else None)
    except Interrupted as interruption:
        found = interruption.result
    except output.STOPS as stop:
        stopped = output.stop_reason(stop)
        if args.json:
            output.print_json(dict.fromkeys(["live", "littlestone", "randomized", "moves"]) | {"stopped": stopped})
        output.say(f"{output.stop_phrase(stopped)} before every point had its values of L")
        return output.exit_code(stopped)
    if args.json:
        output.print_json(found.to_json())
    elif args.table or args.quiet:
        print(moves_text(found, args.table or "text"))
    else:
        print(output.class_text(game.concept_class), position_text(found), moves_text(found), sep="\n")
        if len(found.moves) < game.concept_class.n_points:
            print("Columns that differ only by swapping experts of equal budget are listed once.")
    if found.stopped:
        output.say(
            f"{output.stop_phrase(found.stopped)} before every point had its values of RL; give more labels or time"
        )
    return output.exit_code(found.stopped)


def _pairs(text: str) -> list[tuple[str, int]]:
    pairs, start = [], 0
    while text[start:].strip():
        if not (match := _PAIR.match(text, start)):
            raise InputError(f"--given takes points with the labels 0 or 1, as in a=1,b=0, not {shown(text[start:])}")
        pairs.append((match[1], read_label(match[2])))
        start = match.end()
    return pairs
