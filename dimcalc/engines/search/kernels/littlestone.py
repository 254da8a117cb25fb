"""Does a state shatter a complete tree of a given depth?"""

from dimcalc.engines.search.kernels.bits import bring_best, byte_of, filled, has_bit, move_of, point_of, set_bit, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.experience import LITTLESTONE, experience_of
from dimcalc.engines.search.kernels.frames import tightened
from dimcalc.engines.search.kernels.keys import drop_symmetric, key_of
from dimcalc.engines.search.kernels.machine import (
    allocator,
    at_least,
    block_of,
    load_block,
    lowest_bit,
    mix,
    plus,
    smaller,
    store_block,
    without_lowest,
)
from dimcalc.engines.search.kernels.memo import UNBOUNDED, Key, expect, recall, remember
from dimcalc.engines.search.kernels.positions import (
    after,
    agreeing,
    count_ones,
    even_enough,
    keep_splitting,
    new_sets,
    tighten_minorities,
)
from dimcalc.engines.search.kernels.visits import (
    Visit,
    arrive,
    depth_outcome,
    first_position,
    open_depth,
    proceed,
    settle_depth,
)
from dimcalc.engines.search.layout import (
    BUSY,
    FULL_COVER,
    HALTED,
    NO,
    UNKNOWN,
    YES,
    Position,
    Record,
    Words,
    Worker,
    record,
)

_WORTH_A_LOOKUP = 100
"""The work of a count, below which counting is quicker than asking the memo."""
_LOOKAHEAD = 4
"""Both sides of a point are counted before either is searched, if a search usually costs this many counts."""


@record
class Side(Record):
    """A state that is asked for a tree, and what is known so far."""

    label: int
    outcome: int
    by_path: int
    path0: int
    path1: int
    moves: Words
    count: int
    visit: Visit
    """The last three are set while the outcome is UNKNOWN."""


take_side = allocator(Side)


@inlined
def path_after(position: Position, point: int, label: int) -> Key:
    """A key for the first state and the labels given since, in whatever order."""
    step = mix(~(2 * position.frame.point_ids[point] + label))
    return plus(position.path0, step), plus(position.path1, mix(step))


@kernel
def list_splits(worker: Worker, position: Position, depth: int, moves: Words) -> int:
    """Lists the points whose two sides both pass the volume bound for `depth` - 1, scored by the lesser volume.

    A concept with budget b fits a share cover[b] of the branches below if it agrees with the label, and cover[b - 1]
    if not. A side whose shares add up to less than the whole has a branch that no concept fits.
    """
    blocks, layers = position.frame.blocks, position.layers
    cover = worker.cover + (min(depth, worker.rounds) - 1) * worker.stride + 1
    lazily = layers == 1 and blocks > 8 and depth < 32
    points = even_enough(worker, position, 1 << depth - 1) if lazily else position.points
    ones, steps, volumes = count_ones(worker, position, points), take(worker, layers), take(worker, 8)
    least = both = gain = 0  # The volume of a side with which no concept agrees, and of the two sides together.
    for j in range(layers):
        size = (position.live + j).size
        least += size * gain
        steps[j], gain = cover[j] - cover[j - 1] - gain, cover[j] - cover[j - 1]
        both += size * steps[j]
    both += 2 * least
    count = 0
    for block in range(blocks):
        passing = byte_of(points, block)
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
    if lazily and count:
        tighten_minorities(worker, position, points, ones)
    worker.work += 30 + 4 * blocks + 10 * count
    return count


@kernel
def drop_dominated(worker: Worker, position: Position, point: int, label: int, moves: Words, count: int) -> int:
    """Given that W[point→label] is too shallow, drops the moves with a side that it contains; returns how many stay.

    Those are the points on which all concepts that disagree with the label agree: their other side is no richer.
    """
    top, frame = worker.top, position.frame
    others = new_sets(worker, 1)
    agreeing(worker, frame, position.live, point, 1 - label, others, take(worker, 2 * position.live.used))
    kept = 0
    if others.size:
        points = filled(worker, frame.groups, 0)
        for i in range(count):
            set_bit(points, point_of(moves[i]))
        keep_splitting(worker, frame, others, points)
        for i in range(count):
            moves[kept] = moves[i]
            kept += has_bit(points, point_of(moves[i]))
    worker.top = top
    return kept


@kernel
def survey(worker: Worker, position: Position, depth: int, side: Side) -> None:
    """Answers for a non-empty state as far as one count and the memo can."""
    side.outcome = YES
    # A concept with a budget of `depth` fits every branch, and any two concepts differ somewhere.
    if depth < position.layers or (depth == 1 and position.live.size > 1):
        return
    if not proceed(worker, position.frame, position.layers):
        side.outcome = HALTED
        return
    side.moves = take(worker, 8 * position.frame.blocks)
    side.count = list_splits(worker, position, depth, side.moves)
    if side.count == 0:
        side.outcome = NO
    elif depth > 1 + (position.layers == 1):  # Below that, the volume bound for the sides is exact.
        side.visit = arrive(worker, position, key_of(worker, position), LITTLESTONE, 0, depth, depth - 1, depth)
        side.outcome = depth_outcome(side.visit)


@inlined
def note_path(worker: Worker, side: Side, depth: int) -> None:
    if side.by_path and side.outcome <= YES:
        lower, upper = (depth, UNBOUNDED) if side.outcome == YES else (0, depth - 1)
        remember(worker, (side.path0, side.path1), lower, upper, False, _WORTH_A_LOOKUP)


@inlined
def counting_work(position: Position) -> int:
    return position.live.used * (position.frame.blocks + 4)


@inlined
def looks_up_paths(position: Position, depth: int) -> bool:
    return depth > 2 and counting_work(position) > _WORTH_A_LOOKUP


@kernel
def survey_side(worker: Worker, position: Position, point: int, label: int, depth: int) -> Side:
    """Surveys W[point→label]. The same labels in another order are recognised before the state is even built."""
    side = take_side(worker, 1)
    side.label, side.by_path = label, looks_up_paths(position, depth)
    side.path0, side.path1 = path_after(position, point, label)
    if side.by_path:
        lower, upper, _ = recall(worker.memo, (side.path0, side.path1))
        worker.work += 60
        if not lower < depth <= upper:
            side.outcome = YES if lower >= depth else NO
            return side
    child = after(worker, position, point, label)
    child.path0, child.path1 = side.path0, side.path1
    survey(worker, child, depth, side)
    note_path(worker, side, depth)
    return side


@kernel
def explore(worker: Worker, side: Side, depth: int, patient: bool) -> int:
    """Answers for a state that has been surveyed."""
    if side.outcome == UNKNOWN:
        top, visit = worker.top, side.visit
        side.outcome = open_depth(worker, visit, patient)
        if side.outcome == UNKNOWN:
            if visit.position.merged:
                side.count = list_splits(worker, visit.position, depth, side.moves)
            side.outcome = settle_depth(worker, visit, find_root(worker, visit.position, depth, side.moves, side.count))
        note_path(worker, side, depth)
        worker.top = top
    return side.outcome


@inlined
def promise(side: Side) -> int:
    """How likely a surveyed state is to have its tree: the lesser volume of its most even split."""
    return bring_best(side.moves, 0, side.count) if side.outcome == UNKNOWN else -1


@inlined
def try_move(worker: Worker, position: Position, move: int, depth: int, patient: bool) -> Side:
    """Answers for both sides of a point, the less promising first. Returns the last side that it looked at."""
    point = point_of(move)
    first = survey_side(worker, position, point, move & 1, depth)
    if first.outcome == UNKNOWN and first.visit.experience.work >> 4 < _LOOKAHEAD * counting_work(position):
        explore(worker, first, depth, patient)
    if first.outcome != YES and first.outcome != UNKNOWN:
        return first
    second = survey_side(worker, position, point, 1 - first.label, depth)
    if promise(second) < promise(first):
        first, second = second, first
    if explore(worker, first, depth, patient) != YES:
        return first
    explore(worker, second, depth, patient)
    return second


@kernel
def find_root(worker: Worker, position: Position, depth: int, moves: Words, count: int) -> int:
    """Tries the moves, the most even first. On YES, moves[0] is the root of a tree."""
    top = worker.top
    if looks_up_paths(position, depth - 1):
        for i in range(min(count, 32)):
            expect(worker.memo, path_after(position, point_of(moves[i]), moves[i] & 1))
    for patient in (False, True):
        place = deferred = 0
        while place < count:
            move, counts, work = bring_best(moves, place, count), worker.counts, worker.work
            place += 1
            side = try_move(worker, position, move, depth - 1, patient)
            outcome, label, worker.top = side.outcome, side.label, top
            if outcome == BUSY:
                moves[deferred] = move
                deferred += 1
            elif outcome != NO:
                moves[0] = move
                return outcome
            elif worker.dominance and place < count and worker.counts > counts + 1:
                count = place + drop_dominated(worker, position, point_of(move), label, moves + place, count - place)
            if place == 1 and not patient:
                each = max(worker.work - work, experience_of(worker, LITTLESTONE, depth - 1).work >> 4)
                count = drop_symmetric(worker, position, experience_of(worker, LITTLESTONE, depth), moves, count, each)
        count = deferred
    return NO


@kernel
def write_tree(worker: Worker, position: Position, depth: int, levels: int, node: int) -> int:
    """Writes the points of the top levels of a tree into `worker.found`, numbered as in a heap."""
    if not proceed(worker, position.frame, position.layers):
        return HALTED
    if levels > 1:
        position = tightened(worker, position, 1 << levels, UNBOUNDED)
    moves = take(worker, 8 * position.frame.blocks)
    outcome = find_root(worker, position, depth, moves, list_splits(worker, position, depth, moves))
    if outcome != YES:
        return outcome
    point, top = point_of(moves[0]), worker.top
    worker.found[node] = position.frame.point_ids[point]
    for label in range(2):
        if levels > 1 and outcome == YES:
            child = after(worker, position, point, label)
            child.path0, child.path1 = path_after(position, point, label)
            outcome = write_tree(worker, child, depth - 1, levels - 1, 2 * node + label)
            worker.top = top
    return outcome


@kernel
def start_position(worker: Worker) -> Position:
    position = first_position(worker)
    position.path0, position.path1 = key_of(worker, position)
    return position


@kernel
def ask_littlestone(worker: Worker, depth: int, _: int) -> int:
    side = take_side(worker, 1)
    side.by_path = False
    survey(worker, start_position(worker), depth, side)
    return explore(worker, side, depth, True)


@kernel
def ask_littlestone_tree(worker: Worker, depth: int, levels: int) -> int:
    worker.n_found = 1 << levels
    return write_tree(worker, start_position(worker), depth, levels, 1)
