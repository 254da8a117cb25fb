"""Closed forms, published values, and values on which the baseline and the definitions agree."""

import csv
from fractions import Fraction

import pytest

import dimcalc


def values(dimension, specs, **options):
    return [getattr(dimcalc, dimension)(dimcalc.family(spec), **options).value for spec in specs]


def test_thresholds():
    specs = [f"thresholds({n})" for n in range(1, 70)]
    assert values("littlestone", specs) == [(n + 1).bit_length() - 1 for n in range(1, 70)]
    assert set(values("vc", specs)) == {1}
    assert values("littlestone", ["thresholds(7)"], k=1) == [5]
    assert values("randomized", ["thresholds(7)"], k=1) == [Fraction(191, 64)]


def test_a_large_budget_has_a_small_witness():
    thresholds = dimcalc.family("thresholds(7)")
    result = dimcalc.littlestone(thresholds, k=12)
    assert result.value == dimcalc.verify(thresholds, result.witness).lower == 28
    assert len(result.witness.body["nodes"]) < 50_000


def test_all_subsets():
    specs = [f"small_sets({n}, {n})" for n in range(1, 8)]
    assert values("littlestone", specs) == values("vc", specs) == list(range(1, 8))
    assert values("randomized", specs) == [n / 2 for n in range(1, 8)]
    assert values("vcl", specs) == [1, 1, 2, 2, 2, 3, 3]


def test_small_sets_and_parities():
    specs = [*(f"small_sets(9, {size})" for size in range(6)), "parities(6)"]
    assert values("littlestone", specs) == values("vc", specs) == list(range(7))


@pytest.mark.parametrize("n", [1, 5, 43, 44, 45, 100])
def test_singletons_outgrow_a_double(n):
    singletons = dimcalc.family("small_sets", n, 1)
    result = dimcalc.randomized(singletons)
    assert result.value == dimcalc.verify(singletons, result.witness).lower == 1 - Fraction(1, 2**n)


def test_one_and_two_concepts():
    for k in range(4):
        assert dimcalc.littlestone(["01"], k=k).value == dimcalc.randomized(["01"], k=k).value == k
    assert [dimcalc.randomized(["0"], k=1, horizon=t).value for t in range(4)] == [0, 1 / 2, 3 / 4, 7 / 8]
    by_horizon = [dimcalc.randomized(["00", "11"], k=1, horizon=t).value for t in range(7)]
    assert by_horizon == [0, 1 / 2, 1, 3 / 2, 13 / 8, 27 / 16, 55 / 32]
    by_budget = [dimcalc.randomized(["0", "1"], k=k).value for k in range(6)]
    assert by_budget == [1 / 2, 7 / 4, 47 / 16, 131 / 32, 1339 / 256, 3253 / 512]


@pytest.mark.parametrize("dimension", ["littlestone", "randomized", "vc", "vcl"])
def test_no_concepts_and_no_points(dimension):
    measure = getattr(dimcalc, dimension)
    assert measure({"points": ["a"], "concepts": []}).value == -1
    assert measure({"points": [], "concepts": [[]]}).value == 0


def test_intervals():
    assert values("littlestone", [f"intervals({n})" for n in range(1, 14)]) == [1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6]
    assert values("littlestone", ["intervals(128)"]) == [12]
    assert values("randomized", ["intervals(6)"]) == [Fraction(139, 64)]


def test_max_depth_gives_a_lower_bound():
    result = dimcalc.littlestone(dimcalc.family("intervals(128)"), max_depth=5)
    assert (result.value, result.lower, result.upper, result.stopped) == (None, 5, 13, "max-depth")


@pytest.mark.parametrize("engine", ["search", "cpsat"])
@pytest.mark.parametrize("stop", [{"max_depth": 2}, {"max_depth": 4}, {"tolerance": "1/4"}])
def test_an_early_stop_brackets_the_randomized_dimension(engine, stop):
    result = dimcalc.randomized(["0", "1"], k=1, engine=engine, **stop)
    assert result.lower < Fraction(7, 4) <= result.upper
    assert result.stopped == next(iter(stop)).replace("_", "-")
    assert dimcalc.verify(["0", "1"], result.witness).lower == result.lower


def test_textbook_families():
    specs = ["rectangles(8)", "halfplanes(8)", "conjunctions(8)", "monotone(5)", "cube_halfspaces(4)"]
    assert values("littlestone", specs) == [9, 11, 9, 10, 9]
    assert values("vcl", ["cube_halfspaces(4)"]) == [3]


@pytest.mark.parametrize(
    ("name", "form", "expected"),
    [
        ("tealady.cxt", None, (4, 6, 2, 2, Fraction(65, 32))),
        ("SPECT.test", "csv", (7, 10, 5, 3, Fraction(1877, 512))),
        ("karate.mtx", None, (4, 7, 3, 2, Fraction(631, 256))),
        ("chess.dat", None, (10, 14, 7, 3, Fraction(188541, 32768))),
        ("mushroom.dat", None, (11, None, 9, 4, None)),
        ("ca-HepPh.txt.gz", "edges", (8, None, 5, None, None)),
        ("p2p-Gnutella09.txt", "edges", (None, None, 5, None, None)),
    ],
)
def test_public_data(data, name, form, expected):
    concept_class = dimcalc.load(data / name, format=form)
    questions = [("littlestone", {}), ("littlestone", {"k": 1}), ("vc", {}), ("vcl", {}), ("randomized", {})]
    for (dimension, options), value in zip(questions, expected, strict=True):
        if value is not None:
            assert getattr(dimcalc, dimension)(concept_class, **options).value == value


def test_quadratic_residues(data):
    with (data / "quadratic_residues_vcdim.csv").open() as file:
        published = {int(prime): int(value) for prime, value in csv.reader(file) if prime.isdigit()}
    assert len(published) == 60
    for prime in sorted(published)[:40]:
        squares = {x * x % prime for x in range(prime)}
        translates = [[(x - shift) % prime in squares for x in range(prime)] for shift in range(prime)]
        assert dimcalc.vc(translates).value == published[prime]
