import json
from fractions import Fraction
from math import comb

import numpy as np
import oracle
import pytest

import dimcalc
from dimcalc.engines import experts as experts_engine
from dimcalc.engines.limits import Limits


def rows_of(n):
    return ["".join(str(point >> expert & 1) for point in range(2**n)) for expert in range(n)]


@pytest.mark.parametrize(
    ("n", "k", "littlestone", "randomized"),
    [
        *zip(range(1, 7), [0] * 6, [0, 1, 1, 2, 2, 2], ["0", "1/2", "3/4", "1", "9/8", "5/4"], strict=True),
        *zip(range(1, 7), [1] * 6, [1, 3, 3, 4, 4, 5], ["1", "7/4", "67/32", "19/8", "165/64", "11/4"], strict=True),
        (3, 2, 5, "857/256"),
        (16, 2, 9, "81/16"),
    ],
)
def test_known_values(n, k, littlestone, randomized):
    result = dimcalc.experts(n, k=k)
    assert (result.littlestone.value, result.randomized.value) == (littlestone, Fraction(randomized))


@pytest.mark.parametrize("k", [0, 1, 2, 5, 40])
def test_two_experts_meet_their_formula(k):
    result = dimcalc.experts(2, k=k)
    assert result.littlestone.value == 2 * k + 1
    assert result.randomized.value == k + (k + Fraction(1, 2)) * comb(2 * k, k) / 4**k


def test_one_mistake_is_the_pathological_liar_game():
    for n in [*range(2, 100), 10**6]:
        expected = max(q for q in range(1, 40) if 2**q <= n * (q + 1) - (q - 1) * (n % 2))
        assert dimcalc.littlestone(dimcalc.Experts(n), k=1).value == expected


@pytest.mark.parametrize("seed", range(16))
def test_any_state_agrees_with_the_oracle(seed):
    rng = np.random.default_rng(seed)
    state = rng.integers(-1, 3, 4 if seed % 4 == 0 else 3).astype(np.int16)
    rows = [row for row, budget in zip(rows_of(len(state)), state, strict=True) if budget >= 0]
    budgets = state[state >= 0].tolist()
    engine = experts_engine.ExpertsEngine(dimcalc.Experts(len(state)), Limits())
    assert engine.littlestone(state) == oracle.littlestone(rows, budgets)
    for horizon in None, seed % 7:
        value = oracle.randomized(rows, budgets, horizon)
        assert not engine.randomized_at_most(state, value - Fraction(1, 4096), horizon)
        assert engine.randomized_at_most(state, value, horizon)
        assert engine.randomized(state, horizon) == value


@pytest.mark.parametrize(("n", "k", "horizon"), [(5, 2, None), (7, 1, None), (6, 2, 9), (5, 3, None), (3, 6, 16)])
def test_agrees_with_the_search_on_the_listed_class(n, k, horizon):
    result, listed = dimcalc.experts(n, k=k, horizon=horizon), dimcalc.Experts(n).listed()
    assert result.littlestone.value == dimcalc.littlestone(listed, k=k).value
    assert result.randomized.value == dimcalc.randomized(listed, k=k, horizon=horizon).value


@pytest.mark.parametrize("named_nodes", [10_000, 2])
@pytest.mark.parametrize(("n", "k", "horizon"), [(1, 2, None), (1, 2, 3), (3, 2, None), (5, 2, 9), (7, 2, None)])
def test_certificates_verify(monkeypatch, n, k, horizon, named_nodes):
    monkeypatch.setattr(experts_engine, "MAX_NAMED_NODES", named_nodes)
    bounds = dimcalc.experts(n, k=k, horizon=horizon)
    for result in bounds.littlestone, bounds.randomized:
        assert dimcalc.verify(dimcalc.Experts(n), result.witness).lower == result.value
        assert dimcalc.verify(dimcalc.Experts(n), result.proof).upper == result.value


def test_a_tree_of_counts_is_checked():
    million = dimcalc.Experts(10**6)
    witness = dimcalc.littlestone(million, k=1).witness.to_json()
    assert dimcalc.verify(million, witness).lower == 24
    assert not dimcalc.verify(dimcalc.Experts(10**6 - 1), witness, any_class=True)
    assert not dimcalc.verify(["0", "1"], witness, any_class=True)
    witness["body"]["nodes"][0]["ones"] = [1000]
    assert "the branch [1000]=0" in dimcalc.verify(million, witness).reason


def test_a_proof_fails_for_more_experts_or_a_lower_bound():
    proof = dimcalc.experts(3, k=2).randomized.proof.to_json()
    assert proof["body"]["method"] == "states"
    assert not dimcalc.verify(dimcalc.Experts(4), proof, any_class=True)
    proof["upper"] = proof["body"]["states"][0]["upper"] = "856/256"
    assert "nothing answers" in dimcalc.verify(dimcalc.Experts(3), proof).reason


def test_a_tolerance_leaves_a_certified_interval():
    result = dimcalc.experts(100, k=3, tolerance="1/10").randomized
    assert result.stopped == "tolerance"
    assert result.lower < dimcalc.experts(100, k=3).randomized.value <= result.upper
    assert dimcalc.verify(dimcalc.Experts(100), result.witness).lower == result.lower
    assert dimcalc.verify(dimcalc.Experts(100), result.proof).upper == result.upper


def test_the_command(run, tmp_path):
    code, out, _ = run("experts", 3, "-k", 2)
    assert code == 0
    assert "857/256 (3.347656...)" in out
    document = json.loads(run("experts", 3, "-k", 2, "--json")[1])
    assert (document["littlestone"]["value"], document["randomized"]["value"]) == (5, "857/256")
    assert document["binomial_weights"] == 6
    rows = [json.loads(line) for line in run("experts", "2..3", "-k", "0..1", "--json")[1].splitlines()]
    assert [row["littlestone"]["value"] for row in rows] == [1, 3, 1, 3]
    assert run("experts", 3, "-k", 2, "--certify", "randomized", "--witness", tmp_path / "w.json")[0] == 0
    assert json.loads(run("verify", "experts(3)", tmp_path / "w.json", "--json")[1])["lower"] == "857/256"


def test_out_of_time_the_command_prints_proved_bounds(run):
    code, out, _ = run("experts", 64, "-k", 2, "--timeout", 0, "--json")
    result = json.loads(out)["randomized"]
    assert (code, result["stopped"]) == (3, "timeout")
    assert Fraction(result["lower"]) < Fraction(811, 128) <= Fraction(result["upper"])


def test_ctrl_c_is_the_reason_given_for_both_bounds(run, monkeypatch):
    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(experts_engine.ExpertsEngine, "has_littlestone_tree", interrupt)
    code, out, _ = run("experts", 64, "-k", 2, "--json")
    assert code == 130
    assert [json.loads(out)[name]["stopped"] for name in ("littlestone", "randomized")] == ["interrupt"] * 2


def test_the_search_leaves_time_for_a_certificate(run, tmp_path, monkeypatch):
    timeouts = []

    def experts(**keywords):
        timeouts.append(keywords["timeout"])
        return dimcalc.experts(**keywords)

    monkeypatch.setattr("dimcalc.cli.commands.experts.experts", experts)
    assert run("experts", 3)[0] == run("experts", 3, "--witness", tmp_path / "w.json")[0] == 0
    assert timeouts == [30, 15]


@pytest.mark.parametrize("arguments", [[0], [10**8], ["x"], [3, "-k", 10**6], [3, "--engine", "sat"]])
def test_bad_input(run, arguments):
    code, out, err = run("experts", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
