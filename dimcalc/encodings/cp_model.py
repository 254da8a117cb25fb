"""A formula as a CP-SAT model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dimcalc.encodings.cnf import Cnf

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel


def proto_lines(cnf: Cnf) -> Iterator[str]:
    """A CpModelProto in text form. It counts variables from 0, and writes the negation of variable i as -i - 1."""
    for variable in range(1, cnf.n_variables + 1):
        yield f'variables {{ name: "v{variable}" domain: [0, 1] }}'
    for clause in cnf.clauses:
        yield f"constraints {{ bool_or {{ literals: {[literal - (literal > 0) for literal in clause]} }} }}"
    if cnf.objective:
        # A model always minimises; the factor turns the sum that it reports back into the one to maximise.
        variables, weights = [variable - 1 for variable in cnf.objective], [-w for w in cnf.objective.values()]
        yield f"objective {{ vars: {variables} coeffs: {weights} scaling_factor: {-cnf.objective_unit!r} }}"


def cp_model_of(cnf: Cnf) -> "CpModel":
    """The model of the formula. Parsing its text is quicker than a call for each clause."""
    from ortools.sat.python.cp_model import CpModel

    model = CpModel()
    if not model.proto.parse_text_format("\n".join(proto_lines(cnf))):
        raise RuntimeError("CP-SAT could not read a model")
    return model
