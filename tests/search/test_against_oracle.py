"""The search agrees with the definitions, and its pruning changes nothing."""

import random
from fractions import Fraction

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dimcalc
from dimcalc.engines.limits import Limits
from dimcalc.engines.search.engine import SearchEngine
from dimcalc.engines.search.workers import Workers


def engine_for(rows, **pruning):
    return SearchEngine(dimcalc.as_class(rows), Limits(), **pruning)


def checked(function, source, **options):
    """The value, once its witness has been verified."""
    result = function(source, engine="search", **options)
    verdict = dimcalc.verify(source, result.witness)
    assert verdict.valid, verdict.reason
    assert verdict.lower == result.value
    return result.value


def disguised(concept_class, seed):
    """The same class with its concepts and points shuffled, and some points repeated and flipped."""
    rng, table = np.random.default_rng(seed), concept_class.matrix()
    table = np.hstack([table, table[:, rng.integers(table.shape[1], size=3)]])
    return rng.permutation(rng.permutation(table), axis=1) ^ (rng.random(table.shape[1]) < 0.5)


@pytest.mark.parametrize("seed", range(120))
def test_random_classes(seed):
    rows = oracle.random_rows(seed, 30, 6)
    assert checked(dimcalc.littlestone, rows) == oracle.littlestone(rows)
    assert checked(dimcalc.randomized, rows) == oracle.randomized(rows)
    assert checked(dimcalc.randomized, rows, horizon=seed % 6) == oracle.randomized(rows, 0, seed % 6)
    assert checked(dimcalc.vc, rows) == oracle.vc(rows)
    assert checked(dimcalc.vcl, rows) == oracle.vcl(rows)


@pytest.mark.parametrize("seed", range(90))
def test_random_budgets(seed):
    rows = oracle.random_rows(seed, 6, 4)
    budgets = [1 + seed % 3 if seed % 3 < 2 else random.Random(seed + i).randint(0, 3) for i in range(len(rows))]
    source = dimcalc.as_class({"concepts": rows, "budgets": budgets})
    assert checked(dimcalc.littlestone, source) == oracle.littlestone(rows, budgets)
    assert checked(dimcalc.randomized, source) == oracle.randomized(rows, budgets)
    assert checked(dimcalc.randomized, source, horizon=seed % 7) == oracle.randomized(rows, budgets, seed % 7)


@pytest.mark.parametrize("seed", range(20))
def test_one_memo_serves_many_states(seed):
    rows, rng = oracle.random_rows(seed, 24, 6), random.Random(seed)
    engine = engine_for(rows)
    for _ in range(8):
        state = np.array([rng.choice([-1, 0, 0]) for _ in rows], np.int16)
        live = [row for row, budget in zip(rows, state, strict=True) if budget == 0]
        value = oracle.randomized(live)
        assert not engine.randomized_at_most(state, value - Fraction(1, 2**60))
        assert engine.randomized_at_most(state, value)
        assert engine.littlestone(state) == oracle.littlestone(live)
        assert [engine.vcl(state, level) for level in (0, 1)] == [oracle.vcl(live, level) for level in (0, 1)]


@pytest.mark.parametrize(
    ("spec", "k"),
    [("intervals(9)", 0), ("rectangles(3)", 0), ("conjunctions(3)", 0), ("hamming_balls(3)", 0), ("thresholds(5)", 2)],
)
def test_symmetric_classes(spec, k):
    table = disguised(dimcalc.family(spec), 1)
    rows = ["".join("01"[label] for label in row) for row in table.tolist()]
    assert dimcalc.littlestone(rows, k=k, engine="search").value == oracle.littlestone(rows, k)
    assert dimcalc.randomized(rows, k=k).value == oracle.randomized(rows, k)


def vc_of(engine, state):
    return next(size for size in range(64) if not engine.has_shattered_set(state, size + 1))


# Large enough that equivalent states, orbits, repacking, lazy counts and threads all come into play.
@pytest.mark.parametrize(
    ("measure", "spec", "k"),
    [
        (SearchEngine.littlestone, "intervals(100)", 0),
        (SearchEngine.littlestone, "hamming_balls(7)", 0),
        (SearchEngine.littlestone, "halfplanes(6)", 1),
        (SearchEngine.littlestone, "rectangles(4)", 2),
        (SearchEngine.littlestone, "coins(1500, 700, 4)", 0),
        (SearchEngine.randomized, "rectangles(5)", 0),
        (SearchEngine.randomized, "thresholds(12)", 2),
        (vc_of, "paley(101)", 0),
        (vc_of, "rectangles(9)", 0),
        (SearchEngine.vcl, "halfplanes(6)", 0),
        (SearchEngine.vcl, "two_intervals(15)", 0),
    ],
)
def test_pruning_and_disguise_change_nothing(measure, spec, k):
    plain = engine_for(dimcalc.family(spec), symmetry=False, dominance=False)
    expected = measure(plain, plain.concept_class.state(k))
    for seed, threads in ((1, 1), (2, 3)):
        engine = SearchEngine(dimcalc.as_class(disguised(plain.concept_class, seed)), Limits(threads=threads))
        assert measure(engine, engine.concept_class.state(k)) == expected


def equivalence_key(table, budgets=0):
    concept_class = dimcalc.as_class(table)
    state = concept_class.state() + np.array(budgets, np.int16)
    reply = Workers(concept_class, Limits(), True, True).ask("ask_equivalence", state)
    return reply.lower, reply.upper


@pytest.mark.parametrize("spec", ["intervals(20)", "hamming_balls(5)", "paley(29)", "coins(200, 90, 30)"])
def test_disguises_share_a_key(spec):
    assert len({equivalence_key(disguised(dimcalc.family(spec), seed)) for seed in range(4)}) == 1


def test_keys_tell_apart_tables_that_refinement_cannot():
    def edges_of(*cycles):
        pairs = [(cycle[i - 1], cycle[i]) for cycle in cycles for i in range(len(cycle))]
        return [[vertex in pair for vertex in range(6)] for pair in pairs]

    assert equivalence_key(edges_of(range(6))) != equivalence_key(edges_of(range(3), range(3, 6)))


def test_keys_tell_apart_budgets():
    rows = ["00", "01", "11"]
    assert equivalence_key(rows, [1, 0, 0]) == equivalence_key(rows, [0, 0, 1]) != equivalence_key(rows, [0, 1, 0])


@given(st.integers(0, 10**6), st.integers(0, 2))
def test_inequalities(seed, k):
    rows = oracle.random_rows(seed, 30, 8)
    littlestone, randomized = dimcalc.littlestone(rows).value, dimcalc.randomized(rows).value
    assert dimcalc.vcl(rows).value <= dimcalc.vc(rows).value <= littlestone < len(rows).bit_length()
    assert littlestone / 2 <= randomized <= littlestone
    few = rows[:7]
    if len(few) > 1:
        with_budgets = dimcalc.littlestone(few, k=k).value, dimcalc.randomized(few, k=k).value
        experts = dimcalc.experts(len(few), k=k)
        assert 2 * k + dimcalc.littlestone(few).value <= with_budgets[0] <= experts.littlestone.value
        assert k + dimcalc.randomized(few).value <= with_budgets[1] <= experts.randomized.value
    for horizon in range(littlestone + 2):
        assert (dimcalc.randomized(rows, horizon=horizon).value == horizon / 2) == (horizon <= littlestone)
