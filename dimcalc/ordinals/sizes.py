"""Adds rungs to a ladder: at the sizes that the user gave, or at sizes chosen from how fast the family grows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import log, log2

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.errors import InputError, whole_number
from dimcalc.ordinals.builder import TooLarge
from dimcalc.ordinals.ladder import Ladder, Rung

Build = Callable[[int], ConceptClass]

MAX_SIZE = 10**9
MAX_RUNGS = 200

# No size is chosen that is forecast to pass these.
_MOST_CONCEPTS = 320_000
_MOST_POINTS = 2**17
_MOST_CELLS = 2**29
_WIDEST_STEP = 16
"""The factor by which one step may multiply the cells, unless it adds only 1 to the size."""
_NARROWEST_STEP = 1.2
"""The factor by which one step must multiply the points or the concepts."""
_IDLE_SIZES = 4
"""If the ladder ends with so many sizes that add no point, the domain is taken to be finite."""


class OddSize(InputError):
    """The family failed where a size was not a power of two, so it may still be sound on those that are."""


def checked_sizes(sizes: Iterable[int]) -> list[int]:
    """Checks the sizes that a user gave."""
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise InputError(f"sizes must be a list of whole numbers, such as [1, 2, 4, 8], not {sizes!r}")
    checked = [
        whole_number("a size", size, most=MAX_SIZE) for _, size in zip(range(MAX_RUNGS + 1), sizes, strict=False)
    ]
    if not 1 <= len(checked) <= MAX_RUNGS:
        raise InputError(f"there must be from 1 to {MAX_RUNGS} sizes")
    for before, after in pairwise(checked):
        if after <= before:
            raise InputError(f"the sizes must increase, but {after} follows {before}")
    return checked


def given_rungs(ladder: Ladder, build: Build, sizes: Sequence[int]) -> Iterator[Rung]:
    """The rung at each size, each fitted to the ladder as it then stands."""
    for size in sizes:
        below, rung = ladder.rungs[-1], ladder.fit(size, build(size))
        if not rung.table.n_points:
            ladder.rungs[0] = replace(below, size=size)  # That is rung 0 itself.
        elif rung.table.n_points == below.table.n_points:
            raise InputError(f"size {size} adds no point to size {below.size}")
        else:
            yield rung


def chosen_rungs(ladder: Ladder, build: Build, doubling: bool) -> Iterator[Rung]:
    """Rungs whose sizes grow by a factor of √2, or of 2, until the next would be too large.

    The step narrows for a family that grows fast, and a size that adds little is passed over.
    """
    size = points = last_gain = idle = 0
    while following := _next_size(ladder.rungs, size, doubling):
        size, below = following, ladder.rungs[-1]
        try:
            rung = ladder.fit(size, build(size))
        except TooLarge:
            return
        except InputError as error:
            if size.bit_count() > 1 or below.size.bit_count() > 1:
                raise OddSize(error) from error
            raise
        if rung.table.n_points > points:
            points, last_gain, idle = rung.table.n_points, size, 0
        else:
            idle += 1
        if size > 16 * max(last_gain, 4):
            break
        if rung.table.n_points > _NARROWEST_STEP * below.table.n_points or (
            rung.table.n_concepts > _NARROWEST_STEP * below.table.n_concepts
        ):
            yield rung
    if idle >= _IDLE_SIZES:
        raise InputError(
            f"the family adds no point from size {last_gain} to size {size}, so its domain seems to be finite; "
            "`dimcalc littlestone` and `dimcalc vcl` measure such a class exactly"
        )


def _next_size(rungs: Sequence[Rung], tried: int, doubling: bool) -> int | None:
    if doubling:
        candidates = [max(1, 2 * tried)]
    else:
        widest = next(size for half in range(int(2 * log2(tried or 1)), 99) if (size := round(2 ** (half / 2))) > tried)
        # After a narrow step, the next size of the grid may be too near to be worth a rung.
        widest = max(widest, round(1.3 * tried))
        candidates = sorted({tried + max(1, (widest - tried) * eighths // 8) for eighths in range(1, 9)}, reverse=True)
    if len(rungs) < 4:
        return candidates[0] if candidates[0] <= MAX_SIZE else None
    last, sizes = rungs[-1].table, [rung.size for rung in rungs[-3:]]
    for size in candidates:
        # Sizes that were passed over added next to nothing, so they add nothing to the forecast.
        reach = size - tried + sizes[-1]
        concepts = _forecast(sizes, [rung.table.n_concepts for rung in rungs[-3:]], reach)
        points = _forecast(sizes, [rung.table.n_points for rung in rungs[-3:]], reach)
        cells = concepts + points
        fits = concepts <= log(_MOST_CONCEPTS) and points <= log(_MOST_POINTS) and cells <= log(_MOST_CELLS)
        gentle = size == candidates[-1] or cells <= log(_WIDEST_STEP * last.n_concepts * last.n_points)
        # A last step that is short for want of room is still worth taking only if it adds a good deal.
        ample = size == candidates[0] or cells >= log(2 * last.n_concepts * last.n_points)
        if fits and gentle and ample and size <= MAX_SIZE:
            return size
    return None


def _forecast(sizes: Sequence[int], counts: Sequence[int], size: int) -> float:
    """The logarithm of a count at a new size, from its last three values.

    On log-log axes a polynomial has a steady slope, and anything faster a rising one, which is taken to rise again.
    """
    before, slope = (log(counts[i + 1] / counts[i]) / log(sizes[i + 1] / sizes[i]) for i in (0, 1))
    if slope > before > 0:
        slope *= min(slope / before, 4) ** min((size - sizes[1]) / (sizes[2] - sizes[0]), 2)
    return log(counts[2]) + slope * log(size / sizes[2])
