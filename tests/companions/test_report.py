import json
from fractions import Fraction

import numpy as np
import oracle
import pytest
from companion_oracle import DIMENSIONS, WARMUTH

import dimcalc
from dimcalc.dimensions import catalogue, companion
from dimcalc.dimensions.dimension import Bounds
from dimcalc.dimensions.inequalities import INEQUALITIES, propagate
from dimcalc.dimensions.star import Star
from dimcalc.errors import Stopped


@pytest.fixture(autouse=True)
def compiled():
    """Keeps a first compile out of the report's time limit."""
    dimcalc.littlestone(WARMUTH)


def test_the_inequalities_hold_and_the_report_agrees_with_the_oracles():
    for seed in range(60):
        rows = oracle.random_rows(seed, 14, 5)
        values = {name: measure(rows) for name, measure in DIMENSIONS.items()}
        budgeted = values | {"littlestone": oracle.littlestone(rows, 1)} if seed < 20 else values
        for rule in INEQUALITIES:
            for known in [values] + [budgeted] * (rule.survives_budgets and "randomized" not in rule):
                assert known[rule.small] <= rule.most(known[rule.large]), (rule, rows)
                assert rule.least(known[rule.small]) <= known[rule.large], (rule, rows)
        assert {name: result.value for name, result in dimcalc.report(rows).items()} == values


def test_bounds_travel_along_chains_of_inequalities():
    bounds = {name: Bounds(1, 100) for name in catalogue.NAMES} | {"vc": Bounds(5, 100), "eluder": Bounds(1, 6)}
    propagate(bounds, budgets=False)
    assert bounds["randomized"] == Bounds(Fraction(5, 2), 6)
    assert (bounds["teaching"].upper, bounds["threshold"].upper, bounds["vcl"].upper) == (6, 7, 3)


@pytest.mark.parametrize("stop", [Stopped("timeout"), KeyboardInterrupt()])
def test_a_row_that_stops_takes_certified_bounds_from_the_others(stop, monkeypatch):
    def search(*arguments):
        raise stop

    source = dimcalc.load("coins(12, 30, 30)")
    with monkeypatch.context() as patch:
        patch.setattr(Star, "search", search if isinstance(stop, Stopped) else lambda *a: patch.undo() or search())
        try:
            found = dimcalc.report(source)
        except dimcalc.Interrupted as interruption:
            found = interruption.result
    assert [*found] == [*catalogue.NAMES]
    assert found["star"].stopped == ("timeout" if isinstance(stop, Stopped) else "interrupt")
    assert 1 < found["vc"].value <= found["star"].lower <= dimcalc.star(source).value <= found["star"].upper
    assert found["star"].upper <= found["eluder"].upper
    assert dimcalc.verify(source, found["star"].witness).lower == found["star"].lower


def test_without_time_every_row_still_has_bounds(run):
    code, out, _ = run("report", "intervals(9)", "--timeout", 0, "--json")
    exact = dimcalc.report(dimcalc.load("intervals(9)"))
    assert code == 3
    assert all(Fraction(r["lower"]) <= exact[name].value <= Fraction(r["upper"]) for name, r in json.loads(out).items())


def test_budgets():
    found = dimcalc.report(["0", "1"], k=2)
    assert (found["littlestone"].value, found["randomized"].value, found["eluder"].value) == (5, Fraction(47, 16), 1)
    found = dimcalc.report(dimcalc.ConceptClass(["0", "1"], budgets=[2, 2]))
    assert [*found] == ["littlestone", "randomized"] and found["littlestone"].value == 5
    assert "budgets" in found.to_json()["star"]["error"]
    with pytest.raises(dimcalc.InputError, match="budgets"):
        dimcalc.report(["0", "1"], k=1, dual=True)


def test_the_empty_class_and_the_dual():
    assert {result.value for result in dimcalc.report(np.zeros((0, 2), bool)).values()} == {-1}
    assert dimcalc.report(["100", "010"], dual=True)["star"].value == 2


def test_a_small_formula_is_listed():
    found = dimcalc.report({"points": 3, "cnf": [[-1, -2], [-1, -3], [-2, -3]]})
    assert {name: result.value for name, result in found.items()} == {
        name: measure(["000", "100", "010", "001"]) for name, measure in DIMENSIONS.items()
    }
    assert {result.value for result in dimcalc.report({"points": 1, "cnf": [[1], [-1]]}).values()} == {-1}


def test_what_is_too_large_is_left_out_with_a_reason(run, monkeypatch):
    found = dimcalc.report({"points": 60, "cnf": [[1, 2]]}, timeout=0.3)
    assert [*found] == ["littlestone", "vcl", "vc"] and len(found.left_out) == 6
    assert [*dimcalc.report(dimcalc.Experts(100))] == ["littlestone", "randomized"]
    monkeypatch.setattr(companion, "MAX_CELLS", 5)
    code, out, _ = run("report", "intervals(3)")
    assert code == 0 and out.count("too many cells") == 5


@pytest.mark.parametrize(
    ("style", "line"),
    [("text", "VC 2 the"), ("markdown", "| VC | 2 | the"), ("latex", "VC & 2 & the"), ("csv", "vc,0,2,2,2")],
)
def test_table_styles(run, style, line):
    code, out, _ = run("report", "intervals(4)", "--table", style)
    assert code == 0 and line in " ".join(out.split())


@pytest.mark.parametrize(
    ("file", "values"), [("tealady.cxt", [4, 2, 2, 4, 2, 6, 6, 13]), ("karate.mtx", [4, 2, 3, 3, 2, 20, 6, 27])]
)
def test_public_data(run, data, file, values):
    found = json.loads(run("report", data / file, "--json")[1])
    assert [row["value"] for name, row in found.items() if name != "randomized"] == values
