"""The time, memory and threads that one run may use, and the one way to wait for a solver under them."""

import math
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from numbers import Real
from pathlib import Path
from typing import TypeVar

from dimcalc.errors import InputError, Stopped, whole_number

T = TypeVar("T")

MAX_THREADS = 1024
_POLL_SECONDS = 0.02
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def parse_size(size: int | str) -> int:
    """A number of bytes, from a number or from text such as "256M" or "1.5 GiB"."""
    match = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?(?:([kmgt])i?)?b?", str(size).strip().lower())
    if not match or not float(match[1]):
        raise InputError(f"memory must be a size such as 512M or 4G, not {size!r}")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


@cache
def default_memory() -> int:
    """Half of the machine's memory, or three quarters of the container's if that is less."""
    import psutil

    stated = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if os.access(path, os.R_OK)]
    return min([psutil.virtual_memory().total // 2, *(int(text) * 3 // 4 for text in stated if text.isdigit())])


def available_cores() -> int:
    """The cores on which this process may run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Limits:
    """The clock starts when this is made. `memory` limits what the process adds from the first check onwards."""

    def __init__(
        self,
        timeout: float | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
        announce: Callable[[str], None] | None = None,
    ) -> None:
        if timeout is not None and not (isinstance(timeout, Real) and timeout >= 0):
            raise InputError(f"timeout must be a number of seconds, 0 or more, not {timeout!r}")
        self.threads = available_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
        self.announce = announce or (lambda message: None)
        """Tells the user of a one-time wait."""
        self._memory = None if memory is None else parse_size(memory)
        self._started = time.perf_counter()
        self._loading = 0.0
        self._deadline = math.inf if timeout is None else self._started + timeout
        self._next_memory_check = _POLL_SECONDS
        self._first_resident: int | None = None

    @property
    def memory(self) -> int:
        """The limit, in bytes."""
        with self.loading():
            return self._memory or default_memory()

    @property
    def seconds(self) -> float:
        """The time used, less imports and the loading of compiled code."""
        return time.perf_counter() - self._started - self._loading

    @property
    def seconds_left(self) -> float:
        """The time until the deadline, which may be infinite."""
        return max(0.0, self._deadline - time.perf_counter())

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Leaves an import out of `seconds`. It still counts towards the timeout."""
        started, before = time.perf_counter(), self._loading
        try:
            yield
        finally:
            self._loading = before + time.perf_counter() - started

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Runs a block for at most `seconds`, and abandons it quietly if only that time is up."""
        outer, self._deadline = self._deadline, min(self._deadline, time.perf_counter() + seconds)
        try:
            yield
        except Stopped as stop:
            if stop.reason != "timeout" or time.perf_counter() >= outer:
                raise
        finally:
            self._deadline = outer

    def restart(self, timeout: float | None = None) -> None:
        """Sets a new deadline, and counts memory afresh, for work that comes after the answer."""
        self._first_resident = None
        self._deadline = math.inf if timeout is None else time.perf_counter() + timeout

    def check(self) -> None:
        """Raises Stopped if time or memory has run out. Cheap enough for any Python loop."""
        if time.perf_counter() >= self._deadline:
            raise Stopped("timeout")
        if self.seconds >= self._next_memory_check:
            self._next_memory_check = self.seconds + _POLL_SECONDS
            with self.loading():
                import psutil
            resident = psutil.Process().memory_info().rss
            self._first_resident = self._first_resident or resident
            if resident - self._first_resident > self.memory:
                raise Stopped("memory")

    def wait(self, tasks: Sequence[Callable[[], T]], cancel: Callable[[], None]) -> list[T]:
        """Runs blocking calls, each in a thread, while this thread watches the limits and stays open to Ctrl-C.

        To end them early it calls `cancel` until all have returned; CP-SAT forgets a stop that comes too soon.
        """
        results: dict[int, T] = {}
        errors: list[BaseException] = []
        finished = [threading.Event() for _ in tasks]

        def work(place: int) -> None:
            try:
                results[place] = tasks[place]()
            except BaseException as error:
                errors.append(error)
            finally:
                finished[place].set()

        started = []
        try:
            for place, done in enumerate(finished):
                threading.Thread(target=work, args=(place,), daemon=True).start()
                started.append(done)
            for done in finished:
                while not done.wait(_POLL_SECONDS):
                    self.check()
        finally:
            for done in started:
                while not done.is_set():
                    cancel()
                    done.wait(_POLL_SECONDS)
        if errors:
            raise errors[0]
        return [results[place] for place in range(len(tasks))]
