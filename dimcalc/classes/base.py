"""What every kind of class offers, whether or not its concepts are listed."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.states import State
from dimcalc.errors import InputError

if TYPE_CHECKING:
    from dimcalc.classes.concept_class import ConceptClass


class AnyClass(ABC):
    """A set of 0/1 labellings of the points 0 … n_points - 1. Instances never change."""

    n_points: int
    repeats: int = 0
    """How many concepts of the input repeated an earlier one."""
    notes: tuple[str, ...] = ()
    """What every answer should say about how the input was read."""
    budgets: NDArray[np.int16] | None = None
    """The budget that the input gave each concept, with -1 where it gave none; None if it gave none at all."""

    @property
    @abstractmethod
    def n_concepts(self) -> int | None:
        """The number of distinct concepts, or None if they have not been counted."""

    @property
    @abstractmethod
    def sha256(self) -> str:
        """A digest by which a result can cite the class."""

    @abstractmethod
    def point_name(self, point: int) -> str:
        """The user's name for a point."""

    @abstractmethod
    def point_index(self, name: str) -> int:
        """The point with this name. Raises InputError if there is none."""

    @abstractmethod
    def state(self, k: int = 0) -> State:
        """The state before any label, in which concepts without a budget of their own have budget `k`."""

    @abstractmethod
    def listed(self) -> "ConceptClass":
        """The same class as a table. Raises InputError if that would be too large."""

    def has_budgets(self, k: int = 0) -> bool:
        """Whether `k` or the class itself allows a mistake."""
        return k > 0 or (self.budgets is not None and bool((self.budgets > 0).any()))

    def refuse_budgets(self, what: str, k: int = 0) -> None:
        """Raises InputError if it does, naming what has no meaning then."""
        if self.has_budgets(k):
            raise InputError(f"{what} is not defined for a class with budgets")


class IndexedClass(AnyClass):
    """A class whose concepts are numbered, so that a state can follow each of them."""

    @property
    @abstractmethod
    def n_concepts(self) -> int:
        """The number of distinct concepts."""

    @abstractmethod
    def concept_name(self, concept: int) -> str:
        """The user's name for a concept."""

    @abstractmethod
    def column(self, point: int) -> NDArray[np.bool_]:
        """The label that each concept gives to a point."""

    def after(self, state: State, point: int, label: int) -> State:
        """W[x→y]: each concept that disagrees with the label loses one from its budget."""
        return state - ((self.column(point) != bool(label)) & (state >= 0))
