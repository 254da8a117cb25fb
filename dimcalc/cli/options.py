"""The options that commands share, and what they turn into."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dimcalc.classes.base import AnyClass
from dimcalc.cli.progress import Progress
from dimcalc.engines.choice import ENGINES
from dimcalc.engines.limits import parse_size
from dimcalc.errors import InputError
from dimcalc.pictures.tables import STYLES

if TYPE_CHECKING:
    from dimcalc.dimensions.driver import Options


def natural(text: str) -> int:
    """The type of an option that is a whole number, 0 or more."""
    if not text.isdecimal() or len(text) > 100:
        raise ArgumentTypeError(f"must be a whole number, 0 or more, not {text!r}")
    return int(text)


def naturals(text: str) -> int | range:
    """The type of an option that is a whole number, or a range such as 0..3 with both of its ends."""
    first, dots, last = text.partition("..")
    if not dots:
        return natural(text)
    if not (first.isdecimal() and last.isdecimal() and natural(first) <= natural(last)):
        raise ArgumentTypeError(f"a range runs upwards between whole numbers, as in 0..3, not {text!r}")
    return range(int(first), int(last) + 1)


def seconds(text: str) -> float:
    """The type of an option that is a time."""
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"must be a number of seconds, 0 or more, not {text!r}")


def add_class(parser: ArgumentParser, *, optional: bool = False) -> None:
    """CLASS, as `args.source`, and the options that say how to read it."""
    parser.add_argument(
        "source",
        metavar="CLASS",
        nargs="?" if optional else None,
        help="a file, - for standard input, a built-in family such as 'intervals(20)', or 'mine.py:f(12, 3)'",
    )
    group = parser.add_argument_group("reading the class")
    group.add_argument("--format", metavar="NAME", help="the file's format, named by its usual extension, such as csv")
    group.add_argument("--columns", metavar="LIST", help="the columns that are the points, such as 2-13,tail")
    group.add_argument("--header", action=BooleanOptionalAction, help="whether a table's first row holds names")
    group.add_argument("--transpose", action="store_true", help="the table has a point in each row")
    for spelling, about in ("--neighbourhoods", "a graph's concepts (default: closed)"), ("--neighborhoods", SUPPRESS):
        group.add_argument(
            spelling, dest="neighbourhoods", choices=("closed", "open"), type=str.lower, default="closed", help=about
        )


def add_budget(parser: ArgumentParser, *, ranges: bool = False) -> None:
    """-k, which with `ranges` may be a `range`."""
    about = "the mistakes allowed to each concept without a budget of its own (default: 0)"
    parser.add_argument("-k", type=naturals if ranges else natural, default=0, help=about + _or_range(ranges))


def add_horizon(parser: ArgumentParser, *, ranges: bool = False) -> None:
    """--horizon, which with `ranges` may be a `range`."""
    about = "the number of rounds (default: no limit)"
    parser.add_argument("--horizon", metavar="T", type=naturals if ranges else natural, help=about + _or_range(ranges))


def add_tolerance(parser: ArgumentParser) -> None:
    """--tolerance, as text, so that it can be read as an exact fraction."""
    parser.add_argument("--tolerance", metavar="E", help="stop once the bounds are this close, such as 0.01 or 1/64")


def add_dual(parser: ArgumentParser) -> None:
    """--dual."""
    parser.add_argument("--dual", action="store_true", help="swap the points and the concepts")


def add_search(parser: ArgumentParser) -> None:
    """--max-depth and --engine."""
    about = "stop on proving a dimension of at least D; for randomized, look at trees of depth at most D"
    parser.add_argument("--max-depth", metavar="D", type=natural, help=about)
    about = "the method (default: auto)"
    parser.add_argument("--engine", choices=("auto", *ENGINES), type=str.lower, default="auto", help=about)


def add_limits(parser: ArgumentParser, *, timeout: float | None = None) -> None:
    """--timeout, with this default, --threads and --memory."""
    group = parser.add_argument_group("limits")
    about = f"stop after this long (default: {'no limit' if timeout is None else format(timeout, 'g')})"
    group.add_argument("--timeout", metavar="SECONDS", type=seconds, default=timeout, help=about)
    group.add_argument("--threads", metavar="N", type=natural, help="the cores to use (default: all)")
    about = "the memory that the work may add, such as 512M or 4G (default: half of the machine's)"
    group.add_argument("--memory", metavar="SIZE", type=_size, help=about)


def add_output(parser: ArgumentParser, *, table: bool = False) -> None:
    """--json and --quiet, and for a command that prints a table, --table, which is None unless given."""
    group = parser.add_argument_group("output")
    style = group.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="print JSON")
    if table:
        style.add_argument("--table", choices=STYLES, type=str.lower, help="print a table in this style")
    group.add_argument("-q", "--quiet", action="store_true", help="print only the result, and show no progress")


def load_class(args: Namespace, source: str | None = None) -> AnyClass:
    """The class named by the options of `add_class`, or `source` read with those options."""
    from dimcalc.classes.sources import READER_OPTIONS, load

    with redirect_stdout(sys.stderr):  # What the user's own function prints is not a result.
        return load(args.source if source is None else source, **{name: getattr(args, name) for name in READER_OPTIONS})


def solver_options(args: Namespace, progress: Progress) -> "Options":
    """The keywords of a dimension's function, from those of the shared options that the command has."""
    names = ("max_depth", "engine", "timeout", "threads", "memory", "dual")
    options: Any = {name: getattr(args, name) for name in names if name in args}
    return options | {"progress": progress.bounds, "announce": progress.announce}


def check_writable(path: str | None, *inputs: str | None) -> None:
    """Refuses, before any long work, an output file that cannot be written or that is one of the command's inputs.

    An input is a path, or a CLASS argument, which may name files as in 'mine.py:f(3)' and 'stumps(iris.csv)'.
    """
    if path is None:
        return
    if path in ("", "-"):
        raise InputError(f"cannot write to {path!r}: give the name of a file")
    from dimcalc.classes.sources import files_named

    target = Path(os.path.realpath(path))
    if os.path.exists(target) and not os.path.isfile(target):
        raise InputError(f"cannot write {path}: it is not a regular file")
    if not os.path.isdir(target.parent):
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if not os.access(target.parent, os.W_OK) or (os.path.exists(target) and not os.access(target, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied")
    for source in filter(None, inputs):
        for used in files_named(source):
            if os.path.realpath(used) == str(target) or (target.exists() and used.exists() and used.samefile(target)):
                raise InputError(f"cannot write {path}: this command also uses that file; choose another name")


def _size(text: str) -> int:
    try:
        return parse_size(text)
    except InputError as error:
        raise ArgumentTypeError(str(error).removeprefix("memory ")) from None


def _or_range(ranges: bool) -> str:
    return "; a range such as 1..5 gives a table" * ranges
