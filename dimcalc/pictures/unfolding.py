"""Unfolds a witness's shared subtrees into the tree that is drawn, as far down as stays readable."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from dimcalc.certificates.documents import Witness, read_tree
from dimcalc.certificates.tree import Model, Node, Tally, Tree, edge_weights, postorder, randomized_values
from dimcalc.classes.base import AnyClass, IndexedClass
from dimcalc.classes.experts import Experts
from dimcalc.classes.formula import FormulaClass
from dimcalc.errors import InputError
from dimcalc.pictures.diagrams import Diagram, Edge, Subtree, name_text

MAX_TIPS, MAX_DEPTH = 4096, 100
_WHOLE_TIPS, _WHOLE_DEPTH = 64, 10
_CUT_TIPS, _CUT_DEPTH = 16, 6
_LARGEST_DENOMINATOR = 2**14

Branch = Sequence[tuple[int, int]]
"""The points asked from the root on, each with its label."""


def tree_diagram(witness: Witness, depth: int | None) -> Diagram:
    """The top `depth` levels of a tree; without a depth, all of a small tree and a readable top of a large one."""
    named, k = witness.concept_class, witness.claim.k
    root = read_tree(named, witness.body)[0]
    heights: dict[Tree, int] = {}
    for node in postorder(root):
        heights[node] = 1 + max(heights.get(child, 0) for child in node.children)
    height = heights.get(root, 0)
    depth = _levels_to_draw(root, height, depth)
    values = randomized_values(root) if witness.claim.dimension == "randomized" else None

    def unfold(tree: Tree, branch: Branch, left: int) -> Subtree:
        if not isinstance(tree, Node):
            return _leaf(named, k, tree, branch)
        if not left:
            return Subtree("cut", [f"+{heights[tree]}"])
        points = _asked(named, k, tree, branch)
        drawn = Subtree("question", [name_text(named.point_name(point)) for point in points])
        for number, child in enumerate(tree.children):
            labels = f"{number:0{len(points)}b}"
            text = labels if values is None else f"{labels} ({_weight_text(edge_weights(tree, values)[number])})"
            longer = [*branch, *zip(points, map(int, labels), strict=True)]
            drawn.edges.append(Edge(text, None if child is tree else unfold(child, longer, left - 1)))
        return drawn

    cut = f"Cut after {depth} of {height} levels: +n stands for a subtree with n more."
    return Diagram(unfold(root, [], depth), [cut] * (depth < height))


def fitting_concept(named: AnyClass, k: int, leaf: Tree, branch: Branch) -> tuple[str, list[int]]:
    """The name of a concept that fits a branch with the fewest mistakes, and the points of those mistakes."""
    if isinstance(named, FormulaClass) and isinstance(leaf, Model):
        true = set(leaf.true)
        ones = [point for point, variable in enumerate(named.point_variables) if variable in true]
        name = f"{{{', '.join(map(named.point_name, ones))}}}"
        return name_text(name), [point for point, label in branch if (point in ones) != label]
    table = named if isinstance(named, IndexedClass) else named.listed()
    state = table.state(k)
    errs = np.array([table.column(point) != label for point, label in branch], bool).reshape(-1, len(state))
    counts = errs.sum(axis=0)
    concept = int(np.where(counts <= state, counts, len(branch) + 1).argmin())
    return name_text(table.concept_name(concept)), [
        branch[place][0] for place in np.flatnonzero(errs[:, concept]).tolist()
    ]


def _leaf(named: AnyClass, k: int, leaf: Tree, branch: Branch) -> Subtree:
    name, wrong = fitting_concept(named, k, leaf, branch)
    times = {1: "", 2: " twice"}
    mistakes = [
        f"errs{times.get(count, f' {count} times')} at {name_text(named.point_name(point))}"
        for point, count in Counter(wrong).items()
    ]
    return Subtree("leaf", [name], mistakes)


def _asked(named: AnyClass, k: int, node: Node, branch: Branch) -> tuple[int, ...]:
    if not (isinstance(node, Tally) and isinstance(named, Experts)):
        return node.points
    state = named.state(k)
    for point, label in branch:
        state = named.after(state, point, label)
    return (named.tally_point(state, node.points),)


def _levels_to_draw(root: Tree, height: int, asked: int | None) -> int:
    tips, level = [1], Counter([root])  # tips[d] counts the leaves and cut parts of a picture of depth d.
    while len(tips) <= min(height, MAX_DEPTH) and tips[-1] <= MAX_TIPS:
        above, level = level, Counter()
        for tree, copies in above.items():
            for child in (child for child in tree.children if child is not tree) if isinstance(tree, Node) else [None]:
                level[child] += copies
        tips.append(level.total())
    if asked is None:
        whole = height <= _WHOLE_DEPTH and tips[-1] <= _WHOLE_TIPS
        return height if whole else sum(count <= _CUT_TIPS for count in tips[1 : _CUT_DEPTH + 1])
    if min(asked, height) > (most := sum(count <= MAX_TIPS for count in tips[1:])):
        raise InputError(f"a picture has at most {MAX_TIPS:,} leaves and {MAX_DEPTH} levels; use a depth up to {most}")
    return asked


def _weight_text(weight: Fraction) -> str:
    """The fraction, or its first decimals if it is too long for an edge."""
    return str(weight) if weight.denominator <= _LARGEST_DENOMINATOR else f"0.{int(weight * 10**4):04}..."
