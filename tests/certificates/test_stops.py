"""Wherever a run is stopped, its bounds are true and it can certify them."""

import random
from unittest.mock import Mock

import oracle
import pytest

import dimcalc
from dimcalc.engines.limits import Limits
from dimcalc.errors import Stopped

RNG = random.Random(4)
TABLE = dimcalc.ConceptClass([[RNG.random() < 0.25 for _ in range(6)] for _ in range(20)])
INTERVALS = dimcalc.FormulaClass([[-a, b, -c] for c in range(1, 7) for b in range(1, c) for a in range(1, b)])


@pytest.mark.parametrize(
    ("dimension", "source", "options"),
    [
        ("littlestone", dimcalc.family("thresholds(4)"), {"k": 2, "engine": "sat"}),
        ("littlestone", INTERVALS, {}),
        ("vc", INTERVALS, {}),
        ("randomized", TABLE, {"engine": "cpsat"}),
        ("randomized", dimcalc.family("singletons(4)"), {"k": 1, "tolerance": "1/64"}),
        ("randomized", dimcalc.Experts(3), {"k": 2}),
    ],
)
def test_a_stop_at_any_check_leaves_certified_bounds(monkeypatch, dimension, source, options):
    rows = ["".join(map(str, row)) for row in source.listed().matrix().astype(int)]
    value = getattr(oracle, dimension)(rows, *[options["k"]] if "k" in options else [])
    stops = 0
    for allowed in 0, 2, 5, 12, 30, 80:
        with monkeypatch.context() as patch:
            patch.setattr(Limits, "check", Mock(side_effect=[None] * allowed + [Stopped("memory")]))
            result = getattr(dimcalc, dimension)(source, **options)
        stops += result.stopped == "memory"
        assert dimcalc.verify(source, result.witness).lower == result.lower <= value
        assert dimcalc.verify(source, result.proof).upper == result.upper >= value
    assert stops
