"""The engines agree with the C++ baseline where a class crosses a word of 64 concepts or points."""

import shutil
import subprocess
from pathlib import Path

import pytest

import dimcalc


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("the baseline needs g++")
    program = tmp_path_factory.mktemp("baseline") / "baseline"
    source = Path(__file__).parents[2] / "benchmarks" / "baseline" / "baseline.cpp"
    subprocess.run(["g++", "-O2", "-std=c++20", "-o", program, source], check=True)

    def value(concept_class, dimension, k=0):
        rows = ["".join("01"[label] for label in row) for row in concept_class.matrix().tolist()]
        text = "\n".join([f"{len(rows)} {len(rows[0])}", *rows])
        return float(subprocess.check_output([program, dimension, str(k)], input=text, text=True).split()[0])

    return value


@pytest.mark.parametrize("concepts", [63, 64, 65, 127, 128, 129])
@pytest.mark.parametrize("points", [63, 64, 65, 127, 128, 129])
def test_word_boundaries(baseline, concepts, points):
    concept_class = dimcalc.family("coins", concepts, points, 12 + (concepts + points) % 30, points)
    for dimension in ("littlestone", "vc", "vcl"):
        assert getattr(dimcalc, dimension)(concept_class).value == baseline(concept_class, dimension)
    if concepts == points:
        assert dimcalc.littlestone(concept_class, engine="sat").value == baseline(concept_class, "littlestone")
        assert dimcalc.littlestone(concept_class, k=1).value == baseline(concept_class, "littlestone", 1)


@pytest.mark.parametrize("spec", ["coins(63, 12, 30)", "coins(129, 13, 35)", "coins(14, 65, 20)", "intervals(12)"])
def test_randomized(baseline, spec):
    assert dimcalc.randomized(dimcalc.family(spec)).value == baseline(dimcalc.family(spec), "randomized")


@pytest.mark.parametrize(
    ("spec", "dimension"),
    [
        ("paley(73)", "vc"),
        ("coins(500, 24, 50)", "vc"),
        ("scattered_halfspaces(3000, 20, 3)", "vc"),
        ("coins(1200, 16, 50)", "vcl"),
        ("halfplanes(5)", "vcl"),
        ("coins(900, 600, 3)", "littlestone"),
        ("two_intervals(15)", "littlestone"),
    ],
)
def test_longer_searches(baseline, spec, dimension):
    assert getattr(dimcalc, dimension)(dimcalc.family(spec)).value == baseline(dimcalc.family(spec), dimension)
