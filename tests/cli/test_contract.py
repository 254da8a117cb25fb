import io
import json
import os
import shlex
import subprocess
import sys
from importlib import import_module

import pytest

import dimcalc
from dimcalc.cli.main import DIMENSIONS, TOOLS
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.littlestone import Littlestone
from dimcalc.errors import Stopped

COMMAND = [sys.executable, "-m", "dimcalc"]
CLASS = '["000", "001", "011", "111", "111"]'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.json").write_text(f'{{"concepts": {CLASS}}}')
    return tmp_path


def raising(error):
    def fail(*arguments):
        raise error

    return fail


def test_version_and_help(run):
    assert run("--version") == (0, f"dimcalc {dimcalc.__version__}\n", "")
    code, out, _ = run("--help")
    assert code == 0
    assert all(f"\n  {name} " in out for name in DIMENSIONS | TOOLS)
    assert run("help") == run("--help") and run("help", "vc") == run("vc", "--help")
    assert tuple(DIMENSIONS) == catalogue.NAMES


@pytest.mark.parametrize("name", [*DIMENSIONS, *TOOLS])
def test_each_help_has_examples_that_parse(run, monkeypatch, name):
    code, out, _ = run(name, "--help")
    examples = [shlex.split(line, comments=True) for line in out.partition("for example:\n")[2].splitlines()]
    assert code == 0 and examples
    module = import_module(f"dimcalc.cli.commands.{'dimension' if name in DIMENSIONS else name}")
    monkeypatch.setattr(module, "run", lambda args: 0)
    for example in examples:
        assert example[:2] == ["dimcalc", name]
        assert run(*example[1 : example.index(">") if ">" in example else None]) == (0, "", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a command"),
        ("litlestone class.json", "did you mean littlestone"),
        ("--json vc class.json", "comes first"),
        ("vc", "CLASS"),
        ("vc missing.json", "missing.json"),
        ("vc class.json --frobnicate", "--frobnicate"),
        ("vc class.json --max_depth=3", "did you mean --max-depth"),
        ("vc class.json --horizon 3", "--horizon, which is for randomized, experts"),
        ("experts 3 --dual", "--dual, which is for the dimensions, report"),
        ("vc small_sets(5, 2)", "in quotes"),
        ("batch suite.toml -o -", "name of a file"),
        ("vc class.json -k 1", "budgets belong"),
        ("vc class.json --timeout nan", "seconds"),
        ("vc class.json --memory lots", "512M"),
        ("vc class.json --threads 0", "threads"),
        ("vc class.json --json --table csv", "not allowed"),
        ("vc class.json --plot plot.jpg", ".png"),
        ("littlestone class.json -k -1", "whole number"),
        ("littlestone class.json -k 3..1", "upwards"),
        ("littlestone class.json -k 0..99999999999999999999999", "rows"),
        ("littlestone class.json -k 0..1 --witness w.json", "one answer"),
        ("littlestone class.json -k 1 --dual", "budgets"),
        ("randomized class.json --engine sat", "search or cpsat"),
        ("randomized class.json --tolerance x", "tolerance"),
    ],
)
def test_bad_usage_gets_one_message(run, arguments, cause):
    code, out, err = run(*arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("name", DIMENSIONS)
def test_json_has_the_promised_keys_and_the_library_s_value(run, name):
    code, out, err = run(name, "class.json", "--json", "--witness", "w.json")
    result, value = json.loads(out), catalogue.function(name)(json.loads(CLASS)).value
    value = str(value) if name == "randomized" else value
    expected = {"dimension": name, "k": 0, "value": value, "lower": value, "upper": value, "exact": True}
    assert (code, err) == (0, "")
    assert result.items() >= (expected | {"stopped": None, "concepts": 4, "points": 3}).items()
    assert result.keys() >= {"engine", "seconds", "version", "class_sha256"}
    assert run("verify", "class.json", "w.json")[0] == 0


def test_text_says_what_was_read_and_what_it_means(run):
    read, answer, meaning = run("littlestone", "class.json")[1].splitlines()
    assert read == "Class: 4 concepts on 3 points, after dropping 1 repeat"
    assert answer == "Littlestone dimension: 2"
    assert "2 mistakes" in meaning
    assert run("littlestone", "class.json", "--quiet") == (0, "2\n", "")
    assert "7/4 (1.75)" in run("randomized", "experts(2)", "-k", "1")[1]


def test_choices_ignore_letter_case(run):
    assert run("vc", "class.json", "--engine", "Search", "--neighborhoods", "CLOSED", "-q") == (0, "1\n", "")


def test_a_run_without_bounds_still_says_what_was_asked(run, monkeypatch):
    monkeypatch.setattr("dimcalc.cli.options.load_class", raising(MemoryError()))
    code, out, _ = run("randomized", "class.json", "--horizon", "0", "--dual", "--json")
    assert code == 3 and json.loads(out).items() >= {"upper": None, "horizon": 0, "dual": True}.items()
    assert not json.loads(run("randomized", "class.json", "--json")[1]).keys() & {"horizon", "dual"}


def test_max_depth_gives_a_bound_and_not_a_value(run):
    code, out, _ = run("littlestone", "intervals(20)", "--max-depth", "3")
    assert code == 0 and "dimension: at least 3 " in out


@pytest.mark.parametrize(
    ("error", "code", "stopped"),
    [(Stopped("timeout"), 3, "timeout"), (MemoryError(), 3, "memory"), (KeyboardInterrupt(), 130, "interrupt")],
)
def test_a_stopped_search_prints_its_bounds(run, monkeypatch, error, code, stopped):
    monkeypatch.setattr(Littlestone, "reaches", raising(error))
    ended, out, _ = run("littlestone", "class.json", "--json")
    assert ended == code
    assert json.loads(out).items() >= {"value": None, "lower": 1, "upper": 2, "stopped": stopped}.items()


@pytest.mark.parametrize(
    ("body", "limit", "code", "stopped"),
    [
        ("time.sleep(60)", "--timeout=0", 3, "timeout"),
        ("[(b'x' * 2**20, time.sleep(0.005)) for _ in range(500)]", "--memory=8M", 3, "memory"),
        ("signal.raise_signal(signal.SIGINT)", "--quiet", 130, "interrupt"),
    ],
)
def test_limits_hold_while_the_class_is_read(run, folder, body, limit, code, stopped):
    (folder / "slow.py").write_text(f"import signal, time\ndef f():\n    print('building')\n    {body}\n")
    ended, out, _ = run("vc", "slow.py:f()", "--json", limit)
    assert ended == code
    assert json.loads(out).items() >= {"value": None, "upper": None, "stopped": stopped}.items()


@pytest.mark.parametrize(
    ("error", "code"), [(Stopped("timeout"), 3), (dimcalc.InputError("too large"), 2), (KeyboardInterrupt(), 130)]
)
def test_the_answer_outlives_a_failed_certificate(run, folder, monkeypatch, error, code):
    monkeypatch.setattr(Littlestone, "witness", raising(error))
    (folder / "w.json").write_text("earlier")
    ended, out, err = run("littlestone", "class.json", "--json", "--witness", "w.json", "--proof", "p.json")
    assert (ended, json.loads(out)["value"]) == (code, 2)
    assert "witness was not written" in err
    assert (folder / "w.json").read_text() == "earlier"
    assert (folder / "p.json").exists() == (code != 130)


@pytest.mark.parametrize(
    "arguments",
    [
        "class.json --witness class.json",
        "class.json --proof ./link.json",
        "class.json --witness nowhere/w.json",
        "class.json --witness .",
        "class.json --witness -",
        "class.json --witness both.json --proof both.json",
        "mine.py:f() --witness mine.py",
    ],
)
def test_a_bad_output_path_is_refused_before_the_search(run, folder, arguments):
    (folder / "link.json").symlink_to("class.json")
    (folder / "mine.py").write_text(f"def f():\n    return {CLASS}\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    code, out, err = run("littlestone", *arguments.split())
    assert (code, out) == (2, "") and "cannot write" in err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_sweep_has_a_column_for_each_parameter(run, folder):
    (folder / "mine.py").write_text("def f(k):\n    return ['0', '1'][:k]\n")
    code, out, _ = run("littlestone", "mine.py:f(1..2)", "-k", "0..1", "--table", "csv", "--plot", "plot.svg")
    assert (code, out) == (0, "k,option k,littlestone\n1,0,0\n1,1,1\n2,0,1\n2,1,3\n")
    assert "option k = 1" in (folder / "plot.svg").read_text()


def test_a_sweep_prints_a_json_line_for_each_row(run):
    out = run("randomized", "experts(2)", "-k", "1", "--horizon", "3..4", "--json")[1]
    assert [(row["horizon"], row["value"]) for row in map(json.loads, out.splitlines())] == [(3, "3/2"), (4, "13/8")]


def test_a_sweep_reads_standard_input_once(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"[[0], [1]]")))
    assert run("littlestone", "-", "-k", "0..1")[1].split() == ["k", "littlestone", "0", "1", "1", "3"]


@pytest.mark.parametrize(("error", "code"), [("KeyboardInterrupt", 130), ("ValueError('no')", 2)])
def test_a_sweep_that_ends_early_keeps_its_rows(run, folder, error, code):
    (folder / "mine.py").write_text(f"def f(n):\n    if n == 3:\n        raise {error}\n    return ['0', '1'][:n]\n")
    ended, out, _ = run("vc", "mine.py:f(1..4)")
    assert ended == code
    assert [line.split() for line in out.splitlines()[1:3]] == [["1", "0"], ["2", "1"]]
    assert "4" not in out


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([*COMMAND, "vc", "class.json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("stream", "source", "code"), [("stdin", "-", 2), ("stdout", "class.json", 0), ("stderr", "class.json", 0)]
)
def test_a_stream_that_the_shell_has_closed(run, monkeypatch, stream, source, code):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        assert run("vc", source)[0] == code
        getattr(sys, stream).close()


def test_a_quick_run_imports_nothing_heavy():
    script = "import sys; from dimcalc.cli.main import main; main(['littlestone', 'class.json']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded
    assert not {"tqdm", "matplotlib", "numba", "scipy", "distributed", "ortools", "pysat"} & {*loaded}
