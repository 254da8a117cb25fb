"""Searches for a non-empty class that meets every condition, or shows that none exists.

A condition compares dimensions and numbers, with <, <=, ==, !=, >= or >, and with +, -, * and /. A dimension may
have options, as in littlestone(k=1), randomized(horizon=3) or vc(dual=true). Put each condition in quotes.
"""

import json
from argparse import ArgumentParser, Namespace

from dimcalc.cli import options, output
from dimcalc.cli.progress import Progress
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import InputError
from dimcalc.files import write_atomically
from dimcalc.synthesis.find import MAX_POINTS, Finding, find

EXAMPLE = """
dimcalc find --points 5 --smallest 'vc <= 2' 'recursive-teaching >= 3'
dimcalc find --points 4 'littlestone(k=1) > littlestone + 2' -o found.json
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("conditions", metavar="CONDITION", nargs="+", help="such as 'vc <= 2'")
    parser.add_argument("--points", metavar="N", type=options.natural, required=True, help=f"from 1 to {MAX_POINTS}")
    parser.add_argument("--concepts", metavar="M", type=options.natural, help="at most this many (default: any number)")
    parser.add_argument("--smallest", action="store_true", help="ask for the fewest concepts")
    parser.add_argument("-o", "--output", metavar="FILE.json", help="also write the class, as a class file")
    options.add_limits(parser)
    options.add_output(parser)


def run(args: Namespace) -> int:
    if args.output is not None and not args.output.lower().endswith(".json"):
        raise InputError(f"cannot write the class to {args.output}: its name must end in .json")
    options.check_writable(args.output)
    asked = {name: getattr(args, name) for name in ("points", "concepts", "smallest", "timeout", "threads", "memory")}
    with Progress("Searching", args.quiet) as progress:
        try:
            finding = find(*args.conditions, progress=progress.status, announce=progress.announce, **asked)
        except Interrupted as interruption:
            finding = interruption.result
    if args.json:
        output.print_json(finding.to_json())
    else:
        print(_described(finding, args.quiet), flush=True)
    if args.output is not None and finding.concept_class is not None:
        write_atomically(args.output, json.dumps(finding.concept_class.to_json()) + "\n")
        if not (args.quiet or args.json):
            output.say(f"wrote {args.output}")
    return output.exit_code(finding.stopped)


def _described(finding: Finding, quiet: bool) -> str:
    if finding.concept_class is None:
        if finding.stopped:
            return f"Unknown ({output.stop_phrase(finding.stopped)}): no class was found, but one may exist."
        most = f" with at most {output.counted(finding.most_concepts, 'concept')}" if finding.most_concepts else ""
        return f"No class on {output.counted(finding.points, 'point')}{most} has {' and '.join(finding.conditions)}."
    rows = finding.concept_class.to_json()["concepts"]
    if quiet:
        return "\n".join(rows)
    remark = ", the fewest possible" * finding.smallest
    if finding.stopped:
        remark = f"; fewer may do ({output.stop_phrase(finding.stopped)})"
    values = ", ".join(f"{name} = {output.value_text(value)}" for name, value in finding.values.items())
    heading = f"Found {output.size_text(finding.concept_class)}{remark}:"
    return "\n".join([heading, *(f"  {row}" for row in rows), f"Checked: {values}"])
