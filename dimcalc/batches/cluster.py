"""Runs jobs on a Dask cluster, whose workers are sent the files that they need."""

import queue
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cache
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, get_worker

from dimcalc.batches.inputs import renamed
from dimcalc.batches.jobs import Job, Line
from dimcalc.batches.supervisor import Supervisor
from dimcalc.engines.limits import available_cores, default_memory
from dimcalc.errors import InputError

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1
_MOST_SUBMITTED = 4096

_thread = threading.local()


def run_on_cluster(
    jobs: Sequence[Job], folder: Path, address: str, announce: Callable[[str], None]
) -> Generator[tuple[Job, Line]]:
    """Each job with its outcome, as they finish. A fault of the cluster is no job's error, and ends the batch."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        if not client.nthreads():
            announce(f"the scheduler has no workers yet; start one with: dask worker {address}")
        yield from _outcomes(client, jobs, folder)
    except Exception as error:
        cause = "the connection was lost" if isinstance(error, CancelledError) else f"{type(error).__name__}: {error}"
        raise InputError(f"the cluster at {address} failed ({cause}); a rerun picks up from here") from None
    finally:
        client.close(timeout=_CONNECT_SECONDS)


def _outcomes(client: Client, jobs: Sequence[Job], folder: Path) -> Iterator[tuple[Job, Line]]:
    @cache
    def content(file: str) -> "Future[bytes]":
        # The scheduler keeps a task's arguments, whereas scattered data would be lost with the worker that held it.
        return client.submit(bytes, (folder / file).read_bytes(), pure=False)

    waiting = deque(jobs)
    running: dict[Future[Line], Job] = {}
    finished: queue.SimpleQueue[Future[Line]] = queue.SimpleQueue()
    while waiting or running:
        if waiting and len(running) < _MOST_SUBMITTED and finished.empty():
            job = waiting.popleft()
            if unreadable := [file for file, digest in job.files.items() if digest is None]:
                yield job, {"error": f"{unreadable[0]}: cannot be read"}
            else:
                future = client.submit(run_sent, job.options, {file: content(file) for file in job.files}, pure=False)
                running[future] = job
                future.add_done_callback(finished.put)
            continue
        try:
            future = finished.get(timeout=_POLL_SECONDS)
            outcome = future.result(timeout=_CONNECT_SECONDS)
        except queue.Empty:
            if client.status != "running":
                raise CancelledError from None
        except TimeoutError:  # Its worker died before handing over the result, and it is running again.
            future.add_done_callback(finished.put)
        except KilledWorker:
            yield running.pop(future), {"error": "the job crashed: several Dask workers died while running it"}
        else:
            yield running.pop(future), outcome


def run_sent(options: dict[str, Any], files: dict[str, bytes]) -> Line:
    """The task that a Dask worker runs. It is safe to repeat."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    if not hasattr(_thread, "supervisor"):
        _thread.supervisor = Supervisor()
    if len(files) > 1:  # The process may still hold an earlier job's modules of the same names as this one's.
        _thread.supervisor.close()
    options = {"threads": 1, "memory": default_memory() // available_cores()} | options
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as folder:
        if files:
            first = Path(next(iter(files)))
            options["class"] = renamed(options["class"], first.name)
            for file, content in files.items():
                copy = folder / Path(file).relative_to(first.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
        # Dask cannot stop a running task. It only marks it, as when the batch that sent it has ended.
        return _thread.supervisor.run(folder, options, lambda: task.state == "cancelled")
