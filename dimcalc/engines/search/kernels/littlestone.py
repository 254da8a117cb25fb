"""Does a state shatter a complete tree of a given depth?"""

from dimcalc.engines.search.kernels.bits import bring_best, byte_of, copied, has_bit, move_of, point_of, take
from dimcalc.engines.search.kernels.compiler import kernel
from dimcalc.engines.search.kernels.frames import tightened
from dimcalc.engines.search.kernels.machine import (
    at_least,
    block_of,
    load_block,
    lowest_bit,
    smaller,
    store_block,
    without_lowest,
)
from dimcalc.engines.search.kernels.positions import (
    after,
    agreeing,
    asked_position,
    count_ones,
    keep_splitting,
    new_sets,
)
from dimcalc.engines.search.kernels.visits import (
    LITTLESTONE,
    arrive,
    key_of,
    open_depth,
    proceed,
    settle_depth,
)
from dimcalc.engines.search.layout import BUSY, FULL_COVER, HALTED, NO, UNKNOWN, YES, Position, Words, Worker


@kernel
def list_splits(worker: Worker, position: Position, depth: int, moves: Words) -> int:
    """Lists the points whose two sides both pass the volume bound for `depth` - 1, scored by the lesser volume.

    A concept with budget b fits a share cover[b] of the branches below if it agrees with the label, and cover[b - 1]
    if not. A side whose shares add up to less than the whole has a branch that no concept fits.
    """
    blocks, layers = position.frame.blocks, position.layers
    cover = worker.cover + (min(depth, worker.rounds) - 1) * worker.stride + 1
    ones, steps, volumes = count_ones(worker, position), take(worker, layers), take(worker, 8)
    least = both = gain = 0  # The volume of a side with which no concept agrees, and of the two sides together.
    for j in range(layers):
        size = (position.live + j).size
        least += size * gain
        steps[j], gain = cover[j] - cover[j - 1] - gain, cover[j] - cover[j - 1]
        both += size * steps[j]
    both += 2 * least
    count = 0
    for block in range(blocks):
        passing = byte_of(position.points, block)
        if passing:
            one = block_of(least)
            for j in range(layers):
                one += load_block(ones + 8 * (j * blocks + block)) * steps[j]
            passing &= at_least(smaller(one, block_of(both) - one), FULL_COVER)
            store_block(volumes, one)
        while passing:
            lane = lowest_bit(passing)
            volume = volumes[lane]
            moves[count] = move_of(min(volume, both - volume) >> 8, 8 * block + lane, 2 * volume < both)
            count += 1
            passing = without_lowest(passing)
    worker.work += 30 + 4 * blocks + 10 * count
    return count


@kernel
def drop_dominated(worker: Worker, position: Position, point: int, label: int, moves: Words, count: int) -> int:
    """Given that W[point→label] is too shallow, drops the moves with a side that it contains; returns how many stay.

    Those are the points on which all concepts that disagree with the label agree: their other side is no richer.
    """
    top, frame = worker.top, position.frame
    others = new_sets(worker, 1)
    agreeing(worker, frame, position.live, point, 1 - label, others)
    kept = 0
    if others.size:
        points = copied(worker, position.points, frame.groups)
        keep_splitting(worker, frame, others, points)
        for i in range(count):
            moves[kept] = moves[i]
            kept += has_bit(points, point_of(moves[i]))
    worker.top = top
    return kept


@kernel
def find_root(worker: Worker, position: Position, depth: int, moves: Words, count: int) -> int:
    """Tries the moves, the most even first and the lesser side first. On YES, moves[0] is the root of a tree."""
    top = worker.top
    for patient in (False, True):
        place = deferred = 0
        while place < count:
            move = bring_best(moves, place, count)
            place += 1
            point, label, counts = point_of(move), move & 1, worker.counts
            outcome = has_tree(worker, after(worker, position, point, label), depth - 1, patient)
            worker.top = top
            if outcome == YES:
                label, counts = 1 - label, worker.counts
                outcome = has_tree(worker, after(worker, position, point, label), depth - 1, patient)
                worker.top = top
            if outcome == BUSY:
                moves[deferred] = move
                deferred += 1
            elif outcome != NO:
                moves[0] = move
                return outcome
            elif worker.dominance and place < count and worker.counts > counts + 1:
                count = place + drop_dominated(worker, position, point, label, moves + place, count - place)
        count = deferred
    return NO


@kernel
def has_tree(worker: Worker, position: Position, depth: int, patient: bool) -> int:
    """The position is not empty, and has a point."""
    if depth < position.layers:
        return YES  # A concept with a budget of `depth` fits every branch.
    if not proceed(worker, position.frame, position.layers):
        return HALTED
    moves = take(worker, 8 * position.frame.blocks)
    count = list_splits(worker, position, depth, moves)
    if count == 0 or depth == 1:
        return YES if count else NO  # For depth 0 the volume bound is exact.
    visit = arrive(worker, position, key_of(worker, position), LITTLESTONE, 0, depth, depth - 1, depth)
    outcome = open_depth(worker, visit, patient)
    if outcome != UNKNOWN:
        return outcome
    if visit.position.merged:
        count = list_splits(worker, visit.position, depth, moves)
    return settle_depth(worker, visit, find_root(worker, visit.position, depth, moves, count))


@kernel
def write_tree(worker: Worker, position: Position, depth: int, levels: int, node: int) -> int:
    """Writes the points of the top levels of a tree into `worker.found`, numbered as in a heap."""
    if not proceed(worker, position.frame, position.layers):
        return HALTED
    if levels > 1:
        position = tightened(worker, position, 1 << levels)
    moves = take(worker, 8 * position.frame.blocks)
    outcome = find_root(worker, position, depth, moves, list_splits(worker, position, depth, moves))
    if outcome != YES:
        return outcome
    point, top = point_of(moves[0]), worker.top
    worker.found[node] = position.frame.point_ids[point]
    for label in range(2):
        if levels > 1 and outcome == YES:
            outcome = write_tree(worker, after(worker, position, point, label), depth - 1, levels - 1, 2 * node + label)
            worker.top = top
    return outcome


@kernel
def ask_littlestone(worker: Worker, depth: int, _: int) -> int:
    return has_tree(worker, asked_position(worker), depth, True)


@kernel
def ask_littlestone_tree(worker: Worker, depth: int, levels: int) -> int:
    worker.n_found = 1 << levels
    return write_tree(worker, asked_position(worker), depth, levels, 1)
