"""Checks the proofs of the SAT engines. Every formula is rebuilt from the class; the proof holds only lemmas.

A proof is a list of steps, of which the first refutes a tree one level deeper than the claim. A step is one of:

- `{"drat": lines}`: DRAT lemmas that refute the question's formula;
- `{"cases": [[point, part, step], …]}`: for each point that counting allows at the root, a refuted part below it;
- `{"centre": labels, "drat": lines}`, for a formula: no live model is far enough from the centre;
- `{"models": rows, "drat": lines, "then": step}`, for a formula: no other model is live, and these have no tree.
"""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dimcalc.certificates import fields
from dimcalc.certificates.documents import Claim
from dimcalc.classes.base import AnyClass
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.sizes import MAX_CELLS, check_size
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.models import ModelQuestion
from dimcalc.encodings.questions import Question, widths_of
from dimcalc.encodings.trees import TreeFormula
from dimcalc.errors import InputError, Rejected

ENCODING = 1
"""Names the questions and the numbering of variables to which stored lemmas refer."""

_MAX_DEPTH = 100_000
_MAX_FORMULA_LENGTH = 3

Refuted: TypeAlias = tuple[Question | ModelQuestion, Any]
"""A question, and the place of the step that is said to refute it."""


def check_drat(concept_class: AnyClass, claim: Claim, body: Mapping[str, Any]) -> None:
    """Raises Rejected unless the steps show that the dimension is at most the claim's bound."""
    if claim.dimension not in ("littlestone", "vc", "vcl"):
        raise Rejected(f"there is no proof of {claim.dimension} by the method 'drat'")
    if (encoding := fields.field(body, "encoding", int, "the proof")) != ENCODING:
        raise InputError(f"the proof uses encoding {encoding}, and this version of dimcalc reads encoding {ENCODING}")
    steps = fields.field(body, "steps", list, "the proof")
    widths = widths_of(claim.dimension, fields.number(claim.bound, "the bound", -1, _MAX_DEPTH) + 1)
    if isinstance(concept_class, FormulaClass):
        root: Question | ModelQuestion = ModelQuestion(concept_class, claim.k, widths)
    else:
        listed = concept_class.listed()
        check_size("cells in a dense table", listed.n_concepts * listed.n_points, MAX_CELLS)
        root = Question.about(listed.matrix(), listed.state(claim.k), widths)
    # Each step leads to shorter branches, or from a formula to a table, so no step can rest on itself.
    seen: dict[Hashable, object] = {}
    waiting: list[Iterator[Refuted]] = [iter([(root, 0)])]
    while waiting:
        for question, place in waiting[-1]:
            if type(place) is not int or not 0 <= place < len(steps) or type(steps[place]) is not dict:
                raise Rejected(f"step {place!r:.20} is missing")
            subject = question.table if isinstance(question, Question) else concept_class
            if (key := (id(subject), question.key, place)) not in seen:
                seen[key] = subject  # Kept alive, so that no other table can take its id.
                waiting.append(_check_step(concept_class, question, steps[place], f"step {place}"))
                break
        else:
            waiting.pop()


def _check_step(
    concept_class: AnyClass, question: Question | ModelQuestion, step: dict[str, Any], name: str
) -> Iterator[Refuted]:
    """Checks a step, and yields what it rests on."""
    if "cases" in step:
        yield from _check_cases(concept_class, question, fields.field(step, "cases", list, name), name)
    elif isinstance(question, Question):
        if not question.is_shallow(_MAX_FORMULA_LENGTH):
            raise Rejected(f"{name} needs cases: its tree is too deep for one formula")
        _check_lemmas(TreeFormula(question).counted(), step, name)
    elif question.chosen:
        raise Rejected(f"{name} needs cases: it is in the middle of a node")
    elif "centre" in step:
        _check_lemmas(question.far_from(_table([step["centre"]], concept_class.n_points, name)[0]), step, name)
    else:
        table = _table(fields.field(step, "models", list, name), concept_class.n_points, name)
        _check_lemmas(question.outside(table), step, name)
        yield question.on_table(table), step.get("then")


def _check_cases(
    concept_class: AnyClass, question: Question | ModelQuestion, cases: list[Any], name: str
) -> Iterator[Refuted]:
    if not question.widths:
        if isinstance(question, ModelQuestion) or len(question.concepts):
            raise Rejected(f"{name} does not show that the end of a branch has no live concept")
        return
    if not all(type(case) is list and len(case) == 3 for case in cases):
        raise Rejected(f"each case of {name} must be a list of a point, a part and a step")
    order = [fields.point(concept_class, case[0], name) for case in cases]
    if missing := {*question.moves} - {*order}:
        raise Rejected(f"{name} has no case for the point {concept_class.point_name(min(missing))}")
    if len(order) > len(question.moves):
        raise Rejected(f"{name} has more cases than its question has moves")
    for place, (_, part, step) in enumerate(cases):
        yield question.after(order, place, fields.number(part, f"a part in {name}", most=question.n_parts - 1)), step


def _table(rows: list[Any], n_points: int, name: str) -> NDArray[np.bool_]:
    if not all(isinstance(row, str) and len(row) == n_points and not row.strip("01") for row in rows):
        raise Rejected(f"{name}: a labelling must be a string of {n_points} bits")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), n_points) == ord("1")


def _check_lemmas(cnf: Cnf, step: dict[str, Any], name: str) -> None:
    import dratify

    lines = fields.field(step, "drat", list, name)
    if not all(isinstance(line, str) and re.fullmatch(r"(d )?(-?[1-9][0-9]{0,9} )*0", line) for line in lines):
        raise Rejected(f"{name} has a line that is not DRAT")
    formula = dratify.CNF(cnf.n_variables)
    for clause in cnf.clauses:
        formula.add_dimacs(clause)
    try:
        verdict = dratify.check_proof(formula, "\n".join(lines))
    except ValueError as error:
        raise Rejected(f"{name}: {error}") from None
    if verdict.failed_clause is not None:
        raise Rejected(f"{name}: line {verdict.failed_step} of its DRAT proof does not follow from the formula")
    if not verdict.ok:
        raise Rejected(f"{name}: its DRAT proof does not reach the empty clause")
