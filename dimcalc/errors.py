"""The ways in which a call ends without an answer."""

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
