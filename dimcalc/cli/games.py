"""What `learn`, `explain` and `curve` share."""

from argparse import Namespace
from typing import TYPE_CHECKING

from dimcalc.cli import options, output
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import Clock
from dimcalc.learners.game import Game
from dimcalc.learners.online import Chance
from dimcalc.pictures.tables import printable, table

if TYPE_CHECKING:
    from dimcalc.learners.explanation import Explanation

PATIENCE = 10
"""The seconds that an explanation waits for RL, unless --timeout is given."""
_MOST_NAMES = 40


def open_game(args: Namespace, clock: Clock, progress: Progress) -> Game:
    """The game on the command's class, under the command's limits."""
    with clock.enforced(args.memory):
        concept_class = options.load_class(args)
        for line in output.note_lines(concept_class.notes if args.table or args.json else ()):
            output.say(line)
        limits = {"timeout": clock.seconds_left, "memory": args.memory, "threads": args.threads}
        return Game(concept_class, **limits, announce=progress.announce)


def chance_text(value: Chance, *, decimals: bool = False) -> str:
    """A chance or a sum of chances: a float to four places, and any other exactly, with `decimals` beside it."""
    if isinstance(value, float):
        return f"{value:.4f}"
    return output.value_text(value) if decimals else output.fraction_text(value)


def position_text(explanation: "Explanation") -> str:
    """The live concepts, and what the position is worth."""
    live, value = explanation.live, explanation.randomized
    budgets = any(live.values())
    names = [printable(name) + f" ({live[name]})" * budgets for name in [*live][:_MOST_NAMES]]
    more = f", and {len(live) - len(names):,} more" * (len(live) > len(names))
    return (
        f"{output.counted(len(live), 'live concept')}{', with the mistakes left' * budgets}: {', '.join(names)}{more}\n"
        f"L = {explanation.littlestone}, RL = {'unknown' if value is None else output.value_text(value)}"
    )


def moves_text(explanation: "Explanation", style: str = "text") -> str:
    """A table of the values that each point's two labels leave."""
    rows = [
        [
            move.point,
            *move.littlestone,
            *(map(output.fraction_text, move.randomized) if move.randomized else (None, None)),
            " and ".join(["L"] * move.optimal_for_littlestone + ["RL"] * bool(move.optimal_for_randomized)),
        ]
        for move in explanation.moves
    ]
    return table(["point", "L if 0", "L if 1", "RL if 0", "RL if 1", "optimal for"], rows, style)
