"""Estimates the ordinal Littlestone and VCL dimensions of an infinite class, and the rate at which it is learned.

It measures a ladder of finite restrictions exactly, and reads the estimates from where they grow. An estimate is
"repeated" once it has held on ladders of different heights, and "tentative" until then. Neither is a proof.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from dimcalc.cli import options, output
from dimcalc.cli.progress import Progress
from dimcalc.cli.size_lists import size_list
from dimcalc.cli.sweep import check_plot
from dimcalc.errors import InputError
from dimcalc.ordinals.estimate import TIMEOUT, ordinal
from dimcalc.ordinals.families import descriptions
from dimcalc.ordinals.report import report, summary
from dimcalc.ordinals.result import OrdinalInterrupted
from dimcalc.ordinals.sizes import MAX_RUNGS
from dimcalc.pictures.plots import save_figure
from dimcalc.pictures.tables import table

EXAMPLE = """
dimcalc ordinal thresholds_z
dimcalc ordinal ordinal_family.py:noisy_thresholds --sizes 1,2,4,8,16,32,64 --plot growth.png
dimcalc ordinal --list
"""


def add_arguments(parser: ArgumentParser) -> None:
    about = "a built-in name, or file.py:function for a function from a size to a class with named points"
    parser.add_argument("family", metavar="FAMILY", nargs="?", help=about)
    parser.add_argument("--list", action="store_true", help="list the built-in families")
    about = "the sizes of the rungs, such as 1,2,4,8 or 1..8 (default: chosen to suit the family)"
    parser.add_argument("--sizes", metavar="LIST", type=partial(size_list, longest=MAX_RUNGS), help=about)
    parser.add_argument("--plot", metavar="FILE", help="plot the dimensions of the rungs, as .png, .svg or .pdf")
    options.add_limits(parser, timeout=TIMEOUT)
    options.add_output(parser)


def run(args: Namespace) -> int:
    if args.list:
        if args.json:
            output.print_json(descriptions())
        else:
            print(table(["family", "class (and its example in Bousquet et al., 2021)"], descriptions().items()))
        return output.Exit.ANSWERED
    if args.family is None:
        raise InputError("name a FAMILY, as in: dimcalc ordinal thresholds; `dimcalc ordinal --list` lists them")
    check_plot(args, args.family.rpartition(":")[0])
    limits = {name: getattr(args, name) for name in ("timeout", "threads", "memory")}
    try:
        with Progress("Estimating", args.quiet) as shown:
            result = ordinal(args.family, sizes=args.sizes, progress=shown.status, announce=shown.announce, **limits)
    except OrdinalInterrupted as interrupt:
        result = interrupt.result
    if args.json:
        output.print_json({"family": args.family} | result.to_json())
    else:
        print(summary(result) if args.quiet else report(result), flush=True)
    if args.plot is not None and result.rungs and result.stopped != "interrupt":
        save_figure(result.plot(args.family), args.plot)
    return output.exit_code(result.stopped)
