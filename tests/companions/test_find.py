import json
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import oracle
import pytest
from companion_oracle import DIMENSIONS

import dimcalc
from dimcalc.synthesis.conditions import Quantity, parse

WARMUTHS = ("vc <= 2", "recursive-teaching >= 3")
STATED = ["vc", "vcl", "littlestone", "teaching", "recursive-teaching", "star", "eluder"]


@cache
def three_point_classes():
    rows = ["".join(labels) for labels in product("01", repeat=3)]
    return [subset for size in range(1, 9) for subset in combinations(rows, size)]


@cache
def value(rows, quantity):
    if quantity.dual:
        rows = tuple(dict.fromkeys(map("".join, zip(*rows, strict=True))))
    return DIMENSIONS[quantity.dimension](rows, *[quantity.k] * bool(quantity.k))


def meets(rows, texts):
    return all(c.holds({q: value(tuple(rows), q) for q in c.quantities}) for c in map(cache_parse, texts))


cache_parse = cache(parse)


def agrees(texts, points, classes, most=None):
    sizes = [len(rows) for rows in classes if len(rows) <= (most or 99) and meets(rows, texts)]
    finding = dimcalc.find(*texts, points=points, concepts=most, smallest=True)
    assert finding.found is bool(sizes), texts
    if sizes:
        rows = finding.concept_class.to_json()["concepts"]
        assert len(rows) == min(sizes) and meets(rows, texts) and finding.smallest, texts


def test_on_three_points_it_agrees_with_trying_all_255_classes():
    assert len(three_point_classes()) == 255
    for name, sign, number in product(DIMENSIONS, ["<=", ">=", "==", "!="], range(5)):
        agrees([f"{name} {sign} {number}"], 3, three_point_classes())
    for (one, other), a, b in product(
        combinations(["vc", "littlestone", "teaching", "recursive-teaching"], 2), *[[1, 2, 3]] * 2
    ):
        agrees([f"{one} == {a}", f"{other} == {b}"], 3, three_point_classes())
    for one, other in permutations(DIMENSIONS, 2):
        agrees([f"{one} > {other}"], 3, three_point_classes(), most=5)


@pytest.mark.parametrize(
    "texts",
    [
        ["littlestone(k=1) > littlestone + 2"],
        ["littlestone(k=1) > littlestone + 3"],
        ["vc == 1", "threshold == 3"],
        ["vc == 1", "threshold(dual=true) == 3"],
        ["vc(dual=true) == 0", "vc == 1"],
        ["star == 3", "threshold <= 1"],
        ["randomized == 7/8", "teaching >= 3"],
    ],
)
def test_what_sat_cannot_state(texts):
    agrees(texts, 3, three_point_classes())


def test_on_four_points_sat_agrees_with_listing():
    classes = [tuple(found.to_json()["concepts"]) for found in dimcalc.all_classes(4)]
    for one, other in [*permutations(STATED, 2)][::3]:
        agrees([f"{one} > {other}"], 4, classes)


def test_staircases_on_four_points_agree_with_listing():
    classes = [tuple(found.to_json()["concepts"]) for found in dimcalc.all_classes(4, 6, flips=False)]
    for texts in ["threshold == 4", "littlestone == 2"], ["threshold <= 1", "star == 4"], ["threshold < vc"]:
        agrees(texts, 4, classes, most=6)


def test_a_no_about_staircases_is_within_reach_on_five_points():
    assert dimcalc.find("threshold < vc", points=5, timeout=20).found is False


def test_a_class_that_takes_many_rounds_to_teach_is_found():
    rows = dimcalc.find(
        "recursive-teaching <= 1", "threshold == 5", "teaching <= 2", "star <= 2", points=5
    ).concept_class
    assert DIMENSIONS["threshold"](rows.to_json()["concepts"]) == 5
    assert dimcalc.find("recursive-teaching <= 1", "eluder == 5", "star <= 2", points=5).found


def test_it_rediscovers_warmuths_class(run):
    code, out, _ = run("find", "--points", 5, "--smallest", "--json", *WARMUTHS)
    rows = json.loads(out)["class"]["concepts"]
    assert (code, len(rows), oracle.vc(rows), DIMENSIONS["recursive-teaching"](rows)) == (0, 10, 2, 3)
    for limits in ["--points", 4], ["--points", 5, "--concepts", 9]:
        code, out, _ = run("find", *limits, "--json", *WARMUTHS)
        assert (code, json.loads(out)["found"], json.loads(out)["class"]) == (0, False, None)


def test_the_file_that_it_writes_is_a_class(run, tmp_path):
    assert run("find", "--points", 3, "vc == 2", "-o", tmp_path / "found.json")[0] == 0
    assert run("vc", tmp_path / "found.json", "-q")[1] == "2\n"
    code, _, err = run("find", "--points", 3, "vc == 2", "-o", tmp_path / "found.csv")
    assert (code, (tmp_path / "found.csv").exists()) == (2, False) and ".json" in err


@pytest.mark.parametrize("condition", ["vc >= 2", "randomized > 1"])
def test_being_stopped_is_not_a_no(run, condition):
    code, out, _ = run("find", "--points", 5, "--timeout", 0, "--json", condition)
    assert (code, json.loads(out)["found"], json.loads(out)["stopped"]) == (3, None, "timeout")


def test_an_interrupt_keeps_the_best_class():
    def interrupt(status):
        raise KeyboardInterrupt

    with pytest.raises(dimcalc.Interrupted) as caught:
        dimcalc.find("vc >= 2", points=4, smallest=True, progress=interrupt)
    assert caught.value.result.found and not caught.value.result.smallest


def test_a_class_that_the_engines_reject_is_never_printed(monkeypatch):
    monkeypatch.setattr("dimcalc.synthesis.class_formula.ClassFormula.require", lambda self, condition: None)
    with pytest.raises(RuntimeError, match="reject"):
        dimcalc.find("vc == 3", points=3)


@pytest.mark.parametrize(("flips", "counts"), [(True, [2, 5, 21, 401]), (False, [3, 11, 79, 3983])])
def test_all_classes_counts_the_orbits(flips, counts):
    assert [sum(1 for _ in dimcalc.all_classes(points, flips=flips)) for points in (1, 2, 3, 4)] == counts

    def form(rows):
        return min(
            tuple(sorted(tuple(int(row[x]) ^ flip[x] for x in order) for row in rows))
            for order in permutations(range(3))
            for flip in product(range(1 + flips), repeat=3)
        )

    listed = [form(found.to_json()["concepts"]) for found in dimcalc.all_classes(3, 4, flips=flips)]
    assert sorted(listed) == sorted({form(rows) for rows in three_point_classes() if len(rows) <= 4})


def test_conditions_as_people_type_them():
    values = {Quantity("recursive-teaching"): 3, Quantity("randomized", 1, 4): Fraction(3, 10), Quantity("vc"): 2}
    for text in ["Recursive Teaching ≥ 3", " recursive_teaching=3", "recursive-teaching-1==VC", "1 < vc =< 2"]:
        assert parse(text).holds(values)
    assert parse("randomized(k=1, horizon=4) = 0.3").holds(values)
    assert not parse("-2 * vc > -4").holds(values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vc", "not a comparison"),
        ("vc <= 2 and star > 1", "not a comparison"),
        ("vc in 3", "not a comparison"),
        ("1 < 2", "names no dimension"),
        ("vx < 2", "no dimension 'vx'"),
        ("vc(k=1) < 2", "vc takes dual"),
        ("littlestone(k=-1) < 2", "k must be a whole number"),
        ("littlestone(k=1, dual=true) < 2", "budgets"),
        ("vc / 0 < 2", "cannot read"),
        ("vc ** 99 < 2", "cannot read"),
        ("print('x') < vc", "cannot read"),
        ("vc < " + "1" * 300, "at most 200"),
    ],
)
def test_bad_conditions(run, text, message):
    code, out, err = run("find", "--points", 3, text)
    assert (code, out) == (2, "") and message in err


def test_bad_sizes(run):
    for arguments in ["--points", 0], ["--points", 11], ["--points", 3, "--concepts", 0]:
        assert run("find", *arguments, "vc > 0")[0] == 2
    with pytest.raises(dimcalc.InputError, match="points"):
        dimcalc.all_classes(7)
