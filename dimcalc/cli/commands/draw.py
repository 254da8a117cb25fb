"""Draws a witness: one from a file, which is checked first, or one that is found on the spot.

The name of the output picks the format: .svg, .png, .pdf, .dot, or .tex for TikZ. Without -o the picture is printed.
"""

from argparse import ArgumentParser, Namespace

from dimcalc.certificates.checker import verify
from dimcalc.certificates.documents import Witness
from dimcalc.classes.base import AnyClass
from dimcalc.cli import options, output
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import Clock
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import InputError
from dimcalc.pictures.draw import draw, picture_format

EXAMPLE = """
dimcalc draw class.json
dimcalc draw 'experts(2)' --dimension randomized -k 1 -o tree.svg
dimcalc draw class.json witness.json --math -o tree.tex
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser)
    parser.add_argument("file", metavar="WITNESS", nargs="?", help="a file from --witness, or a tree typed by hand")
    about = f"find a witness of this one: {', '.join(catalogue.NAMES)} (default: littlestone)"
    parser.add_argument("--dimension", metavar="NAME", choices=catalogue.NAMES, type=str.lower, help=about)
    options.add_budget(parser)
    parser.set_defaults(k=None)
    options.add_horizon(parser)
    options.add_dual(parser)
    options.add_search(parser)
    group = parser.add_argument_group("the picture")
    group.add_argument("-o", "--output", metavar="FILE", help="where to write it")
    group.add_argument("--depth", metavar="D", type=options.natural, help="the levels of a tree, or rows of a table")
    group.add_argument("--math", action="store_true", help="typeset what names have between dollar signs")
    group.add_argument("--no-title", action="store_true", help="leave out the line that states the bound")
    group.add_argument("-q", "--quiet", action="store_true", help="show no messages and no progress")
    options.add_limits(parser)


def run(args: Namespace) -> int:
    _check_usage(args)
    clock = Clock(args.timeout)
    with Progress("Drawing", args.quiet) as progress:
        with clock.enforced(args.memory):
            concept_class = options.load_class(args)
        with clock.enforced():
            if args.file is None:
                witness, stopped = _found(args, concept_class, clock, progress)
            else:
                witness, stopped = _read(args, concept_class), None
        picture = draw(witness, args.output, depth=args.depth, math=args.math, title=not args.no_title)
    if args.output is None:
        print(picture)
        for line in output.note_lines(() if args.quiet else concept_class.notes):
            output.say(line)
    elif not args.quiet:
        print(output.class_text(concept_class), *picture.diagram.caption, sep="\n")
        output.say(f"wrote {args.output}")
    if code := output.exit_code(stopped):
        output.say(f"{output.stop_phrase(stopped or '')}: the picture shows only the lower bound proved so far")
    return code


def _check_usage(args: Namespace) -> None:
    if args.output is not None:
        picture_format(args.output)
        options.check_writable(args.output, args.source, args.file)
    if args.file is not None:
        asked = {"--dimension": args.dimension, "--horizon": args.horizon, "--max-depth": args.max_depth}
        if given := [name for name, value in asked.items() if value is not None] + ["--dual"] * args.dual:
            raise InputError(f"{given[0]} is for finding a witness, and {args.file} already says what it shows")
    elif args.horizon is not None and args.dimension != "randomized":
        raise InputError("--horizon belongs to --dimension randomized")
    elif args.k and not catalogue.definition(args.dimension or "littlestone").takes_budgets:
        raise InputError("budgets belong to littlestone and randomized")


def _read(args: Namespace, concept_class: AnyClass) -> Witness:
    verdict = verify(concept_class, args.file, k=args.k)
    if not verdict:
        raise InputError(f"{args.file} is not a witness for this class: {verdict.reason}")
    if not isinstance(verdict.certificate, Witness):
        raise InputError(f"{args.file} is a proof of an upper bound; only a witness has a picture")
    return verdict.certificate


def _found(args: Namespace, concept_class: AnyClass, clock: Clock, progress: Progress) -> tuple[Witness, str | None]:
    asked = {name: value for name, value in (("k", args.k or None), ("horizon", args.horizon)) if value is not None}
    keywords = {**options.solver_options(args, progress), "timeout": clock.seconds_left}
    try:
        result = catalogue.function(args.dimension or "littlestone")(concept_class, **keywords, **asked)
    except Interrupted as interruption:
        result, clock = interruption.result, Clock(0)
    return result.build_witness(clock.seconds_with_grace), result.stopped
