"""The SAT and CP-SAT engines on listed classes, against the oracle."""

import random
import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import oracle
import pytest

import dimcalc
from dimcalc.certificates.tree import Node
from dimcalc.engines.choice import open_engine
from dimcalc.engines.limits import Limits
from dimcalc.engines.solvers import sat, splitting
from dimcalc.errors import InputError, Stopped

ENGINES = pytest.mark.parametrize("engine", ["sat", "cpsat"])


def with_budgets(rows, seed):
    budgets = random.Random(seed).choices(range(3), k=len(rows))
    return dimcalc.ConceptClass(rows, budgets=budgets), budgets


def assert_certified(source, result, value):
    assert result.value == value
    assert dimcalc.verify(source, result.witness).lower == value
    assert dimcalc.verify(source, result.proof).upper == value


@ENGINES
@pytest.mark.parametrize("seed", range(10))
def test_littlestone_agrees_with_the_oracle(engine, seed):
    rows = oracle.random_rows(seed, 9, 4)
    for k in (0, 1, 2):
        assert_certified(rows, dimcalc.littlestone(rows, k=k, engine=engine), oracle.littlestone(rows, k))
    weighted, budgets = with_budgets(rows, seed)
    assert_certified(weighted, dimcalc.littlestone(weighted, engine=engine), oracle.littlestone(rows, budgets))


@ENGINES
@pytest.mark.parametrize("seed", range(12))
def test_vc_and_vcl_agree_with_the_oracle(engine, seed):
    rows = oracle.random_rows(seed, 90, 6)
    assert_certified(rows, dimcalc.vc(rows, engine=engine), oracle.vc(rows))
    assert_certified(rows, dimcalc.vcl(rows, engine=engine), oracle.vcl(rows))


@ENGINES
def test_three_vcl_levels_need_every_labelling_of_six_points(engine):
    cube = ["".join(bits) for bits in product("01", repeat=6)]
    assert_certified(cube, dimcalc.vcl(cube, engine=engine), 3)
    # One labelling is gone, and another has two concepts, so there are still 64.
    spoilt = [row + "0" for row in cube[1:]] + ["1111111"]
    assert_certified(spoilt, dimcalc.vcl(spoilt, engine=engine), 2)


@pytest.mark.parametrize("cells", [0, 40])
@pytest.mark.parametrize("seed", range(12))
def test_the_paths_for_large_tables_agree_with_the_oracle(monkeypatch, cells, seed):
    monkeypatch.setattr(sat, "FORMULA_CELLS", cells)
    monkeypatch.setattr(splitting, "FORMULA_CELLS", cells)
    monkeypatch.setattr(splitting, "_SAMPLE", 4)
    rows = oracle.random_rows(seed, 50, 6)
    for name in ("littlestone", "vc", "vcl"):
        assert_certified(rows, getattr(dimcalc, name)(rows, engine="sat"), getattr(oracle, name)(rows))
    weighted, budgets = with_budgets(rows[:8], seed)
    assert_certified(weighted, dimcalc.littlestone(weighted, engine="sat"), oracle.littlestone(rows[:8], budgets))


@ENGINES
def test_one_engine_answers_for_any_state_and_level(engine):
    rng = random.Random(1)
    rows = rng.sample(["".join(bits) for bits in product("01", repeat=5)], 26)
    opened = open_engine(dimcalc.ConceptClass(rows), Limits(), engine)
    for _ in range(8):
        budgets = rng.choices([-1, 0, 1], [6, 2, 1], k=len(rows))
        live = [(row, budget) for row, budget in zip(rows, budgets, strict=True) if budget >= 0]
        assert opened.littlestone(np.array(budgets, np.int16)) == oracle.littlestone(*zip(*live, strict=True))
        budgets = rng.choices([-1, 0], [1, 5], k=len(rows))
        kept = [row for row, budget in zip(rows, budgets, strict=True) if budget >= 0]
        for level in range(4):
            assert opened.vcl(np.array(budgets, np.int16), level) == oracle.vcl(kept, level)
    assert opened.littlestone(np.full(len(rows), -1, np.int16)) == -1


@pytest.mark.parametrize("seed", range(10))
def test_randomized_agrees_with_the_oracle(seed):
    rows = oracle.random_rows(seed, 7, 4)
    assert_certified(rows, dimcalc.randomized(rows, engine="cpsat"), oracle.randomized(rows))
    weighted, budgets = with_budgets(rows, seed)
    for source, k, horizon, due in ((rows, 1, 5, 1), (rows, 2, 3 + seed % 4, 2), (weighted, 0, 5, budgets)):
        result = dimcalc.randomized(source, k=k, horizon=horizon, engine="cpsat")
        assert result.value == oracle.randomized(rows, due, horizon)
        assert dimcalc.verify(source, result.witness).lower == result.value


def test_randomized_trees_are_quasi_balanced():
    def value(tree):
        if not isinstance(tree, Node):
            return Fraction(0)
        below = [value(child) for child in tree.children]
        assert max(below) <= (1 + sum(below)) / 2
        return (1 + sum(below)) / 2

    intervals = dimcalc.family("intervals(6)")
    engine = open_engine(intervals, Limits(), "cpsat")
    assert value(engine.randomized_tree(intervals.state(), 6)) == Fraction(139, 64)
    assert engine.randomized(np.full(intervals.n_concepts, -1, np.int16), 3) == -1
    with pytest.raises(InputError, match="needs a horizon"):
        engine.randomized(intervals.state(1))


def test_with_a_budget_cpsat_stops_at_the_tolerance():
    result = dimcalc.randomized(["0", "1"], k=2, engine="cpsat")
    assert result.stopped == "tolerance"
    assert result.lower < Fraction(47, 16) <= result.upper <= result.lower + Fraction(1, 100)


def test_it_counts_past_the_depth_at_which_one_formula_stalls():
    rng = np.random.default_rng(1)
    table = rng.permutation(rng.permutation(dimcalc.family("intervals(33)").matrix()), axis=1) ^ (rng.random(33) < 0.5)
    assert_certified(table, dimcalc.littlestone(table, engine="sat"), 8)


def test_a_budget_may_be_deeper_than_the_stack():
    one = dimcalc.ConceptClass(["01"])
    engine = open_engine(one, Limits(), "sat")
    assert engine.has_littlestone_tree(one.state(400), 400)
    assert not engine.has_littlestone_tree(one.state(400), 401)


@pytest.mark.parametrize("spec", ["thresholds(63)", "intervals(30)"])
def test_every_leaf_comes_from_a_model_of_cadical(monkeypatch, spec):
    def leaves(tree):
        return sum(map(leaves, tree.children)) if isinstance(tree, Node) else [tree].count("from a model")

    def marked(formula, model, branch=""):
        return decode(formula, model, branch) or "from a model"

    decode, table = splitting.decode, dimcalc.family(spec)
    monkeypatch.setattr(splitting, "decode", marked)
    assert leaves(open_engine(table, Limits(), "sat").littlestone_tree(table.state(), 6)) == 64


def test_the_sat_engine_imports_no_heavy_library():
    script = (
        "import sys, dimcalc; assert dimcalc.littlestone(dimcalc.family('intervals(6)'), engine='sat').value == 4\n"
        "assert not {'numba', 'ortools', 'scipy', 'dratify'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@ENGINES
def test_a_stopped_engine_stays_usable(engine):
    table = dimcalc.family("intervals(8)")
    opened = open_engine(table, Limits(timeout=0), engine)
    with pytest.raises(Stopped, match="timeout"):
        opened.has_littlestone_tree(table.state(), 4)
    opened.limits.restart()
    assert opened.littlestone(table.state()) == 4


@ENGINES
def test_a_table_too_large_for_the_memory_is_a_clean_stop(engine):
    result = dimcalc.littlestone(dimcalc.family("intervals(40)"), engine=engine, memory="64K")
    assert (result.stopped, result.value) == ("memory", None)
