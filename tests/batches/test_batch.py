import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import dimcalc

FUNCTIONS = """
import os, pathlib, signal, time

def cube(n):
    print("building")
    return [format(concept, f"0{n}b") for concept in range(2**n)]

def gated(n, gate):
    if n == 3:
        pathlib.Path(gate, f"{os.getpid()}.pid").touch()
        while not pathlib.Path(gate, "open").exists():
            time.sleep(0.02)
    return cube(n)

def crash():
    os.kill(os.getpid(), signal.SIGKILL)

def hang():
    time.sleep(600)

def deaf():
    from dimcalc.dimensions.littlestone import Littlestone
    Littlestone.close = lambda *arguments: hang()
    return cube(2)

def hog():
    held = b"x" * 2**27
    time.sleep(600)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The suite has a folder of its own, which is not the current one."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/mine.py").write_text(FUNCTIONS)
    (tmp_path / "suite/class.json").write_text("[[0], [1]]")
    return tmp_path


@pytest.fixture
def batch(run, folder):
    def batch(*jobs, options=()):
        write_suite(folder, *jobs)
        return run("batch", "suite/jobs.toml", "-o", "results.jsonl", "--workers", 1, *options)

    return batch


@pytest.fixture
def start():
    """Starts a Python module, which is killed when the test ends."""
    started = []

    def start(*arguments):
        started.append(subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def write_suite(folder, *jobs):
    tables = [{"class": "class.json", "dimension": "littlestone"} | job for job in jobs]
    lines = ("[[job]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in job.items()) for job in tables)
    (folder / "suite/jobs.toml").write_text("".join(lines))


def lines(folder, name="results.jsonl"):
    return [json.loads(line) for line in (folder / name).read_text().splitlines()]


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def worker_at_gate(folder):
    [mark] = eventually(lambda: list(folder.glob("*.pid")))
    mark.unlink()
    return psutil.Process(int(mark.stem))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_grid_gives_a_line_for_each_job_and_a_table(batch, folder):
    grid = {"class": ["class.json", "mine.py:cube(1..2)"], "dimension": ["littlestone", "vc"]}
    code, out, _ = batch(grid, {"k": "0..1"}, options=["--table", "csv", "--plot", "plot.svg"])
    assert code == 0
    assert [(line["class"], line["dimension"], line["k"], line["value"]) for line in lines(folder)] == [
        *((name, dimension, 0, 1) for name in ("class.json", "mine.py:cube(1)") for dimension in ("littlestone", "vc")),
        ("mine.py:cube(2)", "littlestone", 0, 2),
        ("mine.py:cube(2)", "vc", 0, 2),
        ("class.json", "littlestone", 1, 3),
    ]
    assert out.splitlines()[:3] == ["class,k,n,littlestone,vc", "class.json,0,,1,1", "mine.py:cube(1..2),0,1,1,1"]
    assert "class.json" in (folder / "plot.svg").read_text()


def test_a_bad_job_is_one_error_line_and_counts_as_done(batch, folder):
    jobs = [{"class": ["missing.csv", "mine.py:crash()"]}, {"dimension": "vc", "k": 1}, {"dimension": "size"}, {}]
    assert batch(*jobs)[0] == 1
    *bad, good = written = lines(folder)
    for line, cause in zip(bad, ["missing.csv", "signal 9", "budgets", "size"], strict=True):
        assert cause in line["error"]
    assert good["value"] == 1
    code, out, err = batch(*jobs)
    assert code == 1 and lines(folder) == written
    assert out.count("failed") == 4 and "vc of class.json failed: vc is not defined" in err
    assert batch({})[0] == 0 and lines(folder) == [good]


def test_results_in_format_1_still_count_as_done(batch, folder):
    """The stored file must never be written anew: it stands for those that users have."""
    stored = Path(__file__).with_name("format_1.jsonl").read_bytes()
    (folder / "results.jsonl").write_bytes(stored)
    (folder / "suite/old.py").write_bytes(b"import time\ndef slow():\n    time.sleep(600)\n")
    jobs = [
        {"class": ["class.json", "missing.csv"], "dimension": ["littlestone", "randomized"], "k": [0, 1]},
        {"class": "intervals(20)", "max_depth": 3, "engine": "auto"},
        {"class": "intervals(2..3)", "dimension": "vc", "dual": True},
        {"class": "old.py:slow()", "timeout": 0.5, "memory": "1G"},
    ]
    code, out, _ = batch(*jobs, options=["--json"])
    assert (code, out.encode(), (folder / "results.jsonl").read_bytes()) == (1, stored, stored)
    table = batch(*jobs)[1]
    assert all(cell in table for cell in ("7/4", "failed", "3 to 7", "out of time"))


def test_each_job_has_its_own_limits(batch, folder):
    jobs = [
        {"class": ["mine.py:hang()", "mine.py:deaf()"], "timeout": 0},
        {"class": "mine.py:hog()", "memory": "8M"},
        {},
    ]
    assert batch(*jobs)[0] == 3
    endings = [(line["stopped"], line["upper"]) for line in lines(folder)]
    assert endings == [("timeout", None), ("timeout", 2), ("memory", None), (None, 1)]
    assert batch(*jobs)[0] == 3 and len(lines(folder)) == 4


def test_a_changed_job_runs_again_and_its_old_line_is_put_aside(batch, folder):
    batch({"k": [0, 1]}, {"class": "thresholds(3)"}, {"class": "thresholds(7)"})
    before = lines(folder)
    (folder / "suite/class.json").write_text('["00", "01", "10", "11"]')
    code, _, err = batch({}, {"class": "thresholds(3)", "timeout": 60}, {"class": "thresholds(7)", "k": 0})
    assert code == 0 and "results.jsonl.replaced" in err
    assert lines(folder)[:2] == [before[1], before[3]]
    assert [(line["class"], line["value"]) for line in lines(folder)[2:]] == [("class.json", 2), ("thresholds(3)", 2)]
    assert lines(folder, "results.jsonl.replaced") == [before[0], before[2]]


def functions_with_modules(folder):
    for name, concepts in (("a", ["0"]), ("b", ["0", "1"])):
        (folder / "suite" / name).mkdir()
        (folder / "suite" / name / "mine.py").write_text("import beside\ndef f():\n    return beside.CONCEPTS")
        (folder / "suite" / name / "beside.py").write_text(f"CONCEPTS = {concepts}")
    return {"class": ["a/mine.py:f()", "b/mine.py:f()"]}


def test_the_modules_beside_a_function_are_part_of_its_class(batch, folder):
    job = functions_with_modules(folder)
    batch(job)
    assert [line["value"] for line in lines(folder)] == [0, 1]
    (folder / "suite/b/beside.py").write_text('CONCEPTS = ["00", "01", "10", "11"]')
    batch(job)
    assert [line["value"] for line in lines(folder)] == [0, 2]


@pytest.mark.parametrize("kept", [5, 100, -1])
def test_a_line_cut_short_is_made_good(batch, folder, kept):
    batch({})
    results = folder / "results.jsonl"
    results.write_bytes(results.read_bytes()[:kept])
    assert batch({"k": [0, 1]})[0] == 0
    assert [line["value"] for line in lines(folder)] == [1, 3]


def test_a_stored_line_of_format_1_opens_and_its_version_is_pointed_out(batch, folder):
    stored = (
        '{"format": 1, "class": "thresholds(3)", "dimension": "vc", "value": 1, "lower": 1, "upper": 1, '
        '"stopped": null, "version": "0.0.1", "job": {"class": "thresholds(3)", "dimension": "vc"}, "files": {}}\n'
    )
    (folder / "results.jsonl").write_text(stored)
    code, _, err = batch({"class": "thresholds(3)", "dimension": "vc"})
    assert code == 0 and "version 0.0.1" in err
    assert (folder / "results.jsonl").read_text() == stored


@pytest.mark.parametrize(
    "content",
    [b"my notes", b"a,b\n0,1\n", b'{"format": 1, "kind": "witness"}', b'{"format": 2, "job": {}}\n', b"\xff\0"],
)
def test_a_file_that_is_not_results_is_left_alone(batch, folder, content):
    (folder / "results.jsonl").write_bytes(content)
    code, _, err = batch({})
    assert code == 2 and "results.jsonl" in err
    assert (folder / "results.jsonl").read_bytes() == content


@pytest.mark.parametrize(
    ("suite", "cause"),
    [
        ("", "no [[job]]"),
        ("[[job]\n", "line 1"),
        ("[job]\nclass = 'a.csv'", "no [[job]]"),
        ("[[jobs]]\nclass = 'a.csv'", "'jobs'"),
        ("[[job]]\nclass = 'a.csv'", "job 1: dimension is missing"),
        ("[[job]]\ntimout = 1", "'timout'"),
        ("[[job]]\ndual = 'no'", "true or false"),
        ("[[job]]\nk = []", "no values"),
        ("[[job]]\ntimeout = nan", "seconds"),
        ("[[job]]\nclass = 'a.csv'\ndimension = 'vc'\nk = '0..999'\nhorizon = '0..999'", "at most 100,000"),
        pytest.param("job = " + "[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_suite_is_refused_before_anything_is_written(run, folder, suite, cause):
    (folder / "jobs.toml").write_text(suite)
    code, _, err = run("batch", "jobs.toml", "-o", "results.jsonl")
    assert code == 2 and cause in err
    assert not (folder / "results.jsonl").exists()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_batch_leaves_no_worker_and_is_picked_up(start, folder, stop, code):
    write_suite(folder, {"class": f"mine.py:gated(1..4, '{folder}')"})
    first = start("dimcalc", "batch", "suite/jobs.toml", "-o", "results.jsonl", "--workers", 1)
    worker = worker_at_gate(folder)
    with pytest.raises(dimcalc.InputError, match="another batch"):
        dimcalc.batch("suite/jobs.toml", "results.jsonl")
    eventually(lambda: (folder / "results.jsonl").read_text().count("\n") == 2)
    os.kill(first.pid, stop)
    assert first.wait(60) == code
    eventually(lambda: has_ended(worker))
    (folder / "open").touch()
    done = dimcalc.batch("suite/jobs.toml", "results.jsonl", workers=1)
    assert done.skipped == 2 and done.lines == lines(folder)
    assert [line["value"] for line in done.lines] == [1, 2, 3, 4]


def start_cluster(start, folder, workers):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start("dask", "scheduler", *local, "--port", 0, "--scheduler-file", "scheduler.json")
    card = folder / "scheduler.json"
    eventually(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
    address = json.loads(card.read_text())["address"]
    for _ in range(workers):
        start("dask", "worker", address, *local, "--nthreads", 1, "--no-nanny", "--local-directory", folder)
    return address


def test_a_cluster_keeps_modules_of_the_same_name_apart(start, folder):
    write_suite(folder, functions_with_modules(folder))
    done = dimcalc.batch("suite/jobs.toml", "results.jsonl", scheduler=start_cluster(start, folder, workers=1))
    assert [line["value"] for line in done.lines] == [0, 1]


def test_a_cluster_survives_the_death_of_a_worker(start, folder):
    write_suite(folder, {"class": [f"mine.py:gated(1..5, '{folder}')", "../suite/class.json", "missing.csv"]})
    address = start_cluster(start, folder, workers=2)
    client = start("dimcalc", "batch", "suite/jobs.toml", "-o", "results.jsonl", "--scheduler", address)
    first = worker_at_gate(folder)
    assert not (folder / "suite").samefile(first.cwd())
    first.parent().kill()
    eventually(lambda: has_ended(first))
    worker_at_gate(folder)
    (folder / "open").touch()
    assert client.wait(60) == 1
    assert sorted(line.get("value", 0) for line in lines(folder)) == [0, 1, 1, 2, 3, 4, 5]
