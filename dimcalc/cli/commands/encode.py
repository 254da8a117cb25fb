"""Writes a question as one formula for an outside solver, with the meaning of each variable.

The formula has a solution exactly when the dimension is at least D. For randomized, D is the horizon, and the
maximum is the dimension at that horizon.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from dimcalc.cli import options, output
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import watchdog
from dimcalc.encodings.export import DIMENSIONS, checked_extension, encode

EXAMPLE = """
dimcalc encode littlestone class.json --depth 3 -o question.cnf
dimcalc encode randomized 'thresholds(4)' -k 1 --depth 4 -o question.lp
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dimension", metavar="DIMENSION", choices=DIMENSIONS, help=", ".join(DIMENSIONS))
    options.add_class(parser)
    options.add_budget(parser)
    options.add_dual(parser)
    about = "the dimension to ask for, or for randomized the horizon"
    parser.add_argument("--depth", metavar="D", type=options.natural, required=True, help=about)
    about = "FILE.cnf for a SAT solver, FILE.lp for a MIP solver, or FILE.pb.txt for CP-SAT"
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help=about)
    options.add_limits(parser)
    options.add_output(parser)


def run(args: Namespace) -> int:
    checked_extension(args.dimension, args.output)
    options.check_writable(args.output, args.source)
    with Progress("Encoding", args.quiet), watchdog(args):
        concept_class = options.load_class(args)
        encoded = encode(args.dimension, concept_class, args.output, depth=args.depth, k=args.k, dual=args.dual)
    if args.json:
        output.print_json({"file": args.output, **asdict(encoded)})
    elif not args.quiet:
        print(output.class_text(concept_class), encoded.statement, sep="\n")
        size = f"{output.counted(encoded.variables, 'variable')} and {output.counted(encoded.clauses, 'clause')}"
        output.say(f"wrote {args.output}, with {size}")
    return output.Exit.ANSWERED
