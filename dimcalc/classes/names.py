"""The names of points and concepts. Numbered ones become text only when asked for."""

from collections import Counter
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcalc.errors import InputError


class Names:
    """Distinct names: each is `prefix` followed by one of `values`."""

    def __init__(self, values: range | list[str] | NDArray[np.integer[Any]], prefix: str = "") -> None:
        self._values, self._prefix = values, prefix

    @staticmethod
    def in_order(mentions: Iterable[str]) -> "Names":
        """The distinct names among these: whole numbers by size, then the others by their text."""
        return Names(sorted({*mentions}, key=lambda name: (len(name) if name.isdecimal() else inf, name)))

    @staticmethod
    def of_numbers(mentions: NDArray[np.int64]) -> tuple["Names", NDArray[np.integer[Any]]]:
        """The distinct numbers among these, by size, and the place among them of each mention."""
        if not mentions.size or mentions.min() < 0 or mentions.max() > 8 * mentions.size:
            numbers, places = np.unique(mentions, return_inverse=True)
            return Names(numbers), places
        occurs = np.bincount(mentions.ravel()) > 0
        return Names(np.flatnonzero(occurs)), (occurs.cumsum() - 1)[mentions]

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, place: int) -> str:
        return f"{self._prefix}{self._values[place]}"

    @cached_property
    def all(self) -> list[str]:
        """Every name, in order."""
        values = self._values.tolist() if isinstance(self._values, np.ndarray) else self._values
        return [f"{self._prefix}{value}" for value in values]

    @cached_property
    def places(self) -> dict[str, int]:
        """The place of each name."""
        return dict(zip(self.all, range(len(self)), strict=True))

    def index(self, name: str, kind: str) -> int:
        """The place of a name, which belongs to a `kind`: "point" or "concept"."""
        if not isinstance(name, str) or name not in self.places:
            known = ", ".join(self[place] for place in range(min(len(self), 5))) + ", …" * (len(self) > 5)
            raise InputError(f"the class has no {kind} named {shown(name)}; it has {known or 'none'}")
        return self.places[name]

    def find(self, names: list[str]) -> NDArray[np.int32]:
        """The places of names that are known to be here."""
        return np.fromiter(map(self.places.__getitem__, names), np.int32, len(names))

    def take(self, places: NDArray[np.intp]) -> "Names":
        """The names at some distinct places."""
        if isinstance(self._values, list):
            return Names([self._values[place] for place in places.tolist()], self._prefix)
        if isinstance(self._values, range):
            return Names(self._values.start + self._values.step * places, self._prefix)
        return Names(self._values[places], self._prefix)


def point_names(given: Iterable[Any] | Names) -> Names:
    """Checks the names that a user gave to points."""
    if isinstance(given, Names):
        return given
    names = _texts(given, "point")
    if len(set(names)) < len(names):
        name = next(name for name, count in Counter(names).items() if count > 1)
        first = names.index(name)
        raise InputError(
            f"the point name {shown(name)} is repeated: points {first + 1} and {names.index(name, first + 1) + 1}"
        )
    return Names(names)


def concept_names(given: Iterable[Any] | Names) -> Names:
    """Checks the names that a user gave to concepts. Real tables repeat them, so a second "frog" is "frog (2)"."""
    if isinstance(given, Names):
        return given
    names = _texts(given, "concept")
    if len(taken := set(names)) < len(names):
        seen: Counter[str] = Counter()
        for place, name in enumerate(names):
            seen[name] += 1
            if seen[name] > 1:
                while f"{name} ({seen[name]})" in taken:
                    seen[name] += 1
                names[place] = f"{name} ({seen[name]})"
    return Names(names)


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 50 else f"{text[:49]}…"


def _texts(given: Iterable[Any], kind: str) -> list[str]:
    if isinstance(given, str | Mapping | AbstractSet) or not isinstance(given, Iterable):
        raise InputError(f"the {kind}s must be a list of names, not {shown(given)}")
    return [*map(str, given)]
