"""Checks the witnesses that are trees: Littlestone, RL, VC and VCL."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from dimcalc.certificates.documents import Claim, read_tree
from dimcalc.certificates.fields import exact
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.tree import Model, Node, Tally, Tree, edge_weights, postorder, randomized_values
from dimcalc.certificates.walk import Live, Walk
from dimcalc.classes.base import AnyClass, IndexedClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.states import State
from dimcalc.errors import InputError, Rejected

TREE_DIMENSIONS = ("littlestone", "randomized", "vc", "vcl")


def check_tree(concept_class: AnyClass, claim: Claim, body: Mapping[str, Any]) -> None:
    """Raises Rejected unless the tree is shattered, and has exactly the depth or value that is claimed."""
    trees = read_tree(concept_class, body)
    root, nodes = trees[0], postorder(trees[0])
    if isinstance(root, Node) and len(nodes) < len(trees):
        raise Rejected("some nodes cannot be reached from the root")
    if claim.bound == -1 and not nodes:
        return
    if claim.dimension == "randomized":
        _check_value(claim, trees, body["nodes"])
    leaves = [root, *(child for node in nodes for child in node.children)]
    models = list(dict.fromkeys(leaf for leaf in leaves if isinstance(leaf, Model)))
    if isinstance(root, Tally):
        from dimcalc.certificates.tallies import check_tally_tree

        check_tally_tree(concept_class, claim, root)
    elif isinstance(concept_class, FormulaClass) and models:
        table, concepts = _model_table(concept_class, models)
        _Branches(concept_class, table, table.state(claim.k), claim, concepts).check(root)
    else:
        indexed = concept_class if isinstance(concept_class, IndexedClass) else _without_models(concept_class)
        _Branches(concept_class, indexed, indexed.state(claim.k), claim, {}).check(root)


def branch_text(branch: Iterable[tuple[str, int]]) -> str:
    """Names a place in a tree."""
    steps = ", ".join(f"{name}={label}" for name, label in branch)
    return f"the branch {steps}" if steps else "the root"


def first_rounds(claim: Claim) -> int | None:
    """The levels that the tree must have, or for RL may have."""
    if claim.dimension == "randomized":
        return claim.horizon
    return min(int(claim.bound), 1) if claim.dimension == "vc" else int(claim.bound)


def shape_fault(claim: Claim, tree: Tree, rounds: int | None) -> str | None:
    """What is wrong with finding this node or leaf where `rounds` levels are left, if anything."""
    if not isinstance(tree, Node):
        if rounds and claim.dimension != "randomized":
            return f"ends too soon: a witness of {claim.bound} is complete, and needs {rounds} more level(s) here"
        return None
    if rounds is not None and (rounds <= 0 or tree in tree.children):
        return "goes on past the " + ("horizon" if claim.dimension == "randomized" else "claimed depth")
    due = {"vc": claim.bound, "vcl": claim.bound - (rounds or 0) + 1}.get(claim.dimension, 1)
    asked = 1 if isinstance(tree, Tally) else len(tree.points)
    return None if asked == due else f"has a node of {asked} point(s), where {due} are due"


def _check_value(claim: Claim, trees: Sequence[Tree], entries: Sequence[Mapping[str, Any]]) -> None:
    nodes = [tree for tree in trees if isinstance(tree, Node)]
    if any(len(node.children) != 2 for node in nodes):
        raise Rejected("each node of a witness of RL asks one point")
    values = randomized_values(trees[0])
    if values[trees[0]] != claim.bound:
        raise Rejected(f"the tree is worth {exact(values[trees[0]])}, not {exact(claim.bound)}")
    for place, (node, entry) in enumerate(zip(nodes, entries, strict=True)):
        if entry.get("weights") != (weights := [*map(exact, edge_weights(node, values))]):
            raise Rejected(f"the edges of node {place} weigh {' and '.join(weights)}, which is not what it records")


def _without_models(formula: AnyClass) -> ConceptClass:
    """The table against which a tree with bare leaves is checked."""
    try:
        return formula.listed()
    except InputError:
        raise Rejected("the leaves carry no models, and the formula's concepts cannot be listed") from None


def _model_table(formula: FormulaClass, models: Sequence[Model]) -> tuple[ConceptClass, dict[Model, int]]:
    """The subclass that the models show, and the concept of each. Rejects any that is not a model."""
    true = np.zeros((formula.n_variables + 1, len(models)), bool)
    for place, model in enumerate(models):
        if max(model.true, default=0) > formula.n_variables:
            raise Rejected(f"a leaf's model has variable {max(model.true)}, and the formula does not")
        true[list(model.true), place] = True
    for clause in formula.clauses:
        literals = np.array(clause, int)
        satisfied = (true[np.abs(literals)] == (literals > 0)[:, None]).any(axis=0)
        if not satisfied.all():
            raise Rejected(
                f"the leaf with the model {list(models[satisfied.argmin()].true)} breaks the clause {clause}"
            )
    rows = true[list(formula.point_variables)].T
    distinct: dict[bytes, int] = {}
    concepts = [distinct.setdefault(row.tobytes(), len(distinct)) for row in rows]
    return ConceptClass(rows), dict(zip(models, concepts, strict=True))


class _Branches:
    """Follows every branch, 0 before 1, and rejects the first that fails."""

    def __init__(
        self, named: AnyClass, table: IndexedClass, state: State, claim: Claim, concepts: Mapping[Model, int]
    ) -> None:
        self._name, self._claim, self._concepts = named.point_name, claim, concepts
        self._walk: Walk[None] = Walk(table, state)
        self._branch: list[tuple[int, int]] = []

    def check(self, root: Tree) -> None:
        if not self._walk.start:
            raise Rejected("the class is empty")
        unwind(self._subtree(root, self._walk.start, first_rounds(self._claim)))

    def _subtree(self, tree: Tree, live: Live, rounds: int | None) -> Recursion[Live]:
        """Checks a subtree, and returns its need."""
        if isinstance(tree, Tally):
            raise self._rejection("has counts in place of a point")
        if fault := shape_fault(self._claim, tree, rounds):
            raise self._rejection(fault)
        if not isinstance(tree, Node):
            if self._concepts and (tree is None or self._concepts[tree] not in live):
                raise self._rejection("does not end in a model that fits it")
            return self._walk.leaf_need({self._concepts[tree]: 0} if tree and self._concepts else live)
        if known := self._walk.recall((tree, rounds), live):
            return known[0]
        if tree in tree.children:
            # Only the concepts that agree with the loop's label outlast every number of turns around it.
            live = self._walk.agreeing(live, tree.points[0], tree.children.index(tree))
        need = yield self._edges(tree, 0, 0, live, rounds and rounds - 1)
        self._walk.remember((tree, rounds), need, None)
        return need

    def _edges(self, node: Node, asked: int, labels: int, live: Live, rounds: int | None) -> Recursion[Live]:
        """Checks the edges of a node whose first `asked` labels spell `labels`."""
        point, needs = node.points[asked], []
        for label, side in enumerate(self._walk.split(live, point)):
            self._branch.append((point, label))
            edge = 2 * labels + label
            if not side:
                raise self._rejection("fits no concept" + (" within its budget" if self._walk.has_budgets else ""))
            if asked + 1 < len(node.points):
                needs.append((yield self._edges(node, asked + 1, edge, side, rounds)))
            else:
                child = node.children[edge]
                needs.append({} if child is node else (yield self._subtree(child, side, rounds)))
            self._branch.pop()
        return self._walk.node_need(point, needs)

    def _rejection(self, fault: str) -> Rejected:
        return Rejected(f"{branch_text((self._name(point), label) for point, label in self._branch)} {fault}")
