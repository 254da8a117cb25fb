"""CP-SAT under the limits of a run."""

from ortools.sat.python import cp_model

from dimcalc.engines.limits import Limits
from dimcalc.errors import Stopped


def solve(model: cp_model.CpModel, limits: Limits, *, small: bool = False) -> cp_model.CpSolver | None:
    """A solver that holds an optimal solution, or None if the model has no solution. Raises Stopped at a limit.

    The solver reports objectives as floats: keep them below 2^53, and recompute them from the solution.
    A `small` model is solved on one thread and without presolve, which would take longer than its search.

    >>> model = cp_model.CpModel()
    >>> x = model.new_int_var(0, 5, "x")
    >>> model.maximize(x)
    >>> solve(model, Limits()).value(x)
    5
    """
    limits.check()
    solver = cp_model.CpSolver()
    solver.parameters.catch_sigint_signal = False  # Or it removes Python's handler for good.
    solver.parameters.absolute_gap_limit = 0  # Or it may call a solution optimal that is only close.
    solver.parameters.num_workers = 1 if small else limits.threads
    if small:
        solver.parameters.cp_model_presolve = False
        solver.parameters.cp_model_probing_level = 0
        solver.parameters.symmetry_level = 0
        solver.parameters.linearization_level = 0
    [status] = limits.wait([lambda: solver.solve(model)], solver.stop_search)
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused a model: {model.validate()}")
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise Stopped("memory")  # The only limit of its own that is set.
    return solver if status == cp_model.OPTIMAL else None
