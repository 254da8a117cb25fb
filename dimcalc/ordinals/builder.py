"""Calls a family in a process of its own, since nothing else can stop a function that is slow or explodes in size."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, Self

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.text import located
from dimcalc.classes.user_code import load_function
from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError, Stopped

MAX_CONCEPTS = 2**21
MAX_CELLS = 2**30
"""Of one rung."""

_POLL_SECONDS = 0.02


class TooLarge(InputError):
    """A restriction is past the limits of a rung."""


def restriction(family: Callable[[int], Any], size: int) -> ConceptClass:
    """What the family gives at this size, as a table."""
    with located(f"size {size}"):
        try:
            made = family(size)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"the family raised {type(error).__name__}: {error}") from error
        table = as_class(made).listed()
        table.refuse_budgets("an ordinal dimension")
    if table.n_concepts > MAX_CONCEPTS or table.n_concepts * table.n_points > MAX_CELLS:
        raise TooLarge(
            f"size {size} has {table.n_concepts:,} concepts on {table.n_points:,} points, where a rung may have "
            f"{MAX_CONCEPTS:,} concepts and {MAX_CELLS:,} cells"
        )
    return table


class Builder:
    """Within `with`, gives the restriction at any size, or raises Stopped at the limits and from then on.

    The family is a function or "file.py:function". What it prints goes to standard error.
    """

    def __init__(self, family: str | Callable[[int], Any], limits: Limits) -> None:
        import cloudpickle

        self._limits = limits
        try:
            self._family = cloudpickle.dumps(family)
        except Exception as error:
            raise InputError(f"the family runs in a process of its own, but cannot be sent there: {error}") from error

    def __enter__(self) -> Self:
        # -P keeps the user's folder from shadowing a module, unless this process has that folder on its path too.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # Ctrl-C is for this process to answer.
        )
        self._courier = ThreadPoolExecutor(1)
        self._stop: Stopped | None = None
        return self

    def __exit__(self, *exception: object) -> None:
        self._kill()
        self._courier.shutdown()
        with suppress(OSError):
            self._process.communicate()

    def __call__(self, size: int) -> ConceptClass:
        if self._stop:
            raise self._stop
        exchange = self._courier.submit(self._exchange, size)
        try:
            while not wait([exchange], _POLL_SECONDS).done:
                self._limits.check()
                if self._resident() > self._limits.memory:
                    raise Stopped("memory")
            if isinstance(reply := exchange.result(), MemoryError):
                raise Stopped("memory")
        except Stopped as stop:
            self._stop = stop
            self._kill()
            raise
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _exchange(self, size: int) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            _send((self._family, size), self._process.stdin)
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            return InputError(f"size {size}: the family ended its process, with code {self._process.wait()}")

    def _resident(self) -> int:
        import psutil

        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.Error:
            return 0

    def _kill(self) -> None:
        import psutil

        if self._process.poll() is None:
            with suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """Answers a Builder's requests until it goes away."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[tuple[bytes, int]] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError):
            while True:
                requests.put(pickle.load(incoming))
        os._exit(0)  # Even in the middle of a call, which nobody is waiting for.

    threading.Thread(target=listen, daemon=True).start()
    family = None
    while True:
        sent, size = requests.get()
        try:
            family = family or _received(sent)
            reply: Any = restriction(family, size)
        except InputError as error:
            reply = error
        except MemoryError:
            reply = MemoryError()
        sys.stdout.flush()
        _send(reply, outgoing)


def _received(sent: bytes) -> Callable[[int], Any]:
    try:
        family = pickle.loads(sent)
    except Exception as error:
        raise InputError(f"the family runs in a process of its own, but cannot be loaded there: {error}") from error
    return load_function(family) if isinstance(family, str) else family
