"""The optimal mistake bounds with N experts, of whom the best errs at most k times.

It gives those of the best deterministic and randomized learners, and that of binomial weights beside them.
A range such as 2..16 gives a table, in which each row has its own --timeout.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from dimcalc.cli import options, output
from dimcalc.cli.certify import add_certificates, check_certificates, write_certificates
from dimcalc.cli.progress import Progress
from dimcalc.cli.sweep import add_plot, check_plot, grid, sweep
from dimcalc.cli.watchdog import Clock
from dimcalc.dimensions.experts import DEFAULT_TIMEOUT, ExpertsResult, experts
from dimcalc.dimensions.result import Interrupted

if TYPE_CHECKING:
    from dimcalc.cli.rows import Row

EXAMPLE = """
dimcalc experts 16 -k 2
dimcalc experts 2..16 -k 0..3 --table latex
dimcalc experts 5 -k 1 --certify randomized --witness witness.json
"""
_TITLE = "Mistake bounds with experts"
_SEARCH_SHARE = 1 / 2
"""Of --timeout, when a certificate is to follow. RL often takes all the time that it is given."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("n", metavar="N", type=options.naturals, help="the number of experts, or a range of them")
    options.add_budget(parser, ranges=True)
    options.add_horizon(parser, ranges=True)
    options.add_tolerance(parser)
    options.add_search(parser)
    options.add_limits(parser, timeout=DEFAULT_TIMEOUT)
    add_certificates(parser)
    about = "the bound that --witness and --proof are for (default: littlestone)"
    parser.add_argument("--certify", choices=("littlestone", "randomized"), default="littlestone", help=about)
    options.add_output(parser, table=True)
    add_plot(parser)


def run(args: Namespace) -> int:
    asked = {"n": args.n, "k": args.k, "horizon": args.horizon}
    ranged = [name for name, value in asked.items() if isinstance(value, range)]
    sweeping = bool(ranged or args.table or args.plot is not None)
    check_certificates(args, sweeping=sweeping)
    check_plot(args)

    def row(question: dict[str, Any], progress: Progress) -> tuple["Row", dict[str, Any]]:
        from dimcalc.cli.rows import Row

        document = _answer(args, question, progress, args.timeout).to_json()
        parameters = {name: value for name, value in question.items() if value is not None}
        answers = {name.replace("_", " "): answer for name, answer in document.items() if name != "n"}
        return Row(parameters, answers), {"parameters": parameters} | document

    if sweeping:
        return sweep(args, _TITLE, grid(**asked), row)
    clock = Clock(args.timeout)
    seconds = args.timeout * (_SEARCH_SHARE if args.witness or args.proof else 1)
    with Progress(_TITLE, args.quiet) as progress:
        result = _answer(args, asked, progress, seconds)
    if args.json:
        output.print_json(result.to_json())
    else:
        print(_described(args, result), flush=True)
    code = output.exit_code(result.littlestone.stopped, result.randomized.stopped)
    return max(code, write_certificates(args, getattr(result, args.certify), clock))


def _answer(args: Namespace, question: dict[str, Any], progress: Progress, seconds: float) -> ExpertsResult:
    keywords = options.solver_options(args, progress)
    keywords["timeout"] = seconds
    try:
        return experts(**question, tolerance=args.tolerance, **keywords)
    except Interrupted as interruption:
        return interruption.result


def _described(args: Namespace, result: ExpertsResult) -> str:
    mistakes = f"at most {output.counted(args.k, 'mistake')}" if args.k else "no mistakes"
    setting = f"{output.counted(args.n, 'expert')}, if the best makes {mistakes}"
    heading = f"The fewest mistakes that a learner can promise with {setting}:"
    rounds = "" if args.horizon is None else f" over {output.counted(args.horizon, 'round')}"
    lines = [
        f"Deterministic (Littlestone dimension): {output.answer_text(result.littlestone)}",
        f"Randomized, in expectation{rounds}: {output.answer_text(result.randomized)}",
        f"Binomial weights, for comparison: {result.binomial_weights}",
    ]
    return "\n".join([heading] * (not args.quiet) + lines)
