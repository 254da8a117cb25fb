"""The results file: JSON lines that one batch at a time appends to, and that a rerun picks up."""

import fcntl
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dimcalc.batches.jobs import Job, Line, identity
from dimcalc.errors import InputError
from dimcalc.files import StrPath, write_atomically
from dimcalc.version import __version__

FORMAT = 1

_OPENING = b'{"format": 1, "class": '
# These options say how hard to try. The others say what is asked.
_EFFORT = ("max_depth", "tolerance", "engine", "timeout", "memory", "threads")


class Results:
    """The lines of a results file that is locked, by the key of their jobs."""

    def __init__(self, path: StrPath, file: BinaryIO, lines: dict[str, Line], replaced: int) -> None:
        self._path, self._file = path, file
        self.lines = lines
        self.replaced = replaced
        """How many lines were out of date, and were moved to `replaced_path`."""

    def append(self, job: Job, outcome: Line) -> None:
        """Records a job. A kill can cut this line short, but cannot touch the ones before."""
        line = {"format": FORMAT, "class": job.options["class"], "dimension": job.options["dimension"], **outcome}
        line |= {"version": outcome.get("version", __version__), "job": job.options, "files": job.files}
        with _writing(self._path):
            self._file.write(json.dumps(line).encode() + b"\n")
            self._file.flush()
        self.lines[job.key] = line


def replaced_path(path: StrPath) -> Path:
    """Where lines go when they are taken out of the results."""
    return Path(f"{os.fspath(path)}.replaced")


@contextmanager
def open_results(path: StrPath, jobs: Sequence[Job]) -> Iterator[Results]:
    """Locks the file, and takes out the lines that are cut short or that these jobs replace."""
    replaced = 0
    while True:
        with _locked(path) as file:
            texts = list(_read(file, path))
            current = _current(texts, jobs)
            kept = {place for place, _ in current.values()}
            if len(kept) == len(texts) and all(text.endswith(b"\n") for text, _ in texts):
                yield Results(path, file, {key: line for key, (_, line) in current.items()}, replaced)
                return
            ended = [text.removesuffix(b"\n") + b"\n" for text, _ in texts]
            if len(kept) < len(texts):
                with _writing(replaced_path(path)), replaced_path(path).open("ab") as old:
                    old.writelines(text for place, text in enumerate(ended) if place not in kept)
            replaced += len(texts) - len(kept)
            # This makes a new file, which the next round locks.
            write_atomically(path, b"".join(ended[place] for place in sorted(kept)))


def _current(texts: Sequence[tuple[bytes, Line | None]], jobs: Sequence[Job]) -> dict[str, tuple[int, Line]]:
    """The lines to keep, with their places: one for each job, and the answers to questions that no job asks."""
    keys = {job.key for job in jobs}
    questions = {_question(job.options) for job in jobs}
    current: dict[str, tuple[int, Line]] = {}
    for place, (_, line) in enumerate(texts):
        if line is not None:
            key = identity(line["job"], line["files"])
            if key in keys or not ("error" in line or _question(line["job"]) in questions):
                current.setdefault(key, (place, line))
    return current


def _question(options: Line) -> str:
    return identity({key: value for key, value in options.items() if key not in _EFFORT})


def _read(file: BinaryIO, path: StrPath) -> Iterator[tuple[bytes, Line | None]]:
    """Each line's text and object. Only the last may have been cut short, and then it has no object."""
    file.seek(0)
    recognised = False
    for number, text in enumerate(file, 1):
        if text.isspace():
            continue
        try:
            line = json.loads(text)
        except (ValueError, RecursionError):
            line = None
        if isinstance(line, dict) and "job" in line and type(line.get("format")) is int and line["format"] > FORMAT:
            raise InputError(f"{path}, line {number}: written in format {line['format']}, by a later dimcalc")
        if _is_result(line):
            recognised = True
            yield text, line
        elif line is None and not text.endswith(b"\n") and (recognised or _OPENING.startswith(text[: len(_OPENING)])):
            yield text, None
        elif recognised:
            raise InputError(f"{path}, line {number}: this is not a result; delete the line, and its job runs again")
        else:
            raise InputError(f"{path} does not hold the results of a batch, and is left alone; choose another name")


def _is_result(line: object) -> bool:
    return (
        isinstance(line, dict)
        and line.get("format") == FORMAT
        and all(isinstance(line.get(key), dict) for key in ("job", "files"))
        and ("error" in line or line.get("stopped", "") in (None, "max-depth", "tolerance", "timeout", "memory"))
        and all(re.fullmatch(r"None|-?\d+(/[1-9]\d*)?", str(line.get(side))) for side in ("lower", "upper"))
    )


@contextmanager
def _locked(path: StrPath) -> Iterator[BinaryIO]:
    """The system drops the lock with the process, so a killed batch leaves none behind."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"cannot write {path}: it is not a regular file")
    with _writing(path):
        file = open(path, "a+b")  # noqa: SIM115
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            ours = os.path.samestat(os.fstat(file.fileno()), os.stat(path))  # Another may just have replaced it.
        except BlockingIOError:
            ours = False
        if not ours:
            raise InputError(f"another batch is writing to {path}; wait for it, or choose another name")
        yield file


@contextmanager
def _writing(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
