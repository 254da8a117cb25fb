import random

import oracle
import pytest
from companion_oracle import COMPANIONS, WARMUTH

import dimcalc
from dimcalc.dimensions import catalogue

TRIANGLE = ["000", "110", "011", "101"]


@pytest.mark.parametrize("name", COMPANIONS)
def test_a_certificate_never_proves_a_false_bound(name):
    """Each is tried with a stronger claim, and on classes of the same shape in which it is false."""
    refused = 0
    for seed in range(60):
        rows, rng = oracle.random_rows(seed, 12, 5), random.Random(seed)
        result = catalogue.function(name)(rows)
        witness = result.witness.to_json()
        proof = result.proof.to_json() if "teaching" in name else None
        assert not dimcalc.verify(rows, witness | {"lower": result.value + 1})
        assert not (proof and dimcalc.verify(rows, proof | {"upper": result.value - 1}))
        for _ in range(6):
            other, place, point = list(rows), rng.randrange(len(rows)), rng.randrange(len(rows[0]))
            other[place] = other[place][:point] + "10"[int(other[place][point])] + other[place][point + 1 :]
            value = COMPANIONS[name](list(dict.fromkeys(other)))
            false = witness if value < result.value else proof if value > result.value else None
            if false:
                assert not dimcalc.verify(other, false, any_class=True), (rows, other)
                refused += 1
    assert refused > 5


def test_a_teaching_witness_is_not_one_for_recursive_teaching():
    rows = ["000", "100", "010", "001"]
    witness = dimcalc.teaching(rows).witness.to_json() | {"dimension": "recursive-teaching"}
    assert "is not a rival" in dimcalc.verify(rows, witness).reason
    order = dimcalc.recursive_teaching(rows).proof.to_json() | {"dimension": "teaching"}
    assert "does not tell it from" in dimcalc.verify(rows, order).reason


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda steps: steps.pop(), "leave a case open"),
        (lambda steps: steps.append(steps[-1]), "after the last case"),
        (lambda steps: steps[0]["points"].pop(), "just the remaining points"),
        (lambda steps: steps[0].pop("points"), "might rule out all"),
        (lambda steps: steps[1].update(rivals=steps[0]["rivals"]), "not a rival"),
        (lambda steps: steps[1].update(rivals=[]), "might rule out all"),
        (lambda steps: steps[1].update(rivals=[7]), "must be text"),
        (lambda steps: steps[1].update(rivals=["nobody"]), "nobody"),
    ],
)
def test_each_step_is_checked(spoil, reason):
    witness = dimcalc.teaching(TRIANGLE).witness.to_json()
    steps = [{"rivals": ["h1"], "points": ["x0", "x1"]}, {"rivals": ["h2"]}, {"rivals": ["h3"]}]
    witness["body"] = {"concepts": [{"concept": "h0", "steps": steps}]}
    assert dimcalc.verify(TRIANGLE, witness).lower == 2
    spoil(steps)
    assert reason in dimcalc.verify(TRIANGLE, witness).reason


def test_a_proof_must_teach_every_concept():
    proof = dimcalc.teaching(WARMUTH).proof.to_json()
    proof["body"]["sets"].pop()
    assert "has no teaching set" in dimcalc.verify(WARMUTH, proof).reason


@pytest.mark.parametrize(
    ("name", "bound", "body"),
    [
        ("star", 2, {"centre": "h1", "points": ["x0", "x1"], "concepts": ["h0", "h2"]}),
        ("eluder", 2, {"centre": "h0", "points": ["x1", "x0"], "concepts": ["h2", "h1"]}),
        ("threshold", 2, {"points": ["x0", "x1"], "concepts": ["h1", "h2"]}),
        ("teaching", 2, {"concepts": [{"concept": "h1", "steps": [{"rivals": ["h0", "h2"]}]}]}),
    ],
)
def test_stored_witnesses_keep_their_format(name, bound, body):
    header = {"format": 1, "kind": "witness", "dimension": name, "lower": bound, "k": 0, "dual": False}
    assert dimcalc.verify(["00", "10", "11"], header | {"body": body}).lower == bound
    assert not dimcalc.verify(["00", "10", "11"], header | {"body": {}})
