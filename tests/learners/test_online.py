import random
from copy import copy
from fractions import Fraction
from itertools import product
from math import log

import numpy as np
import oracle
import pytest

import dimcalc
from dimcalc.errors import InputError, Stopped
from dimcalc.learners import (
    SOA,
    Adaptive,
    BinomialWeights,
    DeterministicAdversary,
    Game,
    RandomizedAdversary,
    RandSOA,
    explain,
    play,
    run,
)


class Whimsical:
    """A user's own learner, which picks its predictions at random."""

    def __init__(self, seed, choices):
        self.rng, self.choices = random.Random(seed), choices

    def predict(self, point):
        return self.rng.choice(self.choices)

    def update(self, point, label):
        pass


def case(seed):
    """Rows, k and the game, with no budgets, budget 1 or budgets of the class's own by turns."""
    rows = oracle.random_rows(seed, 6 if seed % 3 else 12, 4 if seed % 3 else 6)
    if seed % 3 < 2:
        return rows, seed % 3, seed % 3, Game(rows)
    budgets = random.Random(seed).choices([0, 1, 2], k=len(rows))
    return rows, budgets, 0, Game(dimcalc.ConceptClass(rows, budgets=budgets))


def total(rounds):
    return sum(step.loss for step in rounds)


def errors(rows, rounds):
    return np.array([sum(int(row[int(step.point[1:])]) != step.label for step in rounds) for row in rows])


@pytest.mark.parametrize("seed", range(36))
def test_the_adversaries_force_the_dimensions(seed):
    rows, budgets, k, game = case(seed)
    depth, value = oracle.littlestone(rows, budgets), oracle.randomized(rows, budgets)
    for learner in SOA(game, k=k), BinomialWeights(game, k=k), Whimsical(seed, [0, 1]):
        rounds = list(play(learner, DeterministicAdversary(game, k=k)))
        assert total(rounds) == len(rounds) == depth
        assert (errors(rows, rounds) <= budgets).any()
    assert SOA(game, k=k).bound == depth
    assert total(play(RandSOA(game, k=k), RandomizedAdversary(game, k=k))) == RandSOA(game, k=k).bound == value
    for choices in [0], [1], [0.5], [1e-9], [1 - 1e-9], [0, 0.1, Fraction(2, 3), 1]:
        rounds = list(play(Whimsical(seed, choices), RandomizedAdversary(game, k=k)))
        assert sum(abs(Fraction(step.prediction) - step.label) for step in rounds) >= value
        assert (errors(rows, rounds) <= budgets).any()
    for horizon in 0, 1, 3:
        value = oracle.randomized(rows, budgets, horizon)
        rounds = list(play(RandSOA(game, k=k, horizon=horizon), RandomizedAdversary(game, k=k, horizon=horizon)))
        assert total(rounds) == value and len(rounds) <= horizon
        assert total(play(SOA(game, k=k), RandomizedAdversary(game, k=k, horizon=horizon))) >= value


def worst_loss(learner, points, length):
    """The largest loss over every sequence of this length that some concept fits."""
    worst = 0
    for point, label in product(points if length else (), (0, 1)):
        moved = copy(learner)
        loss = abs(moved.predict(point) - label)
        moved.update(point, label)
        if moved.live:
            worst = max(worst, loss + worst_loss(moved, points, length - 1))
    return worst


@pytest.mark.parametrize(("seed", "k"), [*product(range(5), (0, 1))])
def test_no_sequence_beats_a_guarantee(seed, k):
    rows = oracle.random_rows(seed + 100, 6, 3 - k)
    game, points, length = Game(rows), range(len(rows[0])), 5 + k
    assert worst_loss(SOA(game, k=k), points, length) == oracle.littlestone(rows, k)
    assert worst_loss(RandSOA(game, k=k), points, length) <= oracle.randomized(rows, k)
    assert worst_loss(RandSOA(game, k=k, horizon=3), points, 3) == oracle.randomized(rows, k, 3)
    assert worst_loss(BinomialWeights(game, k=k), points, length) <= BinomialWeights(game, k=k).bound


@pytest.mark.parametrize("seed", range(24))
def test_predictions_and_explanations_follow_the_definitions(seed):
    rows, budgets, k, game = case(seed)
    budgets = [budgets] * len(rows) if isinstance(budgets, int) else budgets
    found = explain(game, k=k)
    for point, move in enumerate(found.moves):
        left = [[(row, b - (row[point] != y)) for row, b in zip(rows, budgets, strict=True)] for y in "01"]
        sides = [([row for row, b in side if b >= 0], [b for _, b in side if b >= 0]) for side in left]
        depths, values = ([measure(*side) for side in sides] for measure in (oracle.littlestone, oracle.randomized))
        assert (list(move.littlestone), list(move.randomized)) == (depths, values)
        assert SOA(game, k=k).predict(point) == (depths[1] > depths[0])
        assert RandSOA(game, k=k).predict(point) == min(1, max(0, (1 + values[1] - values[0]) / 2))
    assert any(move.optimal_for_littlestone for move in found.moves) == (found.littlestone > 0)
    assert any(move.optimal_for_randomized for move in found.moves) == (found.randomized > 0)


@pytest.mark.parametrize(("n", "k"), [(2, 3), (5, 1), (16, 2), (100, 0)])
def test_experts(n, k):
    game = Game(dimcalc.Experts(n))
    assert total(play(SOA(game, k=k), DeterministicAdversary(game, k=k))) == SOA(game, k=k).bound
    known = {2: Fraction(131, 32), 5: Fraction(165, 64), 16: Fraction(81, 16), 100: (6 + Fraction(36, 64)) / 2}
    assert total(play(RandSOA(game, k=k), RandomizedAdversary(game, k=k))) == known[n]
    assert any(move.optimal_for_littlestone for move in explain(game, k=k).moves)


def test_advice_may_be_a_column_or_a_bit_string():
    learner = RandSOA(dimcalc.Experts(3))
    assert learner.predict([1, 1, 0]) == learner.predict("110") == learner.predict(np.array([1, 1, -1])) == 0.75


@pytest.mark.parametrize(("seed", "style"), [*product(range(4), ("random", "contrary", "optimal"))])
def test_the_adaptive_learner_meets_the_squint_bound(seed, style):
    rows, rng, rates, largest = oracle.random_rows(seed + 7, 5, 3), random.Random(seed), 4, 3
    game = Game(rows)
    learner = Adaptive(game, max_k=largest, rates=rates)
    rivals = [RandSOA(game, k=k) for k in range(largest + 1)]
    prior = np.array([1 / (k + 1) / (k + 2) for k in range(largest + 1)])
    adversary, regrets, variances, loss = RandomizedAdversary(game, k=seed), 0, 0, 0
    for _ in range(120):
        point = (style == "optimal" and adversary.ask()) or f"x{rng.randrange(len(rows[0]))}"
        chance, truth = learner.predict(point), int(rows[0][int(point[1:])])
        if style == "optimal" and adversary.ask():
            label = adversary.answer(chance)
        else:
            label = int(chance < 0.5) if style == "contrary" else truth ^ (rng.random() < 0.02)
        regret = np.array([abs(chance - label) - float(abs(rival.predict(point) - label)) for rival in rivals])
        regrets, variances, loss = regrets + regret, variances + regret**2, loss + abs(chance - label)
        for player in learner, *rivals:
            player.update(point, label)
        for k, rate in product(range(largest + 1), 0.5 ** np.arange(1, rates + 1)):
            assert regrets[k] <= rate * variances[k] + log(rates * prior.sum() / prior[k]) / rate
        # The bound is loose on short games, but the potential that proves it is not: it never passes 1.
        exponents = np.outer(regrets, learner.rates) - np.outer(variances, learner.rates**2)
        assert prior @ np.exp(exponents).mean(axis=1) / prior.sum() <= 1 + 1e-9
        assert loss <= learner.bound
    assert np.allclose(learner.regrets, regrets)


def test_bad_input():
    rows = ["00", "01"]
    with pytest.raises(InputError, match=r"chance from 0 to 1.* 1\.5"):
        list(run(Whimsical(0, [1.5]), [("x0", 1)]))
    with pytest.raises(InputError, match="2 is not a label"):
        SOA(rows).update("x0", 2)
    with pytest.raises(InputError, match="no point"):
        SOA(rows).predict(2)
    with pytest.raises(InputError, match="round 2 is past the horizon"):
        list(run(RandSOA(rows, horizon=1), [("x1", 1)] * 2))
    with pytest.raises(InputError, match="empty"):
        SOA([])
    with pytest.raises(Stopped):
        SOA(Game(rows, timeout=0)).predict("x1")
