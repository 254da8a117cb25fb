"""Keys for a state and for all states equivalent to it, and the orbits of its points."""

from dimcalc.engines.search.kernels.bits import count_bits, filled, list_bits, point_of, sort_rising, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.experience import credit, note_orbits, orbit_allowance
from dimcalc.engines.search.kernels.machine import group_of, load_group, mix, plus, store_group, total, where
from dimcalc.engines.search.kernels.memo import Key
from dimcalc.engines.search.kernels.positions import merge_points, new_position
from dimcalc.engines.search.kernels.symmetry import (
    Colouring,
    colouring_work,
    digest,
    find_orbits,
    name_points,
    new_colouring,
)
from dimcalc.engines.search.layout import Experience, Position, Words, Worker

_MOST_NAMINGS = 8
"""A naming is cut short once it has taken this many times the estimate, unless symmetry has earned more."""


@kernel
def key_of(worker: Worker, position: Position) -> Key:
    """The sum of the concepts' random words, layer by layer: the same for one state in every frame."""
    keys, second_keys = position.frame.concept_keys, position.frame.concept_keys + 64 * position.frame.words
    left = right = 0
    for j in range(position.layers):
        layer = position.live + j
        first = second = group_of(0)
        for i in range(layer.used):
            first += where(layer.bits[i], load_group(keys + 64 * layer.at[i]))
            second += where(layer.bits[i], load_group(second_keys + 64 * layer.at[i]))
        left, right = mix(plus(left, total(first))), mix(plus(right, total(second)))
        worker.work += 40 + 12 * layer.used
    return left, right


@inlined
def naming_work(position: Position) -> int:
    """About what `shape_of` costs."""
    frame, live = position.frame, position.live
    return 5 * colouring_work(frame, live.size, live.used, count_bits(position.points, frame.groups))


@kernel
def colouring_of(worker: Worker, position: Position, allowance: int) -> Colouring:
    """The state's table, on its merged points, with budgets as marks."""
    merge_points(worker, position)
    frame, live = position.frame, position.live
    marks, points = take(worker, 64 * frame.words), take(worker, 8 * frame.blocks)
    for i in range(live.used):
        budgets = group_of(0)
        for j in range(1, position.layers):
            if i < (live + j).used:
                budgets += where((live + j).bits[i], group_of(1))
        store_group(marks + 64 * live.at[i], budgets)
    return new_colouring(
        worker, frame, live, marks, points, list_bits(position.points, frame.groups, points), allowance
    )


@kernel
def shape_of(worker: Worker, position: Position, salt: int) -> Key:
    """A key that the state shares with equivalent ones."""
    merge_points(worker, position)
    top = worker.top
    colouring = colouring_of(worker, position, max(_MOST_NAMINGS * naming_work(position), credit(worker) >> 4))
    name_points(worker, colouring, 0)
    left, right = digest(worker, colouring)
    worker.top = top
    return mix(plus(left, salt)), mix(plus(right, salt))


@kernel
def one_per_orbit(worker: Worker, position: Position, moves: Words, count: int, allowance: int) -> int:
    """Sorts the moves, and drops each that a symmetry of the state carries to a better one; returns how many stay."""
    top, frame = worker.top, position.frame
    colouring = colouring_of(
        worker, new_position(worker, frame, position.live, position.layers, position.points), allowance
    )
    orbits, orbit_of = find_orbits(worker, colouring), filled(worker, 8 * frame.blocks, -1)
    for i in range(colouring.n_points):
        orbit_of[colouring.points[i]] = orbits[i]
    for i in range(count):
        moves[i] = -moves[i]
    sort_rising(moves, count)  # The best of each orbit stays, so the first move that works is the same as without.
    seen, kept = filled(worker, colouring.n_points, False), 0
    for i in range(count):
        orbit = orbit_of[point_of(-moves[i])]
        if orbit < 0 or not seen[orbit]:
            moves[kept] = -moves[i]
            kept += 1
        if orbit >= 0:
            seen[orbit] = True
    worker.top = top
    return kept


@inlined
def drop_symmetric(
    worker: Worker, position: Position, experience: Experience, moves: Words, count: int, each: int
) -> int:
    """Does that if it seems to pay, when each move takes about this much work."""
    started, allowance = worker.work, orbit_allowance(worker, experience, (count - 1) * each, naming_work(position))
    if not allowance:
        return count
    kept = one_per_orbit(worker, position, moves, count, allowance)
    note_orbits(worker, experience, started, (count - kept) * each)
    return kept
