"""The method, on families whose ordinals are known."""

import random
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
import oracle
import pytest

from dimcalc import ConceptClass, InputError, family, vcl
from dimcalc.dimensions.littlestone import Littlestone
from dimcalc.dimensions.vc import Vc
from dimcalc.engines.limits import Limits
from dimcalc.errors import Stopped
from dimcalc.ordinals.builder import restriction
from dimcalc.ordinals.estimate import estimate
from dimcalc.ordinals.families import built_in
from dimcalc.ordinals.gauge import Gauge, Probe
from dimcalc.ordinals.ladder import Ladder

DOUBLING = [1, 2, 4, 8, 16, 32, 64]
DENSE = [1, 2, 3, 4, 6, 8, 11, 16, 23, 32]


def run(build, sizes=None):
    build = built_in(build) if isinstance(build, str) else build
    return estimate(partial(restriction, build), sizes, Limits(threads=1))


def sets(n, members):
    return ConceptClass([[x in each for x in range(n)] for each in map(set, members)])


def thresholds_on(points):
    return ConceptClass(family("thresholds", len(points)).table, sorted(points))


@pytest.mark.parametrize(
    ("name", "sizes", "littlestone", "ordinal_vcl", "rate"),
    [
        ("finite", None, "3", "2", "exponential"),
        ("singletons", None, "1", "1", "exponential"),
        ("blocks", None, "omega", "omega", "exponential"),
        ("thresholds", None, "omega", "1", "exponential"),
        ("thresholds_z", None, "omega+1", "1", "exponential"),
        ("dyadic_thresholds", range(1, 10), "infinite", "1", "linear"),
        ("mixed", range(1, 11), "infinite", "omega", "linear"),
        ("all_functions", None, "infinite", "infinite", "arbitrarily slow"),
        ("large_subsets", None, "omega", "omega", "exponential"),
        ("membership", None, "omega", "omega", "exponential"),
        ("intervals", DOUBLING, "omega*2", "2", "exponential"),
        ("intervals_z", DENSE, "omega*2+1", "2", "exponential"),
        ("thresholds_omega_5", DOUBLING, "omega+2", "1", "exponential"),
        ("thresholds_omega_squared", DENSE, "omega*2", "1", "exponential"),
    ],
)
def test_known_families(name, sizes, littlestone, ordinal_vcl, rate):
    result = run(name, sizes and list(sizes))
    assert (result.littlestone.value, result.littlestone.status) == (littlestone, "repeated")
    assert (result.vcl.value, result.rates) == (ordinal_vcl, (rate,))


def test_partitions():
    result = run("partitions")
    assert (result.littlestone.value, result.littlestone.status) == ("omega+1", "repeated")
    assert result.vcl.value in ("1", None)


def test_intervals_on_the_dyadic_fractions_have_the_linear_rate():
    def intervals(n):
        return ConceptClass(family("intervals", 2**n).table, [Fraction(i, 2**n) for i in range(2**n)])

    result = run(intervals, list(range(1, 8)))
    assert (result.littlestone.value, result.vcl.value, result.rates) == ("infinite", "2", ("linear",))


def test_a_large_finite_part_does_not_make_growing_cells_look_full():
    def masked(n):
        cube, blocks = family("all_sets", 10).matrix(), built_in("blocks")(n)
        rows = [np.pad(cube, ((0, 0), (0, blocks.n_points))), np.pad(blocks.matrix(), ((0, 0), (10, 0)))]
        return ConceptClass(np.vstack(rows), [*range(10), *blocks.points])

    for top in range(5, 11):
        assert run(masked, list(range(1, top + 1))).vcl.reason == "mismatch"


def test_three_omegas():
    assert run("interval_and_ray", DENSE).littlestone.value == "omega*3"


def test_the_vcl_tree_is_one():
    assert vcl(built_in("vcl_tree")(3)).value == 3
    assert run("vcl_tree", [1, 2, 3, 4]).rates == ("arbitrarily slow",)


def test_positive_halfspaces_are_those_with_positive_weights():
    grid = [(x, y) for x in range(1, 5) for y in range(1, 5)]
    weights = [(p, q, b) for p in range(1, 8) for q in range(1, 8) for b in range(1, 60)]
    expected = {"".join("01"[p * x + q * y >= b] for x, y in grid) for p, q, b in weights}
    assert set(built_in("positive_halfspaces")(4).table.bit_strings()) == expected


@pytest.mark.parametrize("sizes", [[1, 2, 4, 8, 16], range(1, 7), range(1, 10), range(1, 13)])
def test_three_intervals_are_never_a_repeated_tree(sizes):
    assert run("three_intervals", list(sizes)).littlestone.status != "repeated"


def test_sets_of_bounded_size_are_not_a_tree():
    result = run(lambda n: family("small_sets", n, 11), [1, 2, 3, 4, 6, 8, 11, 14, 17])
    assert (result.littlestone.value, result.littlestone.reason) == (None, "saturating")


def test_a_class_that_has_just_begun_to_saturate_is_not_a_tree():
    assert run(lambda n: family("small_sets", n, 10), [1, 2, 4, 8, 16]).littlestone.reason == "saturating"


def test_cells_that_grow_like_log_log_are_not_dropped():
    def partitions_point_by_point(n):
        points = np.array([int(f"{i:016b}"[::-1], 2) for i in range(n)])
        levels = [points >> 16 - k == np.arange(2**k + 1)[:, None] for k in range(n.bit_length() + 1)]
        return ConceptClass(np.vstack(levels))

    assert run(partitions_point_by_point, [2**k for k in range(9)]).littlestone.reason == "drift"


@pytest.mark.parametrize(
    ("build", "sizes"),
    [
        (lambda n: sets(n, [range(a, b) for a in range(n + 1) for b in range(a, 2 * a + 2)]), [*DENSE, 45]),
        (
            lambda n: sets(
                n, [(), *((a, *c) for a in range(n) for k in range(a + 1) for c in combinations(range(a + 1, n), k))]
            ),
            [1, 2, 3, 4, 6, 8, 11, 15, 19],
        ),
    ],
)
def test_cells_that_fill_up_late_are_not_kept(build, sizes):
    assert run(build, sizes).littlestone.value == "omega"


def test_very_slow_growth_is_not_repeated_as_finite():
    result = run(lambda n: sets(n, [range(2**k) for k in range(n.bit_length() + 1)]), [2**k for k in range(12)])
    assert (result.littlestone.status, result.littlestone.reason) == ("tentative", "plateau")


@pytest.mark.parametrize("points", [lambda n: n + 100, lambda n: n // 3, lambda n: 2**n])
def test_the_ladder_suits_the_meaning_of_size(points):
    found = run(lambda n: family("thresholds", points(n))).littlestone
    assert (found.value, found.status) == ("omega", "repeated")


def test_crowded_sizes_do_not_make_thresholds_finite():
    assert {run("thresholds", list(range(1, top))).littlestone.value for top in range(2, 20)} == {None, "omega"}


def test_a_family_nested_only_by_doubling():
    result = run(lambda n: thresholds_on([Fraction(i, n) for i in range(n)]))
    assert (result.littlestone.value, result.rates) == ("infinite", ("linear",))
    assert "'1/2'" in result.notes[0]


def test_a_finite_domain_revealed_by_bisection_is_sent_to_the_exact_solver():
    with pytest.raises(InputError, match="seems to be finite"):
        run(lambda n: thresholds_on([Fraction(i, 2 ** min(n, 10)) for i in range(1, 2 ** min(n, 10))]))


@pytest.mark.parametrize(("name", "sizes"), [("intervals_z", DENSE[:8]), ("mixed", [1, 2, 3, 4, 5, 6, 8])])
def test_names_and_order_change_nothing(name, sizes):
    def shuffled(n):
        table, rng = built_in(name)(n), np.random.default_rng(n)
        order = rng.permutation(table.n_points)
        return ConceptClass(rng.permutation(table.matrix())[:, order], [table.points[x][::-1] + "!" for x in order])

    plain, mixed = run(name, sizes), run(shuffled, sizes)
    assert plain.littlestone.value is not None
    assert (plain.littlestone, plain.vcl, plain.rates) == (mixed.littlestone, mixed.vcl, mixed.rates)


def test_a_question_that_times_out_is_not_a_no(monkeypatch):
    def ask(self, depth, ask=Probe.ask):
        if self.bounds.lower < depth <= self.bounds.upper:
            raise Stopped("memory" if len(asked) > 50 else asked.append(depth) or "timeout")
        ask(self, depth)

    asked = []
    monkeypatch.setattr(Probe, "ask", ask)
    result = run("thresholds", DOUBLING)
    assert asked
    assert (result.littlestone.value, result.stopped, len(result.rates)) == (None, "memory", 3)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize(("kind", "plain"), [(Littlestone, oracle.littlestone), (Vc, oracle.vc)])
def test_growing_cells_agree_with_the_definition(seed, kind, plain):
    rng = random.Random(seed)
    rows = sorted({"".join("01"[rng.random() < 0.3] for _ in range(7)) for _ in range(rng.randint(3, 40))})
    ladder = Ladder()
    for size in 2, 4, 7:
        ladder.rungs.append(ladder.fit(size, ConceptClass([row[:size] for row in rows])))
    live = [np.ones(rung.table.n_concepts, bool) for rung in ladder.rungs]
    kept = Gauge(kind, ladder, Limits(threads=1)).growing_cells(live, 1, 2, 3)
    for labelling, grows in zip(ladder.rungs[1].table.table.bit_strings(), kept, strict=True):
        high = [row for row in rows if row.startswith(labelling)]
        low = sorted({row[:4] for row in high})
        assert grows == (len(high) > len(low) and plain(high) > plain(low))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda n: ConceptClass(family("thresholds", n).table, [f"{n}:{x}" for x in range(n)]), "point '1:0'"),
        (lambda n: family("singletons", n), "'h0' of size 2 is the empty set, which size 1 lacks"),
        (
            lambda n: sets(n, [(), range(n)] + [[0]] * (n == 2)),
            r"'h2' of size 2, which is \{'x0'\}, is the trace of no",
        ),
        (lambda n: family("thresholds", 3), "adds no point"),
        (lambda n: ConceptClass([[0] * n], budgets=[1]), "budgets"),
        (lambda n: 1 // 0, "size 1: the family raised ZeroDivisionError"),
    ],
)
@pytest.mark.parametrize("sizes", [[1, 2, 4], None])
def test_faults_are_named(build, message, sizes):
    with pytest.raises(InputError, match=message):
        run(build, sizes)
