"""Bounds on the randomized dimension, in fixed point.

A search is given a floor. It returns a lower and an upper bound; either the upper one is at most the floor, or the
two differ only by rounding.
"""

from dimcalc.engines.search.kernels.bits import bring_best, list_bits, move_of, point_of, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import bit_length, viewer, words_of
from dimcalc.engines.search.kernels.memo import UNBOUNDED
from dimcalc.engines.search.kernels.positions import after, asked_position, count_ones, merge_points
from dimcalc.engines.search.kernels.visits import (
    RANDOMIZED,
    Visit,
    arrive,
    begin,
    consult_equivalents,
    is_answered,
    key_of,
    learn,
    leave,
    proceed,
)
from dimcalc.engines.search.layout import NO_HORIZON, ONE, YES, Position, Record, Words, Worker, record

Interval = tuple[int, int]
_DEFERRED = -1
"""In place of a lower bound: another worker is on the state."""


@record
class Splits(Record):
    """The points that might beat a floor."""

    moves: Words
    count: int
    ceilings: Words
    """At 2x + y, an upper bound for W[x→y]; UNBOUNDED where that is W itself."""
    rest: int
    """The most that any point left out is worth."""
    most: int
    """The most that any point is worth."""


as_splits = viewer(Splits)
SPLITS_WORDS = words_of(Splits)


@inlined
def ceiling(worker: Worker, sizes: Words, layers: int, rounds: int) -> tuple[int, int]:
    """The bound of `states.randomized_bound` for layers of these sizes, and its best t, sought from `rounds` down."""
    if layers == 1:
        rounds = bit_length(sizes[0]) - 1
        return ((rounds - 1) * ONE + sizes[0] * (ONE >> rounds)) >> 1, rounds
    best = UNBOUNDED
    while rounds >= 0:
        potential = worker.potential + (rounds * worker.stride + 1)
        bound = (rounds - 1) * ONE
        for j in range(layers):
            bound += sizes[j] * (potential[j] - potential[j - 1])
        if bound > best:
            break
        best, rounds = bound, rounds - 1
    return (best + 1) >> 1, rounds + 1


@inlined
def worth(first: int, second: int) -> int:
    """An upper bound on what a point can be worth at best, from upper bounds on its sides.

    No side is worth more than the whole, so a best point, worth (1 + a + b) / 2 ≥ b, is worth at most 1 + a.
    """
    return min(ONE + min(first, second), (ONE + first + second + 1) >> 1)


@inlined
def within_horizon(bound: int, horizon: int) -> int:
    return bound if horizon == NO_HORIZON else min(bound, horizon * (ONE >> 1))


@inlined
def next_horizon(horizon: int) -> int:
    return max(horizon - 1, NO_HORIZON)


@kernel
def weigh_splits(worker: Worker, position: Position, floor: int, horizon: int, rounds: int) -> Splits:
    """Bounds each point's sides by counting, and lists those that might be worth more than the floor."""
    frame, layers, live = position.frame, position.layers, position.live
    width, size = 8 * frame.blocks, live.size
    splits = as_splits(take(worker, SPLITS_WORDS))
    moves, ceilings, sizes = take(worker, width), take(worker, 2 * width), take(worker, 2 * layers)
    ones, listed = count_ones(worker, position), list_bits(position.points, frame.groups, moves)
    count = rest = most = 0
    for i in range(listed):
        point = moves[i]
        unanimous = ones[point] == 0 or ones[point] == size
        if unanimous and layers == 1:
            continue
        spare_ones = spare_zeros = 0
        for j in range(layers - 1, -1, -1):
            n_ones = ones[j * width + point]
            n_zeros = (live + j).size - n_ones
            sizes[j], sizes[layers + j] = n_zeros + spare_ones, n_ones + spare_zeros
            spare_ones, spare_zeros = n_ones, n_zeros
        zero = within_horizon(ceiling(worker, sizes, layers, rounds)[0], next_horizon(horizon))
        one = within_horizon(ceiling(worker, sizes + layers, layers, rounds)[0], next_horizon(horizon))
        if unanimous and horizon == NO_HORIZON:
            zero, one = (zero, UNBOUNDED) if ones[point] else (UNBOUNDED, one)
        bound = worth(zero, one)
        most = max(most, bound)
        if bound <= floor:
            rest = max(rest, bound)
            continue
        ceilings[2 * point], ceilings[2 * point + 1] = zero, one
        label = one < zero or (one == zero and 2 * ones[point] < size)
        evenness = min(min(ones[point], size - ones[point]), 255)
        moves[count] = move_of((min(zero, one) >> 26 << 8 | evenness) * (not unanimous), point, label)
        count += 1
    worker.work += 30 + listed * (4 + 12 * layers * layers)
    splits.moves, splits.count, splits.ceilings, splits.rest, splits.most = moves, count, ceilings, rest, most
    return splits


@kernel
def weigh_point(
    worker: Worker,
    position: Position,
    splits: Splits,
    move: int,
    beat: int,
    most: int,
    horizon: int,
    rounds: int,
    patient: bool,
) -> Interval:
    """Bounds on what a point is worth, close ones if that is above `beat`. The state is worth at most `most`."""
    top, point, label = worker.top, point_of(move), move & 1
    lesser, greater = splits.ceilings[2 * point + label], splits.ceilings[2 * point + 1 - label]
    loops, greater, horizon = greater == UNBOUNDED, min(greater, most), next_horizon(horizon)
    if not loops and worth(lesser, greater) <= beat:
        return 0, worth(lesser, greater)
    need = beat - ONE if loops else max(beat - ONE, 2 * beat - ONE - greater)
    low, high = bound_randomized(worker, after(worker, position, point, label), need, horizon, rounds, patient)
    worker.top = top
    if low == _DEFERRED:
        return low, high
    if loops:
        return ONE + low, ONE + high  # Ask the point until the other label comes.
    if high <= need or worker.halt:
        return (ONE + low) >> 1, worth(high, greater)
    other = after(worker, position, point, 1 - label)
    other_low, other_high = bound_randomized(worker, other, 2 * beat - ONE - high, horizon, rounds, patient)
    worker.top = top
    if other_low == _DEFERRED:
        return other_low, other_high
    return (ONE + low + other_low) >> 1, worth(high, min(other_high, greater))


@kernel
def try_points(worker: Worker, visit: Visit, splits: Splits, horizon: int, rounds: int) -> None:
    """Weighs the points, the most even first, and records the best in the visit."""
    moves, count, upper = splits.moves, splits.count, splits.rest
    for patient in (False, True):
        deferred = 0
        for place in range(count):
            move, beat = bring_best(moves, place, count), max(visit.floor, visit.lower)
            # Workers share the first point, since its value is what makes the others cheap.
            waits = patient or (place == 0 and visit.floor <= visit.lower)
            low, high = weigh_point(worker, visit.position, splits, move, beat, visit.upper, horizon, rounds, waits)
            if low == _DEFERRED:
                moves[deferred] = move
                deferred += 1
                continue
            learn(visit, low, UNBOUNDED, False)
            if visit.settled or worker.halt:
                return
            upper = max(upper, high)
        count = deferred
    upper = max(upper, visit.lower)
    learn(visit, 0, upper, upper > visit.floor)


@inlined
def ceiling_of(worker: Worker, position: Position, rounds: int) -> tuple[int, int]:
    sizes = take(worker, position.layers)
    for j in range(position.layers):
        sizes[j] = (position.live + j).size
    return ceiling(worker, sizes, position.layers, rounds)


@kernel
def bound_randomized(
    worker: Worker, position: Position, floor: int, horizon: int, rounds: int, patient: bool
) -> Interval:
    """The position is not empty, and has a point. `rounds` is at least the best t of its ceiling."""
    size, layers = position.live.size, position.layers
    most, rounds = ceiling_of(worker, position, rounds)
    if horizon == NO_HORIZON and (size == 1 or (layers == 1 and size <= 3)):
        return ((layers - 1) * ONE, (layers - 1) * ONE) if size == 1 else (most, most)  # Three concepts are 3 experts.
    most = within_horizon(most, horizon)
    if most <= max(floor, 0) or not proceed(worker, position.frame, layers):
        return 0, most
    tier = bit_length(size * size) + 2 * layers
    visit = arrive(worker, position, key_of(worker, position), RANDOMIZED, horizon + 1, tier, floor, UNBOUNDED)
    learn(visit, 0, most, False)
    if is_answered(visit):
        return visit.lower, visit.upper
    splits = weigh_splits(worker, position, floor, horizon, rounds)
    if splits.count == 0:
        return visit.lower, min(visit.upper, splits.most)
    learn(visit, 0, splits.most, False)
    consult_equivalents(worker, visit)
    if is_answered(visit):
        return visit.lower, visit.upper
    if not begin(worker, visit, patient):
        return _DEFERRED, visit.upper
    merge_points(worker, visit.position)
    try_points(worker, visit, weigh_splits(worker, visit.position, floor, horizon, rounds), horizon, rounds)
    leave(worker, visit)
    return visit.lower, visit.upper


@kernel
def ask_randomized(worker: Worker, floor: int, horizon: int) -> int:
    position = asked_position(worker)
    worker.lower, worker.upper = bound_randomized(worker, position, floor, horizon, worker.rounds - 1, True)
    return YES


@kernel
def ask_best_points(worker: Worker, lower: int, horizon: int) -> int:
    """Lists the points that may be worth at least `lower`, or just one that is worth `worker.upper`."""
    position, most = asked_position(worker), worker.upper
    worker.n_found = 0
    if proceed(worker, position.frame, position.layers):
        merge_points(worker, position)
        rounds = ceiling_of(worker, position, worker.rounds - 1)[1]
        splits = weigh_splits(worker, position, lower - 1, horizon, rounds)
        for place in range(splits.count):
            move = bring_best(splits.moves, place, splits.count)
            low, high = weigh_point(worker, position, splits, move, lower - 1, most, horizon, rounds, True)
            worker.n_found *= low < most
            worker.found[worker.n_found] = point_of(move)
            worker.n_found += high >= lower
            if low == most or worker.halt:
                break
    return YES
