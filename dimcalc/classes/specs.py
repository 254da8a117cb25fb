"""The text of a call, such as 'intervals(1..20)' or 'mine.py:f(12, 3)'. Arguments are literals, never evaluated."""

import ast
import re
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from dimcalc.classes.sizes import check_size
from dimcalc.errors import InputError

MAX_ROWS = 10_000
"""Of the table that the ranges of one call give."""
MAX_LENGTH = 10_000
"""Of the arguments, in characters."""

_CALL = re.compile(r"\s*(?:(?P<file>.+?\.py):)?(?P<name>[^\W\d]\w*)\s*\((?P<arguments>.*)\)\s*", re.S | re.I)
_TEXT_OR_RANGE = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?<![\w.])(-?\d{1,18}) *\.\. *(-?\d{1,18})(?![\w.])"""
)


@dataclass(frozen=True)
class Spec:
    """A call of a built-in family, or of a function in the user's `file`."""

    file: str | None
    name: str
    arguments: str

    @staticmethod
    def parse(text: str) -> "Spec | None":
        """The call that some text is, if it looks like one."""
        match = _CALL.fullmatch(text) if text.rstrip().endswith(")") else None
        return Spec(**match.groupdict()) if match else None

    def __str__(self) -> str:
        return f"{self.file + ':' if self.file else ''}{self.name}({self.arguments})"

    @property
    def data_file(self) -> str | None:
        """The file of 'stumps(iris.csv)', which needs no quotes."""
        return self.arguments.strip().strip("'\"") if (self.file, self.name) == (None, "stumps") else None

    def values(self) -> tuple[list[Any], dict[str, Any]]:
        """The arguments by position, and those by keyword."""
        if self._ranges():
            raise InputError("a range gives several classes, but here one is needed")
        try:
            call = ast.parse(f"f({self.arguments})", mode="eval").body
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
                keywords = {each.arg: ast.literal_eval(each.value) for each in call.keywords if each.arg}
                if len(keywords) == len(call.keywords):
                    return [*map(ast.literal_eval, call.args)], keywords
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            pass
        raise InputError("the arguments must be literals, such as 12, 0.5, 'text' or [1, 2]; they are never evaluated")

    def expanded(self) -> list["Spec"]:
        """A call for each way to pick a number from each range; none if there is no range."""
        if not (ranges := self._ranges()):
            return []
        check_size("rows", prod(map(len, ranges)), MAX_ROWS)
        return [self._with(list(numbers)) for numbers in product(*ranges)]

    def _ranges(self) -> list[range]:
        check_size("characters in the arguments", len(self.arguments), MAX_LENGTH)
        ends = [(int(first), int(last)) for first, last in _TEXT_OR_RANGE.findall(self.arguments) if first]
        for first, last in ends:
            if first > last:
                raise InputError(f"the range {first}..{last} is empty; write {last}..{first}")
        return [range(first, last + 1) for first, last in ends]

    def _with(self, numbers: list[int]) -> "Spec":
        arguments = _TEXT_OR_RANGE.sub(lambda match: str(numbers.pop(0)) if match[1] else match[0], self.arguments)
        return Spec(self.file, self.name, arguments)
