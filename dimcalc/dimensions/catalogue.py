"""The dimensions by name, each imported only when it is asked for."""

from collections.abc import Callable
from importlib import import_module

from dimcalc.dimensions.dimension import Dimension
from dimcalc.dimensions.result import Result
from dimcalc.errors import InputError

NAMES = ("littlestone", "randomized", "vcl", "vc", "teaching", "recursive-teaching", "star", "threshold", "eluder")


def definition(name: str) -> type[Dimension]:
    """The definition of a dimension, such as `RecursiveTeaching` for "recursive-teaching"."""
    return _member(name, name.title().replace("-", ""))  # type: ignore[return-value]


def function(name: str) -> Callable[..., Result]:
    """The public function of a dimension."""
    return _member(name, name.replace("-", "_"))  # type: ignore[return-value]


def _member(name: str, member: str) -> object:
    if name not in NAMES:
        raise InputError(f"there is no dimension {name!r}; choose {', '.join(NAMES)}")
    return getattr(import_module(f"dimcalc.dimensions.{name.replace('-', '_')}"), member)
