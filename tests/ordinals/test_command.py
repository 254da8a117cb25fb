"""`dimcalc ordinal`, and families that misbehave."""

import json
from pathlib import Path

import pytest

import dimcalc

EXAMPLE = Path(__file__).parents[2] / "examples" / "ordinal_family.py"
THRESHOLDS = "[[x < cut for x in range(n)] for cut in range(n + 1)]"


def family_file(folder, body):
    path = folder / "mine.py"
    path.write_text(f"import os, time\ndef f(n):\n    {body}\n    return {THRESHOLDS}\n")
    return f"{path}:f"


def test_the_example(run, tmp_path):
    plot = tmp_path / "growth.svg"
    code, out, _ = run("ordinal", f"{EXAMPLE}:noisy_thresholds", "--sizes", "1,2,4,8,16,32,64", "--plot", plot)
    proved, estimated = out.split("ESTIMATED")
    assert code == 0
    assert "omega" not in proved
    assert "dimension: omega+1 (estimate, repeated)" in estimated
    assert "Littlestone" in plot.read_text()


def test_what_a_family_prints_is_not_a_result(run, tmp_path):
    code, out, _ = run("ordinal", family_file(tmp_path, "print('hello')"), "--sizes", "1..4,8,16", "--json")
    found = json.loads(out)
    assert (code, found["littlestone"], found["vcl"], found["status"]) == (0, "omega", "1", "repeated")
    assert [rung["littlestone"] for rung in found["rungs"]] == [1, 1, 2, 2, 3, 4]


@pytest.mark.parametrize(
    ("body", "limit", "stopped"),
    [
        ("n > 2 and time.sleep(1000)", ("--timeout", "1"), "timeout"),
        ("n > 2 and (b'x' * 2**29, time.sleep(1000))", ("--memory", "200M"), "memory"),
    ],
)
def test_a_runaway_family_is_stopped(run, tmp_path, body, limit, stopped):
    code, out, _ = run("ordinal", family_file(tmp_path, body), *limit, "--json")
    found = json.loads(out)
    assert (code, found["littlestone"], found["status"], found["reason"]) == (3, None, "inconclusive", stopped)
    assert len(found["rates"]) == 3


def test_an_inconclusive_run_says_what_to_try(run):
    code, out, _ = run("ordinal", "Intervals-Z", "--sizes", "1,2,4")
    assert code == 0
    assert "inconclusive (short)" in out
    assert "Try larger sizes" in " ".join(out.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["threshold"], "did you mean thresholds?"),
        ([], "name a FAMILY"),
        (["thresholds", "--sizes", "4,2"], "must increase"),
        (["thresholds", "--sizes", "1..999999999999"], "from 1 to 200 sizes"),
        (["thresholds", "--plot", "growth.gif"], ".png"),
        (["missing.py:f"], "missing.py"),
    ],
)
def test_bad_usage(run, arguments, message):
    code, out, err = run("ordinal", *arguments)
    assert (code, out) == (2, "")
    assert message in err


def test_a_family_that_ends_its_process(run, tmp_path):
    code, _, err = run("ordinal", family_file(tmp_path, "os._exit(7)"))
    assert code == 2
    assert "size 1: the family ended its process, with code 7" in err


def test_the_library_takes_a_closure():
    most = 2
    result = dimcalc.ordinal(lambda n: dimcalc.family("small_sets", n, most), sizes=[1, 2, 4, 8, 16, 32])
    assert (result.littlestone.value, result.rates) == ("2", ("exponential",))
