"""Builds optimal trees from an engine's optimal moves, using a subtree again wherever a state shatters it."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.tree import Node, Tree
from dimcalc.certificates.walk import Live, Walk
from dimcalc.classes.states import State
from dimcalc.engines.base import Engine


def littlestone_tree(engine: Engine[Any], state: State, depth: int, moves: Callable[[State, int], int]) -> Tree:
    """A complete shattered tree. `moves(state, d)` is a point whose two sides both reach depth d - 1."""
    return grow_tree(engine, state, depth, moves, lambda live, rounds: rounds)


def randomized_tree(
    engine: Engine[Any], state: State, horizon: int | None, moves: Callable[[State, int | None], int]
) -> Tree:
    """A tree that attains RL. `moves(state, horizon)` is a point that attains it, and is asked only where RL > 0.

    Every subtree attains RL of its own state, and RL never rises along an edge, so the tree is quasi-balanced.
    """
    return grow_tree(engine, state, horizon, moves, lambda live, rounds: engine.randomized(_array(live, state), rounds))


def grow_tree(
    engine: Engine[Any],
    state: State,
    depth: int | None,
    moves: Callable[[State, Any], int],
    worth: Callable[[Live, int | None], Hashable],
) -> Tree:
    """The tree of the moves, with a leaf wherever `worth` is 0. Subtrees of equal worth can stand for each other."""
    walk: Walk[Node] = Walk(engine.concept_class, state)

    def grow(live: Live, rounds: int | None) -> Recursion[tuple[Live, Tree]]:
        engine.limits.check()
        if not (value := worth(live, rounds)):
            return walk.leaf_need(live), None
        if known := walk.recall((value, rounds), live):
            return known
        point = int(moves(_array(live, state), rounds))
        node = Node((point,), [])
        needs: list[Live] = []
        for side in walk.split(live, point):
            loops = rounds is None and side == live
            need, child = ({}, node) if loops else (yield grow(side, rounds and rounds - 1))
            node.children.append(child)
            needs.append(need)
        need = walk.node_need(point, needs)
        walk.remember((value, rounds), need, node)
        return need, node

    return unwind(grow(walk.start, depth))[1] if walk.start else None


def _array(live: Live, like: State) -> State:
    state = np.full_like(like, -1)
    state[list(live)] = list(live.values())
    return state
