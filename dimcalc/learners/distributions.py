"""Distributions over labelled points: given ones, and the two hard ones of Bousquet et al. (2021)."""

from collections.abc import Callable, Mapping
from math import isfinite
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from dimcalc.certificates.tree import Node, Tree
from dimcalc.classes.names import shown
from dimcalc.errors import InputError, whole_number
from dimcalc.learners.game import Game, as_label
from dimcalc.learners.live_sets import LiveSets


class Distribution:
    """Points with masses and labels. The masses are scaled to sum to 1, and points without mass are left out.

    >>> Distribution({"a": 3, "b": 1, "c": 0}, {"a": 0, "b": 1}).masses.tolist()
    [0.75, 0.25]
    """

    def __init__(self, masses: Mapping[str, float], labels: Mapping[str, int]) -> None:
        for point, mass in masses.items():
            if not (isinstance(mass, Real) and isfinite(mass) and mass >= 0):
                raise InputError(f"the mass of {shown(point)} is {shown(mass)}, but a mass is a number, 0 or more")
            if mass and point not in labels:
                raise InputError(f"the point {shown(point)} has a mass and no label")
        self.examples = [(point, as_label(labels[point])) for point, mass in masses.items() if mass]
        if not self.examples:
            raise InputError("no point has any mass")
        self.masses = np.array([masses[point] for point, _ in self.examples], float)
        self.masses /= self.masses.max()  # The sum of very large masses would overflow.
        self.masses /= self.masses.sum()

    @staticmethod
    def of(source: Any, target: str, masses: Mapping[str, float] | None = None) -> "Distribution":
        """The points of a class, labelled by the concept named `target`; uniform unless `masses` are given."""
        table = LiveSets(source).table
        labels = table.table.take(np.array([table.concept_index(target)])).packed().matrix()[0].tolist()
        masses = dict.fromkeys(table.points, 1) if masses is None else masses
        return Distribution(masses, {point: labels[table.point_index(point)] for point in masses})

    def sample(self, size: int, rng: np.random.Generator) -> list[tuple[str, int]]:
        """Independent examples."""
        return [self.examples[place] for place in rng.choice(len(self.examples), size, p=self.masses)]

    def error(self, classifier: Callable[[str], int]) -> float:
        """The mass of the points at which a classifier is wrong."""
        return float(self.masses[[classifier(point) != label for point, label in self.examples]].sum())


RandomDistribution: TypeAlias = Callable[[np.random.Generator], Distribution]
"""Draws a distribution for one trial."""


def littlestone_hard(source: Any, *, depth: int | None = None) -> RandomDistribution:
    """Mass 2^-(j+1) on the node at depth j of a random branch of a Littlestone tree; by default the deepest."""
    game = LiveSets(source).game
    state = game.concept_class.state()
    depth = _depth(depth, "Littlestone", lambda depth: game.engine.has_littlestone_tree(state, depth))
    return _on_random_branch(game, game.engine.littlestone_tree(state, depth), lambda level: 2.0 ** -(level + 1))


def vcl_hard(source: Any, *, depth: int | None = None) -> RandomDistribution:
    """Mass 1/((j+1)(j+2)), spread over the points of the node at depth j of a random branch of a VCL tree."""
    game = LiveSets(source).game
    state = game.concept_class.state()
    depth = _depth(depth, "VCL", lambda depth: game.engine.has_vcl_tree(state, depth))
    return _on_random_branch(game, game.engine.vcl_tree(state, depth), lambda level: 1 / (level + 1) / (level + 2))


def _depth(asked: int | None, kind: str, reaches: Callable[[int], bool]) -> int:
    depth = 1 if asked is None else whole_number("depth", asked, 1, 64)
    if not reaches(depth):
        raise InputError(f"the class shatters no {kind} tree of depth {depth}")
    while asked is None and reaches(depth + 1):
        depth += 1
    return depth


def _on_random_branch(game: Game, root: Tree, level_mass: Callable[[int], float]) -> RandomDistribution:
    def draw(rng: np.random.Generator) -> Distribution:
        masses, labels, node, level = {}, {}, root, 0
        while isinstance(node, Node):
            edge = int(rng.integers(len(node.children)))
            for place, name in enumerate(map(game.concept_class.point_name, reversed(node.points))):
                masses[name], labels[name] = level_mass(level) / len(node.points), edge >> place & 1
            node, level = node.children[edge], level + 1
        return Distribution(masses, labels)

    return draw
