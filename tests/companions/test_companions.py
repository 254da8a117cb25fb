import json

import numpy as np
import oracle
import pytest
from companion_oracle import COMPANIONS, WARMUTH

import dimcalc
from dimcalc.dimensions import catalogue, companion, patterns, recursive_teaching, teaching
from dimcalc.dimensions.driver import solve

TEACHING = ("teaching", "recursive-teaching")
each = pytest.mark.parametrize("name", COMPANIONS)


def certified(source, result):
    """Whether the files of a result prove its bounds."""
    files = [(result.witness, "lower")] + ([(result.proof, "upper")] if result.dimension in TEACHING else [])
    return all(
        getattr(dimcalc.verify(source, json.loads(json.dumps(file.to_json()))), side) == getattr(result, side)
        for file, side in files
    )


@each
def test_agrees_with_the_oracle(name):
    for seed in range(150):
        rows = oracle.random_rows(seed, 20, 6)
        result = catalogue.function(name)(rows)
        assert result.value == COMPANIONS[name](rows), rows
        assert certified(rows, result), rows


@pytest.mark.parametrize("name", ["star", "threshold", "eluder"])
def test_the_exhaustive_search_needs_no_beam(name, monkeypatch):
    monkeypatch.setattr(patterns.Pattern, "_beam", lambda *arguments: iter([None]))
    monkeypatch.setattr(patterns, "_BEAM_WIDTHS", ())
    monkeypatch.setattr(patterns, "_PATIENCE", -1)
    monkeypatch.setattr(patterns, "_MEMO_BYTES", 2000)
    for seed in range(200, 300):
        rows = oracle.random_rows(seed, 12, 7)
        assert catalogue.function(name)(rows).value == COMPANIONS[name](rows), rows


@pytest.mark.parametrize("name", TEACHING)
def test_teaching_with_few_rivals_in_view(name, monkeypatch):
    monkeypatch.setattr(teaching, "_NEAREST", 2)
    monkeypatch.setattr(recursive_teaching, "_PART", 8)
    for seed in range(40):
        rows = oracle.random_rows(seed, 40, 7)
        result = catalogue.function(name)(rows)
        assert result.value == COMPANIONS[name](rows), rows
        assert certified(rows, result), rows


@pytest.mark.parametrize("name", TEACHING)
def test_teaching_on_more_than_a_word_of_points_proves_both_bounds(name):
    table = np.random.default_rng(1).random((130, 150)) < 0.08
    result = catalogue.function(name)(table)
    assert result.exact and certified(table, result)


def test_warmuths_class_has_its_published_values():
    assert [f(WARMUTH).value for f in (dimcalc.vc, dimcalc.teaching, dimcalc.recursive_teaching)] == [2, 3, 3]


@pytest.mark.parametrize(
    ("family", "values"),
    [("thresholds(70)", [2, 1, 2, 70, 70]), ("small_sets(70, 1)", [70, 1, 70, 1, 70]), ("all_sets(5)", [5] * 5)],
)
def test_closed_forms(family, values):
    assert [catalogue.function(name)(dimcalc.load(family)).value for name in COMPANIONS] == values


@each
def test_the_smallest_classes(name):
    for table, value in (np.zeros((0, 3), bool), -1), (np.zeros((1, 0), bool), 0), (["00"], 0):
        result = catalogue.function(name)(table)
        assert result.value == value and certified(table, result)


def test_threshold_keeps_opposite_and_constant_points():
    assert dimcalc.threshold(["1"]).value == 1
    assert dimcalc.threshold(["101", "110"]).value == 2


@each
def test_bounds_are_certified_however_the_run_ends(name):
    source, function = dimcalc.load("coins(40, 9, 50)"), catalogue.function(name)
    value = function(source).value
    stopped = function(source, timeout=0)
    assert stopped.stopped == "timeout" and stopped.lower <= value <= stopped.upper and certified(source, stopped)
    shallow = function(source, max_depth=2)
    assert (shallow.lower, shallow.stopped) == (2, "max-depth") and certified(source, shallow)
    for known in (value, value), (value, None), (None, value):
        told = solve(catalogue.definition(name), source, known=known)
        assert told.value == value and certified(source, told)
    dual = function(WARMUTH, dual=True)
    assert dual.value == function(dimcalc.as_class(WARMUTH).dual()).value and certified(WARMUTH, dual)


@each
def test_refusals(name, monkeypatch):
    with pytest.raises(dimcalc.InputError, match="use search"):
        catalogue.function(name)(WARMUTH, engine="sat")
    with pytest.raises(dimcalc.InputError, match="budgets"):
        catalogue.function(name)(dimcalc.ConceptClass(WARMUTH, budgets={"h0": 1}))
    monkeypatch.setattr(companion, "MAX_CELLS", 49)
    with pytest.raises(dimcalc.InputError, match="too many cells"):
        catalogue.function(name)(WARMUTH)


def test_commands_write_what_verify_accepts(run, tmp_path):
    witness, proof = tmp_path / "witness.json", tmp_path / "proof.json"
    assert run("teaching", "intervals(6)", "-q", "--witness", witness, "--proof", proof)[:2] == (0, "6\n")
    assert json.loads(run("verify", "intervals(6)", witness, "--json")[1])["lower"] == 6
    assert json.loads(run("verify", "intervals(6)", proof, "--json")[1])["upper"] == 6
    code, out, err = run("star", "intervals(6)", "-q", "--proof", tmp_path / "none.json")
    assert (code, out) == (2, "6\n") and "no proof file" in err
