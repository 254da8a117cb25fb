"""Reading and writing the values of a certificate, none of which is trusted."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from reprlib import repr as brief
from typing import Any, TypeVar

from dimcalc.classes.base import AnyClass
from dimcalc.errors import InputError, Rejected

T = TypeVar("T")

_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object", bool: "true or false"}


def field(holder: Any, key: str, kind: type[T], place: str) -> T:
    """The value under a key, which must be there and be of this kind."""
    if not isinstance(holder, Mapping) or type(holder.get(key)) is not kind:
        raise Rejected(f'{place} needs "{key}", as {_KINDS[kind]}')
    return holder[key]


def number(value: Any, place: str, least: int = 0, most: float = float("inf")) -> int:
    """A whole number in a range."""
    if type(value) is not int or not least <= value <= most:
        span = f"at least {least}" if most == float("inf") else f"from {least} to {most}"
        raise Rejected(f"{place} must be a whole number {span}, not {brief(value)}")
    return value


def fraction(value: Any, place: str) -> Fraction:
    """A fraction written as text, such as "47/16"."""
    if not isinstance(value, str) or not re.fullmatch(r"-?[0-9]{1,100000}(/[1-9][0-9]{0,99999})?", value):
        raise Rejected(f'{place} must be a fraction in quotes, such as "47/16", not {brief(value)}')
    return Fraction(*(int(Decimal(part)) for part in value.split("/")))


def exact(value: int | Fraction) -> str:
    """The text that `fraction` reads. Unlike `str` and `int`, Decimal converts integers of any length."""
    return f"{Decimal(value.numerator)}" + f"/{Decimal(value.denominator)}" * (value.denominator > 1)


def point(concept_class: AnyClass, name: Any, place: str) -> int:
    """The point with a name."""
    if not isinstance(name, str):
        raise Rejected(f"{place}: a point's name must be text, not {brief(name)}")
    try:
        return concept_class.point_index(name)
    except InputError as error:
        raise Rejected(f"{place}: {error}") from None
