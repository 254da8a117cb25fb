import csv
import json
import runpy
from itertools import combinations, permutations, product
from pathlib import Path

import pytest

import dimcalc
from dimcalc import InputError, family, load
from dimcalc.classes.families import FAMILIES, usage
from dimcalc.classes.sources import expand, files_named

ROOT = Path(__file__).parents[2]
BASELINE = runpy.run_path(str(ROOT / "benchmarks" / "baseline" / "families.py"))
ONE_SIZE = (
    "thresholds intervals two_intervals rectangles halfplanes cube_halfspaces conjunctions hamming_balls monotone"
)


def concepts(spec):
    return load(spec).to_json()["concepts"]


def labelled(rules, points):
    return sorted({"".join("01"[bool(rule(point))] for point in points) for rule in rules})


@pytest.mark.parametrize(
    "spec",
    [
        *(f"{name}({size})" for name in ONE_SIZE.split() for size in (1, 2, 3, 4)),
        *["intervals(65)", "two_intervals(9)", "halfplanes(7)", "hamming_balls(7)", "paley(67)", "small_sets(7, 5)"],
        *[
            "small_sets(3, 9)",
            "coins(100, 70, 25)",
            "coins(50, 9, 50, 12345678901)",
            "scattered_halfspaces(300, 24, 4, 3)",
        ],
    ],
)
def test_same_concepts_as_the_baseline(spec):
    assert concepts(spec) == eval(spec, BASELINE)
    assert load(spec).repeats == 0


@pytest.mark.parametrize("n", range(4))
def test_boolean_families_against_their_definitions(n):
    cube, bits = range(2**n), range(n)
    literals = [lambda x, i=i, v=v: x >> i & 1 == v for i in bits for v in (0, 1)]
    subsets = [chosen for size in range(2 * n + 1) for chosen in combinations(literals, size)]
    clauses = [lambda x, chosen=chosen: any(literal(x) for literal in chosen) for chosen in subsets]
    assert concepts(f"disjunctions({n})") == labelled([*clauses, lambda x: True], cube)
    assert concepts(f"parities({n})") == labelled([lambda x, s=s: (x & s).bit_count() % 2 for s in cube], cube)
    lists = [
        lambda x, tests=tests, labels=labels: next(
            (b for t, b in zip(tests, labels[1:], strict=True) if t(x)), labels[0]
        )
        for tests in permutations(literals, n)
        for labels in product((0, 1), repeat=n + 1)
    ]
    assert concepts(f"decision_lists({n})") == labelled(lists, cube)
    functions = ["".join(labels) for labels in product("01", repeat=2**n)]
    for size in range(n + 2):
        juntas = [f for f in functions if sum(any(f[x] != f[x ^ 1 << i] for x in cube) for i in bits) <= size]
        assert concepts(f"juntas({n}, {size})") == juntas
    assert load(f"monotone_cnf({n})").listed().sha256 == load(f"monotone({n})").sha256


def test_sets_and_boxes_against_their_definitions():
    everything = ["".join(labels) for labels in product("01", repeat=6)]
    assert concepts("all_sets(6)") == everything
    assert concepts("singletons(6)") == concepts("exact_sets(6, 1)")
    for size in range(8):
        assert concepts(f"exact_sets(6, {size})") == [row for row in everything if row.count("1") == size]
    sides = product([range(a, b) for a in range(3) for b in range(4)], repeat=3)
    boxes = [lambda point, box=box: all(map(range.__contains__, box, point)) for box in sides]
    assert concepts("boxes(3, 3)") == labelled(boxes, [*product(range(3), repeat=3)])


def test_published_counts():
    assert (family("cube_halfspaces", 5).n_concepts, family("monotone", 5).n_concepts) == (94572, 7581)


def test_the_squares_give_the_published_vc_dimensions(data):
    for prime, value in [*csv.reader((data / "quadratic_residues_vcdim.csv").read_text().splitlines())][:15]:
        assert dimcalc.vc(family("quadratic_residues", int(prime))).value == int(value)


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - {"experts"}))
def test_every_family_takes_zeros_and_refuses_huge_sizes(name):
    count = usage(FAMILIES[name]).count(",") + 1
    assert family(name, *[0] * count).n_points <= 1
    for size in 10**12, *[10**7] * (name not in ("singletons", "exact_sets")):
        with pytest.raises(InputError, match=r"limit|from 0 to"):
            family(name, *[size] * count)


def test_the_manual_lists_every_family():
    page = (ROOT / "docs" / "families.md").read_text()
    assert [name for name, build in FAMILIES.items() if f"`{usage(build)}`" not in page] == []


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("small_sets(900, 400)", "too many concepts"),
        ("monotone(7)", r"use monotone_cnf\(7\)"),
        ("intervals(-1)", "n must be a whole number"),
        ("intervals(2.5)", "n must be a whole number"),
        ("intervals()", r"the family is intervals\(n\)"),
        ("intervals", r"written 'intervals\(n\)'"),
        ("intervals(3", r"written 'intervals\(n\)'"),
        ("interval(3)", "did you mean intervals"),
        ("intervals(2**3)", "never evaluated"),
        ("intervals(len('abc'))", "never evaluated"),
        ("intervals(1)(2)", "never evaluated"),
        (f"intervals({'(' * 4000}1{')' * 4000})", "never evaluated"),
        ("intervals(1..3)", "one is needed"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        load(spec)


def test_ranges():
    assert expand("coins(4, 1..2, 50, seed=7..8)")[1] == (
        {"m": 4, "n": 1, "percent": 50, "seed": 8},
        "coins(4, 1, 50, seed=8)",
    )
    for single in "intervals(3)", "../1..3.json", "stumps(1..3)", "mine.py:f('1..3')":
        assert expand(single) == [({}, single)]
    for spec, message in ("intervals(3..1)", "is empty"), ("small_sets(1..999999999, 0..999)", "too many rows"):
        with pytest.raises(InputError, match=message):
            expand(spec)


def test_files_named():
    sources = ["a.csv", "b.py:f(1..3)", "stumps(../c.csv)", "intervals(3)", "-"]
    assert [path.as_posix() for source in sources for path in files_named(source)] == ["a.csv", "b.py", "../c.csv"]


def test_the_users_own_function(tmp_path):
    script = tmp_path / "mine.py"
    script.write_text("def f(n, word='1'):\n    yield word * n\n    yield '0' * (n // n * n)\n\nnothing = print\n")
    assert concepts(f"{script}:f(3)") == ["111", "000"]
    assert [parameters for parameters, _ in expand(f"{script}:f(1..2, '0')")] == [{"n": n, "word": "0"} for n in (1, 2)]
    for call, message in [
        ("f(0)", "line 3: ZeroDivisionError"),
        ("f(2, '7')", "returned: row 1, column 1: '7' is not a label"),
        ("g(1)", "no function named 'g'"),
        ("nothing()", "not None"),
    ]:
        with pytest.raises(InputError, match=message):
            load(f"{script}:{call}")
    script.write_text("def f(:\n")
    with pytest.raises(InputError, match="line 1: SyntaxError"):
        load(f"{script}:f(3)")


def test_the_family_command(run):
    code, listing, _ = run("family")
    assert code == 0 and all(f"{name}(" in listing for name in [*FAMILIES, "stumps"])
    for spec in "rectangles(3)", "monotone_cnf(2)", "experts(3)":
        assert dimcalc.as_class(json.loads(run("family", spec)[1])).listed().sha256 == load(spec).listed().sha256
    assert run("family", "small_sets(900, 400)")[0] == 2


def test_a_modulus_that_is_not_a_prime_is_pointed_out():
    assert [p for p in range(14) if not family("paley", p).notes] == [2, 3, 5, 7, 11, 13]
