"""How every command words its results, and its exit codes."""

import json
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from dimcalc.errors import Stopped

if TYPE_CHECKING:
    from dimcalc.classes.base import AnyClass
    from dimcalc.dimensions.result import Result

STOPS = (Stopped, MemoryError, KeyboardInterrupt)
"""The exceptions that end a run early through no fault of its input."""

_PLACES = 6
_LONGEST_COUNT = 10**15
_PHRASES = {
    "max-depth": "stopped at --max-depth",
    "tolerance": "stopped at the tolerance",
    "timeout": "out of time",
    "memory": "out of memory",
    "interrupt": "interrupted",
}


class Exit(IntEnum):
    """The exit codes."""

    ANSWERED = 0
    FAILED = 1
    BAD_INPUT = 2
    OUT_OF_RESOURCES = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def exit_code(*stops: str | None) -> Exit:
    """The exit code of a command whose results have these values of `stopped`."""
    if "interrupt" in stops:
        return Exit.INTERRUPTED
    return Exit.OUT_OF_RESOURCES if "timeout" in stops or "memory" in stops else Exit.ANSWERED


def say(message: str) -> None:
    """Prints a message, which is not a result, to standard error."""
    print(f"dimcalc: {message}", file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    """Prints one line of JSON."""
    print(json.dumps(document), flush=True)


def stop_reason(stop: BaseException) -> str:
    """The value of `stopped` for one of `STOPS`."""
    return stop.reason if isinstance(stop, Stopped) else "memory" if isinstance(stop, MemoryError) else "interrupt"


def stop_phrase(stopped: str) -> str:
    """Why a run stopped, such as "out of time"."""
    return _PHRASES[stopped]


def counted(count: int, noun: str) -> str:
    """A count and its noun.

    >>> counted(1, "point"), counted(8257, "concept"), counted(2**64, "point")
    ('1 point', '8,257 concepts', '2^64 points')
    """
    power = count > _LONGEST_COUNT and count.bit_count() == 1
    return f"{f'2^{count.bit_length() - 1}' if power else format(Decimal(count), ',')} {noun}{'s' * (count != 1)}"


def decimal_text(value: Fraction | int) -> str:
    """A number in decimals. It is cut off rather than rounded, so that 1 - 2^-100 never reads as 1.

    >>> decimal_text(Fraction(47, 16)), decimal_text(1 - Fraction(1, 2**100))
    ('2.9375', '0.999999...')
    """
    scaled, rest = divmod(abs(value) * 10**_PLACES, 1)
    digits = f"{'-' * (value < 0)}{scaled // 10**_PLACES}.{scaled % 10**_PLACES:0{_PLACES}}"
    return f"{digits}..." if rest else digits.rstrip("0").removesuffix(".")


def fraction_text(value: Fraction | int) -> str:
    """A number, exactly. A long fraction is written with a power of two where that is shorter.

    >>> fraction_text(Fraction(47, 16)), fraction_text(1 - Fraction(1, 2**100))
    ('47/16', '1 - 2^-100')
    """
    top, bottom = value.numerator, value.denominator
    # Unlike `str`, Decimal writes integers of any length.
    if bottom <= _LONGEST_COUNT or bottom.bit_count() > 1:
        return f"{Decimal(top)}" if bottom == 1 else f"{Decimal(top)}/{Decimal(bottom)}"
    power, nearest = bottom.bit_length() - 1, round(value)
    if nearest and abs(top - nearest * bottom) == 1:
        return f"{nearest} {'-' if value < nearest else '+'} 2^-{power}"
    return f"{Decimal(top)}/2^{power}"


def value_text(value: Fraction | int) -> str:
    """A number, with its decimals beside it if it is a fraction.

    >>> value_text(12), value_text(Fraction(47, 16))
    ('12', '47/16 (2.9375)')
    """
    return fraction_text(value) + ("" if value.denominator == 1 else f" ({decimal_text(value)})")


def bounds_text(lower: Fraction | int, upper: Fraction | int) -> str:
    """The value if the bounds meet, and otherwise both of them.

    >>> bounds_text(3, 3), bounds_text(5, 13)
    ('3', 'at least 5 and at most 13')
    """
    return value_text(lower) if lower == upper else f"at least {value_text(lower)} and at most {value_text(upper)}"


def answer_text(result: "Result") -> str:
    """A result's value, or its bounds and why they did not meet."""
    return bounds_text(result.lower, result.upper) + (f" ({stop_phrase(result.stopped)})" if result.stopped else "")


def meaning_text(meaning: str, result: "Result") -> str:
    """The sentence on what a dimension means, with the result's value or bounds, its horizon and its budgets."""
    if result.exact and result.lower == 1:
        meaning = re.sub(r"(\{value\} \w+)s\b", r"\1", meaning)
    sentence = meaning.format(value=" to ".join(map(decimal_text, sorted({result.lower, result.upper}))))
    terms = [] if result.horizon is None else [f"over {counted(result.horizon, 'round')}"]
    if result.concept_class.budgets is not None and result.concept_class.state(result.k).any():
        terms.append("if some concept keeps within its budget")
    elif result.k:
        terms.append(f"if some concept makes at most {counted(result.k, 'mistake')}")
    return f"{', '.join(terms).capitalize()}, {sentence[0].lower()}{sentence[1:]}" if terms else sentence


def size_text(concept_class: "AnyClass") -> str:
    """The number of concepts, points and repeats."""
    count, repeats = concept_class.n_concepts, concept_class.repeats
    concepts = "the models of a formula" if count is None else counted(count, "concept")
    dropped = f", after dropping {counted(repeats, 'repeat')}" if repeats else ""
    return f"{concepts} on {counted(concept_class.n_points, 'point')}{dropped}"


def class_text(concept_class: "AnyClass") -> str:
    """What was read: its size, and a line for each of the reader's notes."""
    return "\n".join([f"Class: {size_text(concept_class)}", *note_lines(concept_class.notes)])


def note_lines(notes: Iterable[str]) -> list[str]:
    """A line for each different note."""
    return [f"Note: {note}" for note in dict.fromkeys(notes)]
