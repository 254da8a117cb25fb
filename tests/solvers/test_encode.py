"""Exported questions, on solvers that dimcalc does not run."""

import json
import re
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import oracle
import pytest
from ortools.sat.python import cp_model
from pysat.formula import CNF
from pysat.solvers import Glucose4

import dimcalc
from dimcalc.encodings.cnf import Cnf
from dimcalc.errors import InputError

PAGES = sorted((Path(__file__).parents[2] / "encodings").glob("*.md"))
# In its own process, because highspy and ortools bring different builds of HiGHS.
HIGHS = """
import json, sys, highspy
optima = []
for path in sys.argv[1:]:
    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("mip_rel_gap", 0)
    assert solver.readModel(path) == highspy.HighsStatus.kOk, path
    solver.run()
    status = solver.modelStatusToString(solver.getModelStatus())
    optima.append({"Optimal": solver.getObjectiveValue(), "Infeasible": None}[status])
print(json.dumps(optima))
"""


def on_glucose(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("c ")]
    formula = CNF(from_file=str(path))
    _, _, variables, clauses = lines[0].split()
    assert int(clauses) == len(lines) - 1 == len(formula.clauses)
    assert int(variables) >= formula.nv
    with Glucose4(bootstrap_with=formula.clauses) as solver:
        return solver.solve()


def on_cpsat(path):
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    assert model.proto.parse_text_format(path.read_text())
    solver.parameters.catch_sigint_signal = False
    solver.parameters.num_workers = 1
    return {cp_model.OPTIMAL: lambda: solver.objective_value, cp_model.INFEASIBLE: lambda: None}[solver.solve(model)]()


def as_formula(rows):
    missing = (bits for bits in product("01", repeat=len(rows[0])) if "".join(bits) not in rows)
    return dimcalc.FormulaClass(
        [[-v if b == "1" else v for v, b in enumerate(bits, 1)] for bits in missing], len(rows[0])
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_cnf_is_satisfiable_at_the_dimension_and_not_above(tmp_path, seed):
    rows, path = oracle.random_rows(seed, 12, 4), tmp_path / "q.cnf"
    few = rows[:3]
    questions = [(name, rows, 0, getattr(oracle, name)(rows)) for name in ("littlestone", "vc", "vcl")]
    for dimension, listed, k, value in [*questions, ("littlestone", few, 1, oracle.littlestone(few, 1))]:
        for source, depth in product((listed, as_formula(listed)), (value, value + 1)):
            dimcalc.encode(dimension, source, path, depth=depth, k=k)
            assert on_glucose(path) == (depth == value)
    budgets = [2, 0, 1][: len(few)]
    value = oracle.littlestone(few, budgets)
    for depth in (value, value + 1):
        dimcalc.encode("littlestone", dimcalc.ConceptClass(few, budgets=budgets), path, depth=depth)
        assert on_glucose(path) == (depth == value)


def test_lp_and_proto_files_give_the_same_optima(tmp_path):
    rows = ["000", "001", "011", "111", "010"]
    cases = [
        ("littlestone", rows, 0, 2, 0),
        ("littlestone", rows, 0, 3, None),
        ("vc", rows, 0, 2, 0),
        ("vcl", rows, 0, 2, None),
        ("littlestone", dimcalc.FormulaClass([[1, 1], [2, -2]]), 0, 1, 0),
        ("littlestone", dimcalc.FormulaClass([[]], 0), 0, 0, None),
        ("littlestone", dimcalc.FormulaClass([], 0), 0, 0, 0),
        ("randomized", rows, 0, 0, 0),
        ("randomized", ["", ""], 1, 2, 0),
        ("randomized", as_formula(rows), 0, 3, oracle.randomized(rows, 0, 3)),
        ("randomized", ["0", "1"], 1, 4, 13 / 8),
        *(("randomized", r, 0, 3, oracle.randomized(r, 0, 3)) for r in (oracle.random_rows(s, 6, 4) for s in range(5))),
    ]
    for place, (dimension, source, k, depth, optimum) in enumerate(cases):
        for extension in (".lp", ".pb.txt"):
            dimcalc.encode(dimension, source, tmp_path / f"{place}{extension}", depth=depth, k=k)
        assert on_cpsat(tmp_path / f"{place}.pb.txt") == optimum
    command = [sys.executable, "-c", HIGHS, *(tmp_path / f"{place}.lp" for place in range(len(cases)))]
    optima = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    assert optima == [None if case[-1] is None else pytest.approx(float(case[-1])) for case in cases]


def test_the_counter_has_the_right_models():
    literals = [1, -2, 3, 3, 4]
    for count in range(-1, 7):
        cnf = Cnf(4)
        cnf.at_least(count, literals, "x")
        with Glucose4(bootstrap_with=cnf.clauses) as solver:
            for values in product(*([v, -v] for v in range(1, 5))):
                assert solver.solve(values) == (sum(literal in values for literal in literals) >= count)


@pytest.mark.parametrize(("extension", "mark"), [(".cnf", "c"), (".lp", "\\"), (".pb.txt", "#")])
def test_names_stay_in_comments_and_every_variable_has_a_meaning(tmp_path, extension, mark):
    def written(points, concepts):
        path = tmp_path / f"q{extension.upper()}"
        size = dimcalc.encode("vc", dimcalc.ConceptClass(["00", "01", "11"], points, concepts), path, depth=1)
        lines = path.read_text("ascii").splitlines()
        assert max(map(len, lines)) <= 255
        assert sum(bool(re.match(r". v\d+: ", line)) for line in lines) == size.variables
        return [line for line in lines if not line.startswith(mark + " ")]

    odd = written(["a\n0\nEnd", "ü\u2028" * 99], ['"}\r-1 0', "p show 1 0 " * 50, "\\"])
    assert odd == written(["a", "b"], ["f", "g", "h"])


@pytest.mark.parametrize(
    ("dimension", "name", "options", "message"),
    [
        ("star", "q.cnf", {}, "no encoding of 'star'"),
        ("vc", "q.txt", {}, r"\.cnf, \.lp or \.pb\.txt"),
        ("randomized", "q.cnf", {}, "maximum"),
        ("vc", "q.cnf", {"k": 1}, "budgets"),
        ("littlestone", "q.cnf", {"k": 1, "dual": True}, "budgets"),
        ("littlestone", "q.cnf", {"depth": -1}, "whole number"),
        ("littlestone", "q.cnf", {"depth": 10**9}, "whole number"),
        ("littlestone", "q.cnf", {"depth": 20}, "where the limit is"),
        ("vcl", "q.cnf", {"depth": 1000}, "leaves"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, dimension, name, options, message):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        dimcalc.encode(dimension, ["00", "01", "11"], path, **{"depth": 1} | options)
    assert path.read_text() == "old"


def test_the_command(run, tmp_path):
    path = tmp_path / "q.cnf"
    code, out, _ = run("encode", "vc", "small_sets(4, 1)", "--dual", "--depth", 2, "-o", path, "--json")
    assert code == 0
    assert "p cnf {variables} {clauses}\n".format(**json.loads(out)) in path.read_text()
    assert not on_glucose(path)
    code, _, error = run("encode", "vc", path, "--depth", 1, "-o", path)
    assert (code, "also uses that file" in error) == (2, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_example_of_each_page_is_what_the_command_writes(run, tmp_path, monkeypatch, page):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    monkeypatch.chdir(tmp_path)
    Path("small.json").write_text(blocks["json"])
    _, *arguments = shlex.split(blocks["sh"])
    assert run(*arguments)[0] == 0
    assert Path(arguments[-1]).read_text().split("\n", 3)[3] == blocks["text"]
