"""Recursion of any depth. A tree can be far deeper than Python's stack."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Recursion: TypeAlias = Generator[Any, Any, T]
"""A call that makes its recursive calls as `result = yield call(...)`."""


def unwind(call: Recursion[T]) -> T:
    """Runs a recursion on an explicit stack."""
    stack: list[Recursion[Any]] = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as returned:
            stack.pop()
            result = returned.value
    return result
