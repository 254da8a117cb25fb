"""The jobs that a suite asks for."""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from dimcalc.batches.inputs import classes_of, digest, files_of
from dimcalc.errors import InputError
from dimcalc.files import StrPath

MAX_JOBS = 100_000
MAX_SUITE_BYTES = 16 * 2**20

Line = dict[str, Any]
"""One line of a results file, or the part of it that a worker finds out."""

_TEXT, _WHOLE, _FLAG = ("text", (str,)), ("a whole number", (int,)), ("true or false", (bool,))
_KEYS: dict[str, tuple[str, tuple[type, ...]]] = {
    "class": _TEXT,
    "dimension": _TEXT,
    "k": _WHOLE,
    "horizon": _WHOLE,
    "dual": _FLAG,
    "format": _TEXT,
    "columns": _TEXT,
    "header": _FLAG,
    "transpose": _FLAG,
    "neighbourhoods": _TEXT,
    "max_depth": _WHOLE,
    "tolerance": ("a number", (int, float, str)),
    "engine": _TEXT,
    "timeout": ("a number of seconds", (int, float)),
    "memory": ('a size such as "512M"', (int, str)),
    "threads": _WHOLE,
}
DEFAULTS = {"k": 0, "dual": False, "transpose": False, "neighbourhoods": "closed", "engine": "auto"}


@dataclass(frozen=True)
class Job:
    """One dimension of one class."""

    options: dict[str, Any]
    """The job's keys in the suite, each with one value, less those that repeat a default."""
    files: dict[str, str | None]
    """The SHA-256 of each file that the class is read from, or None if it cannot be read."""
    pattern: str
    """The class as the suite has it, ranges included."""
    parameters: dict[str, Any]
    """This job's value of each of those ranges."""

    @property
    def key(self) -> str:
        """What a line must match for the job to count as done."""
        return identity(self.options, self.files)


def identity(*parts: object) -> str:
    """Text that is equal for equal JSON values."""
    return json.dumps(parts, sort_keys=True)


def read_suite(path: StrPath) -> list[Job]:
    """The jobs in the suite's order, each once. A fault that spoils only some jobs is left for them to report."""
    folder = Path(path).parent
    sha256 = cache(lambda file: digest(folder / file))
    jobs: dict[str, Job] = {}
    asked = 0
    for number, table in enumerate(_tables(path), 1):
        try:
            axes = _axes(table)
        except InputError as error:
            raise InputError(f"{path}, job {number}: {error}") from None
        for pattern in axes.pop("class"):
            classes = classes_of(pattern, folder)
            asked += len(classes) * math.prod(map(len, axes.values()))
            if asked > MAX_JOBS:
                raise InputError(f"{path}, job {number}: a suite may have at most {MAX_JOBS:,} jobs")
            files = {str(file): sha256(file) for file in files_of(pattern, folder)}
            for (parameters, source), *values in product(classes, *axes.values()):
                options = {key: value for key, value in zip(axes, values, strict=True) if value != DEFAULTS.get(key)}
                job = Job({"class": source, **options}, files, pattern, parameters)
                jobs.setdefault(job.key, job)
    return list(jobs.values())


def _tables(path: StrPath) -> list[dict[str, Any]]:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_SUITE_BYTES + 1)
        if len(content) > MAX_SUITE_BYTES:
            raise InputError(f"a suite may have at most {MAX_SUITE_BYTES >> 20} MiB")
        suite = tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path} is not a TOML suite: {error}") from None
    tables = suite.pop("job", [])
    if suite:
        raise InputError(f"{path}: unknown key {next(iter(suite))!r}; a suite has only [[job]] tables")
    if not (tables and isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise InputError(f"{path} has no [[job]] table")
    return tables


def _axes(table: dict[str, Any]) -> dict[str, list[Any]]:
    """The values that one table gives to each key."""
    axes: dict[str, list[Any]] = {}
    for written, given in table.items():
        key = written.replace("-", "_")
        if key not in _KEYS:
            raise InputError(f"unknown key {written!r}; choose from {', '.join(_KEYS)}")
        if key in axes:
            raise InputError(f"{key} is given twice")
        axes[key] = []
        for value in given if isinstance(given, list) else [given]:
            axes[key] += _values(key, value)
            if len(axes[key]) > MAX_JOBS:
                raise InputError(f"a suite may have at most {MAX_JOBS:,} jobs")
        if not axes[key]:
            raise InputError(f"{written} has no values")
    for key in ("class", "dimension"):
        if key not in axes:
            raise InputError(f"{key} is missing")
    return axes


def _values(key: str, value: Any) -> Iterator[Any]:
    wanted, types = _KEYS[key]
    if key in ("k", "horizon") and (ends := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", str(value))):
        yield from range(int(ends[1]), int(ends[2]) + 1)[: MAX_JOBS + 1]
    elif type(value) not in types or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"{key} must be {wanted}, not {value!r}")
    elif key == "class" and value == "-":
        raise InputError("a job cannot read standard input")
    else:
        yield int(value) if isinstance(value, float) and value.is_integer() else value
