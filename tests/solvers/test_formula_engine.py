"""Classes given as formulas."""

import random
from itertools import combinations, product

import oracle
import pytest
from pysat.card import CardEnc, EncType

import dimcalc
from dimcalc import FormulaClass
from dimcalc.engines.solvers import formula as engine


def random_formula(seed):
    """A formula with hidden variables, and its concepts by brute force."""
    rng = random.Random(seed)
    points = rng.randint(1, 6)
    variables = range(1, points + rng.randint(0, 2) + 1)
    clauses = [
        [rng.choice([v, -v]) for v in rng.choices(variables, k=rng.randint(2, 3))] for _ in range(rng.randint(0, 9))
    ]
    models = (
        bits
        for bits in product("01", repeat=len(variables))
        if all(any(bits[abs(v) - 1] == "01"[v > 0] for v in clause) for clause in clauses)
    )
    return FormulaClass(clauses, points), sorted({"".join(bits[:points]) for bits in models})


def at_most(bound, n, encoding=EncType.seqcounter):
    return FormulaClass(CardEnc.atmost([*range(1, n + 1)], bound, encoding=encoding).clauses, n)


def assert_certified(source, result, value):
    assert result.value == value
    assert dimcalc.verify(source, result.witness).lower == value
    assert dimcalc.verify(source, result.proof).upper == value


@pytest.fixture(autouse=True)
def never_listed(monkeypatch):
    monkeypatch.setattr(FormulaClass, "listed", lambda *_: pytest.fail("the models were listed"))


@pytest.mark.parametrize("sample", [None, 2])
@pytest.mark.parametrize("seed", range(25))
def test_random_formulas_agree_with_their_models(monkeypatch, sample, seed):
    if sample:  # So that even these small classes are never seen whole.
        monkeypatch.setattr(engine, "_FIRST_SAMPLE", sample)
        monkeypatch.setattr(engine, "_LARGEST_SAMPLE", sample)
    formula, rows = random_formula(seed)
    assert_certified(formula, dimcalc.littlestone(formula), oracle.littlestone(rows))
    assert_certified(formula, dimcalc.vc(formula), oracle.vc(rows))
    assert_certified(formula, dimcalc.vcl(formula), oracle.vcl(rows))
    for k in (1, 2) if formula.n_points <= 3 else ():
        assert_certified(formula, dimcalc.littlestone(formula, k=k), oracle.littlestone(rows, k))


@pytest.mark.parametrize("encoding", ["seqcounter", "sortnetwrk", "cardnetwrk", "totalizer", "mtotalizer"])
def test_at_most_3_of_60(encoding):
    formula = at_most(3, 60, getattr(EncType, encoding))
    assert_certified(formula, dimcalc.littlestone(formula), 3)


def test_the_centre_need_not_be_all_zeros():
    signs = random.Random(1).choices([1, -1], k=17)
    formula = FormulaClass([[signs[v] * v for v in four] for four in combinations(range(1, 17), 4)])
    assert_certified(formula, dimcalc.vc(formula), 3)


def test_each_mistake_adds_two_rounds_to_small_sets():
    formula = at_most(2, 30)
    assert_certified(formula, dimcalc.littlestone(formula, k=2), 6)


def test_monotone_functions_of_7_bits_reach_the_depth_asked():
    formula = FormulaClass([[-x - 1, (x | 1 << i) + 1] for x in range(128) for i in range(7) if not x >> i & 1])
    result = dimcalc.littlestone(formula, max_depth=8)
    assert (result.lower, result.stopped) == (8, "max-depth")
    assert dimcalc.verify(formula, result.witness).lower == 8


@pytest.mark.parametrize(
    ("clauses", "points", "value"),
    [([[]], 2, -1), ([[1], [-1]], 1, -1), ([[1], [-1]], 0, -1), ([], 0, 0), ([[1, 2]], 0, 0), ([[1]], 3, 2)],
)
def test_empty_classes_and_unmentioned_points(clauses, points, value):
    formula = FormulaClass(clauses, points)
    assert_certified(formula, dimcalc.littlestone(formula), value)
    assert_certified(formula, dimcalc.vc(formula), value)


def test_points_may_be_any_variables():
    formula = FormulaClass([[-4, 2], [1], [3, -2]], variables=[4, 2])
    assert_certified(formula, dimcalc.littlestone(formula, k=1), oracle.littlestone(["00", "01", "11"], 1))
