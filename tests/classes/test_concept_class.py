import hashlib
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from dimcalc import ConceptClass, InputError, as_class
from dimcalc.classes import tables
from dimcalc.classes.reductions import distinct_points


def random_table(seed):
    """Sizes fall on both sides of a word, and rows and columns often repeat."""
    rng = np.random.default_rng(seed)
    m, n = rng.choice([0, 1, 2, 4, 9, 64, 65, 130], 2)
    table = rng.random((m, n)) < rng.choice([0.02, 0.5, 0.98])
    return table[rng.integers(0, max(m, 1), m)][:, rng.integers(0, max(n, 1), n)] ^ (rng.random(n) < 0.1)


def distinct(table):
    return [list(row) for row in dict.fromkeys(map(tuple, table.tolist()))]


@pytest.fixture(params=["packed", "sparse"])
def build(request, monkeypatch):
    """Builds a class in each of the two storages, however small it is."""
    if request.param == "packed":
        return ConceptClass
    monkeypatch.setattr(tables.Ones, "is_worth_keeping", True)
    return lambda table, *more, **named: ConceptClass(sparse.coo_array(np.array(table)), *more, **named)


@pytest.mark.parametrize("seed", range(40))
def test_every_view_shows_the_distinct_rows_in_order(build, seed):
    table = random_table(seed)
    made = build(table)
    rows = np.array(distinct(table), bool).reshape(made.n_concepts, table.shape[1])
    assert made.is_sparse == (build is not ConceptClass)
    assert made.repeats == len(table) - len(rows)
    assert made.matrix().tolist() == made.sparse().toarray().tolist() == rows.tolist()
    assert [made.column(x).tolist() for x in range(made.n_points)] == rows.T.tolist()
    assert made.dual().matrix().tolist() == distinct(rows.T)
    assert made.complement().matrix().tolist() == (~rows).tolist()
    assert made.restriction(range(made.n_points)[::-3]).matrix().tolist() == distinct(rows[:, ::-3])
    assert as_class(made.to_json()).matrix().tolist() == rows.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_the_digest_is_as_documented(build, seed):
    table = random_table(seed)
    records = set()
    for row in table.tolist():
        bits = sum(label << x for x, label in enumerate(row))
        words = [(place, word) for place in range(3) if (word := bits >> 64 * place & 2**64 - 1)]
        records.add(b"".join(number.to_bytes(8) for number in [len(words), *sum(words, ())]))
    assert build(table).sha256 == hashlib.sha256(table.shape[1].to_bytes(8) + b"".join(sorted(records))).hexdigest()


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(("opposites", "constants"), [(True, False), (True, True), (False, False), (False, True)])
def test_distinct_points_agree_with_the_definition(build, seed, opposites, constants):
    made = build(random_table(seed))
    state = np.random.default_rng(seed).integers(-1, 1, made.n_concepts).astype(np.int16)
    expected, seen = [], set()
    for point, column in enumerate(map(tuple, made.matrix()[state >= 0].T.tolist())):
        if column not in seen and (constants or len({*column}) > 1):
            expected.append(point)
        seen |= {column, tuple(label != opposites for label in column)}
    assert distinct_points(made, state, opposites=opposites, constants=constants) == expected


def test_a_constant_point_stays_only_for_a_positive_budget():
    assert distinct_points(ConceptClass(["01"])) == []
    assert distinct_points(ConceptClass(["01"], budgets=[1])) == [0]


@pytest.mark.parametrize(
    "table",
    [
        [[0, 1, 1], [1, 1, 0]],
        ["011", "110"],
        ("011", (1, 1, 0)),
        [[-1, 1, 1], [1, 1, -1]],
        [[False, True, True], [1.0, Fraction(1), 0.0]],
        [np.array([0, 1, 1]), [np.True_, np.int64(1), np.False_]],
        np.array([[-1, 1, 1], [1, 1, -1]], np.int8),
        np.array([[0, 1], [1, 1], [1, 0]], float).T,
        np.array([[0, 1, 1], [1, 1, 0]], object),
        np.array(["011", "110"]),
        sparse.csc_matrix([[0, 1, 1], [1, 1, 0]]),
        sparse.dok_array(np.array([[-1, 1, 1], [1, 1, -1]])),
    ],
)
def test_forms_of_one_table(table):
    assert as_class(table).to_json() == {"points": ["x0", "x1", "x2"], "concepts": ["011", "110"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[[0, 1], [1]]], "row 2 has 1 labels, but row 1 has 2"),
        ([[[0, 1], [1, 2]]], "row 2, column 2: 2 is not a label"),
        ([[[0, 255]]], "row 1, column 2: 255 is not a label"),
        ([np.array([[1, 255]], np.uint8)], "255 is not a label"),
        ([[[0.5, 1]], ["a", "b"], ["h"]], "concept 'h', point 'a': 0.5 is not a label"),
        ([[[0, "1"]]], "column 2: '1' is not a label"),
        ([[[0, [1]]]], r"column 2: \[1\] is not a label"),
        ([["01", "0é"]], "row 2, column 2: 'é' is not a label"),
        ([[[0, None]]], "column 2: the label is missing"),
        ([np.array([[0, np.nan]])], "column 2: the label is missing"),
        ([np.ma.array([[0, 1]], mask=[[0, 1]])], "column 2: the label is missing"),
        ([[[1, -1], [0, 1]]], r"-1 \(row 1, column 2\) with 0 \(row 2, column 1\)"),
        ([sparse.csr_array([[1, -1], [0, 1]])], r"-1 \(row 1, column 2\) with 0 \(row 2, column 1\)"),
        ([sparse.csr_array([[0, 3]])], "row 1, column 2: 3 is not a label"),
        ([[0, 1]], "row 1 is 0, but a concept is a list"),
        ([[{0, 1}]], "but a concept is a list"),
        ([np.zeros((2, 2, 2))], "shape"),
        ([None], "a class is a list of concepts"),
        ([["01"], ["a", "a"]], "'a' is repeated: points 1 and 2"),
        ([["01"], ["a"]], "1 point names, but the table has 2"),
        ([["01"], None, None, [-1]], "budget of concept 'h0' is -1"),
        ([["01"], None, None, [0.5]], "is 0.5"),
        ([["01"], None, None, [float("inf")]], "is inf"),
        ([["01"], None, None, [True]], "is True"),
        ([["01"], None, None, [70000]], "from 0 to 1000"),
        ([["01"], None, None, [1, 1]], "2 budgets, but the table has 1"),
        ([["01"], None, None, {"g": 1}], "no concept named 'g'"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        ConceptClass(*arguments)


def test_classes_without_concepts_or_points():
    sizes = [
        (made.n_concepts, made.n_points) for made in map(as_class, [[], [[]], ["", ""], {"points": 2, "concepts": []}])
    ]
    assert sizes == [(0, 0), (1, 0), (1, 0), (0, 2)]


def test_repeats_are_found_among_many_rows():
    table = np.arange(5000)[:, None] % 4097 >> np.arange(13) & 1
    assert (ConceptClass(table).repeats, ConceptClass(table[:4097]).repeats) == (903, 0)


@given(st.lists(st.tuples(st.sampled_from(["00", "01", "11"]), st.none() | st.integers(0, 3))), st.integers(0, 4))
def test_of_equal_concepts_the_larger_budget_counts(entries, k):
    def budgets(made):
        return dict(zip(made.table.bit_strings(), made.state(k).tolist(), strict=True))

    def largest(key):
        return {key(row): max(k if b is None else b for r, b in entries if key(r) == key(row)) for row, _ in entries}

    made = ConceptClass([row for row, _ in entries], ["a", "b"], budgets=[budget for _, budget in entries])
    for same in made, as_class(made.to_json()), made.complement().complement(), made.union(made):
        assert budgets(same) == largest(lambda row: row)
    assert budgets(made.restriction(["a"])) == largest(lambda row: row[0])


def test_names_survive_merging_and_stay_distinct():
    made = ConceptClass(["00", "00", "01", "10", "11"], concepts=["a", "b", "frog", "frog", "frog (2)"])
    assert made.concepts == ["a", "frog", "frog (3)", "frog (2)"]
    assert made.dual().points == made.concepts
    assert pickle.loads(pickle.dumps(made)).concept_index("frog") == 1


def test_union_matches_points_by_name(build):
    both = build([[0, 1]], ["a", "b"]).union(ConceptClass(["01", "10"], ["b", "a"]))
    assert both.matrix().tolist() == [[0, 1], [1, 0]]
    with pytest.raises(InputError, match="only one has 'b'"):
        both.union(ConceptClass(["01"], ["a", "c"]))


def test_product_pairs_the_concepts():
    pairs = ConceptClass(["0", "1"]).product(ConceptClass(["01", "10", "11"]))
    assert pairs.points == ["1.x0", "2.x0", "2.x1"]
    assert pairs.table.bit_strings() == ["001", "010", "011", "101", "110", "111"]
    assert pairs.product(ConceptClass([])).n_concepts == 0


def test_the_dual_and_the_product_refuse_budgets():
    weighted = ConceptClass(["01"], budgets=[1])
    for operation in weighted.dual, lambda: ConceptClass(["0"]).product(weighted):
        with pytest.raises(InputError, match="with budgets"):
            operation()


def test_a_large_sparse_class_is_never_made_dense():
    made = as_class(sparse.eye_array(60_000))
    assert made.is_sparse and made.dual().is_sparse and made.column(7).sum() == 1
    assert not made.restriction(range(10)).is_sparse
    for dense in made.matrix, made.complement, lambda: made.rows:
        with pytest.raises(InputError, match="too many cells"):
            dense()
