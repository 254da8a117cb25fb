"""Runs the jobs of a suite that its results file does not have yet."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from dimcalc.batches.jobs import Job, Line, read_suite
from dimcalc.batches.local import run_locally
from dimcalc.batches.results import Results, open_results, replaced_path
from dimcalc.engines.limits import MAX_THREADS
from dimcalc.errors import InputError, whole_number
from dimcalc.files import StrPath
from dimcalc.version import __version__


@dataclass(frozen=True)
class Batch:
    """A results file in which every job of a suite has its line."""

    jobs: list[Job]
    lines: list[Line]
    """The line of each job, in the suite's order."""
    skipped: int
    """How many of those were there already."""
    other_lines: list[Line]
    """The answers in the file to questions that the suite does not ask."""


def batch(
    suite: StrPath,
    output: StrPath,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    announce: Callable[[str], None] | None = None,
) -> Batch:
    """Runs the jobs of a TOML suite, and appends a JSON line for each to `output`, skipping those that it has.

    They run on the Dask cluster at `scheduler`, or else here, `workers` at a time (one for each core unless given).
    `progress` is called with the jobs done and their total, and `announce` with anything that the user should know.
    """
    if workers is not None and scheduler is not None:
        raise InputError("workers counts local processes; on a cluster, the Dask workers decide how many jobs run")
    workers = None if workers is None else whole_number("workers", workers, 1, MAX_THREADS)
    progress, announce = progress or (lambda done, total: None), announce or (lambda message: None)
    jobs, folder = read_suite(suite), Path(suite).absolute().parent
    with open_results(output, jobs) as results:
        for remark in _remarks(results, output):
            announce(remark)
        due = [job for job in jobs if job.key not in results.lines]
        skipped = len(jobs) - len(due)
        progress(skipped, len(jobs))
        if due:
            if scheduler is None:
                outcomes = run_locally(due, folder, workers)
            else:
                from dimcalc.batches.cluster import run_on_cluster

                outcomes = run_on_cluster(due, folder, scheduler, announce)
            with closing(outcomes):
                for done, (job, outcome) in enumerate(outcomes, skipped + 1):
                    results.append(job, outcome)
                    progress(done, len(jobs))
    others = dict(results.lines)
    return Batch(jobs, [others.pop(job.key) for job in jobs], skipped, list(others.values()))


def _remarks(results: Results, output: StrPath) -> list[str]:
    versions = Counter(str(line.get("version")) for line in results.lines.values())
    remarks = [
        f"{output} has lines from version {version} ({count}), and this is {__version__}; delete any to run them again"
        for version, count in versions.items()
        if version != __version__
    ]
    if results.replaced:
        remarks.append(
            f"moved lines that were out of date or cut short ({results.replaced}) to {replaced_path(output)}"
        )
    return remarks
