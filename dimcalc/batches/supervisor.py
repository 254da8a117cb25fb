"""Runs jobs in a process of their own, which is killed if it overruns the limits and replaced if it dies."""

import json
import math
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import psutil

from dimcalc.batches.inputs import script_of
from dimcalc.batches.jobs import Line
from dimcalc.dimensions.result import unanswered
from dimcalc.engines.limits import parse_size
from dimcalc.errors import InputError

_POLL_SECONDS = 0.05
# An engine keeps its limits by itself, and ends with better bounds than a kill does. It is killed only past these.
_GRACE_SECONDS = 0.7
_GRACE_BYTES = {"reading": 32 * 2**20, "solving": 512 * 2**20}
_MOST_IDLE_BYTES = 768 * 2**20
# Not multiprocessing: that would run the caller's script again, and a Dask worker may not use it.
_START = "import sys; sys.path[:] = sys.argv[1:]; from dimcalc.batches.worker import serve; serve()"


class Supervisor:
    """Keeps one worker process from job to job, since starting one costs far more than a small job."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._script_folder: str | None = None

    def run(self, folder: str, options: dict[str, Any], cancelled: Callable[[], bool]) -> Line:
        """The result of a job whose options include `memory`, or its error."""
        if script := script_of(options["class"]):
            # Python keeps the modules that it has imported, and another folder may have others of the same names.
            if self._script_folder not in (None, os.path.dirname(script)):
                self.close()
            self._script_folder = os.path.dirname(script)
        # A worker may die through no fault of the job, so a job is blamed only for the death of a second, fresh one.
        for _ in range(2):
            try:
                return self._attempt(folder, options, cancelled)
            except InputError as error:
                return {"error": str(error)}
            except (EOFError, BrokenPipeError, psutil.NoSuchProcess):
                code = self.close()
        cause = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
        return {"error": f"the job crashed ({cause})"}

    def close(self) -> int:
        """Ends the worker and whatever it started, and returns its exit code."""
        process, self._process = self._process, None
        if process is None:
            return 0
        with suppress(OSError), process:
            os.killpg(process.pid, signal.SIGKILL)
        return process.wait()

    def _attempt(self, folder: str, options: dict[str, Any], cancelled: Callable[[], bool]) -> Line:
        memory = parse_size(options["memory"])
        if self._process is None:
            command = [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)]
            # In a session of its own, it is not hit by a Ctrl-C that is meant for the batch.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        resident = psutil.Process(self._process.pid).memory_info
        deadline = ceiling = math.inf
        proved: Line = {}
        for event, details in _exchange(self._process, [folder, options]):
            if event == "done":
                if resident().rss > _MOST_IDLE_BYTES:
                    self.close()
                return details
            if event == "compiling":
                deadline = math.inf
            if event in ("reading", "compiled"):
                deadline = time.monotonic() + max(0, options.get("timeout", math.inf)) + _GRACE_SECONDS
            if event in _GRACE_BYTES:
                ceiling = resident().rss + memory + _GRACE_BYTES[event]
            proved |= details
            if cancelled():
                self.close()
                raise CancelledError
            if (late := time.monotonic() > deadline) or resident().rss > ceiling:
                break
        self.close()
        line = unanswered(options, "timeout" if late else "memory") | proved
        if proved and proved["lower"] == proved["upper"]:
            line |= {"value": proved["lower"], "exact": True, "stopped": None}
        return line


def _exchange(process: "subprocess.Popen[bytes]", request: object) -> Iterator[tuple[str, Line]]:
    """Sends a request and yields the replies, with a "waiting" whenever none comes for a moment."""
    assert process.stdin and process.stdout
    process.stdin.write(json.dumps(request).encode() + b"\n")
    process.stdin.flush()
    replies = select.poll()
    replies.register(process.stdout, select.POLLIN)
    pending = b""
    while True:
        if replies.poll(_POLL_SECONDS * 1000):
            if not (received := os.read(process.stdout.fileno(), 2**20)):
                raise EOFError
            *whole, pending = (pending + received).split(b"\n")
            yield from map(json.loads, whole)
        elif psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE:
            raise EOFError  # A child of the job holds the pipe open.
        else:
            yield "waiting", {}
