"""Checks a tree for experts whose nodes only count the experts of each budget that say 1."""

from dimcalc.certificates.counting import Levels, sides
from dimcalc.certificates.documents import Claim
from dimcalc.certificates.positions import divides
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.shattering import branch_text, first_rounds, shape_fault
from dimcalc.certificates.tree import Node, Tally, Tree
from dimcalc.classes.base import AnyClass
from dimcalc.classes.experts import Experts
from dimcalc.errors import Rejected


def check_tally_tree(concept_class: AnyClass, claim: Claim, root: Tally) -> None:
    """Raises Rejected unless every branch leaves an expert. Any counts that fit the live experts are some point's."""
    if not isinstance(concept_class, Experts) or claim.dimension not in ("littlestone", "randomized"):
        raise Rejected("a tree of counts shows only the Littlestone dimension or RL of experts")
    seen: set[tuple[Node, Levels, int | None]] = set()
    branch: list[tuple[tuple[int, ...], int]] = []

    def rejection(fault: str) -> Rejected:
        return Rejected(f"{branch_text((str(list(ones)), label) for ones, label in branch)} {fault}")

    def visit(tree: Tree, levels: Levels, rounds: int | None) -> Recursion[None]:
        if fault := shape_fault(claim, tree, rounds) if levels else "leaves no expert within its budget":
            raise rejection(fault)
        if not isinstance(tree, Node) or (tree, levels, rounds) in seen:
            return
        seen.add((tree, levels, rounds))
        if not isinstance(tree, Tally) or not divides(levels, tree.points):
            raise rejection("has a node whose counts do not divide the experts that are live there")
        # A self-loop that changes nothing has been seen; any other soon runs out of experts.
        for label, (child, side) in enumerate(zip(tree.children, sides(levels, tree.points), strict=True)):
            branch.append((tree.points, label))
            yield visit(child, side, rounds and rounds - 1)
            branch.pop()

    unwind(visit(root, ((claim.k, concept_class.n_concepts),), first_rounds(claim)))
