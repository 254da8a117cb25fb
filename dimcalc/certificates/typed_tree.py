"""Littlestone trees typed by hand, as nested `{"point": "a", "0": …, "1": …}` with null leaves."""

from collections.abc import Mapping
from typing import Any

from dimcalc.certificates import fields
from dimcalc.certificates.documents import Claim, Witness, tree_body
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.shattering import branch_text
from dimcalc.certificates.tree import Model, Node, Tree
from dimcalc.classes.base import AnyClass
from dimcalc.classes.formula import FormulaClass
from dimcalc.errors import InputError

_CONFLICTS_PER_CALL = 2000


def typed_witness(concept_class: AnyClass, typed: Any, k: int) -> Witness:
    """The tree as a witness, which claims the depth of its longest branch."""
    branch: list[tuple[str, int]] = []

    def read(entry: Any) -> Recursion[tuple[Tree, int]]:
        if entry is None:
            return _fitting_model(concept_class, k, branch) if isinstance(concept_class, FormulaClass) else None, 0
        place = branch_text(branch)
        if not isinstance(entry, Mapping) or set(entry) != {"point", "0", "1"}:
            raise InputError(f'{place}: a node has the keys "point", "0" and "1", and a leaf is null')
        # The points of a graph or a set system are often named by numbers, which people type without quotes.
        name = str(entry["point"]) if type(entry["point"]) is int else entry["point"]
        node, depth = Node((fields.point(concept_class, name, place),), []), 0
        for label in (0, 1):
            branch.append((name, label))
            child, below = yield read(entry[str(label)])
            branch.pop()
            node.children.append(child)
            depth = max(depth, below + 1)
        return node, depth

    root, depth = unwind(read(typed))
    return Witness(concept_class, Claim("littlestone", depth, k), tree_body(concept_class, root))


def _fitting_model(formula: FormulaClass, k: int, branch: list[tuple[str, int]]) -> Model | None:
    """A leaf for the branch, if it has one. The solver is not trusted: its model is checked like any other."""
    from pysat.solvers import Minisat22

    from dimcalc.encodings.models import ModelQuestion

    history = tuple(sorted((formula.point_index(name), label) for name, label in branch))
    with Minisat22(bootstrap_with=ModelQuestion(formula, k, (), history).live().clauses) as solver:
        found = None
        while found is None:
            # Short calls let a time limit or Ctrl-C through; expecting an interrupt spares the signal handlers.
            solver.conf_budget(_CONFLICTS_PER_CALL)
            found = solver.solve_limited(expect_interrupt=True)
        return Model(tuple(v for v in solver.get_model() if 0 < v <= formula.n_variables)) if found else None
