"""The engine for experts. They are interchangeable, so it searches censuses and never lists the 2^n points."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from dimcalc.certificates.counting import Levels, as_levels, potential_bound, sides
from dimcalc.certificates.documents import Claim
from dimcalc.certificates.recursion import Recursion, unwind
from dimcalc.certificates.tree import Tally, Tree
from dimcalc.certificates.walk import Live
from dimcalc.classes.experts import Experts
from dimcalc.classes.states import State, census, fits, volume, volume_bound
from dimcalc.engines.base import Engine
from dimcalc.engines.limits import Limits
from dimcalc.engines.optimal_trees import grow_tree

Split = tuple[int, ...]
"""For each level of a census, the number of its experts that say 1."""

MAX_NAMED_EXPERTS = 64
MAX_NAMED_NODES = 10_000
"""Past either, the nodes of a tree are counts rather than columns of advice, and far more of them can be shared."""


class _TooLarge(Exception):
    """A tree of columns has too many nodes."""


class ExpertsEngine(Engine[Experts]):
    """Tries the most even splits first. They nearly always meet the bound from counting, which ends the search."""

    name = "search"

    def __init__(self, concept_class: Experts, limits: Limits) -> None:
        super().__init__(concept_class, limits)
        self._reached: dict[Levels, tuple[int, Split]] = {}
        self._too_deep: dict[Levels, int] = {}
        self._even: dict[tuple[Levels, int | None], tuple[Fraction, Split]] = {}
        self._optimal: dict[tuple[Levels, int | None], tuple[Fraction, Split]] = {}
        self._ceilings: dict[tuple[Levels, int | None], Fraction] = {}

    def has_littlestone_tree(self, state: State, depth: int) -> bool:
        return unwind(self._reaches(_levels(state), depth))

    def littlestone_tree(self, state: State, depth: int) -> Tree:
        def best(levels: Levels, rounds: Any) -> tuple[int, Split]:
            unwind(self._reaches(levels, rounds))
            return rounds, self._deepest(levels)[1]

        return self._tree(state, depth, best)

    def randomized(self, state: State, horizon: int | None = None) -> Fraction:
        return self._best(_levels(state), horizon)[0]

    def randomized_at_most(self, state: State, bound: Fraction, horizon: int | None = None) -> bool:
        return unwind(self._value(_levels(state), horizon, bound)) <= bound

    def randomized_tree(self, state: State, horizon: int | None = None) -> Tree:
        return self._tree(state, horizon, self._best)

    def even_value(self, state: State, horizon: int | None = None) -> Fraction:
        """The value of the tree that always takes the most even split: a lower bound on RL, and often RL itself."""
        return self._even_best(_levels(state), horizon)[0]

    def even_tree(self, state: State, horizon: int | None = None) -> Tree:
        """That tree."""
        return self._tree(state, horizon, self._even_best)

    def refutation(self, state: State, claim: Claim) -> dict[str, Any]:
        from dimcalc.engines.refutations import refute

        return refute(self, state, claim)

    def _reaches(self, levels: Levels, depth: int) -> Recursion[bool]:
        if depth <= 0 or not levels:
            return bool(levels)
        if depth <= self._deepest(levels)[0]:
            return True
        if depth < self._too_deep.get(levels, depth + 1):
            for split in _splits(levels, depth, self.limits.check, keep_volume=True):
                zero, one = sides(levels, split)
                if (yield self._reaches(zero, depth - 1)) and (yield self._reaches(one, depth - 1)):
                    self._reached[levels] = depth, split
                    return True
            self._too_deep[levels] = depth
        return False

    def _deepest(self, levels: Levels) -> tuple[int, Split]:
        """The depth of the deepest tree known, and the split at its root."""
        if known := self._reached.get(levels):
            return known
        # One expert outlasts as many rounds as its budget, and two that keep disagreeing outlast a + b + 1.
        (richest, count), *others = levels
        second = richest if count > 1 else others[0][0] if others else -1
        return richest + second + 1, (1, *[0] * len(others))

    def _best(self, levels: Levels, horizon: int | None) -> tuple[Fraction, Split]:
        value = unwind(self._value(levels, horizon, Fraction(-1)))
        return self._optimal.get((levels, horizon), (value, ()))

    def _even_best(self, levels: Levels, horizon: int | None) -> tuple[Fraction, Split]:
        return unwind(self._evenly(levels, horizon))

    def _evenly(self, levels: Levels, horizon: int | None) -> Recursion[tuple[Fraction, Split]]:
        if (ended := _ended(levels, horizon)) is not None:
            return ended
        if (levels, horizon) not in self._even:
            split = next(_splits(levels, volume_bound(dict(levels)) + 1, self.limits.check))
            total = Fraction(1)
            for side in sides(levels, split):
                total += (yield self._evenly(side, horizon and horizon - 1))[0]
            self._even[levels, horizon] = total / 2, split
        return self._even[levels, horizon]

    def _ceiling(self, levels: Levels, horizon: int | None) -> Fraction:
        return self._ceilings.get((levels, horizon)) or potential_bound(levels, horizon)

    def _value(self, levels: Levels, horizon: int | None, floor: Fraction) -> Recursion[Fraction]:
        """RL if that exceeds the floor, and otherwise an upper bound that does not."""
        key, rest = (levels, horizon), horizon and horizon - 1
        if known := self._optimal.get(key):
            return known[0]
        if (ceiling := self._ceiling(levels, horizon)) <= floor:
            return ceiling
        value, split = yield self._evenly(levels, horizon)
        best, winning = (value, split) if value > floor else (floor, None)
        others = _splits(levels, volume_bound(dict(levels)) + 1, self.limits.check)
        while best < ceiling and (split := next(others, None)) is not None:
            zero, one = sides(levels, split)
            # To beat the best, each side must exceed what the other leaves to do.
            due = 2 * best - 1
            if zero == levels and horizon is None:
                if (looping := 1 + (yield self._value(one, None, best - 1))) > best:
                    best, winning = looping, split
            elif self._ceiling(zero, rest) + (most := self._ceiling(one, rest)) > due:
                first = yield self._value(zero, rest, due - most)
                if first > due - most and (second := (yield self._value(one, rest, due - first))) > due - first:
                    best, winning = (1 + first + second) / 2, split
        self._ceilings[key] = best
        if winning is not None:
            self._optimal[key] = best, winning
        return best

    def _tree(self, state: State, rounds: int | None, best: Callable[[Levels, Any], tuple[Any, Split]]) -> Tree:
        """The tree of the splits that `best` gives, with a leaf wherever the worth that it gives is 0."""
        if len(state) <= MAX_NAMED_EXPERTS:
            allowance = iter(range(MAX_NAMED_NODES))

            def move(state: State, rounds: int | None) -> int:
                if next(allowance, None) is None:
                    raise _TooLarge
                return self.concept_class.tally_point(state, best(_levels(state), rounds)[1])

            def worth(live: Live, rounds: int | None) -> Any:
                return best(as_levels(Counter(live.values())), rounds)[0]

            try:
                return grow_tree(self, state, rounds, move, worth)
            except _TooLarge:
                pass
        return unwind(self._tallies(_levels(state), rounds, best, {}))

    def _tallies(
        self,
        levels: Levels,
        rounds: int | None,
        best: Callable[[Levels, Any], tuple[Any, Split]],
        made: dict[Any, Tally],
    ) -> Recursion[Tree]:
        self.limits.check()
        worth, split = best(levels, rounds)
        if worth > 0 and (levels, rounds) not in made:
            node = made[levels, rounds] = Tally(split, [])
            for side in sides(levels, split):
                node.children.append((yield self._tallies(side, rounds and rounds - 1, best, made)))
        return made.get((levels, rounds))


def _levels(state: State) -> Levels:
    return as_levels(census(state))


def _ended(levels: Levels, horizon: int | None) -> tuple[Fraction, Split] | None:
    """RL and a split that attains it, where no search is needed: with no rounds left, or at most one expert."""
    if not levels or horizon == 0 or (len(levels) == 1 and levels[0][1] == 1):
        return potential_bound(levels, horizon), (0,)
    return None


def _splits(levels: Levels, depth: int, pause: Callable[[], None], keep_volume: bool = False) -> Iterator[Split]:
    """The splits, up to swapping the labels, starting with those that share the volume at this depth most evenly.

    With `keep_volume`, only those that leave both sides the volume for depth - 1.
    """
    # An expert of budget b fits C(depth - 1, b) more branches on the side that it agrees with.
    gains = [fits(depth - 1, budget) - fits(depth - 1, budget - 1) for budget, _ in levels]
    reach = [
        sum(gain * count for gain, (_, count) in zip(gains[i:], levels[i:], strict=True))
        for i in range(len(levels) + 1)
    ]
    slack = volume(dict(levels), depth) - (1 << depth) if keep_volume else reach[0]

    def extend(split: Split, lead: int, mirrored: bool) -> Iterator[Split]:
        """`lead` is the volume of side 1 less that of side 0, so far. It must end within the slack."""
        pause()
        level = len(split)
        if level == len(levels):
            yield split
            return
        gain, count, room = gains[level], levels[level][1], slack + reach[level + 1]
        least, most, even = 0, count // 2 if mirrored else count, count // 2
        if gain:
            even = (gain * count - lead + (0 if mirrored else gain)) // (2 * gain)
            least = max(least, -((room + lead - gain * count) // (2 * gain)))
            most = min(most, (room - lead + gain * count) // (2 * gain))
        for said in _outwards(even, least, most):
            yield from extend((*split, said), lead + gain * (2 * said - count), mirrored and 2 * said == count)

    return extend((), 0, True) if slack >= 0 else iter(())


def _outwards(start: int, least: int, most: int) -> Iterator[int]:
    """The numbers from `least` to `most`, the nearest to `start` first."""
    start = max(least, min(start, most))
    for step in range(most - least + 1):
        yield from (n for n in {start - step: None, start + step: None} if least <= n <= most)
