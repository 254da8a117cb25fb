"""Plots the error of statistical learners against the size of their sample. The curves are estimates from trials.

exponential  the exponential-rate learner: a vote of SOAs
linear       the linear-rate learner: a vote of one-inclusion predictors
erm          the first concept that fits the sample
worst-erm    the fitting concept with the largest true error
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import numpy as np

from dimcalc.cli import options, output
from dimcalc.cli.games import open_game
from dimcalc.cli.progress import Progress
from dimcalc.cli.size_lists import size_list
from dimcalc.cli.watchdog import Clock
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import InputError
from dimcalc.files import write_atomically
from dimcalc.learners import curves
from dimcalc.learners.distributions import Distribution, RandomDistribution, littlestone_hard, vcl_hard
from dimcalc.learners.game import Game
from dimcalc.learners.records import read_masses
from dimcalc.pictures.plots import plot_format, save_figure
from dimcalc.pictures.tables import printable, table

EXAMPLE = """
dimcalc curve 'thresholds(15)' --learner exponential erm --target h5 -o curve.png
dimcalc curve 'thresholds(1023)' --distribution littlestone --sizes 1,4,16,64 --numbers curve.csv
"""

_HARD = {"littlestone": (littlestone_hard, "Littlestone"), "vcl": (vcl_hard, "VCL")}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser)
    about = f"one or more of those above (default: {' '.join(curves.USUAL_LEARNERS)})"
    parser.add_argument("--learner", metavar="NAME", nargs="+", action="extend", type=str.lower, help=about)
    group = parser.add_argument_group("the experiment")
    about = "uniform (the default), a table with the columns point,mass[,label], or a hard one: littlestone or vcl"
    group.add_argument("--distribution", metavar="WHICH", default="uniform", help=about)
    group.add_argument("--target", metavar="CONCEPT", help="the concept that labels the points (default: by the seed)")
    about = "the depth of a hard distribution's tree (default: the deepest)"
    group.add_argument("--depth", metavar="D", type=options.natural, help=about)
    about = f"such as 10,20,50 or 1..30 (default: 1,2,4,...,{curves.SIZES[-1]})"
    sizes = partial(size_list, longest=curves.MAX_SIZE)
    group.add_argument("--sizes", metavar="LIST", type=sizes, default=curves.SIZES, help=about)
    about = "the samples of each size (default: %(default)s)"
    group.add_argument("--trials", metavar="N", type=options.natural, default=curves.TRIALS, help=about)
    group.add_argument("--seed", metavar="N", type=options.natural, default=0, help="(default: 0)")
    group = parser.add_argument_group("files")
    group.add_argument("-o", "--output", metavar="FILE", help="write the plot, as .png, .svg or .pdf")
    group.add_argument("--numbers", metavar="FILE.csv", help="write the numbers")
    about = "on a log axis 1/n is a straight line, and on a linear one an exponential rate is (default: log)"
    group.add_argument("--x-axis", choices=("log", "linear"), default="log", help=about)
    options.add_limits(parser)
    options.add_output(parser, table=True)


def run(args: Namespace) -> int:
    _check_usage(args)
    clock = Clock(args.timeout)
    learners = " ".join(args.learner or curves.USUAL_LEARNERS).replace(",", " ").split()
    plan = {"sizes": args.sizes, "trials": args.trials, "seed": args.seed}
    title = ""
    try:
        with Progress("Trials", args.quiet, args.trials) as progress:
            game = open_game(args, clock, progress)
            with clock.enforced():
                distribution, title = _distribution(args, game)
                found = curves.curve(game, distribution, learners, **plan, progress=progress.count)
    except Interrupted as interruption:
        found = interruption.result
    except output.STOPS as stop:
        stopped = output.stop_reason(stop)
        if args.json:
            output.print_json({"distribution": title, "trials": 0, "seed": args.seed, "stopped": stopped, "curves": []})
        output.say(f"{output.stop_phrase(stopped)} before two trials were finished")
        return output.exit_code(stopped)
    if args.numbers is not None:
        write_atomically(args.numbers, _table(found, "csv") + "\n")
    if args.output is not None:
        save_figure(found.figure(title, log_x=args.x_axis == "log"), args.output)
    if args.json:
        setting = {"distribution": title, "trials": found.trials, "seed": found.seed, "stopped": found.stopped}
        output.print_json(setting | {"curves": found.rows()})
    else:
        if not (args.quiet or args.table):
            print(output.class_text(game.concept_class), printable(title), sep="\n")
            print(f"Estimated error: the mean of {found.trials:,} trials with seed {found.seed}, and a 95% interval")
        print(_table(found, args.table or "text"))
    for path in filter(None, () if args.quiet or args.json else (args.numbers, args.output)):
        output.say(f"wrote {path}")
    if found.stopped:
        output.say(f"{output.stop_phrase(found.stopped)} after {found.trials:,} of {args.trials:,} trials")
    return output.exit_code(found.stopped)


def _check_usage(args: Namespace) -> None:
    hard = args.distribution.lower() in _HARD
    if hard and args.target is not None:
        raise InputError("a hard distribution draws its own labels, so leave out --target")
    if not hard and args.depth is not None:
        raise InputError("--depth belongs to --distribution littlestone and --distribution vcl")
    if args.source == args.distribution == "-":
        raise InputError("standard input can hold the class or the distribution, but not both")
    if args.output is not None:
        plot_format(args.output)
    if args.numbers is not None and Path(args.numbers).suffix.lower() != ".csv":
        raise InputError(f"cannot write the numbers to {args.numbers}: its name must end in .csv")
    for path in (args.output, args.numbers):
        options.check_writable(path, args.source, args.distribution)


def _distribution(args: Namespace, game: Game) -> tuple[Distribution | RandomDistribution, str]:
    """The distribution, and a line that describes it."""
    if hard := _HARD.get(args.distribution.lower()):
        tree = f"a {hard[1]} tree" + ("" if args.depth is None else f" of depth {args.depth}")
        return hard[0](game, depth=args.depth), f"The hard distribution of {tree}"
    uniform = args.distribution.lower() == "uniform"
    masses, labels = (None, None) if uniform else read_masses(game, args.distribution)
    title = "The uniform distribution" if uniform else f"The distribution of {Path(args.distribution).name}"
    if masses is not None and labels is not None:
        if args.target is not None:
            raise InputError(f"{args.distribution} has its own labels, so leave out --target")
        return Distribution(masses, labels), title
    named, target = game.concept_class, args.target
    if target is None:
        target = named.concept_name(int(np.random.default_rng(args.seed).integers(named.n_concepts)))
    return Distribution.of(game, target, masses), f"{title}, with the target {target}"


def _table(found: curves.Curve, style: str) -> str:
    if style == "csv":
        return table([*found.rows()[0]], [[*row.values()] for row in found.rows()], style)
    columns = [
        [f"{mean:.3g} ({low:.2g} to {high:.2g})" if mean else "0" for mean, low, high in zip(*numbers, strict=True)]
        for numbers in ((found.mean(name), *found.band(name)) for name in found.errors)
    ]
    return table(["n", *found.errors], zip(found.sizes, *columns, strict=True), style)
