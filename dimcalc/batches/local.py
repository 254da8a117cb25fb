"""Runs jobs on this machine's cores."""

import queue
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from dimcalc.batches.jobs import Job, Line
from dimcalc.batches.supervisor import Supervisor
from dimcalc.engines.limits import available_cores, default_memory


def run_locally(jobs: Sequence[Job], folder: Path, workers: int | None) -> Generator[tuple[Job, Line]]:
    """Each job with its outcome, as they finish. Jobs without limits of their own share the cores and memory."""
    workers = min(workers or available_cores(), len(jobs))
    shares = {"threads": max(1, available_cores() // workers), "memory": default_memory() // workers}
    supervisors = [Supervisor() for _ in range(workers)]
    idle: queue.SimpleQueue[Supervisor] = queue.SimpleQueue()
    for supervisor in supervisors:
        idle.put(supervisor)
    ended = threading.Event()

    def run(job: Job) -> tuple[Job, Line]:
        supervisor = idle.get()
        try:
            return job, supervisor.run(str(folder), shares | job.options, ended.is_set)
        finally:
            idle.put(supervisor)

    pool = ThreadPoolExecutor(workers)
    try:
        for future in as_completed([pool.submit(run, job) for job in jobs]):
            yield future.result()
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)
        for supervisor in supervisors:
            supervisor.close()
