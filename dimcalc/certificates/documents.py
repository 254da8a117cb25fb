"""Witnesses and proofs, as they are stored: a claim, and a body in the user's own names."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from dimcalc.certificates import fields
from dimcalc.certificates.tree import Model, Node, Tally, Tree, edge_weights, postorder, randomized_values
from dimcalc.classes.base import AnyClass, IndexedClass
from dimcalc.classes.states import MAX_BUDGET
from dimcalc.errors import InputError, Rejected
from dimcalc.files import StrPath, write_atomically
from dimcalc.version import __version__

FORMAT = 1


@dataclass(frozen=True)
class Claim:
    """A bound on one dimension of a class: a lower bound in a witness, an upper bound in a proof."""

    dimension: str
    bound: int | Fraction
    k: int = 0
    horizon: int | None = None
    dual: bool = False


@dataclass(frozen=True, repr=False)
class Certificate:
    """A claim with what shows it. If the claim is about the dual, `concept_class` is the dual."""

    kind: ClassVar[str]
    side: ClassVar[str]

    concept_class: AnyClass
    claim: Claim
    body: dict[str, Any]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.claim})"

    def to_json(self) -> dict[str, Any]:
        """The object that `save` writes."""
        claim = self.claim
        return {
            "format": FORMAT,
            "kind": self.kind,
            "dimension": claim.dimension,
            self.side: written(claim.dimension, claim.bound),
            "k": claim.k,
            "budgets": _own_budgets(self.concept_class),
            "horizon": claim.horizon,
            "dual": claim.dual,
            "class_sha256": self.concept_class.sha256,
            "version": __version__,
            "body": self.body,
        }

    def save(self, path: StrPath) -> None:
        """Writes the file that `verify` checks."""
        write_atomically(path, _text(self.to_json()) + "\n")


class Witness(Certificate):
    """Shows a lower bound."""

    kind, side = "witness", "lower"

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows. Pictures are a layer above this one, and load only when asked for."""
        import dimcalc

        return dimcalc.draw(self)._repr_svg_()


class Proof(Certificate):
    """Shows an upper bound."""

    kind, side = "proof", "upper"


def written(dimension: str, bound: int | Fraction) -> int | str:
    """A bound as JSON holds it: text for RL, which is a fraction."""
    return fields.exact(bound) if dimension == "randomized" else int(bound)


def from_json(concept_class: AnyClass, document: Mapping[str, Any]) -> Witness | Proof:
    """The certificate that a stored object holds, as one about this class, or about its dual if it says so."""
    if (version := fields.field(document, "format", int, "the file")) != FORMAT:
        raise InputError(f"the file has format {version}, and dimcalc {__version__} reads format {FORMAT}")
    if document.get("kind") not in (Witness.kind, Proof.kind):
        raise Rejected('the file needs "kind", as "witness" or "proof"')
    kind = Witness if document["kind"] == Witness.kind else Proof
    dimension = fields.field(document, "dimension", str, "the file")
    bound, horizon = document.get(kind.side), document.get("horizon")
    claim = Claim(
        dimension,
        fields.fraction(bound, kind.side) if dimension == "randomized" else fields.number(bound, kind.side, -1),
        fields.number(document.get("k"), "k", most=MAX_BUDGET),
        None if horizon is None else fields.number(horizon, "horizon"),
        fields.field(document, "dual", bool, "the file"),
    )
    if concept_class.has_budgets(claim.k) and (claim.dual or dimension not in ("littlestone", "randomized")):
        raise Rejected(f"{'the dual' if claim.dual else dimension} is not defined for a class with budgets")
    if claim.horizon is not None and dimension != "randomized":
        raise Rejected(f"{dimension} takes no horizon")
    measured = concept_class.listed().dual() if claim.dual else concept_class
    if document.get("budgets") != _own_budgets(measured):
        raise Rejected(f"the budgets that the {kind.kind} records are not those of the class")
    return kind(measured, claim, fields.field(document, "body", dict, "the file"))


def tree_body(concept_class: AnyClass, root: Tree) -> dict[str, Any]:
    """The body of a tree's witness: a list of nodes, the root first, whose children are places in that list."""
    return _body(concept_class, root)[0]


def weighted_tree_body(concept_class: AnyClass, root: Tree) -> dict[str, Any]:
    """The same for a witness of RL, with the weights of each node's two edges."""
    body, order = _body(concept_class, root)
    values = randomized_values(root)
    for entry, node in zip(body["nodes"], order, strict=True):
        entry["weights"] = [*map(fields.exact, edge_weights(node, values))]
    return body


def read_tree(concept_class: AnyClass, body: Mapping[str, Any]) -> list[Tree]:
    """The nodes of a tree's witness, in the order of the file; or only the root, if that is a leaf."""
    entries = fields.field(body, "nodes", list, "the witness")
    nodes: list[Node] = []
    for place, entry in enumerate(entries):
        if isinstance(entry, Mapping) and "ones" in entry:
            counts = fields.field(entry, "ones", list, f"node {place}")
            nodes.append(Tally(tuple(fields.number(count, f"a count of node {place}") for count in counts), []))
        else:
            names = fields.field(entry, "points", list, f"node {place}")
            nodes.append(Node(tuple(fields.point(concept_class, name, f"node {place}") for name in names), []))

    def child(value: Any, place: str) -> Tree:
        if isinstance(value, Mapping):
            true = fields.field(value, "model", list, place)
            return Model(tuple(fields.number(variable, f"a variable in {place}", 1) for variable in true))
        return None if value is None else nodes[fields.number(value, place, most=len(nodes) - 1)]

    for place, (node, entry) in enumerate(zip(nodes, entries, strict=True)):
        children = fields.field(entry, "children", list, f"node {place}")
        node.children += [child(value, f"a child of node {place}") for value in children]
        if len(children) != (2 if isinstance(node, Tally) else 2 ** len(node.points)):
            raise Rejected(f"node {place} needs one child for each labelling of its points")
    return [*nodes] or [child(body.get("root"), "the root")]


def _body(concept_class: AnyClass, root: Tree) -> tuple[dict[str, Any], list[Node]]:
    """The body, with equal subtrees written once, and the node behind each entry."""
    first_of_shape: dict[Any, Node] = {}
    twin: dict[Node, Node] = {}
    for node in postorder(root):
        below = ("loop" if c is node else twin[c] if isinstance(c, Node) else c for c in node.children)
        twin[node] = first_of_shape.setdefault((node.points, *below), node)
    order = [twin[root]] if isinstance(root, Node) else []
    places = dict.fromkeys(order, 0)

    def child_json(child: Tree) -> Any:
        if not isinstance(child, Node):
            return child and {"model": [*map(int, child.true)]}
        if places.setdefault(twin[child], len(order)) == len(order):
            order.append(twin[child])
        return places[twin[child]]

    def node_json(node: Node) -> dict[str, Any]:
        key, name = ("ones", int) if isinstance(node, Tally) else ("points", concept_class.point_name)
        return {key: [*map(name, node.points)], "children": [*map(child_json, node.children)]}

    lone_model = {"root": child_json(root)} if isinstance(root, Model) else {}
    return {"nodes": [*map(node_json, order)], **lone_model}, order


def _own_budgets(concept_class: AnyClass) -> dict[str, int] | None:
    """The budgets that the class gives, by concept. The other concepts have budget k."""
    if concept_class.budgets is None or not isinstance(concept_class, IndexedClass):
        return None
    return {concept_class.concept_name(c): b for c, b in enumerate(concept_class.budgets.tolist()) if b >= 0} or None


def _text(value: Any, indent: str = "\n") -> str:
    """JSON with a line for each key, node and state, so that a person can read it."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        lines = (f"{json.dumps(str(key))}: {_text(item, inner)}" for key, item in value.items())
        return "{" + inner + f",{inner}".join(lines) + indent + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + inner + f",{inner}".join(map(json.dumps, value)) + indent + "]"
    return json.dumps(value)
