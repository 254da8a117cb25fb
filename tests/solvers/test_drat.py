"""The checker of the SAT engines' proofs accepts no false claim."""

import json
from copy import deepcopy
from pathlib import Path

import pytest
from pysat.card import CardEnc

import dimcalc
from dimcalc import FormulaClass
from dimcalc.errors import InputError

# Counting allows a root for a tree of depth 3, so only lemmas can refute one.
CROWDED = dimcalc.ConceptClass([f"{side}{1 << x:05b}" for side in "01" for x in range(5)])
SMALL_SETS = FormulaClass(CardEnc.atmost([*range(1, 11)], 2).clauses, 10)
INTERVALS = FormulaClass([[-a, b, -c] for c in range(1, 7) for b in range(1, c) for a in range(1, b)])
CASES = {
    "lemmas": (CROWDED, "littlestone", 0),
    "cases": (dimcalc.family("thresholds(7)"), "littlestone", 2),
    "vc": (dimcalc.family("intervals(6)"), "vc", 0),
    "vcl": (dimcalc.family("intervals(12)"), "vcl", 0),
    "centre": (SMALL_SETS, "littlestone", 1),
    "models": (INTERVALS, "vc", 0),
}
STORED = Path(__file__).with_name("stored_proofs.json")


def proof_of(name):
    source, dimension, k = CASES[name]
    proof = getattr(dimcalc, dimension)(source, engine="sat", **({"k": k} if k else {})).proof.to_json()
    assert proof["body"]["method"] == "drat"
    return source, json.loads(json.dumps(proof))


@pytest.mark.parametrize("name", CASES)
def test_a_proof_holds_for_its_bound_and_no_lower(name):
    source, proof = proof_of(name)
    assert dimcalc.verify(source, proof).valid
    for bound in range(-1, proof["upper"]):
        assert not dimcalc.verify(source, proof | {"upper": bound}).valid


@pytest.mark.parametrize("name", CASES)
def test_proofs_stored_by_the_first_release_still_hold(name):
    stored = json.loads(STORED.read_text())[name]
    assert dimcalc.verify(CASES[name][0], stored).upper == stored["upper"]


@pytest.mark.parametrize("name", ["lemmas", "centre"])
def test_dropped_and_false_lemmas_are_rejected(name):
    source, proof = proof_of(name)
    step = proof["body"]["steps"][0]
    lemmas = step["drat"]
    assert len(lemmas) > 1
    step["drat"] = ["0"]
    assert "does not follow" in dimcalc.verify(source, proof).reason
    step["drat"] = []
    assert "does not reach the empty clause" in dimcalc.verify(source, proof).reason
    step["drat"] = ["9999999999 0", *lemmas]
    assert not dimcalc.verify(source, proof).valid


def test_a_case_or_a_model_left_out_is_rejected():
    source, proof = proof_of("cases")
    for place, step in enumerate(proof["body"]["steps"]):
        if step.get("cases"):
            broken = deepcopy(proof)
            broken["body"]["steps"][place]["cases"].pop()
            assert "has no case for the point" in dimcalc.verify(source, broken).reason
    source, proof = proof_of("models")
    next(step for step in proof["body"]["steps"] if step.get("models"))["models"].pop()
    assert not dimcalc.verify(source, proof).valid


def test_a_proof_does_not_hold_for_a_larger_class_or_budget():
    _, proof = proof_of("lemmas")
    larger = [f"{side}{x:05b}" for side in "01" for x in (0, 1, 2, 3, 4, 8, 16)]
    assert not dimcalc.verify(larger, proof, any_class=True).valid
    assert not dimcalc.verify(CROWDED, proof | {"k": 1}).valid
    _, proof = proof_of("centre")
    assert not dimcalc.verify(FormulaClass(CardEnc.atmost([*range(1, 11)], 3).clauses, 10), proof, any_class=True).valid


@pytest.mark.parametrize("name", ["cases", "centre", "models"])
@pytest.mark.parametrize(
    "step",
    [
        None,
        {},
        {"cases": []},
        {"cases": [1]},
        {"cases": [["nowhere", 0, 0]]},
        {"drat": ["0"]},
        {"drat": [3]},
        {"drat": ["0"], "formula": [[]]},
        {"centre": "2", "drat": ["0"]},
        {"models": [], "drat": ["0"], "then": 0},
    ],
)
def test_a_made_up_step_is_rejected(name, step):
    proof = json.loads(STORED.read_text())[name]
    proof["body"]["steps"][0] = step
    assert not dimcalc.verify(CASES[name][0], proof).valid


def test_a_step_cannot_rest_on_itself():
    source, proof = proof_of("cases")
    for case in proof["body"]["steps"][0]["cases"]:
        case[2] = 0
    assert not dimcalc.verify(source, proof).valid


def test_a_later_encoding_is_not_called_invalid():
    source, proof = proof_of("lemmas")
    proof["body"]["encoding"] = 2
    with pytest.raises(InputError, match="encoding 2"):
        dimcalc.verify(source, proof)


def test_where_counting_suffices_the_proof_says_so():
    assert dimcalc.littlestone(dimcalc.family("thresholds(7)"), engine="sat").proof.body == {"method": "counting"}
    assert dimcalc.vc(FormulaClass([], 3)).proof.body == {"method": "counting"}
