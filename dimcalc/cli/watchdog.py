"""Makes --timeout and --memory hold in code that does not watch the limits, such as a reader or the user's function."""

import math
import signal
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from dimcalc.engines.limits import Limits
from dimcalc.errors import Stopped

# An engine stops by itself on time. This much later, it has had the chance to, and to write a quick witness.
_GRACE_SECONDS = 0.5
_TICK_SECONDS = 0.05


class Clock:
    """One --timeout, shared by the steps of a command."""

    def __init__(self, timeout: float | None) -> None:
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout

    @property
    def seconds_left(self) -> float | None:
        """The `timeout` for the next call to the library."""
        return None if self._deadline == math.inf else max(0.0, self._deadline - time.monotonic())

    @property
    def seconds_with_grace(self) -> float | None:
        """The `timeout` for a certificate, which is worth a moment more even when the search took all the time."""
        return None if self._deadline == math.inf else max(0.0, self._deadline + _GRACE_SECONDS - time.monotonic())

    @contextmanager
    def enforced(self, memory: int | None = None) -> Iterator[None]:
        """Raises Stopped in the block, as Ctrl-C would, soon after the time is up or once it has added `memory`."""
        unlimited = self._deadline == math.inf and memory is None
        if unlimited or threading.current_thread() is not threading.main_thread() or not hasattr(signal, "setitimer"):
            yield
            return
        limits = None if memory is None else Limits(memory=memory)
        stops: list[Stopped] = []
        watching = True

        def tick(*_: object) -> None:
            # The timer is set anew each time, so a tick never interrupts a tick. After a stop it leaves time to
            # clean up, and then fires again in case the exception was swallowed.
            pause = _GRACE_SECONDS / 2
            try:
                if watching and time.monotonic() > self._deadline + _GRACE_SECONDS:
                    raise Stopped("timeout")
                if watching and limits:
                    limits.check()
                pause = _TICK_SECONDS
            except Stopped as stop:
                stops.append(stop)
                raise
            finally:
                signal.setitimer(signal.ITIMER_REAL, pause * watching)

        previous = signal.signal(signal.SIGALRM, tick)
        try:
            signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS)
            yield
        except Exception:
            if stops:  # On its way here it may have been reported as a fault of the input.
                raise stops[0] from None
            raise
        finally:
            watching = False
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)


@contextmanager
def watchdog(args: Namespace) -> Iterator[Clock]:
    """Starts the clock of --timeout, and enforces it and --memory on a block that reads the input.

    Later steps go in `with clock.enforced():`, without the memory limit, which an engine keeps by forgetting.
    """
    clock = Clock(args.timeout)
    with clock.enforced(args.memory):
        yield clock
