"""The ways in which CaDiCaL and CP-SAT go wrong when they are used as they come."""

import random
import signal
import subprocess
import sys
import time
from itertools import product

import pytest
from ortools.sat.python import cp_model
from pysat.examples.genhard import PHP

from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.cp_model import cp_model_of
from dimcalc.engines.limits import Limits
from dimcalc.engines.solvers import cpsat_solver
from dimcalc.engines.solvers.cadical import Cadical
from dimcalc.errors import Stopped

INTERRUPTED_TWICE = """
import signal
from pysat.examples.genhard import PHP
from dimcalc.engines.limits import Limits
hard = PHP(16)
{setup}
for _ in range(2):
    try:
        print("solving", flush=True)
        solve_hard()
    except KeyboardInterrupt:
        assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
        assert solve_easy()
print("done")
"""
SETUPS = {
    "cadical": """
from dimcalc.engines.solvers.cadical import Cadical
solver = Cadical(Limits(), [[*clause, -999] for clause in hard.clauses])
solve_hard, solve_easy = lambda: solver.solve([999]), lambda: solver.solve([-999])
""",
    "cpsat": """
from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.cp_model import cp_model_of
from dimcalc.engines.solvers.cpsat_solver import solve
cnf = Cnf(hard.nv)
cnf.clauses = hard.clauses
model, easy = cp_model_of(cnf), cp_model_of(Cnf(1))
solve_hard, solve_easy = lambda: solve(model, Limits(), small=True), lambda: solve(easy, Limits())
""",
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("solver", SETUPS)
def test_ctrl_c_works_again_and_the_solver_survives_it(solver):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    script += INTERRUPTED_TWICE.format(setup=SETUPS[solver])
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            for _ in range(2):
                assert child.stdout.readline() == "solving\n"
                time.sleep(0.15)
                child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=30)[0] == "done\n"
        finally:
            child.kill()
    assert child.returncode == 0


def test_cadical_never_reads_undecided_as_no():
    limits = Limits()
    solver = Cadical(limits, [[*clause, -999] for clause in PHP(16).clauses])
    limits.restart(timeout=0.15)
    with pytest.raises(Stopped, match="timeout"):
        solver.solve([999])
    limits.restart()
    assert solver.solve([-999])


def test_cadical_heeds_assumptions_and_clauses_added_after_a_solve():
    solver = Cadical(Limits(), [[1, 2]])
    assert not solver.solve([-1, -2])
    assert solver.solve([-1])
    solver.add([[-2]])
    assert not solver.solve([-1])
    assert solver.solve()
    assert solver.model() == [1, -2]


def test_a_proof_that_spans_many_slices_is_whole():
    import dratify

    clauses = PHP(6).clauses
    solver = Cadical(Limits(), clauses, with_proof=True)
    assert not solver.solve()
    formula = dratify.CNF()
    for clause in clauses:
        formula.add_dimacs(clause)
    assert len(solver.proof()) > 300
    assert dratify.check_proof(formula, "\n".join(solver.proof())).ok


@pytest.mark.parametrize("seed", range(12))
def test_cpsat_tells_apart_weights_that_a_float_cannot(seed):
    rng = random.Random(seed)
    weights, sizes = [2**57 + rng.randrange(8) for _ in range(8)], [rng.randint(3, 9) for _ in range(8)]

    def total(factors, picks):
        return sum(factor * pick for factor, pick in zip(factors, picks, strict=True))

    model = cp_model.CpModel()
    picks = [model.new_bool_var("") for _ in weights]
    model.add(total(sizes, picks) <= 20)
    model.maximize(total(weights, picks))
    solver = cpsat_solver.solve(model, Limits(threads=1))
    best = max(total(weights, choice) for choice in product((0, 1), repeat=8) if total(sizes, choice) <= 20)
    assert total(weights, map(solver.value, picks)) == best


@pytest.mark.parametrize("feasible", [False, True])
def test_cpsat_never_reads_a_stop_as_an_answer(feasible):
    hard = PHP(16)
    cnf = Cnf(hard.nv + 1)
    cnf.clauses = [[*clause, *[-cnf.n_variables] * feasible] for clause in hard.clauses]
    cnf.objective = {cnf.n_variables: 1}
    with pytest.raises(Stopped, match="timeout"):
        cpsat_solver.solve(cp_model_of(cnf), Limits(timeout=0.1), small=True)


def test_a_stop_that_comes_before_cpsat_starts_is_not_lost(monkeypatch):
    solve = cp_model.CpSolver.solve

    def late(solver, model):
        limits.restart(timeout=0)
        time.sleep(0.15)
        solver.parameters.max_time_in_seconds = 20
        solve(solver, model)
        seconds.append(solver.wall_time)

    seconds, hard, limits = [], PHP(16), Limits()
    monkeypatch.setattr(cp_model.CpSolver, "solve", late)
    cnf = Cnf(hard.nv)
    cnf.clauses = hard.clauses
    model = cp_model_of(cnf)
    with pytest.raises(Stopped, match="timeout"):
        cpsat_solver.solve(model, limits, small=True)
    assert seconds[0] < 19
