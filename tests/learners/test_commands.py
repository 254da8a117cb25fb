import io
import json
import runpy
from pathlib import Path

import pytest

import dimcalc
from dimcalc.errors import InputError
from dimcalc.learners import read_examples, read_masses

EXAMPLES = Path(__file__).parents[2] / "examples"
CLASS = dimcalc.family("thresholds(3)")


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (path := tmp_path / "table.csv").write_bytes(text.encode())
        return path

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "point,label\nx0,0\nx2,1\n",
        "X0,0\nx2,1",
        "\ufeffPoint;LABEL\r\nx0;FALSE\r\n\r\nx2;TRUE\r\n",
        "My run\n\nlabel\tpoint\n-1\tx0\n+1\tx2\n",
        "My run,Monday\npoint,label\nx0,no\nx2,yes\n",
        ',point,label,note\n0,"x0",0.0,first\n1,"x2",1.0,\n',
    ],
)
def test_examples_as_people_save_them(saved, text):
    assert read_examples(CLASS, saved(text)) == [("x0", 0), ("x2", 1)]


@pytest.mark.parametrize(
    "text", ["point,label\n011,1\n", "a,b,c,label\n0,1,1,1\n", "0,1,1,1\n", ",label,a,b,c\n0,1,0,1,1"]
)
def test_columns_of_advice(saved, text):
    assert read_examples(dimcalc.Experts(3), saved(text)) == [("011", 1)]


@pytest.mark.parametrize("text", ["point;mass\nx0;0,25\nx2;0,75", "x0,1/4\nx2,3/4", "point,mass\nx0,25%\nx2,75%"])
def test_masses(saved, text):
    assert read_masses(CLASS, saved(text)) == ({"x0": 0.25, "x2": 0.75}, None)


def test_masses_with_labels(saved):
    assert read_masses(CLASS, saved("label,weight,point\n1,3,x0")) == ({"x0": 3}, {"x0": 1})


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_examples, "x0,2\nx1,1", "line 1: '2' is not a label"),
        (read_examples, "point,label\nx0,1\nx1,", "line 3: the label is missing"),
        (read_examples, "point,label\nx9,1", "line 2: the class has no point named 'x9'"),
        (read_examples, "x0,-1\nx1,0", r"mix -1 \(line 1\) with 0 \(line 2\)"),
        (read_examples, "x0,1,1", "expected the columns point,label"),
        (read_examples, "point,label,label\nx0,1,0", "two columns give the label"),
        (read_masses, "x0,1\nx0,2", "line 2: the point 'x0' already has a mass"),
        (read_masses, "x0,-1", "'-1' is not a mass"),
        (read_masses, "x0,nan\nx1,1", "'nan' is not a mass"),
        (read_masses, "x0;1,500\nx1;2", "decimals or thousands"),
    ],
)
def test_bad_tables(saved, read, text, message):
    with pytest.raises(InputError, match=message):
        read(CLASS, saved(text))


@pytest.mark.parametrize(
    ("options", "mistakes"),
    [
        ("--learner soa", 3),
        ("--learner soa -k 1", 5),
        ("--learner soa --horizon 2", 2),
        ("--learner randsoa -k 1", "191/64"),
        ("--learner randsoa -k 1 --horizon 4", "2"),
    ],
)
def test_learn_against_the_adversary(run, options, mistakes):
    code, out, _ = run("learn", "thresholds(7)", *options.split(), "--json")
    answer = json.loads(out)
    assert (code, answer["mistakes"], answer["rounds"]) == (0, mistakes, len(answer["history"]))
    assert answer["bound"] == (3 if "--horizon 2" in options else mistakes)


def test_learn_names_the_round_and_the_least_k(run, saved):
    path = saved("point,label\n" + "x0,1\nx2,0\n" * 4)
    code, out, err = run("learn", "thresholds(3)", path, "-k", 1)
    assert (code, out) == (2, "") and "round 4" in err and "the least k that fits them all is 4" in err
    assert run("learn", "thresholds(3)", path, "-k", 4)[0] == 0
    answer = json.loads(run("learn", "thresholds(3)", path, "--learner", "adaptive", "--json")[1])
    assert answer["k"] == 4 and answer["mistakes"] <= answer["bound"]


def test_a_person_plays_the_adversary(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("nowhere\nx1\n1\n?\nx2\n0\n1\nx0 1\n"))
    code, out, err = run("learn", "thresholds(3)", "--interactive", "--json")
    steps = [(step["point"], step["label"]) for step in json.loads(out)["history"]]
    assert (code, steps) == (0, [("x1", 1), ("x2", 1), ("x0", 1)])
    assert err.count("Try again") == 2 and "2 live concepts" in err


def test_explain(run, tmp_path):
    answer = json.loads(run("explain", "thresholds(7)", "--given", "x3=1", "--json")[1])
    assert (answer["littlestone"], answer["randomized"], len(answer["live"])) == (2, "1", 4)
    assert [move["point"] for move in answer["moves"] if move["optimal_for_littlestone"]] == ["x1"]
    (path := tmp_path / "odd.json").write_text('{"points": ["(1,2)", "w <= 0.8"], "concepts": ["00", "01", "11"]}')
    assert json.loads(run("explain", path, "--given", "(1,2)=0, w <= 0.8=1", "--json")[1])["live"] == {"h1": 0}
    assert json.loads(run("explain", path, "--given", "(1,2)=Y", "--json")[1])["live"] == {"h2": 0}
    assert run("explain", path, "--given", "(1,2)=5")[0] == 2


@pytest.mark.parametrize(("command", "unknown"), [("learn", "bound"), ("explain", "littlestone")])
def test_out_of_time_is_never_a_value(run, command, unknown):
    code, out, _ = run(command, "intervals(40)", "--timeout", 0, "--json")
    assert (code, json.loads(out)["stopped"], json.loads(out)[unknown]) == (3, "timeout", None)


def test_curve_is_seeded_and_saves_its_numbers(run, tmp_path):
    numbers, plot = tmp_path / "curve.csv", tmp_path / "curve.png"
    command = ["curve", EXAMPLES / "class.json", "--distribution", EXAMPLES / "masses.csv", "--target", "midweek"]
    command += ["--sizes", "1..3,20", "--trials", 10, "--table", "csv"]
    code, out, _ = run(*command, "--numbers", numbers, "-o", plot)
    assert code == 0 and numbers.read_text() == out and len(out.splitlines()) == 1 + 3 * 4
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert run(*command)[1] == out != run(*command, "--seed", 1)[1]


def test_curve_takes_lists_with_commas_or_spaces(run):
    _, out, _ = run("curve", "thresholds(3)", "--learner", "erm,linear", "--sizes", "2 4", "--trials", 2, "--json")
    rows = [(row["learner"], row["n"]) for row in json.loads(out)["curves"]]
    assert rows == [("erm", 2), ("erm", 4), ("linear", 2), ("linear", 4)]


def test_a_curve_without_trials_says_why(run):
    code, out, err = run("curve", "thresholds(3)", "--timeout", 0, "--json")
    assert (code, json.loads(out)["stopped"], json.loads(out)["curves"]) == (3, "timeout", []) and "two trials" in err


@pytest.mark.parametrize(
    "options",
    [
        "--learner soa",
        "--sizes 0",
        "--sizes 1..999999999999",
        "--trials 1",
        "--target nobody",
        "--depth 2",
        "-o plot.jpg",
    ],
)
def test_curve_refuses(run, options):
    code, out, err = run("curve", "thresholds(3)", *options.split())
    assert (code, out, err.count("\n")) == (2, "", 1)


def test_the_example_scripts(capsys, monkeypatch, tmp_path):
    def lines(script, *arguments):
        monkeypatch.setattr("sys.argv", [script, *arguments])
        runpy.run_path(EXAMPLES / script)
        return [line.split() for line in capsys.readouterr().out.splitlines()[1:]]

    monkeypatch.chdir(tmp_path)
    assert all(value == formula == played for _, _, value, formula, played in lines("two_experts.py"))
    ratios = [float(line[-1]) for line in lines("randomization_gap.py")]
    assert min(ratios) == 0.5 and max(ratios) > 0.99
    lines("learning_curves.py", "3")
    assert len([*tmp_path.glob("*.png")]) == 3
