import io
import sys
import time
from fractions import Fraction

from dimcalc.cli import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_sees_the_bounds_and_then_a_clean_line(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    with progress.Progress("RL") as shown:
        shown.announce("Compiling.")
        shown.bounds(Fraction(7, 4), 3)
        for _ in range(3000):
            if "RL: at least 1.75, at most 3" in terminal.getvalue():
                break
            time.sleep(0.01)
    assert "Compiling.\n" in terminal.getvalue()
    assert "RL: at least 1.75, at most 3" in terminal.getvalue()
    assert terminal.getvalue().endswith("  \r")


def test_nothing_is_shown_when_quiet_or_redirected(monkeypatch):
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    for stream, quiet in ((Terminal(), True), (io.StringIO(), False)):
        monkeypatch.setattr(sys, "stderr", stream)
        with progress.Progress("L", quiet) as shown:
            shown.announce("Compiling.")
        assert not stream.getvalue()
