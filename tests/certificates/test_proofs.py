import copy
import random
from fractions import Fraction

import oracle
import pytest

import dimcalc
from dimcalc import ConceptClass, verify
from dimcalc.certificates.counting import as_levels, potential_bound
from dimcalc.classes.states import census

QUESTIONS = [
    ("littlestone", "intervals(12)", {}),
    ("littlestone", "intervals(5)", {"k": 1}),
    ("randomized", "intervals(6)", {}),
    ("randomized", "thresholds(7)", {"k": 1}),
    ("randomized", "thresholds(7)", {"k": 1, "horizon": 7}),
    ("vcl", "intervals(14)", {}),
    ("vc", "intervals(6)", {}),
]


def proof_of(dimension, concept_class, **options):
    return getattr(dimcalc, dimension)(concept_class, **options).proof.to_json()


def lowered(proof):
    """The proof with a claim that is just false."""
    proof = copy.deepcopy(proof)
    upper = proof["upper"]
    proof["upper"] = upper - 1 if isinstance(upper, int) else str(Fraction(upper) - Fraction(1, 2**70))
    for state in proof["body"].get("states", [])[:1]:
        state["upper"] = proof["upper"]
    return proof


@pytest.mark.parametrize("seed", range(30))
def test_proofs_show_the_oracles_values_and_no_less(seed):
    rng = random.Random(seed)
    rows, few = oracle.random_rows(seed, 24, 7), oracle.random_rows(seed, 5, 4)
    budgets, horizon = rng.choices([0, 1, 2], k=len(few)), rng.randint(0, 6)
    weighted = ConceptClass(few, budgets=budgets)
    for dimension, concept_class, options, value in [
        ("littlestone", rows, {}, oracle.littlestone(rows)),
        ("randomized", rows, {}, oracle.randomized(rows)),
        ("vc", rows, {}, oracle.vc(rows)),
        ("vcl", rows, {}, oracle.vcl(rows)),
        ("littlestone", weighted, {}, oracle.littlestone(few, budgets)),
        ("randomized", weighted, {}, oracle.randomized(few, budgets)),
        ("randomized", weighted, {"horizon": horizon}, oracle.randomized(few, budgets, horizon)),
    ]:
        proof = proof_of(dimension, concept_class, **options)
        assert verify(concept_class, proof).upper == value
        assert not verify(concept_class, lowered(proof))


@pytest.mark.parametrize("seed", range(20))
def test_the_potential_bounds_rl_at_every_horizon(seed):
    rows = oracle.random_rows(seed, 4, 4)
    budgets = random.Random(seed).choices([0, 1, 2], k=len(rows))
    levels = as_levels(census(ConceptClass(rows, budgets=budgets).state()))
    for horizon in None, *range(8):
        assert oracle.randomized(rows, budgets, horizon) <= potential_bound(levels, horizon)


@pytest.mark.parametrize(("dimension", "spec", "options"), QUESTIONS)
def test_corrupted_proofs_are_rejected(dimension, spec, options):
    concept_class = dimcalc.family(spec)
    proof = proof_of(dimension, concept_class, **options)
    states = proof["body"]["states"]
    assert verify(concept_class, proof)
    assert "nothing answers" in verify(concept_class, lowered(proof)).reason
    assert not verify(concept_class, proof | {"body": {"method": "counting"}})
    for place in {0, len(states) // 2, len(states) - 1}:
        body = {"method": "states", "states": states[:place] + states[place + 1 :]}
        assert not verify(concept_class, proof | {"body": body})
    if states[0]["uses"]:
        for change in {"uses": []}, {"uses": [0]}:
            body = {"method": "states", "states": [states[0] | change, *states[1:]]}
            assert not verify(concept_class, proof | {"body": body})
        loosened = [states[0], *(state | {"upper": proof["upper"]} for state in states[1:])]
        assert not verify(concept_class, proof | {"body": {"method": "states", "states": loosened}})


@pytest.mark.parametrize("seed", range(40))
def test_a_proof_holds_for_a_larger_class_only_if_its_claim_does(seed):
    rng = random.Random(seed)
    rows = oracle.random_rows(seed, 14, 6)
    larger = list(dict.fromkeys(rows + ["".join(rng.choices("01", k=len(rows[0]))) for _ in range(1 + seed % 3)]))
    for dimension in "littlestone", "randomized", "vc", "vcl":
        proof = proof_of(dimension, rows)
        assert verify(rng.sample(rows, len(rows)), proof)
        assert verify(larger, proof).valid == (larger == rows)
        if verify(larger, proof, any_class=True):
            assert getattr(oracle, dimension)(larger) <= Fraction(proof["upper"])


def test_a_proof_does_not_hold_for_a_larger_k_or_horizon():
    concept_class = dimcalc.family("thresholds(7)")
    proof = proof_of("randomized", concept_class, k=1, horizon=7)
    for change in {"k": 2}, {"horizon": 8}, {"horizon": None}:
        assert not verify(concept_class, proof | change)


def test_counting_says_so_and_asks_no_engine(monkeypatch):
    result = dimcalc.littlestone(dimcalc.family("thresholds(7)"))
    monkeypatch.delattr("dimcalc.engines.search.workers.Workers.ask")
    assert result.proof.body == {"method": "counting"}


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("singletons(30)", {"max_depth": 2}),
        ("singletons(30)", {"tolerance": "1/50"}),
        ("singletons(12)", {"k": 1, "tolerance": "1/20"}),
        ("intervals(6)", {"max_depth": 1}),
        ("intervals(6)", {"timeout": 0}),
    ],
)
def test_the_upper_end_of_an_interval_has_a_proof(spec, options):
    concept_class = dimcalc.family(spec)
    result = dimcalc.randomized(concept_class, **options)
    assert not result.exact
    assert verify(concept_class, result.proof).upper == result.upper
    assert verify(concept_class, result.witness).lower == result.lower
    assert not verify(concept_class, result.proof.to_json() | {"upper": str(result.lower)})


def test_an_interval_rests_on_both_of_its_parts():
    concept_class = dimcalc.family("singletons(12)")
    proof = proof_of("randomized", concept_class, k=1, tolerance="1/20")
    assert proof["body"]["method"] == "interval"
    for part in "littlestone", "randomized":
        assert not verify(concept_class, proof | {"body": proof["body"] | {part: lowered_part(proof["body"][part])}})


def lowered_part(part):
    changed = lowered({"upper": part["upper"], "body": part})
    return changed["body"] | {"upper": changed["upper"]}


def test_a_renaming_is_checked():
    concept_class = dimcalc.family("conjunctions(3)")
    proof = proof_of("randomized", concept_class)
    states = proof["body"]["states"]
    place, state = next((place, state) for place, state in enumerate(states) if len(state.get("renaming", ())) > 3)
    (first, image), *rest = state["renaming"].items()
    assert verify(concept_class, proof)
    for change, reason in [
        ({"renaming": dict(rest)}, "leaves out a point"),
        ({"renaming": dict.fromkeys(state["renaming"], image)}, "has no twin"),
        ({"negated": sorted({*state["negated"]} ^ {first})}, "has no twin"),
        ({"uses": [place]}, "not of one checked state"),
        ({"uses": [0]}, "not of one checked state"),
    ]:
        body = {"method": "states", "states": [*states[:place], state | change, *states[place + 1 :]]}
        assert reason in verify(concept_class, proof | {"body": body}).reason
