"""Conditions on a class, such as "vc <= 2" or "littlestone(k=1) > littlestone + 3". They are parsed, never run."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from dimcalc.classes.states import MAX_BUDGET, MAX_HORIZON
from dimcalc.dimensions import catalogue
from dimcalc.dimensions.result import Value
from dimcalc.errors import InputError, whole_number

MAX_LENGTH = 200

_Operations = dict[type, Callable[[Any, Any], Any]]
_ARITHMETIC: _Operations = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_COMPARISONS: _Operations = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}
_SPELLINGS = {
    r"recursive[-\s]teaching": "recursive_teaching",
    "≤|=<": "<=",
    "≥|=>": ">=",
    "≠": "!=",
    r"(?<![<>=!])=(?!=|[^()]*\))": "==",  # A lone "=", unless it gives an argument.
}


class Quantity(NamedTuple):
    """A dimension with its options."""

    dimension: str
    k: int = 0
    horizon: int | None = None
    dual: bool = False

    def __str__(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in self.options.items())
        return self.dimension + (f"({options})" if options else "")

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for the dimension's function."""
        return {
            name: value for name, default in self._field_defaults.items() if (value := getattr(self, name)) != default
        }

    @property
    def ignores_flips(self) -> bool:
        """Whether flipping the labels of a point leaves it unchanged."""
        return not self.dual and self.dimension != "threshold"


Values = Mapping[Quantity, Value]
_Expression = Callable[[Values], Value]


@dataclass(frozen=True)
class Condition:
    """`holds` takes a value for each of the `quantities`."""

    text: str
    quantities: tuple[Quantity, ...]
    holds: Callable[[Values], bool]


def parse(text: str) -> Condition:
    """Reads a comparison of sums and products of dimensions and numbers.

    >>> condition = parse("1 <= vc < littlestone(k=1) / 2")
    >>> [*map(str, condition.quantities)], condition.holds(dict(zip(condition.quantities, [2, 5])))
    (['vc', 'littlestone(k=1)'], True)
    """
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise InputError(f"a condition is text of at most {MAX_LENGTH} characters, such as 'vc <= 2'")
    spelled = text.strip().lower()
    for pattern, spelling in _SPELLINGS.items():
        spelled = re.sub(pattern, spelling, spelled)
    quantities: list[Quantity] = []
    try:
        try:
            tree = ast.parse(spelled, mode="eval").body
        except (SyntaxError, ValueError):
            tree = None
        if not isinstance(tree, ast.Compare) or any(type(sign) not in _COMPARISONS for sign in tree.ops):
            raise InputError("it is not a comparison; put each in quotes of its own, as in 'vc <= 2' 'teaching >= 3'")
        sides = [_expression(side, quantities) for side in (tree.left, *tree.comparators)]
        if not quantities:
            raise InputError("it names no dimension")
    except InputError as error:
        raise InputError(f"in the condition {text!r}: {error}") from None
    links = [*zip([_COMPARISONS[type(sign)] for sign in tree.ops], pairwise(sides), strict=True)]
    return Condition(
        text.strip(),
        tuple(dict.fromkeys(quantities)),
        lambda values: all(compare(left(values), right(values)) for compare, (left, right) in links),
    )


def _expression(node: ast.expr, quantities: list[Quantity]) -> _Expression:
    match node:
        case ast.Constant(value) if type(value) in (int, float) and value != float("inf"):
            number = Fraction(str(value))
            return lambda values: number
        case ast.UnaryOp(ast.USub(), operand):
            inner = _expression(operand, quantities)
            return lambda values: -inner(values)
        case ast.BinOp(first, ast.Div(), ast.Constant(value) as second) if value:
            left, right = _expression(first, quantities), _expression(second, quantities)
            return lambda values: Fraction(left(values), right(values))
        case ast.BinOp(first, sign, second) if type(sign) in _ARITHMETIC:
            left, right = _expression(first, quantities), _expression(second, quantities)
            return lambda values: _ARITHMETIC[type(sign)](left(values), right(values))
        case ast.Name(name):
            quantities.append(_quantity(name, []))
        case ast.Call(ast.Name(name), [], keywords):
            quantities.append(_quantity(name, keywords))
        case _:
            raise InputError(
                f"cannot read {ast.unparse(node)}; use numbers, dimensions such as littlestone(k=1), +, -, * "
                "and division by a number other than 0"
            )
    return operator.itemgetter(quantities[-1])


def _quantity(name: str, keywords: list[ast.keyword]) -> Quantity:
    kind = catalogue.definition(name.replace("_", "-"))
    allowed = ["k"] * kind.takes_budgets + ["horizon"] * (kind.name == "randomized") + ["dual"]
    options: dict[str, Any] = {}
    for keyword in keywords:
        written = ast.unparse(keyword.value)
        if keyword.arg not in allowed or keyword.arg in options:
            raise InputError(f"{kind.name} takes {', '.join(allowed)}, once each, and not {ast.unparse(keyword)}")
        if keyword.arg != "dual":
            most = MAX_BUDGET if keyword.arg == "k" else MAX_HORIZON
            options[keyword.arg] = whole_number(
                keyword.arg, int(written) if written.isdecimal() else written, most=most
            )
        elif written in ("true", "false", "1", "0"):
            options["dual"] = written in ("true", "1")
        else:
            raise InputError(f"dual must be true or false, not {written}")
    if options.get("dual") and options.get("k"):
        raise InputError("the dual is not defined for a class with budgets")
    return Quantity(kind.name, **options)
