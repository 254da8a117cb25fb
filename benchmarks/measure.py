"""What the benchmarks share: timing a command, and writing out a disguised class."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from baseline.families import disguise

import dimcalc
from dimcalc.batches.jobs import Job, read_suite

HERE = Path(__file__).parent
DIMCALC = [sys.executable, "-m", "dimcalc"]

# A child's peak memory starts from its parent's, so a small process in between starts the command and reports.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, usage.ru_maxrss)
"""


@dataclass
class Run:
    output: str
    seconds: float
    megabytes: float

    @property
    def json(self) -> dict:
        return json.loads(self.output)


def run(*command: object, stdin: Path | None = None) -> Run:
    """Runs a command, which may run out of time (exit code 3) but must not fail."""
    with open(stdin or os.devnull) as source:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        output, _, report = subprocess.check_output(launch, stdin=source, text=True).rstrip().rpartition("\n")
    code, seconds, peak = report.split()
    if code not in ("0", "3"):
        sys.exit(f"{' '.join(map(str, command))} ended with code {code}")
    return Run(output, float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def timed(function, *arguments, **options) -> float:
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def scratch() -> tempfile.TemporaryDirectory:
    """A folder for files, once the kernels are compiled, so that no timing includes that."""
    run(*DIMCALC, "littlestone", "intervals(40)", "--engine", "search")
    return tempfile.TemporaryDirectory()


def jobs_of(suite: str) -> list[Job]:
    """The jobs of a suite in this folder, less those whose data is not at hand."""
    jobs = read_suite(HERE / f"{suite}.toml")
    for job in jobs:
        if None in job.files.values():
            print(f"skipping {job.options['class']}, which is missing", file=sys.stderr)
    return [job for job in jobs if None not in job.files.values()]


def name_of(job: Job) -> str:
    return Path(job.options["class"]).name + (f", k = {job.options['k']}" if "k" in job.options else "")


def write_disguised(job: Job, folder: Path) -> tuple[Path, Path]:
    """The job's class as a plain table with nothing to recognise it by: as JSON, and as the yardsticks read it."""
    source = job.options["class"]
    concept_class = dimcalc.load(HERE / source if job.files else source, format=job.options.get("format"))
    rows = disguise([(row.view("u1") + ord("0")).tobytes().decode() for row in concept_class.matrix()])
    (folder / "class.json").write_text(json.dumps({"concepts": rows}))
    (folder / "class.txt").write_text("\n".join([f"{len(rows)} {len(rows[0])}", *rows]))
    return folder / "class.json", folder / "class.txt"


def command_for(job: Job, source: Path) -> list[object]:
    flags = [f"--{key}={job.options[key]}" for key in ("engine", "timeout", "memory") if key in job.options]
    budget = ["-k", job.options["k"]] if "k" in job.options else []
    return [*DIMCALC, job.options["dimension"], source, "--json", *budget, *flags]
