"""Every way to name a class: a file, standard input, a built-in family, or a call of the user's own function."""

import os
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from dimcalc.classes.base import AnyClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.formats import FORMATS, Reading, format_of
from dimcalc.classes.names import shown
from dimcalc.classes.specs import Spec
from dimcalc.classes.text import located, read_bytes
from dimcalc.classes.user_code import load_function, parameter_names
from dimcalc.errors import InputError
from dimcalc.files import StrPath

READER_OPTIONS = ("format", "columns", "header", "transpose", "neighbourhoods")
"""The keywords of `load`."""


def load(
    source: StrPath,
    *,
    format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    neighbourhoods: str = "closed",
) -> AnyClass:
    """Reads a class from a file, "-" for standard input, a family such as "intervals(8)", or "mine.py:f(12, 3)".

    Only the last form runs code, and a `Path` is always a file. `format` is an extension's name, such as "csv". For a
    table, `columns` picks some by name or by number from 1, as in "2-13,tail"; `header` says whether the first row
    has names; and `transpose` says that the rows are points. A graph has "closed" or "open" `neighbourhoods`.

    >>> load("intervals(8)")
    <ConceptClass of 37 concepts on 8 points>
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"load takes the name of a file or a family, not {shown(source)}; as_class takes objects")
    reading = Reading(columns, header, transpose, neighbourhoods)
    if not (spec := _spec(source)):
        return _read(source, format, reading)
    if spec.data_file:
        from dimcalc.classes.formats.measurements import read_stumps

        with located(spec.data_file):
            reading.allow("stumps", "columns", "header")
            return read_stumps(read_bytes(spec.data_file), reading)
    with located(source):
        reading.allow("a family", *["neighbourhoods"] * bool(spec.file))
        arguments, keywords = spec.values()
        if not spec.file:
            return _built_in(spec.name)(*arguments, **keywords)
    made = load_function(f"{spec.file}:{spec.name}")(*arguments, **keywords)
    with located(f"what {source} returned"):
        return as_class(made, neighbourhoods=neighbourhoods)


def family(name_or_spec: str, *arguments: int) -> AnyClass:
    """A member of a built-in family.

    >>> family("small_sets", 5, 2), family("small_sets(5, 2)")
    (<ConceptClass of 16 concepts on 5 points>, <ConceptClass of 16 concepts on 5 points>)
    """
    spec = Spec.parse(name_or_spec)
    if spec and not spec.file and not arguments:
        return load(name_or_spec)
    build = _built_in(name_or_spec)
    with located(f"{name_or_spec}({', '.join(map(shown, arguments))})"):
        return build(*arguments)


def expand(source: str) -> list[tuple[dict[str, Any], str]]:
    """The classes that ranges stand for, each with its arguments by name. Without a range, just `({}, source)`.

    >>> expand("small_sets(4..5, 2)")
    [({'n': 4, 'size': 2}, 'small_sets(4, 2)'), ({'n': 5, 'size': 2}, 'small_sets(5, 2)')]
    """
    spec = _spec(source)
    with located(source):
        rows = [(row, *row.values()) for row in spec.expanded()] if spec and not spec.data_file else []
    if not spec or not rows:
        return [({}, source)]
    if spec.file:
        names = parameter_names(spec.file, spec.name)
    else:
        import inspect

        names = [*inspect.signature(_built_in(spec.name)).parameters]
    names += [f"argument {place + 1}" for place in range(len(names), len(rows[0][1]))]
    return [
        ({name: _plain(value) for name, value in [*zip(names, arguments, strict=False), *keywords.items()]}, str(row))
        for row, arguments, keywords in rows
    ]


def files_named(source: str) -> list[Path]:
    """The files that `load(source)` would read. Nothing is opened or run."""
    spec = _spec(source)
    path = (spec.file or spec.data_file) if spec else source
    return [Path(path)] if path and path != "-" else []


def _spec(source: StrPath) -> Spec | None:
    return Spec.parse(source) if isinstance(source, str) and not os.path.isfile(source) else None


def _plain(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float | str) else repr(value)


def _built_in(name: str) -> Callable[..., AnyClass]:
    from dimcalc.classes.families import FAMILIES

    if name == "stumps":
        raise InputError("stumps needs a file of measurements, as in 'stumps(iris.csv)'")
    if name not in FAMILIES:
        from difflib import get_close_matches

        guess = "".join(f" (did you mean {close}?)" for close in get_close_matches(name.lower(), FAMILIES, 1))
        raise InputError(f"there is no family named {shown(name)}{guess}; `dimcalc family` lists them")
    return FAMILIES[name]


def _read(path: StrPath, format: str | None, reading: Reading) -> AnyClass:
    with located(path):
        if isinstance(path, str) and path != "-" and not os.path.lexists(path):
            _refuse_half_a_call(path)
        data = read_bytes(path)
        if not data or data.isspace():
            raise InputError("the file is empty")
        name = format_of(path, format, data)
        module, function, options = FORMATS[name]
        reading.allow(f"the format {name}", *options)
        return getattr(import_module(f"dimcalc.classes.formats.{module}"), function)(data, reading)


def _refuse_half_a_call(text: str) -> None:
    from dimcalc.classes.families import FAMILIES, usage

    name = text.partition("(")[0].strip()
    if name in FAMILIES:
        raise InputError(f"there is no such file, and the family is written '{usage(FAMILIES[name])}', with numbers")
    if re.search(r"\.py(:\w+)?$", name):
        raise InputError("there is no such file, and a function is called as 'mine.py:f(12, 3)'")
