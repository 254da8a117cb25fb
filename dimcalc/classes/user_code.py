"""Running a function from the user's own Python file. This is the only place where input is executed."""

import ast
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from types import ModuleType
from typing import Any

from dimcalc.classes.text import located, read_bytes
from dimcalc.errors import InputError


def load_function(reference: str) -> Callable[..., Any]:
    """The function that "file.py:function" names. The file is run once; what it or the function raises is bad input.

    The file may import the modules beside it.
    """
    path, _, name = reference.rpartition(":")
    if not path.lower().endswith(".py"):
        raise InputError(f"{reference!r} does not name a function; write it as file.py:function")
    source = _source(path)
    module = ModuleType(f"_dimcalc_user_{abs(hash(os.path.abspath(path)))}")
    module.__file__ = os.path.abspath(path)
    # Dataclasses look their module up by its name.
    sys.modules[module.__name__] = module
    if (folder := os.path.dirname(module.__file__)) not in sys.path:
        sys.path.append(folder)
    with _blamed(path):
        exec(compile(source, path, "exec"), vars(module))
    if not callable(function := getattr(module, name, None)):
        raise InputError(f"{path} has no function named {name!r}")

    @wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        with _blamed(path):
            made = function(*arguments, **keywords)
            return list(made) if isinstance(made, Iterator) else made

    return guarded


def parameter_names(path: str, function: str) -> list[str]:
    """The positional parameters of a function that a file defines with `def`, found without running the file."""
    source = _source(path)
    with _blamed(path):
        statements = ast.parse(source, path).body
    found = [each.args for each in statements if isinstance(each, ast.FunctionDef) and each.name == function]
    return [parameter.arg for parameter in found[-1].posonlyargs + found[-1].args] if found else []


def _source(path: str) -> bytes:
    with located(path):
        return read_bytes(path)


@contextmanager
def _blamed(path: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        cause = str(error)
        if isinstance(error, SyntaxError) and error.filename == path:
            lines, cause = [error.lineno], error.msg
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {cause}") from error
