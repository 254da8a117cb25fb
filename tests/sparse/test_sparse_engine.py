import random

import numpy as np
import oracle
import pytest
from scipy.sparse import csr_array

import dimcalc
from dimcalc.classes import tables
from dimcalc.engines.choice import open_engine
from dimcalc.engines.limits import Limits
from dimcalc.engines.sparse import engine as sparse


@pytest.fixture
def kept_sparse(monkeypatch):
    """Makes a class of any size that stays a list of its ones."""

    def make(rows, **more):
        with monkeypatch.context() as patch:
            patch.setattr(tables.Ones, "is_worth_keeping", True)
            concept_class = dimcalc.ConceptClass(csr_array(np.array([[*map(int, row)] for row in rows])), **more)
        assert concept_class.is_sparse
        return concept_class

    return make


def grid(side):
    cells = np.arange(side * side).reshape(side, side)
    pairs = [(cells, cells), (cells[1:], cells[:-1]), (cells[:, 1:], cells[:, :-1])]
    a, b = (np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1))
    return dimcalc.ConceptClass(csr_array((np.ones(2 * len(a), bool), (np.r_[a, b], np.r_[b, a]))))


def assert_certified(concept_class, result):
    assert dimcalc.verify(concept_class, result.witness).lower == result.lower
    assert dimcalc.verify(concept_class, result.proof).upper == result.upper


@pytest.mark.parametrize("dense_cells", [0, 30])
@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_the_oracle(kept_sparse, monkeypatch, seed, dense_cells):
    monkeypatch.setattr(sparse, "DENSE_CELLS", dense_cells)
    rows = oracle.random_rows(seed, 30, 6)
    concept_class = kept_sparse(rows)
    for name in "littlestone", "vc", "vcl":
        result = getattr(dimcalc, name)(concept_class)
        assert result.value == getattr(oracle, name)(rows)
        assert_certified(concept_class, result)


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_dense_search_on_any_state_and_level(kept_sparse, monkeypatch, seed):
    monkeypatch.setattr(sparse, "DENSE_CELLS", 400 * (seed % 2))
    rng = np.random.default_rng(seed)
    rows = np.unique(rng.random((160, 9)) < rng.uniform(0.15, 0.55, 9), axis=0).astype(int)
    engines = [open_engine(c, Limits()) for c in (kept_sparse(rows), dimcalc.ConceptClass(rows))]
    for share in 0, 0.4, 1:
        state = -(rng.random(len(rows)) < share).astype(np.int16)
        mine, dense = ([e.littlestone(state), e.vcl(state), e.vcl(state, 1), e.vcl(state, 3)] for e in engines)
        assert mine == dense


@pytest.mark.parametrize("seed", range(12))
def test_budgets_and_randomized_values_use_bits_where_they_fit(kept_sparse, seed):
    rows = [row + "0" for row in oracle.random_rows(seed, 5, 4)]
    budgets = random.Random(seed).choices([0, 1, 2], k=len(rows))
    concept_class = kept_sparse(rows, budgets=budgets)
    for name in "littlestone", "randomized":
        result = getattr(dimcalc, name)(concept_class)
        assert result.value == getattr(oracle, name)(rows, budgets)
        assert_certified(concept_class, result)


def test_a_grid_is_settled_without_its_table():
    concept_class = grid(220)
    assert concept_class.n_concepts * concept_class.n_points > 2**31
    for measure in dimcalc.littlestone, dimcalc.vc:
        result = measure(concept_class)
        assert result.value == 3
        assert_certified(concept_class, result)


def test_what_is_not_local_ends_with_proved_bounds():
    concept_class = grid(220)
    with_budget, randomized = dimcalc.littlestone(concept_class, k=1), dimcalc.randomized(concept_class)
    assert (with_budget.stopped, randomized.stopped) == ("memory", "memory")
    assert with_budget.lower >= 2 + 3
    assert 3 / 2 <= randomized.lower < randomized.upper <= 3
    assert_certified(concept_class, with_budget)
    assert_certified(concept_class, randomized)
