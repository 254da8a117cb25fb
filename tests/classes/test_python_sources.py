import random
from itertools import product
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from dimcalc import ConceptClass, FormulaClass, InputError, as_class, from_estimators, from_predicate, load, stumps
from dimcalc.errors import Stopped


def test_a_frame_keeps_its_names():
    frame = pd.DataFrame({"a": [True, False], "b": pd.array([0, 1], "Int64")}, index=["p", "q"])
    assert as_class(frame).to_json() == {"points": ["a", "b"], "concepts": {"p": "10", "q": "01"}}
    frame.loc["q", "b"] = pd.NA
    with pytest.raises(InputError, match="concept 'q', point 'b'"):
        as_class(frame)


def test_graphs():
    graph = nx.MultiGraph([("a", "b"), ("a", "b"), ("b", "b")])
    graph.add_node("c")
    assert as_class(graph, neighbourhoods="open").to_json()["concepts"] == {"a": "010", "b": "100", "c": "000"}
    assert as_class(nx.Graph()).n_concepts == 0
    with pytest.raises(InputError, match="directed"):
        as_class(nx.DiGraph([(1, 2)]))


def test_text_is_never_taken_for_a_file_or_code():
    with pytest.raises(InputError, match=r"dimcalc\.load"):
        as_class("mine.py:f(3)")


def test_a_predicate_must_give_labels():
    assert from_predicate(lambda h, x: 1 if x >= h else -1, iter([1]), iter([0, 1])).matrix().tolist() == [[0, 1]]
    with pytest.raises(InputError, match="concept '3', point '2': 2 is not a label"):
        from_predicate(lambda h, x: x % h, [3], range(3))


@pytest.mark.parametrize("seed", range(10))
def test_stumps_are_all_cuts_and_their_names_are_true(seed):
    X = np.random.default_rng(seed).choice([-np.inf, -2, 0.1, 0.3, 1, np.nextafter(1, 2), 1e300, np.inf], (7, 2))
    made = stumps(X, ["0", "1"])
    below = {tuple(column <= value) for column in X.T for value in column}
    assert {*map(tuple, made.matrix())} == below | {tuple(not label for label in row) for row in below}
    for name, row in zip(made.concepts, made.matrix(), strict=True):
        feature, side, cut = name.split()
        assert (row == ((X[:, int(feature)] <= float(cut)) == (side == "<="))).all()
    assert "lower bound" in made.notes[-1]


def test_stumps_of_a_file_and_of_its_frame_agree(tmp_path):
    frame = pd.DataFrame({"width": [0.6, 1.0, 1.0], "y": [2**53 + 1, 2**53, 0], "kind": ["a", "b", "c"]})
    path = tmp_path / "flowers (1).csv"
    for options in {}, {"index": False}, {"sep": ";", "decimal": ","}, {"index_label": "Id"}:
        frame.to_csv(path, **options)
        assert load(f"stumps({path})").to_json()["concepts"] == stumps(frame).to_json()["concepts"]
    assert stumps(frame).n_concepts == 6 and "'kind'" in stumps(frame).notes[0]
    assert load(f"stumps('{path}')", columns="width").concepts[:2] == ["width <= 0.8", "width > 0.8"]
    frame.to_csv(path, header=False, index=False)
    assert load(f"stumps({path})").sha256 == stumps(frame).sha256


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1.5,2\n,3\n", r"line 3, column 1 \('a'\) has a missing value"),
        ("a,b\n1.5,2\n2.5,3\nabout 4,3\n", "'about 4', not a number"),
        ('a,b\n"1,200",2\n950,3\n', "decimals or thousands"),
        ("0,1\n1.5,2\n", "--header"),
        ("a,b\np,q\n", "need a numeric column"),
    ],
)
def test_bad_measurements(tmp_path, content, message):
    (path := tmp_path / "x.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        load(f"stumps({path})")


@pytest.mark.parametrize("X", [[[1.0], [float("nan")]], [[1], [None]], [[1], [1, 2]], [1, 2], np.zeros((0, 2))])
def test_bad_arrays_of_measurements(X):
    with pytest.raises(InputError):
        stumps(X)


def test_estimators():
    def model(*predictions):
        return SimpleNamespace(predict=lambda X: np.array(predictions))

    made = from_estimators({"p": model("ham", "spam"), "q": model("ham", "ham")}, [[0], [1]])
    assert made.to_json()["concepts"] == {"p": "01", "q": "00"} and made.notes[0] == "Label 1 is 'spam'."
    assert from_estimators([model(-1, 1)], np.zeros((2, 3))).to_json()["concepts"] == ["01"]
    for models in [model(0, 1), model(1, 2)], [model(0.25, 0.75)], [model(1)], [object()], []:
        with pytest.raises(InputError):
            from_estimators(models, [[0], [1]])


@pytest.mark.parametrize("seed", range(40))
def test_listing_a_formula_agrees_with_its_truth_table(seed):
    rng = random.Random(seed)
    clauses = [
        [rng.choice([-1, 1]) * rng.randint(1, 6) for _ in range(rng.randint(seed % 8 > 0, 3))] for _ in range(seed % 9)
    ]
    variables = rng.sample(range(1, 7), rng.randint(0, 6))
    models = [m for m in product("01", repeat=6) if all(any(m[abs(x) - 1] == "01"[x > 0] for x in c) for c in clauses)]
    expected = sorted({"".join(model[variable - 1] for variable in variables) for model in models})
    formula = FormulaClass(clauses, variables=variables)
    assert (
        formula.listed().to_json()["concepts"] == as_class(formula.to_json()).listed().to_json()["concepts"] == expected
    )


def test_listing_refuses_many_models_and_can_be_stopped():
    def stop():
        raise Stopped("timeout")

    with pytest.raises(InputError, match="more than 50,000"):
        FormulaClass([[1, 2]], 60).listed()
    with pytest.raises(Stopped):
        FormulaClass([[1, 2]]).listed(stop)


def test_a_column_may_be_named_like_a_method_of_a_graph():
    assert as_class(pd.DataFrame({"is_directed": [1, 0]})).points == ["is_directed"]


def test_points_that_print_alike_stay_apart():
    made = from_predicate(lambda cut, row: row[0] > cut, [1], np.array([[1.0], [1 + 1e-12]]))
    assert made.to_json() == {"points": ["[1.]", "[1.] (2)"], "concepts": {"1": "01"}}


def test_changing_a_list_of_names_leaves_the_class_alone():
    made = ConceptClass(["01", "11"])
    made.points.reverse()
    made.concepts.reverse()
    assert (made.points, made.point_index("x0"), made.concept_index("h0")) == (["x0", "x1"], 0, 0)


def test_budgets_go_by_the_same_keys_as_the_concepts():
    assert as_class({"concepts": {1: "01", 2: "11"}, "budgets": {2: 3}}).state().tolist() == [0, 3]


def test_any_kind_of_class_can_be_combined():
    made, formula = ConceptClass(["00"], ["1", "2"]), FormulaClass([[1], [2]])
    assert made.union(formula).table.bit_strings() == ["00", "11"]
    assert made.restriction(0).product(formula).table.bit_strings() == ["011"]
    with pytest.raises(InputError, match="as_class"):
        made.union([[1, 1]])
