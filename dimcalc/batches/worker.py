"""The process in which jobs run, one after another. It speaks JSON lines with its supervisor."""

import ctypes
import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

from dimcalc.batches.jobs import Line
from dimcalc.certificates.documents import written
from dimcalc.classes.sources import READER_OPTIONS, load
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.result import Value, unanswered
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError, Stopped

_IDLE_SECONDS = 20
_PR_SET_PDEATHSIG = 1


class _NotCompiled(Exception):
    """The job needs the search, which has yet to be compiled on this machine."""


def serve() -> None:
    """Answers requests until they stop coming. Each reply is an event and its details."""
    if sys.platform == "linux":  # Unlike `_listen`, this also ends a job that never lets go of the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    incoming, outgoing = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # What the user's own code reads or prints must not mix with the requests and replies.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()

    def reply(event: str, details: Line) -> None:
        print(json.dumps([event, details]), file=outgoing, flush=True)

    with suppress(queue.Empty, BrokenPipeError):
        while True:
            folder, options = json.loads(requests.get(timeout=_IDLE_SECONDS))
            reply("done", _outcome(folder, options, reply))
    _end()


def _listen(incoming: TextIO, requests: "queue.SimpleQueue[str]") -> None:
    for request in incoming:
        requests.put(request)
    _end()  # The supervisor is gone, perhaps killed, and nobody is waiting for the job.


def _end() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def _outcome(folder: str, options: dict[str, Any], reply: Callable[[str, Line], None]) -> Line:
    try:
        os.chdir(folder)
        return _solve(dict(options), reply)
    except InputError as error:
        return {"error": str(error)}
    except (Stopped, MemoryError) as stop:
        return unanswered(options, getattr(stop, "reason", "memory"))
    except (Exception, SystemExit) as error:
        return {"error": f"the job crashed with {type(error).__name__}: {error}"}


def _solve(options: dict[str, Any], reply: Callable[[str, Line], None]) -> Line:
    name = options.pop("dimension")
    function = catalogue.function(name)
    if "k" in options and not catalogue.definition(name).takes_budgets:
        raise InputError(f"{name} is not defined for a class with budgets")
    if name != "randomized" and (extra := options.keys() & {"horizon", "tolerance"}):
        raise InputError(f"{min(extra)} belongs to randomized, not to {name}")
    started = time.monotonic()
    reply("reading", {})
    concept_class = load(options.pop("class"), **{key: options.pop(key) for key in READER_OPTIONS if key in options})
    reply("solving", {})
    if options.get("timeout", 0) > 0:
        options["timeout"] = max(0, options["timeout"] - (time.monotonic() - started))

    def progress(lower: Value, upper: Value) -> None:
        reply("proved", {"lower": written(name, lower), "upper": written(name, upper)})

    def announce(message: str) -> None:
        raise _NotCompiled(message)

    try:
        return function(concept_class, **options, progress=progress, announce=announce).to_json()
    except _NotCompiled:
        from dimcalc.engines.search import native

        # A time-out is recorded for good, so the one-time compile must not be what uses up the job's time.
        reply("compiling", {})
        native.load(Limits())
        reply("compiled", {})
        return function(concept_class, **options, progress=progress).to_json()
