"""The classes and files that a suite's text stands for. Its paths are relative to the suite's folder."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from dimcalc.classes.sources import expand, files_named
from dimcalc.classes.specs import Spec
from dimcalc.errors import InputError


def script_of(source: str) -> str | None:
    """The Python file of 'mine.py:f(12)'."""
    return spec.file if (spec := Spec.parse(source)) else None


def renamed(source: str, file: str) -> str:
    """The same class, read from a copy of its file."""
    if not (spec := Spec.parse(source)):
        return file
    return str(replace(spec, file=file) if spec.file else replace(spec, arguments=file))


def classes_of(pattern: str, folder: Path) -> list[tuple[dict[str, Any], str]]:
    """Each class that the ranges stand for, with its arguments by name."""
    if not (spec := Spec.parse(pattern)) or spec.data_file:
        return [({}, pattern)]
    try:
        found = expand(renamed(pattern, str(folder / spec.file)) if spec.file else pattern)
        return [(names, str(one)) for (names, _), one in zip(found, spec.expanded(), strict=False)] or [({}, pattern)]
    except InputError:
        return [({}, pattern)]  # Loading it will fail too, and give this job its error.


def files_of(source: str, folder: Path) -> list[Path]:
    """The file that a class is read from, if any, and then the modules beside it that it imports. None is run."""
    files = files_named(source)
    if script := script_of(source):
        home = (folder / script).parent
        finder = ModuleFinder([str(home)])
        with suppress(Exception):  # Whatever is wrong with the code, the job will report it.
            finder.run_script(str(folder / script))
        found = (getattr(module, "__file__", None) for module in finder.modules.values())
        files += sorted({files[0].parent / os.path.relpath(file, home) for file in found if file} - {files[0]})
    return files


def digest(path: Path) -> str | None:
    """The SHA-256 of a file, or None if it cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None
