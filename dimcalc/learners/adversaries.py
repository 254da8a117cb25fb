"""The optimal adversaries. Each walks one optimal tree, and so plays one game."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

from dimcalc.certificates.tree import Node, Tally, Tree, edge_weights, randomized_values
from dimcalc.classes.experts import Experts
from dimcalc.errors import whole_number
from dimcalc.learners.game import Game, Position, state_of
from dimcalc.learners.online import Chance


class _TreeWalker(ABC):
    """Asks a point, hears the learner's chance of predicting 1, and gives a label."""

    value: int | Fraction
    """The mistakes that it forces."""

    def __init__(self, game: Game, position: Position, tree: Tree) -> None:
        self.game, self._position, self._node = game, position, tree

    def ask(self) -> str | None:
        """The name of the next point, or None when the game is over."""
        return self.game.concept_class.point_name(self._point(self._node)) if isinstance(self._node, Node) else None

    def answer(self, prediction: Chance) -> int:
        """The label of that point."""
        if not isinstance(node := self._node, Node):
            raise RuntimeError("the game is over")
        label = self._label(node, Fraction(prediction))
        self._position, self._node = self.game.after(self._position, self._point(node), label), node.children[label]
        return label

    def _point(self, node: Node) -> int:
        experts = self.game.concept_class
        if isinstance(node, Tally) and isinstance(experts, Experts):
            return experts.tally_point(state_of(self._position), node.points)
        return node.points[0]

    @abstractmethod
    def _label(self, node: Node, chance: Fraction) -> int: ...


class DeterministicAdversary(_TreeWalker):
    """Contradicts each prediction, and so forces L mistakes from any deterministic learner; or `horizon`, if fewer."""

    def __init__(self, source: Any, *, k: int = 0, horizon: int | None = None) -> None:
        game = Game.of(source)
        start = game.start(k)
        self.value = game.littlestone(start)
        if horizon is not None:
            self.value = min(self.value, whole_number("horizon", horizon))
        super().__init__(game, start, game.engine.littlestone_tree(state_of(start), int(self.value)))

    def _label(self, node: Node, chance: Fraction) -> int:
        return int(2 * chance <= 1)


class RandomizedAdversary(_TreeWalker):
    """Forces RL mistakes in expectation from any learner, in finitely many rounds; with a `horizon`, RL at that one.

    Its surplus is the learner's expected loss so far, less the weights of the edges taken. The two labels' losses sum
    to 1, as do their weights, so one of them keeps the surplus at 0 or more; and every branch weighs RL. A self-loop
    weighs 0 and its exit 1. If the exit would overdraw the surplus, going round more than doubles it, so the walk ends.
    """

    def __init__(self, source: Any, *, k: int = 0, horizon: int | None = None) -> None:
        game = Game.of(source)
        start = game.start(k)
        horizon = None if horizon is None else whole_number("horizon", horizon)
        self.value, self.surplus = game.randomized(start, horizon), Fraction(0)
        super().__init__(game, start, game.engine.randomized_tree(state_of(start), horizon))
        self._values = randomized_values(self._node)

    def _label(self, node: Node, chance: Fraction) -> int:
        weights = edge_weights(node, self._values)
        left = [self.surplus + abs(chance - label) - weights[label] for label in (0, 1)]
        # Among the edges that it can afford, it prefers leaving a self-loop, then the larger surplus and loss.
        label = max((0, 1), key=lambda y: (left[y] >= 0, node.children[y] is not node, left[y], abs(chance - y)))
        self.surplus = left[label]
        return label
