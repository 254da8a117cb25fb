"""The `dimcalc` command: picks a subcommand, imports only that one, and turns each way of ending into an exit code."""

import argparse
import atexit
import gc
import io
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from dimcalc.cli.output import STOPS, Exit, exit_code, say, stop_phrase, stop_reason
from dimcalc.errors import InputError
from dimcalc.version import __version__

DIMENSIONS = {
    "littlestone": "the mistake bound of the best deterministic online learner",
    "randomized": "the expected mistake bound of the best randomized online learner",
    "vcl": "the depth of the deepest shattered VCL tree",
    "vc": "the size of the largest shattered set",
    "teaching": "the labels needed to single out the hardest concept",
    "recursive-teaching": "the same, when the easiest concepts are taught and removed first",
    "star": "the most points that can each be flipped alone",
    "threshold": "the longest staircase of points and concepts",
    "eluder": "the longest sequence of points that can each be the first surprise",
}
TOOLS = {
    "report": "every dimension, in one table",
    "experts": "the optimal mistake bounds with N experts",
    "verify": "check a witness or a proof",
    "encode": "write a question for an outside solver",
    "family": "list the built-in families, or print one",
    "batch": "run a suite of jobs, on this machine or a cluster",
    "ordinal": "estimate the ordinal dimensions and learning rate of an infinite class",
    "learn": "run an online learner on examples or against the adversary",
    "curve": "plot learning curves",
    "draw": "draw a witness",
    "explain": "show what asking each point is worth",
    "find": "search for a class that meets conditions",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None, epilog: str) -> None:
        super().__init__(
            prog, None, description, epilog, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
        )

    @property
    def options(self) -> list[str]:
        """Every spelling of every option."""
        return [*self._option_string_actions]

    def format_help(self) -> str:
        """Fits the description's prose to the terminal, and leaves its aligned lists and examples as they are."""
        width = shutil.get_terminal_size().columns - 2
        parts = (self.description or "").split("\n\n")
        self.description = "\n\n".join(part if "  " in part else textwrap.fill(part, width) for part in parts)
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    if arguments is None:
        atexit.register(gc.freeze)  # Python's last hunt for garbage would take a tenth of a quick run.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell has closed it.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name that the terminal lacks must not cost the answer.
    try:
        try:
            return int(_run(list(sys.argv[1:] if arguments is None else arguments)))
        finally:
            sys.stdout.flush()
    except InputError as error:
        say(f"error: {error}")
        return Exit.BAD_INPUT
    except STOPS as stop:
        say(stop_phrase(stop_reason(stop)))
        return exit_code(stop_reason(stop))
    except BrokenPipeError:
        _discard_output()
        return Exit.BROKEN_PIPE
    except OSError as error:
        _discard_output()
        say(f"error: {error}")
        return Exit.BAD_INPUT


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    try:
        if not arguments or arguments[0] not in DIMENSIONS | TOOLS:
            _without_command(arguments)
        name = arguments[0]
        parser = _parser(name)
        args, left_over = parser.parse_known_intermixed_args(arguments[1:])
    except SystemExit:  # This is how argparse ends after --help and --version.
        return Exit.ANSWERED
    if left_over:
        parser.error(_not_taken(name, left_over))
    return _command(name).run(args)


def _command(name: str) -> ModuleType:
    return import_module(f"dimcalc.cli.commands.{'dimension' if name in DIMENSIONS else name}")


def _parser(name: str) -> _Parser:
    command = _command(name)
    about, examples = command.help_for(name) if name in DIMENSIONS else (command.__doc__, command.EXAMPLE)
    indented = "".join(f"\n  {line.strip()}" for line in examples.strip().splitlines())
    parser = _Parser(f"dimcalc {name}", about, f"for example:{indented}")
    parser.set_defaults(command=name)
    command.add_arguments(parser)
    return parser


def _not_taken(name: str, left_over: list[str]) -> str:
    """Why a command cannot use these arguments, and what may have been meant."""
    option = next((word.partition("=")[0] for word in left_over if re.match(r"--?[a-zA-Z]", word)), None)
    if option is None:
        return f"{name} has no use for {left_over[0]!r}; put an argument that has spaces in quotes"
    if takers := [other for other in DIMENSIONS | TOOLS if option in _parser(other).options]:
        if DIMENSIONS.keys() <= {*takers}:
            takers = ["the dimensions", *(other for other in takers if other in TOOLS)]
        return f"{name} has no option {option}, which is for {', '.join(takers)}"
    return f"{name} has no option {option}{_guess(option, _parser(name).options)}"


def _guess(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f"; did you mean {close}?" for close in get_close_matches(word.lower(), choices, 1))


def _without_command(arguments: list[str]) -> NoReturn:
    """Answers --help and --version, and otherwise says what is missing."""
    sections = [
        "\n".join([heading, *(f"  {name:20}{summary}" for name, summary in group.items())])
        for heading, group in (("dimensions of a class:", DIMENSIONS), ("other commands:", TOOLS))
    ]
    parser = _Parser(
        "dimcalc",
        "\n\n".join(["An exact calculator of the dimensions of learning theory.", *sections]),
        "for example:\n  dimcalc littlestone 'intervals(20)'\n  dimcalc littlestone --help",
    )
    parser.usage = "dimcalc COMMAND [ARGUMENT ...]"
    parser.add_argument("--version", action="version", version=f"dimcalc {__version__}")
    if not arguments:
        parser.error("name a command, as in: dimcalc littlestone 'intervals(20)'")
    parser.parse_known_args(arguments[:1])
    if arguments[0].startswith("-"):
        parser.error(f"the command comes first, before {arguments[0]}")
    parser.error(f"there is no command {arguments[0]!r}{_guess(arguments[0], DIMENSIONS | TOOLS)}")


def _discard_output() -> None:
    """Keeps Python from failing again when it flushes standard output on the way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
