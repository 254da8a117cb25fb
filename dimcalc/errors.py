"""The ways in which a call ends without an answer, and the commonest check of an option."""

import math
from numbers import Integral
from typing import Literal


class InputError(ValueError):
    """Bad input or usage. The message names the place and the cause."""


class Rejected(Exception):
    """A witness or proof does not prove its claim. The message names the first step that fails."""


class Stopped(Exception):
    """A limit was reached before the question was decided. Being an exception, it can never be read as "no"."""

    def __init__(self, reason: Literal["timeout", "memory"]) -> None:
        super().__init__(reason)
        self.reason = reason


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    """Checks an option that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)
