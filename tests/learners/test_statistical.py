import random
from itertools import combinations, product

import numpy as np
import oracle
import pytest

import dimcalc
from dimcalc.dimensions.result import Interrupted
from dimcalc.errors import InputError
from dimcalc.learners import (
    SOA,
    Distribution,
    ExponentialRate,
    Game,
    LinearRate,
    curve,
    littlestone_hard,
    one_inclusion,
    vcl_hard,
)
from dimcalc.learners.one_inclusion import reversed_edges
from dimcalc.ordinals.families import large_subsets


def seeded_sample(rows, seed, size):
    rng = random.Random(seed)
    target = rng.choice(rows)
    return [(point, int(target[point])) for point in rng.choices(range(len(target)), k=size)]


@pytest.mark.parametrize("seed", range(20))
def test_one_inclusion_meets_its_leave_one_out_bound(seed):
    rows = oracle.random_rows(seed, 24, 5)
    game, dimension, everywhere = Game(rows), oracle.vc(rows), [*range(len(rows[0]))]
    for points, row in product([everywhere, everywhere[1:], [*everywhere, 0]], rows):
        sample = [(point, int(row[point])) for point in points]
        missed = [one_inclusion(game, sample[:i] + sample[i + 1 :], x) != y for i, (x, y) in enumerate(sample)]
        assert sum(missed) <= dimension


@pytest.mark.parametrize("flip", [0, 0b000111, 0b111111])
def test_an_orientation_is_repaired_however_it_starts(flip):
    vertices = {flip ^ sum(1 << x for x in ones) for size in range(3) for ones in combinations(range(6), size)}
    turned = reversed_edges(vertices, 2)
    edges = [(u, v) for u in vertices for v in vertices if (u ^ v).bit_count() == 1 and u > v]
    assert np.bincount([v if (u, v) in turned else u for u, v in edges]).max() <= 2
    assert bool(turned) == bool(flip)
    with pytest.raises(InputError, match="no orientation"):
        reversed_edges(vertices, 1)


@pytest.mark.parametrize("seed", range(30))
def test_the_exponential_rate_learner_follows_its_definition(seed):
    rows = oracle.random_rows(seed, 24, 7)
    game, sample = Game(rows), seeded_sample(rows, seed, 2 * seed + seed % 2)

    def trained(batch):
        learner = SOA(game)
        for point, label in batch:
            if learner.predict(point) != label:
                learner.update(point, label)
        return learner

    half, voters = len(sample) // 2, [trained(sample)]
    for size in range(1, half + 1):
        batches = [trained(sample[start : start + size]) for start in range(0, half - size + 1, size)]
        if 4 * sum(any(b.predict(x) != y for x, y in sample[half:]) for b in batches) < len(batches):
            voters = batches
            break
    learner = ExponentialRate(game).fit(sample)
    for point in range(len(rows[0])):
        assert learner.predict(point) == (2 * sum(voter.predict(point) for voter in voters) > len(voters))


@pytest.mark.parametrize("seed", range(16))
def test_the_vcl_game_lowers_its_value_and_its_predictor_meets_the_bound(seed):
    rng = random.Random(seed)
    rows = rng.sample([f"{number:05b}" for number in range(32)], rng.choice([6, 12, 20]))
    learner, sample = LinearRate(rows), seeded_sample(rows, seed, seed % 8)
    avoider = learner._play(sample)
    live = [row for concept, row in enumerate(rows) if avoider.live >> concept & 1]
    assert avoider.value == oracle.vcl(live, avoider.size - 1)
    avoiding = set(live)
    for points in combinations(range(5), avoider.size):
        pattern, _ = learner._forbidden(avoider, points)
        cell = [row for row in live if all(int(row[x]) == pattern >> i & 1 for i, x in enumerate(points))]
        assert oracle.vcl(cell, avoider.size) < avoider.value
        avoiding -= set(cell)
    for row in avoiding:
        missed = 0
        for asked in range(5):
            others = [(x, int(row[x])) for x in range(5) if x != asked]
            missed += learner.fit(others * 2)._vote(avoider, asked) != int(row[asked])
        assert missed < avoider.size


def test_the_error_falls_exponentially_under_a_fixed_distribution():
    game = Game(dimcalc.family("thresholds(7)"))
    found = curve(game, Distribution.of(game, "h2"), ["exponential"], sizes=[8, 16, 32, 96], trials=300)
    first, second, third, last = found.mean("exponential")
    # At the rate 1/n each doubling would gain the same factor of 2.
    assert second / third > 2 * first / second > 2 and last == 0


def test_a_deep_littlestone_tree_holds_every_learner_near_one_over_n():
    game = Game(dimcalc.family("thresholds(511)"))
    found = curve(game, littlestone_hard(game), ["exponential", "linear", "erm"], sizes=[4, 16, 64], trials=80)
    assert all(0.25 < row["n"] * row["error"] < 1.6 for row in found.rows())


def test_a_bad_erm_is_far_behind_on_large_subsets():
    concepts = large_subsets(5)
    masses = [mass / 2**block for block, mass in enumerate([0.75, 0.2, 0.04, 0.01, 0]) for _ in range(2**block)]
    empty = Distribution(dict(zip(concepts.points, masses, strict=True)), dict.fromkeys(concepts.points, 0))
    found = curve(concepts, empty, ["exponential", "worst-erm"], sizes=[16, 256], trials=10)
    assert not found.mean("exponential").any()
    assert (found.mean("worst-erm") * found.sizes > 0.5).all()


def test_the_masses_of_the_hard_distributions():
    cube, rng = dimcalc.family("all_sets(6)"), np.random.default_rng(0)
    assert np.allclose(littlestone_hard(cube, depth=3)(rng).masses * 7, [4, 2, 1])
    draw = vcl_hard(cube)
    assert np.allclose(draw(rng).masses * 3 / 4, [1 / 2, 1 / 12, 1 / 12, 1 / 36, 1 / 36, 1 / 36])
    assert len({tuple(draw(rng).examples) for _ in range(20)}) > 10
    with pytest.raises(InputError, match="no VCL tree of depth 4"):
        vcl_hard(cube, depth=4)


def test_a_curve_takes_the_users_learner_and_keeps_its_trials_on_ctrl_c():
    class AlwaysZero:
        def fit(self, examples):
            pass

        def predict(self, point):
            return 0

    def press(done, total):
        if done == 4:
            raise KeyboardInterrupt

    rows = ["000", "011"]
    with pytest.raises(Interrupted) as stop:
        curve(rows, Distribution.of(rows, "h1"), {"mine": AlwaysZero()}, sizes=[3], progress=press)
    found = stop.value.result
    assert (found.stopped, found.trials, found.mean("mine")[0]) == ("interrupt", 4, pytest.approx(2 / 3))


def test_a_curve_on_experts():
    game = Game(dimcalc.Experts(4))
    assert curve(game, vcl_hard(game), sizes=[40], trials=3).mean("linear") == 0


def test_bad_input():
    rows = ["00", "01"]
    with pytest.raises(InputError, match="no concept fits the labels of the distribution"):
        curve(rows, Distribution({"x0": 1}, {"x0": 1}))
    with pytest.raises(InputError, match="budgets"):
        ExponentialRate(dimcalc.ConceptClass(rows, budgets=[1, 0]))
    with pytest.raises(InputError, match="no point has any mass"):
        Distribution.of(rows, "h0", {"x0": 0})
    with pytest.raises(InputError, match="a mass is a number"):
        Distribution.of(rows, "h0", {"x0": float("nan")})
