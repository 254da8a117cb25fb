"""Runs jobs on a Dask cluster, whose workers are sent the files that they need."""

import queue
import tempfile
import threading
from collections.abc import Callable, Generator, Sequence
from functools import cache
from itertools import islice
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
    finished: queue.SimpleQueue[Future[Line]] = queue.SimpleQueue()
    running: dict[Future[Line], Job] = {}
    waiting = iter(jobs)

    @cache
    def content(file: str) -> "Future[bytes]":
        # The scheduler keeps a task's arguments, whereas scattered data would be lost with the worker that held it.
        return client.submit(bytes, (folder / file).read_bytes(), pure=False)

    try:
        if not client.nthreads():
            announce(f"the scheduler has no workers yet; start one with: dask worker {address}")
        while True:
            for job in islice(waiting, _MOST_SUBMITTED - len(running)):
                if unreadable := [file for file, digest in job.files.items() if digest is None]:
                    yield job, {"error": f"cannot read {unreadable[0]}: it is not a readable file"}
                    continue
                future = client.submit(run_sent, job.options, {file: content(file) for file in job.files}, pure=False)
                running[future] = job
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if client.status == "running":
                    continue
                raise ConnectionError("the scheduler has gone") from None
            try:
                yield running.pop(future), future.result(timeout=_CONNECT_SECONDS)
            except KilledWorker:
                yield job, {"error": "the job crashed: several Dask workers died while running it"}
    except Exception as error:
        raise InputError(f"the cluster at {address} failed ({error}); a rerun picks up from here") from None
    finally:
        client.close(timeout=_CONNECT_SECONDS)


def run_sent(options: dict[str, Any], files: dict[str, bytes]) -> Line:
    """The task that a Dask worker runs. It is safe to repeat."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    if not hasattr(_thread, "supervisor"):
        _thread.supervisor = Supervisor()
    options = {"threads": 1, "memory": default_memory() // available_cores()} | options
    with tempfile.TemporaryDirectory(prefix="dimcalc-") as folder:
        if files:
            first = Path(next(iter(files)))
            options["class"] = renamed(options["class"], first.name)
            for file, content in files.items():
                copy = folder / Path(file).relative_to(first.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
        # Dask cannot stop a running task. It only marks it, as when the batch that sent it has ended.
        return _thread.supervisor.run(folder, options, lambda: task.state == "cancelled")
