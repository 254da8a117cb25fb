import json
import random
from fractions import Fraction
from pathlib import Path

import oracle
import pytest

import dimcalc
from dimcalc import ConceptClass, FormulaClass, InputError, verify

STORED = Path(__file__).parent / "format_1"
THRESHOLDS = ConceptClass(["000", "001", "011", "111"], points=["a", "b", "c"])


def node(point, zero=None, one=None):
    return {"point": point, "0": zero, "1": one}


def document(dimension, lower, nodes, **more):
    header = {"format": 1, "kind": "witness", "dimension": dimension, "lower": lower, "k": 0, "dual": False}
    return header | {"body": {"nodes": nodes}} | more


@pytest.mark.parametrize("seed", range(25))
def test_witnesses_show_the_oracles_values(seed):
    rows, rng = oracle.random_rows(seed, 7, 5), random.Random(seed)
    budgets, horizon = rng.choices([0, 1, 2], k=len(rows)), rng.randint(0, 6)
    weighted = ConceptClass(rows, budgets=budgets)
    assert verify(rows, dimcalc.vc(rows).witness).lower == oracle.vc(rows)
    assert verify(rows, dimcalc.vcl(rows).witness).lower == oracle.vcl(rows)
    assert verify(rows, dimcalc.randomized(rows).witness).lower == oracle.randomized(rows)
    assert verify(weighted, dimcalc.littlestone(weighted).witness).lower == oracle.littlestone(rows, budgets)
    for rounds in None, horizon:
        result = dimcalc.randomized(weighted, horizon=rounds)
        assert verify(weighted, result.witness).lower == result.value
        weights = [Fraction(weight) for entry in result.witness.body["nodes"] for weight in entry["weights"]]
        assert all(0 <= weight <= 1 for weight in weights)


def test_shared_nodes_are_judged_as_the_whole_tree_would_be():
    def shattered(nodes, place, live):
        if not live or place is None:
            return bool(live)
        x = int(nodes[place]["points"][0][1:])
        sides = ([(row, b - (row[x] != y)) for row, b in live if b or row[x] == y] for y in "01")
        return all(shattered(nodes, child, side) for child, side in zip(nodes[place]["children"], sides, strict=True))

    verdicts = []
    for seed in range(150):
        rng, rows = random.Random(seed), oracle.random_rows(seed % 10, 6, 4)
        witness = dimcalc.littlestone(rows, k=2).witness.to_json()
        nodes = witness["body"]["nodes"]
        rng.choice(nodes)["points"] = [f"x{rng.randrange(len(rows[0]))}"]
        verdicts.append(verify(rows, witness).valid)
        assert verdicts[-1] == shattered(nodes, 0, [(row, 2) for row in rows])
    assert set(verdicts) == {False, True}


def test_a_deep_tree_stays_small():
    thresholds = dimcalc.family("thresholds(7)")
    witness = dimcalc.littlestone(thresholds, k=12).witness
    assert len(witness.body["nodes"]) < 50_000
    assert verify(thresholds, witness).lower == 28


def test_a_tree_may_be_deeper_than_the_stack():
    witness = dimcalc.randomized(dimcalc.Experts(1), k=1, horizon=1500).witness
    assert verify(dimcalc.Experts(1), witness).lower == 1 - Fraction(1, 2**1500)


def test_the_class_itself_decides():
    witness = dimcalc.littlestone(THRESHOLDS, k=1).witness
    assert verify(ConceptClass(["111", "000", "110", "100"], points=["c", "b", "a"]), witness, any_class=True)
    assert not verify(ConceptClass(["000", "011", "111"], points=["a", "b", "c"]), witness, any_class=True)
    assert "no point named" in verify(["000", "001", "011", "111"], witness).reason


@pytest.mark.parametrize("option", ["--witness", "--proof"])
@pytest.mark.parametrize(("own", "larger"), [("thresholds(7)", "thresholds(8)"), ("experts(4)", "experts(5)")])
def test_another_classs_file_is_rejected_even_where_its_claim_holds(run, tmp_path, option, own, larger):
    path = tmp_path / "file.json"
    assert run("littlestone", own, option, path)[0] == 0
    code, out, _ = run("verify", larger, path)
    assert code == 1
    assert "written for another class" in out
    if option == "--proof":
        assert run("verify", larger, path, "--any-class")[0] == 0


def test_a_class_is_the_same_in_another_order_or_as_its_table():
    assert verify(["111", "000", "011", "001"], dimcalc.littlestone(["000", "001", "011", "111"]).witness)
    for unlisted in FormulaClass([[-1, 3], [1, 2]]), dimcalc.Experts(3):
        assert verify(unlisted, dimcalc.littlestone(unlisted, engine="cpsat").witness)
    too_many_to_list = FormulaClass([[1, 2]], points=40)
    assert "another class" in verify(too_many_to_list, dimcalc.vc(FormulaClass([[1, 3]])).witness).reason


@pytest.mark.parametrize(
    "change",
    [
        {"lower": 5},
        {"lower": 3},
        {"lower": "4"},
        {"k": 0},
        {"k": -1},
        {"k": True},
        {"budgets": {"h0": 5}},
        {"dual": True},
        {"horizon": 3},
        {"dimension": "vcl"},
        {"dimension": "other", "k": 0},
        {"kind": "proof"},
        {"body": {"nodes": []}},
        {"body": None},
    ],
)
def test_a_changed_claim_is_rejected(change):
    witness = dimcalc.littlestone(THRESHOLDS, k=1).witness.to_json()
    assert verify(THRESHOLDS, witness).lower == 4
    assert not verify(THRESHOLDS, witness | change)


def test_a_raised_k_is_reported_and_can_be_refused():
    witness = dimcalc.littlestone(THRESHOLDS, k=1).witness.to_json() | {"k": 2}
    assert verify(THRESHOLDS, witness).to_json()["k"] == 2
    assert verify(THRESHOLDS, witness, k=1).reason == "the witness is for k = 2, not k = 1"


def test_a_self_loop_needs_a_concept_that_can_follow_it_for_ever():
    loop = document("randomized", "1", [{"points": ["x0"], "children": [0, None], "weights": ["0", "1"]}], k=1)
    assert verify(["0"], loop).lower == 1
    assert not verify(["1"], loop)
    assert not verify(["0", "1"], loop | {"k": 0})
    assert "past the horizon" in verify(["0"], loop | {"horizon": 50}).reason
    assert "is worth 1" in verify(["0"], loop | {"lower": "2"}).reason
    loop["body"]["nodes"][0]["weights"] = ["1/2", "1/2"]
    assert "weigh 0 and 1" in verify(["0"], loop).reason


@pytest.mark.parametrize("children", [[[0, 0]], [[1, None], [0, None]], [[None, None], [None, None]], [[2, None]]])
def test_nodes_must_form_a_tree(children):
    nodes = [{"points": ["x0"], "children": pair, "weights": ["1/2", "1/2"]} for pair in children]
    assert not verify(["0", "1"], document("randomized", "1/2", nodes, k=3))


def test_each_dimension_has_its_own_shape():
    cube = [f"{row:03b}" for row in range(8)]
    assert "2 are due" in verify(cube, dimcalc.littlestone(cube).witness.to_json() | {"dimension": "vcl"}).reason
    assert not verify(cube, dimcalc.littlestone(cube).witness.to_json() | {"dimension": "vc"})
    assert not verify(cube, document("vc", 2, [{"points": ["x0", "x0"], "children": [None] * 4}]))
    assert not verify(cube, dimcalc.vc(cube).witness.to_json() | {"k": 1})


def test_the_dual_and_the_empty_class():
    rows = ["0011", "0101"]
    witness = dimcalc.vc(rows, dual=True).witness.to_json()
    assert verify(rows, witness).lower == 2
    assert not verify(rows, witness | {"dual": False}, any_class=True)
    assert verify([], dimcalc.littlestone([]).witness).lower == -1
    assert verify([], document("littlestone", 0, [])).reason == "the class is empty"


def test_a_formula_needs_a_fitting_model_at_each_leaf():
    formula = FormulaClass([[-1, 3], [1, 2]], points=2)

    def verdict(*models):
        leaves = [None if model is None else {"model": model} for model in models]
        return verify(formula, document("littlestone", 1, [{"points": ["1"], "children": leaves}]))

    assert verdict([2], [1, 3])
    assert "breaks the clause [-1, 3]" in verdict([2], [1]).reason
    assert "1=0 does not end in a model that fits" in verdict([1, 3], [2]).reason
    assert not verdict([2], [1, 3, 9])
    assert not verdict([2], None)
    for measure in dimcalc.littlestone, dimcalc.vc, dimcalc.vcl:
        assert verify(formula, measure(formula).witness).lower == 1
    assert verify(FormulaClass([[1]]), dimcalc.vc(FormulaClass([[1]])).witness).lower == 0


def test_typed_trees():
    assert verify(THRESHOLDS, node("b", node("c"), node("a"))).lower == 2
    assert verify(THRESHOLDS, node("b", node("a"), node("c"))).reason == "the branch b=0, a=1 fits no concept"
    assert verify(THRESHOLDS, node("b", node("a"), node("c")), k=1).lower == 2
    assert verify(THRESHOLDS, node("b", node("c"))).reason.startswith("the branch b=1 ends too soon")
    assert verify(THRESHOLDS, node("b", node("z"), node("a"))).reason.startswith("the branch b=0: ")
    with pytest.raises(InputError, match="the branch b=1: a node has the keys"):
        verify(THRESHOLDS, node("b", None, {"point": "a", "0": None}))


@pytest.mark.parametrize("seed", range(30))
def test_a_typed_tree_fares_the_same_on_a_formula_as_on_its_table(seed):
    rng = random.Random(seed)
    formula = FormulaClass([[rng.choice([-1, 1]) * rng.randint(1, 5) for _ in "ab"] for _ in range(seed % 9)], points=4)

    def tree(depth):
        return node(rng.randint(1, 4), tree(depth - 1), tree(depth - 1)) if depth else None

    typed, k = tree(seed % 4), seed % 2
    mine, listed = verify(formula, typed, k=k), verify(formula.listed(), typed, k=k)
    assert (mine.lower, mine.reason) == (listed.lower, listed.reason)


def test_a_formula_too_rich_to_list_takes_typed_trees_but_no_bare_leaves():
    formula = FormulaClass([[-1, 2]], points=40)
    assert verify(formula, node(2, node(3), node(1))).lower == 2
    assert verify(formula, node(1, node(2), node(2))).reason == "the branch 1=1, 2=0 fits no concept"
    bare = document("littlestone", 1, [{"points": ["1"], "children": [None, None]}])
    assert "carry no models" in verify(formula, bare).reason


def test_the_command(run, tmp_path):
    path = tmp_path / "witness.json"
    assert run("randomized", "thresholds(7)", "-k", 1, "--horizon", 7, "--witness", path)[0] == 0
    code, out, _ = run("verify", "thresholds(7)", path)
    assert code == 0
    assert "randomized Littlestone dimension with k = 1 and horizon 7 is at least 187/64" in out
    code, out, _ = run("verify", "singletons(7)", path, "--json")
    assert (code, json.loads(out)["valid"]) == (1, False)
    for text in '{"format": 2, "kind": "witness"}', '{"concepts": ["01"]}', "[1", "":
        path.write_text(text)
        code, out, err = run("verify", "thresholds(7)", path)
        assert (code, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.json")))
def test_files_of_format_1_still_verify(name):
    stored = json.loads((STORED / name).read_text())
    source = stored["class"]
    assert verify(dimcalc.family(source) if isinstance(source, str) else source, STORED / name)


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.json")))
def test_a_damaged_file_gets_a_verdict_or_one_error(name):
    def places(value):
        for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
            yield value, key
            yield from places(value[key])

    rng, text = random.Random(name), (STORED / name).read_text()
    source = json.loads(text)["class"]
    concept_class = dimcalc.family(source) if isinstance(source, str) else dimcalc.as_class(source)
    refused = 0
    for _ in range(60):
        damaged = json.loads(text)
        holder, key = rng.choice(list(places(damaged)))
        holder[key] = rng.choice([None, -1, 0, 1, 10**30, 0.5, True, "", "x0", "-7/3", [], [[]], {}, {"model": 3}])
        try:
            refused += not verify(concept_class, damaged)
        except InputError:
            refused += 1
    assert refused > 20
