"""Writes a whole question as one formula, for any outside solver."""

import json
import os
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from dimcalc.classes.base import AnyClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.sizes import MAX_CELLS, check_size
from dimcalc.classes.states import MAX_BUDGET
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.copies import CopiesFormula
from dimcalc.encodings.formats import WRITERS
from dimcalc.encodings.questions import Question, Widths, widths_of
from dimcalc.encodings.trees import TreeFormula
from dimcalc.errors import InputError, whole_number
from dimcalc.files import StrPath, write_atomically
from dimcalc.version import __version__

DIMENSIONS = ("littlestone", "randomized", "vc", "vcl")
MAX_LITERALS = 20_000_000
_MAX_DEPTH = 1000


@dataclass(frozen=True)
class Encoded:
    """What `encode` wrote."""

    statement: str
    """What the solver's answer will mean."""
    variables: int
    clauses: int


def encode(dimension: str, source: Any, path: StrPath, *, depth: int, k: int = 0, dual: bool = False) -> Encoded:
    """Writes the question "is this dimension at least `depth`?", with the meaning of each variable.

    The extension picks the format: .cnf for DIMACS, .lp for a 0/1 program, or .pb.txt for CP-SAT. For "randomized",
    `depth` is the horizon and the optimum is RL at that horizon.
    """
    extension = checked_extension(dimension, path)
    depth, k = whole_number("depth", depth, most=_MAX_DEPTH), whole_number("k", k, most=MAX_BUDGET)
    given = as_class(source)
    if dual or dimension in ("vc", "vcl"):
        given.refuse_budgets("the dual" if dual else dimension, k)
    concept_class = given.listed().dual() if dual else given
    cnf = _formula(dimension, concept_class, depth, k)
    subject = dimension + " of the dual" * dual + f" with k = {k}" * bool(k)
    subject += " (and the class's own budgets)" * (concept_class.budgets is not None)
    if dimension == "randomized":
        statement = f"The maximum is {subject} at horizon {depth}."
    else:
        statement = f"The formula has a solution exactly when {subject} is at least {depth}."
    heading = [
        f"Written by dimcalc {__version__} for the class with SHA-256 {concept_class.sha256}.",
        statement,
        "The root is r, and r01 is where the labels 0 and 1 lead. Of equal or opposite points, one may stand for all.",
    ]
    write_atomically(path, "\n".join([*WRITERS[extension](cnf, heading), ""]))
    return Encoded(statement, cnf.n_variables, len(cnf.clauses))


def checked_extension(dimension: str, path: StrPath) -> str:
    """The extension of a file that can hold a question about this dimension."""
    if dimension not in DIMENSIONS:
        raise InputError(f"there is no encoding of {dimension!r}; choose {', '.join(DIMENSIONS)}")
    extension = next((extension for extension in WRITERS if os.fspath(path).lower().endswith(extension)), None)
    if extension is None:
        raise InputError(f"cannot tell the format of {path}: end its name with .cnf, .lp or .pb.txt")
    if dimension == "randomized" and extension == ".cnf":
        raise InputError("randomized asks for a maximum, which a .cnf file cannot; write .lp or .pb.txt")
    return extension


def _formula(dimension: str, concept_class: AnyClass, depth: int, k: int) -> Cnf:
    partial = dimension == "randomized"
    widths = widths_of(dimension, 0 if partial and not concept_class.n_points else depth)
    # As JSON strings, the user's names are one line of ASCII.
    if isinstance(concept_class, FormulaClass) and not partial:
        n, labels = concept_class.n_points, sum(widths)
        copy = sum(map(len, concept_class.clauses)) + concept_class.n_variables
        _check_size(widths, per_slot=9 * n, per_leaf=copy + labels * (3 * n + 5 * min(k, labels) + 1))
        return CopiesFormula(concept_class, k, widths, [*map(json.dumps, concept_class.points)])
    listed = concept_class.listed()
    check_size("cells in a dense table", listed.n_concepts * listed.n_points, MAX_CELLS)
    question = Question.about(listed.matrix(), listed.state(k), widths)
    m, n = len(question.concepts), len(question.distinct)
    # A leaf has two edges to its share, and most edges are near the leaves, where little of a budget matters.
    _check_size(widths, per_slot=(m + 9) * (n + 2), per_leaf=1 + 10 * int((np.minimum(question.budgets, 2) + 1).sum()))
    return TreeFormula(
        question,
        partial=partial,
        point_name=lambda point: json.dumps(listed.point_name(point)),
        concept_name=lambda concept: json.dumps(listed.concept_name(concept)),
    )


def _check_size(widths: Widths, per_slot: int, per_leaf: int) -> None:
    *above, labels = accumulate(widths, initial=0)
    if labels >= MAX_LITERALS.bit_length():
        raise InputError(f"the tree would have 2^{labels} leaves, too many for one formula; ask for a smaller depth")
    literals = per_slot * sum(width << before for width, before in zip(widths, above, strict=True))
    literals += per_leaf << labels
    if literals > MAX_LITERALS:
        raise InputError(
            f"the formula would have about {literals:,} literals, where the limit is {MAX_LITERALS:,}; "
            "ask for a smaller depth"
        )
