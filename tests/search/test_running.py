"""Limits, threads, and the cache of compiled code."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

import dimcalc
from dimcalc.engines.limits import Limits, parse_size
from dimcalc.engines.search import native, workers
from dimcalc.engines.search.engine import SearchEngine


def test_a_timeout_leaves_proved_bounds_and_a_witness():
    hard = dimcalc.family("coins(3000, 200, 50)")
    native.load(Limits())
    result = dimcalc.vc(hard, timeout=0.2)
    assert (result.stopped, result.value, result.upper) == ("timeout", None, 11)
    assert dimcalc.verify(hard, result.witness).lower == result.lower


def test_ctrl_c_carries_the_bounds_and_leaves_the_handler_alone():
    def interrupt(lower, upper):
        if lower == 4:
            signal.raise_signal(signal.SIGINT)

    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(dimcalc.Interrupted) as caught:
        dimcalc.littlestone(dimcalc.family("intervals(64)"), progress=interrupt)
    assert (caught.value.result.lower, caught.value.result.stopped) == (4, "interrupt")
    assert signal.getsignal(signal.SIGINT) is handler


def test_an_engine_answers_rightly_after_it_was_stopped():
    concept_class, limits = dimcalc.family("intervals(64)"), Limits()
    engine, state = SearchEngine(concept_class, limits), concept_class.state(1)
    for seconds in (0.001, 0.003, 0.01):
        with limits.within(seconds):
            engine.has_littlestone_tree(state, 14)
    assert engine.littlestone(state) == 13


def test_a_memo_that_cannot_grow_forgets_and_carries_on(monkeypatch):
    monkeypatch.setattr(workers, "_MEMO_SHARE", 1e-5)
    assert dimcalc.littlestone(dimcalc.family("halfplanes(7)"), k=1, memory="8G").value == 13
    assert dimcalc.randomized(dimcalc.family("intervals(6)"), memory="8G").value == 139 / 64


def test_a_deep_search_has_room_on_the_stack():
    assert dimcalc.randomized(["0"], k=1, horizon=7000).value == 1 - Fraction(1, 2**7000)
    assert dimcalc.randomized(["00", "01"], k=1, horizon=3000, timeout=0.5).upper <= Fraction(7, 4)


def test_repeated_points_go_before_large_budgets_multiply_them():
    rows = np.random.default_rng(1).random((2, 200_000)) < 0.5
    assert dimcalc.littlestone(rows, k=200, memory="64M").value == 401
    assert dimcalc.randomized(rows, k=10, memory="64M").value == dimcalc.experts(2, k=10).randomized.value


def test_a_witness_has_a_memory_allowance_of_its_own():
    limits = Limits(memory="1M")
    with pytest.raises(dimcalc.Stopped, match="memory"):
        held = []
        while True:
            held.append(np.ones(1 << 12))
            limits.check()
    limits.restart()
    time.sleep(0.05)
    limits.check()


def test_a_long_search_for_rl_lowers_a_bound_that_has_a_proof(monkeypatch):
    def stop_when_close(lower, upper):
        if 0 < upper - value <= Fraction(1, 64):
            raise KeyboardInterrupt

    concept_class = dimcalc.family("intervals(12)")
    value = dimcalc.randomized(concept_class).value
    solve, calls = SearchEngine.randomized, count()

    def slow_at_first(engine, state, horizon=None):
        if horizon is None and next(calls) == 0:
            raise dimcalc.Stopped("timeout")
        return solve(engine, state, horizon)

    monkeypatch.setattr(SearchEngine, "randomized", slow_at_first)
    monkeypatch.setattr("dimcalc.dimensions.randomized._HORIZON_SHARE", 0)
    with pytest.raises(dimcalc.Interrupted) as caught:
        dimcalc.randomized(concept_class, progress=stop_when_close)
    result = caught.value.result
    assert dimcalc.verify(concept_class, result.proof).upper == result.upper > value


def test_calls_from_several_threads():
    classes = [dimcalc.family("intervals", n) for n in range(20, 60, 3)]
    alone = [dimcalc.littlestone(concept_class).value for concept_class in classes]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(dimcalc.littlestone, classes))
    assert [result.value for result in results] == alone
    assert [dimcalc.verify(*pair).lower for pair in zip(classes, (r.witness for r in results), strict=True)] == alone


@pytest.mark.parametrize(("function", "spec"), [("littlestone", "halfplanes(9)"), ("vc", "paley(101)")])
def test_the_witness_does_not_depend_on_the_threads(function, spec):
    bodies = [getattr(dimcalc, function)(dimcalc.family(spec), threads=threads).witness.body for threads in (1, 2, 4)]
    assert bodies[0] == bodies[1] == bodies[2]


def run_afresh(spec, cache):
    script = (
        "import sys, dimcalc; notices = [];"
        f"result = dimcalc.littlestone(dimcalc.family({spec!r}), announce=notices.append);"
        "import json; print(json.dumps([result.value, result.engine, len(notices), 'numba' in sys.modules]))"
    )
    environment = os.environ | {"DIMCALC_CACHE": str(cache)}
    return json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))


def test_the_compile_happens_once_and_not_for_a_tiny_class(tmp_path):
    assert run_afresh("intervals(5)", tmp_path) == [3, "sat", 0, False]
    assert run_afresh("intervals(40)", tmp_path) == [9, "search", 1, False]
    assert run_afresh("intervals(40)", tmp_path) == [9, "search", 0, False]
    assert run_afresh("intervals(5)", tmp_path) == [3, "search", 0, False]
    [cached] = tmp_path.glob("*.o")
    cached.write_bytes(cached.read_bytes()[:-100])
    assert run_afresh("intervals(5)", tmp_path) == [3, "sat", 0, False], "a damaged file counts as none"


def test_no_writable_cache_is_needed(tmp_path):
    (tmp_path / "file").touch()
    assert run_afresh("intervals(40)", tmp_path / "file" / "cache") == [9, "search", 1, False]


def test_sizes():
    assert [parse_size(size) for size in ("256M", "1.5 GiB", 4096)] == [256 << 20, 3 << 29, 4096]


@pytest.mark.parametrize(
    "options",
    [{"k": -1}, {"k": 1.5}, {"max_depth": -1}, {"engine": "z3"}, {"timeout": -1}, {"threads": 0}, {"memory": "lots"}],
)
def test_bad_options_are_named(options):
    with pytest.raises(dimcalc.InputError, match=next(iter(options))):
        dimcalc.littlestone(["0", "1"], **options)
