"""One line of progress on a terminal, which appears only once there is something to wait for."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from dimcalc.cli.output import decimal_text

if TYPE_CHECKING:
    from dimcalc.dimensions.result import Value

_DELAY_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


class Progress:
    """Within `with`, shows a title, a status and the time; with a `total`, also a bar. It leaves nothing behind.

    Its methods only store what to show, so they are cheap enough for any loop. A thread does the drawing.
    """

    def __init__(self, title: str, quiet: bool = False, total: int | None = None) -> None:
        self.title, self.total, self.done = title, total, 0
        self._status = ""
        self._visible = not quiet and sys.stderr.isatty()
        self._bar: Any = None
        self._lock = threading.RLock()
        self._ended = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        if self._visible:
            self._painter.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()
        if self._visible:
            self._painter.join()

    def status(self, text: str) -> None:
        """Shows this beside the title."""
        self._status = text

    def bounds(self, lower: "Value", upper: "Value") -> None:
        """Shows the bounds proved so far."""
        self.status(f"at least {decimal_text(lower)}, at most {decimal_text(upper)}")

    def advance(self, steps: int = 1) -> None:
        """Moves the bar."""
        self.done += steps

    def count(self, done: int, total: int) -> None:
        """Sets the bar."""
        self.done, self.total = done, total

    def announce(self, message: str) -> None:
        """Tells of a one-time wait, in a line that stays."""
        if self._visible:
            with self.paused():
                print(message, file=sys.stderr, flush=True)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Clears the line while something else is printed."""
        with self._lock:
            if self._bar is not None:
                self._bar.clear()
            yield

    def _paint(self) -> None:
        started = time.monotonic()
        if self._ended.wait(_DELAY_SECONDS):
            return
        from tqdm import tqdm

        tqdm.set_lock(self._lock)  # Its own lock is a semaphore of the system, which outlives a killed process.
        with self._lock:
            self._bar = bar = tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True, file=sys.stderr)
        while not self._ended.is_set():
            with self._lock:
                bar.n, bar.total, bar.desc = self.done, self.total, ": ".join(filter(None, (self.title, self._status)))
                clock = f"[{tqdm.format_interval(time.monotonic() - started)}]"
                bar.bar_format = ("{desc} |{bar}| {n}/{total} " if self.total else "{desc} ") + clock
                bar.refresh()
            self._ended.wait(_REDRAW_SECONDS)
        bar.close()
