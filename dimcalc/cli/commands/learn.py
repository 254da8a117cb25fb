"""Runs an online learner on a file of examples, against the optimal adversary, or against you.

soa       deterministic and optimal: at most L mistakes
randsoa   randomized and optimal: at most RL expected mistakes; with --horizon, the best for that many rounds
binomial  binomial weights, for comparison: at most the volume bound
adaptive  near RL at the true k, which it is not told; -k is then the largest budget that it allows for
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from fractions import Fraction

from dimcalc.cli import options, output
from dimcalc.cli.games import chance_text, open_game
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import Clock
from dimcalc.errors import InputError
from dimcalc.learners import rounds
from dimcalc.learners.adaptive import MAX_K, Adaptive
from dimcalc.learners.adversaries import DeterministicAdversary, RandomizedAdversary
from dimcalc.learners.game import Game
from dimcalc.learners.online import SOA, BinomialWeights, Chance, RandSOA
from dimcalc.learners.records import read_examples
from dimcalc.learners.rounds import Example, Round
from dimcalc.pictures.tables import table

EXAMPLE = """
dimcalc learn 'thresholds(7)' --learner randsoa -k 1
dimcalc learn 'thresholds(7)' examples.csv --learner adaptive
dimcalc learn 'experts(4)' --interactive
"""

_DETERMINISTIC = ("soa", "binomial")
_BOUNDS = {"soa": "L", "randsoa": "RL", "binomial": "the volume bound", "adaptive": "RL plus Squint's regret bound"}

_Learner = SOA | RandSOA | BinomialWeights | Adaptive


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser)
    about = "a table with the columns point,label; without it the learner meets the optimal adversary"
    parser.add_argument("examples", metavar="EXAMPLES.csv", nargs="?", help=about)
    parser.add_argument("--learner", choices=_BOUNDS, type=str.lower, default="soa", help="(default: soa)")
    parser.add_argument("--interactive", action="store_true", help="you play the adversary")
    options.add_budget(parser)
    parser.set_defaults(k=None)
    options.add_horizon(parser)
    options.add_limits(parser)
    options.add_output(parser, table=True)


def run(args: Namespace) -> int:
    if args.interactive and args.examples is not None:
        raise InputError("--interactive takes its examples from you, so leave out the file")
    if args.source == "-" and (args.interactive or args.examples == "-"):
        raise InputError("standard input can hold the class or the examples, but not both")
    clock = Clock(args.timeout)
    played: list[Round] = []
    bound: Chance | None = None
    stopped = None
    with Progress("Learning", args.quiet or args.interactive) as progress:
        game = open_game(args, clock, progress)
        with clock.enforced():
            examples = None if args.examples is None else read_examples(game, args.examples)
            learner, k = _learner(args, game, examples)
            if examples is not None:
                _check_examples(args, game, examples, k)
        try:
            with clock.enforced():
                progress.status("finding the bound" + f" for k = 0 to {k}" * (args.learner == "adaptive"))
                bound = learner.bound
                progress.status("")
                for step in _rounds(args, learner, k, examples):
                    played.append(step)
                    progress.count(len(played), len(examples or ()))
        except output.STOPS as stop:
            stopped = output.stop_reason(stop)
    if played and isinstance(learner, Adaptive):  # Its bound depends on the rounds.
        game.limits.restart()
        bound = learner.bound
    _report(args, game, k, played, bound, stopped)
    return output.exit_code(stopped)


def _learner(args: Namespace, game: Game, examples: list[Example] | None) -> tuple[_Learner, int]:
    """The learner, and the largest budget that it allows for."""
    k = args.k or 0
    if args.learner == "adaptive":
        if args.k is None:
            k = max(MAX_K, rounds.least_k(game, examples or []) or 0)
        return Adaptive(game, max_k=k), k
    if args.learner == "randsoa":
        return RandSOA(game, k=k, horizon=args.horizon), k
    return (SOA if args.learner == "soa" else BinomialWeights)(game, k=k), k


def _check_examples(args: Namespace, game: Game, examples: list[Example], k: int) -> None:
    if args.horizon is not None and len(examples) > args.horizon:
        raise InputError(f"{args.examples} has {len(examples):,} examples, which is past --horizon {args.horizon}")
    rounds.check_fit(game, examples, k)


def _rounds(args: Namespace, learner: _Learner, k: int, examples: list[Example] | None) -> Iterator[Round]:
    if examples is not None:
        return rounds.run(learner, examples)
    if args.interactive:
        from dimcalc.cli.person import Person

        return rounds.play(learner, Person(learner.game, k, args.horizon, args.learner in _DETERMINISTIC))
    adversary = DeterministicAdversary if args.learner in _DETERMINISTIC else RandomizedAdversary
    return rounds.play(learner, adversary(learner.game, k=args.k or 0, horizon=args.horizon))


def _report(
    args: Namespace, game: Game, k: int, played: list[Round], bound: Chance | None, stopped: str | None
) -> None:
    mistakes = played[-1].mistakes if played else Fraction(0) if args.learner == "randsoa" else 0
    if args.json:
        history = [
            {"point": step.point, "prediction": _json(step.prediction), "label": step.label, "loss": _json(step.loss)}
            for step in played
        ]
        totals = {"rounds": len(played), "mistakes": _json(mistakes), "bound": _json(bound), "stopped": stopped}
        output.print_json({"learner": args.learner, "k": k, "horizon": args.horizon, **totals, "history": history})
        return
    certain = args.learner in _DETERMINISTIC
    header = ["round", "point", *(("prediction", "label", "mistake") if certain else ("chance of 1", "label", "loss"))]
    rows = [
        [number, step.point, chance_text(step.prediction), step.label, *map(chance_text, (step.loss, step.mistakes))]
        for number, step in enumerate(played, 1)
    ]
    if args.table:
        print(table([*header, "total"], rows, args.table))
        if stopped:
            output.say(output.stop_phrase(stopped))
        return
    if not args.quiet:
        print(output.class_text(game.concept_class))
    if rows and not args.quiet:
        print(table([*header, "total"], rows))
    promised = "unknown" if bound is None else chance_text(bound, decimals=True)
    budgets = f", over k = 0 to {k}" if args.learner == "adaptive" else f", k = {k}" * bool(k)
    horizon = f", horizon {args.horizon}" * (args.learner == "randsoa" and args.horizon is not None)
    print(
        f"{'Mistakes' if certain else 'Expected mistakes'} in {output.counted(len(played), 'round')}: "
        f"{chance_text(mistakes, decimals=True)}{f' ({output.stop_phrase(stopped)})' if stopped else ''}\n"
        f"Bound ({_BOUNDS[args.learner]}{budgets}{horizon}): {promised}"
    )


def _json(value: Chance | None) -> int | float | str | None:
    return str(value) if isinstance(value, Fraction) else value
