"""The questions that an engine may answer."""

from fractions import Fraction
from typing import Any, ClassVar, Generic, TypeVar

from dimcalc.certificates.documents import Claim
from dimcalc.certificates.tree import Tree
from dimcalc.classes.base import AnyClass
from dimcalc.classes.states import State
from dimcalc.engines.limits import Limits

C = TypeVar("C", bound=AnyClass)


class Engine(Generic[C]):
    """Answers questions about any states of one class, and keeps what it learns from one question to the next.

    Points and concepts are the class's own numbers, whatever the engine merges. A question that cannot be decided
    within the limits raises Stopped, and the engine stays usable. One engine serves one thread at a time.
    An engine leaves out the questions that it cannot answer; each dimension lists the engines that can.
    """

    name: ClassVar[str]

    def __init__(self, concept_class: C, limits: Limits) -> None:
        self.concept_class = concept_class
        self.limits = limits

    def has_littlestone_tree(self, state: State, depth: int) -> bool:
        """Whether the state shatters a complete tree of this depth. Depth 0 asks whether it is non-empty."""
        raise NotImplementedError

    def littlestone_tree(self, state: State, depth: int) -> Tree:
        """Such a tree, given that there is one."""
        raise NotImplementedError

    def has_vcl_tree(self, state: State, depth: int, level: int = 0) -> bool:
        """Whether the state shatters `depth` complete levels of a VCL tree whose root asks `level` + 1 points."""
        raise NotImplementedError

    def vcl_tree(self, state: State, depth: int, level: int = 0) -> Tree:
        """Such a tree, given that there is one."""
        raise NotImplementedError

    def has_shattered_set(self, state: State, size: int) -> bool:
        """Whether the state shatters `size` points: one level of a VCL tree."""
        return self.has_vcl_tree(state, min(size, 1), max(size - 1, 0))

    def shattered_set(self, state: State, size: int) -> Tree:
        """Such a set, as a single node, given that there is one."""
        return self.vcl_tree(state, min(size, 1), max(size - 1, 0))

    def randomized(self, state: State, horizon: int | None = None) -> Fraction:
        """RL of the state, over trees of depth at most `horizon`; -1 if it is empty."""
        raise NotImplementedError

    def randomized_at_most(self, state: State, bound: Fraction, horizon: int | None = None) -> bool:
        """Whether RL of the state is at most `bound`, which may be far easier to tell than its value."""
        return self.randomized(state, horizon) <= bound

    def randomized_tree(self, state: State, horizon: int | None = None) -> Tree:
        """A quasi-balanced tree that attains that value."""
        raise NotImplementedError

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        """The body of a proof that the dimension of the class's first state is at most the claim's bound."""
        raise NotImplementedError

    def littlestone(self, state: State) -> int:
        """The Littlestone dimension of the state."""
        depth = -1
        while self.has_littlestone_tree(state, depth + 1):
            depth += 1
        return depth

    def vcl(self, state: State, level: int = 0) -> int:
        """The number of complete VCL levels that the state shatters from `level` on; -1 if it is empty."""
        depth = -1
        while self.has_vcl_tree(state, depth + 1, level):
            depth += 1
        return depth
