"""Bounds on the randomized dimension, in fixed point.

A search is given a floor. It returns a lower and an upper bound; either the upper one is at most the floor, or the
two differ only by rounding.
"""

from dimcalc.engines.search.kernels.bits import MOVE_BITS, bring_best, has_bit, list_bits, move_of, point_of, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.experience import RANDOMIZED
from dimcalc.engines.search.kernels.keys import drop_symmetric, key_of, naming_work, one_per_orbit, shape_of
from dimcalc.engines.search.kernels.machine import allocator, bit_length
from dimcalc.engines.search.kernels.memo import UNBOUNDED
from dimcalc.engines.search.kernels.positions import after, count_ones, merge_points
from dimcalc.engines.search.kernels.visits import (
    Visit,
    arrive,
    begin,
    consult_equivalents,
    first_position,
    is_answered,
    learn,
    leave,
    proceed,
)
from dimcalc.engines.search.layout import NO_HORIZON, ONE, YES, Position, Record, Words, Worker, record

Interval = tuple[int, int]
_DEFERRED, _BY_COUNTING = -1, -2
"""In place of a lower bound: another worker is on the state, or the upper bound took no search."""


@record
class Splits(Record):
    """A question about a state, the counts of its labels, and the points that are left to try."""

    position: Position
    horizon: int
    """That of the sides."""
    rounds: int
    ones: Words
    sizes: Words
    moves: Words
    count: int
    most: int
    """The most that any point is worth, by counting."""


take_splits = allocator(Splits)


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
def side_ceilings(worker: Worker, splits: Splits, point: int) -> Interval:
    """Upper bounds for W[x→0] and W[x→1] by counting; UNBOUNDED for one that is the same question again."""
    position, ones, sizes = splits.position, splits.ones, splits.sizes
    layers, width = position.layers, 8 * position.frame.blocks
    spare_ones = spare_zeros = 0
    for j in range(layers - 1, -1, -1):
        n_ones = ones[j * width + point]
        n_zeros = (position.live + j).size - n_ones
        sizes[j], sizes[layers + j] = n_zeros + spare_ones, n_ones + spare_zeros
        spare_ones, spare_zeros = n_ones, n_zeros
    zero = within_horizon(ceiling(worker, sizes, layers, splits.rounds)[0], splits.horizon)
    one = within_horizon(ceiling(worker, sizes + layers, layers, splits.rounds)[0], splits.horizon)
    worker.work += 16 * layers * layers
    if splits.horizon == NO_HORIZON:
        return zero if spare_ones else UNBOUNDED, one if spare_zeros else UNBOUNDED
    return zero, one


@kernel
def weigh_splits(worker: Worker, position: Position, horizon: int, rounds: int) -> Splits:
    """Lists the points as moves, by the lesser of their sides."""
    frame, layers, size = position.frame, position.layers, position.live.size
    splits = take_splits(worker, 1)
    splits.position, splits.horizon, splits.rounds = position, max(horizon - 1, NO_HORIZON), rounds
    splits.ones = ones = count_ones(worker, position, position.points)
    splits.moves = moves = take(worker, 8 * frame.blocks)
    splits.sizes = take(worker, 2 * layers)
    listed, count, most = list_bits(position.points, frame.groups, moves), 0, 0
    for i in range(listed):
        point = moves[i]
        score, label = min(ones[point], size - ones[point]), 2 * ones[point] < size
        if layers > 1:
            zero, one = side_ceilings(worker, splits, point)
            most, label = max(most, worth(zero, one)), label if one == zero else one < zero
            score = min(zero, one) >> 26 << 8 | min(score, 255) if score else 1
        moves[count] = move_of(score, point, label)
        count += score > 0
    if layers == 1:  # The ceiling is concave in the number of concepts, so the most even point has the highest.
        zero, one = side_ceilings(worker, splits, point_of(bring_best(moves, 0, count)))
        most = worth(zero, one)
    worker.work += 30 + 6 * listed
    splits.count, splits.most = count, most
    return splits


@kernel
def weigh_point(worker: Worker, splits: Splits, move: int, beat: int, most: int, patient: bool) -> Interval:
    """Bounds on what a point is worth, close ones if that is above `beat`. The state is worth at most `most`."""
    top, position, point, label = worker.top, splits.position, point_of(move), move & 1
    zero, one = side_ceilings(worker, splits, point)
    lesser, greater = (one, zero) if label else (zero, one)
    loops, greater = greater == UNBOUNDED, min(greater, most)
    if (bound := ONE + lesser if loops else worth(lesser, greater)) <= beat:
        return _BY_COUNTING, bound
    need = beat - ONE if loops else max(beat - ONE, 2 * beat - ONE - greater)
    side = after(worker, position, point, label)
    low, high = bound_randomized(worker, side, need, splits.horizon, splits.rounds, patient)
    worker.top = top
    if low == _DEFERRED:
        return low, high
    if loops:
        return ONE + low, ONE + high  # Ask the point until the other label comes.
    if high <= need or worker.halt:
        return (ONE + low) >> 1, worth(high, greater)
    side, need = after(worker, position, point, 1 - label), 2 * beat - ONE - high
    other_low, other_high = bound_randomized(worker, side, need, splits.horizon, splits.rounds, patient)
    worker.top = top
    if other_low == _DEFERRED:
        return other_low, other_high
    return (ONE + low + other_low) >> 1, worth(high, min(other_high, greater))


@inlined
def drop_repeats(worker: Worker, position: Position, moves: Words, count: int) -> int:
    """Keeps one move for each way of splitting the state, and returns how many that is."""
    merge_points(worker, position)
    kept = 0
    for i in range(count):
        moves[kept] = moves[i]
        kept += has_bit(position.points, point_of(moves[i]))
    return kept


@kernel
def try_points(worker: Worker, visit: Visit, splits: Splits) -> None:
    """Weighs the points, the most even first, and records the best in the visit."""
    position, moves, count, upper = splits.position, splits.moves, splits.count, 0
    for patient in (False, True):
        place = deferred = 0
        while place < count:
            move, beat = bring_best(moves, place, count), max(visit.floor, visit.lower)
            # Workers share the first point, since its value is what makes the others cheap.
            waits = patient or (place == 0 and visit.floor <= visit.lower)
            low, high = weigh_point(worker, splits, move, beat, visit.upper, waits)
            place += 1
            if low == _DEFERRED:
                moves[deferred] = move
                deferred += 1
                continue
            learn(visit, low, UNBOUNDED, False)
            if visit.settled or worker.halt or not proceed(worker, position.frame, position.layers):
                return
            upper = max(upper, high)
            if low == _BY_COUNTING and position.layers == 1:
                break  # The points that are left are less even, so counting rules them out too.
            if not position.merged:
                count = place + drop_repeats(worker, position, moves + place, count - place)
            if place == 1 and not patient and visit.has_shape:
                count = drop_symmetric(worker, position, visit.experience, moves, count, naming_work(position) >> 3)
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
    splits = weigh_splits(worker, position, horizon, rounds)
    most = min(most, splits.most)
    if most <= floor:
        return 0, most
    if horizon == NO_HORIZON and layers == 1 and size - (splits.moves[0] >> MOVE_BITS) <= 3:
        return most, most  # Both sides of the most even point attain their ceilings.
    tier = bit_length(size * size) + 2 * layers
    visit = arrive(worker, position, key_of(worker, position), RANDOMIZED, horizon + 1, tier, floor, UNBOUNDED)
    learn(visit, 0, most, False)
    if not is_answered(visit):
        consult_equivalents(worker, visit)
    if is_answered(visit):
        return visit.lower, visit.upper
    if not begin(worker, visit, patient):
        return _DEFERRED, visit.upper
    try_points(
        worker, visit, weigh_splits(worker, visit.position, horizon, rounds) if visit.position.merged else splits
    )
    leave(worker, visit)
    return visit.lower, visit.upper


@kernel
def ask_randomized(worker: Worker, floor: int, horizon: int) -> int:
    position = first_position(worker)
    worker.lower, worker.upper = bound_randomized(worker, position, floor, horizon, worker.rounds - 1, True)
    return YES


@kernel
def ask_best_points(worker: Worker, lower: int, horizon: int) -> int:
    """Lists the points that may be worth at least `lower`, or just one that is worth `worker.upper`."""
    position, most = first_position(worker), worker.upper
    worker.n_found = 0
    if proceed(worker, position.frame, position.layers):
        merge_points(worker, position)
        rounds = ceiling_of(worker, position, worker.rounds - 1)[1]
        splits = weigh_splits(worker, position, horizon, rounds)
        count = one_per_orbit(worker, position, splits.moves, splits.count, 8 * naming_work(position))
        for place in range(count):
            move = splits.moves[place]
            low, high = weigh_point(worker, splits, move, lower - 1, most, True)
            worker.n_found *= low < most
            worker.found[worker.n_found] = position.frame.point_ids[point_of(move)]
            worker.n_found += high >= lower
            if low == most or worker.halt or not proceed(worker, position.frame, position.layers):
                break
    return YES


@kernel
def ask_equivalence(worker: Worker, _: int, __: int) -> int:
    """Leaves the key that the asked state shares with equivalent ones in `worker.lower` and `worker.upper`."""
    position = first_position(worker)
    if proceed(worker, position.frame, position.layers):
        worker.lower, worker.upper = shape_of(worker, position, 0)
    return YES
