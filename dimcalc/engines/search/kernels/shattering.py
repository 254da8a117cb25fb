"""Shattered sets and VCL trees. The VC dimension is the case of one level.

A node's points are chosen one at a time. The points so far cut the state into cells, and every cell must end up in
parts that are large enough for the levels below. A point that fails this now fails it after any further point too.
"""

from dimcalc.engines.search.kernels.bits import (
    clear_bit,
    copied,
    count_bits,
    filled,
    first_bits,
    has_bit,
    list_bits,
    move_of,
    point_of,
    sort_rising,
    take,
)
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.frames import MAX_FORESIGHT, pack, packing_pays, pad
from dimcalc.engines.search.kernels.machine import (
    addresser,
    at_least,
    block_of,
    group_of,
    load_group,
    lowest_bit,
    mix,
    plus,
    popcount,
    smaller,
    store_group,
    viewer,
    where,
    words_of,
)
from dimcalc.engines.search.kernels.memo import UNBOUNDED, Key
from dimcalc.engines.search.kernels.positions import (
    agreeing,
    asked_position,
    bitset_of,
    count_ones,
    counting_from,
    even_enough,
    keep_splitting,
    list_concepts,
    measure,
    merge_points,
    new_position,
    new_sets,
    ones_in_block,
)
from dimcalc.engines.search.kernels.symmetry import colouring_work, find_orbits, new_colouring, side_at
from dimcalc.engines.search.kernels.visits import (
    SUBSET,
    VCL,
    arrive,
    begin,
    experience_of,
    gain_experience,
    key_of,
    note_orbits,
    open_depth,
    orbit_allowance,
    proceed,
    scratch_for,
    settle_depth,
)
from dimcalc.engines.search.layout import (
    BUSY,
    HALTED,
    NO,
    SCRATCH_FULL,
    UNKNOWN,
    YES,
    Concepts,
    Frame,
    Position,
    Record,
    Words,
    Worker,
    record,
)

_WORTH_REMEMBERING = 50_000
_WORTH_ORBITS = 5000
_IDLE_CELLS = 1
_THOROUGH = 64


@record
class Goal(Record):
    """The node of a VCL tree that is being chosen."""

    position: Position
    level: int
    below: int
    """The levels that must follow."""
    need: int
    """The concepts that those take, in each cell."""
    chosen: Words
    key0: int
    key1: int


@record
class Choice(Record):
    """Some of the node's points have been chosen, and `wanted` more must come from the candidates.

    A few small cells rule out most candidates, so cells are cut from those of the parent only when they are needed.
    """

    frame: Frame
    parent: Words
    point: int
    """The choice before the latest point, and that point."""
    cells: Concepts
    n_cells: int
    ready: int
    order: Words
    """The cells that have been cut, as moves, roughly from the smallest up."""
    words: int
    """At least the words of all the cells together."""
    space: Words
    candidates: Words
    count: int
    wanted: int


as_goal, as_choice = viewer(Goal), viewer(Choice)
words_at = addresser(Choice)
GOAL_WORDS, CHOICE_WORDS = words_of(Goal), words_of(Choice)


@inlined
def keep_halving(worker: Worker, frame: Frame, cell: Concepts, half: int, points: Words) -> int:
    """Keeps the points that leave `half` concepts of the cell on each side, and returns how many there are."""
    left, used = 0, cell.used
    for group in range(frame.groups):
        untried, kept = points[group], 0
        while untried:
            shift = lowest_bit(untried) & -8
            asked = untried >> shift & 255
            untried ^= asked << shift
            ones, seen, start, stop, passing = block_of(0), 0, 0, min(used, 4), 0
            while start < used and passing != asked:  # A large cell passes every point within a few words.
                ones += ones_in_block(frame, cell, 8 * group + (shift >> 3), start, stop)
                seen = cell.size if stop == used else seen + count_bits(cell.bits + start, stop - start)
                passing = asked & at_least(smaller(ones, block_of(seen) - ones), half)
                start, stop = stop, min(used, 4 * stop)
            kept |= passing << shift
            worker.work += 10 + start
        points[group] = kept
        left += popcount(kept)
    worker.counts += 1
    return left


@inlined
def new_choice(worker: Worker, parent: Choice, point: int, size: int) -> Choice:
    """The choice after one more point, with no cell cut yet. The state has `size` concepts."""
    choice = as_choice(take(worker, CHOICE_WORDS))
    choice.frame, choice.parent, choice.point, choice.wanted = parent.frame, words_at(parent), point, parent.wanted - 1
    choice.n_cells, choice.ready, choice.words = 2 * parent.n_cells, 0, min(2 * parent.words, size)
    choice.cells, choice.order = new_sets(worker, choice.n_cells), take(worker, choice.n_cells)
    choice.space = take(worker, 4 * parent.words)
    return choice


@inlined
def cut_next(worker: Worker, choice: Choice) -> None:
    """Cuts the parent's next cell in two."""
    parent, ready = as_choice(choice.parent), choice.ready
    if parent.ready <= ready >> 1:
        cut_up_to(worker, parent, parent.ready + 2)
    cell = parent.cells + point_of(parent.order[ready >> 1])
    for label in range(2):
        part = choice.cells + (ready + label)
        agreeing(worker, choice.frame, cell, choice.point, label, part, choice.space)
        choice.space += 2 * cell.used
        choice.order[ready + label] = move_of(part.size, ready + label, False)
    choice.ready = ready + 2


@kernel
def cut_up_to(worker: Worker, choice: Choice, count: int) -> None:
    while choice.ready < count:
        cut_next(worker, choice)


@inlined
def rule_out(worker: Worker, choice: Choice, half: int, points: Words, thorough: bool) -> bool:
    """Keeps the points that halve the cells, and returns whether enough are left.

    Unless it is thorough, it leaves off once cells rule out nothing more. The last point must meet every cell.
    """
    order, left, idle = as_choice(choice.parent).order, -1, 0
    while choice.ready < choice.n_cells and (thorough or idle < _IDLE_CELLS):
        i, before = choice.ready >> 1, left
        cut_next(worker, choice)
        lesser = (choice.cells + 2 * i).size > (choice.cells + 2 * i + 1).size
        for label in range(2):
            left = keep_halving(worker, choice.frame, choice.cells + (2 * i + (label ^ lesser)), half, points)
            if left < choice.wanted:
                order[i], order[i >> 1] = order[i >> 1], order[i]  # That cell may well rule out the next point too.
                return False
        idle = idle + 1 if left == before else 0
    return True


@kernel
def continue_below(worker: Worker, goal: Goal, node: Choice, points: Words, patient: bool) -> int:
    """Whether each cell of a finished node has the levels below. If one has not, rules out more last points."""
    cut_up_to(worker, node, node.n_cells)
    sort_rising(node.order, node.n_cells)
    top = worker.top
    for i in range(node.n_cells):
        cell = point_of(node.order[i])
        position = new_position(worker, node.frame, node.cells + cell, 1, goal.position.points)
        outcome = has_vcl_tree(worker, position, goal.below, goal.level + 1, patient)
        worker.top = top
        if outcome == NO and worker.dominance:
            # A last point that does not split this cell's twin leaves a cell within this one.
            keep_splitting(worker, node.frame, node.cells + (cell ^ 1), points)
        if outcome != YES:
            return outcome
    return YES


@kernel
def repack_cells(worker: Worker, choice: Choice, counts: int) -> None:
    """Moves to a frame of just the candidates, in which each cell has words of its own, if that pays."""
    used = words = moved = 0
    for i in range(choice.n_cells):
        cell = choice.cells + i
        used += cell.used
        words += cell.used if is_dense(cell) else (cell.size + 63) >> 6
        moved += cell.used >> 3 if is_dense(cell) else (cell.size + 63) >> 6
    if words > 2 * choice.frame.words or not packing_pays(
        choice.frame, counts, UNBOUNDED, used, words, moved, choice.count
    ):
        return
    concepts, cells, start = take(worker, 64 * words), new_sets(worker, choice.n_cells), 0
    at = counting_from(worker, 0, words)
    for i in range(choice.n_cells):
        cell, members = choice.cells + i, concepts + 64 * start
        if is_dense(cell):
            for c in range(64 * cell.used):
                members[c] = 64 * cell.at[c >> 6] + (c & 63)
            measure(cells + i, at + start, cell.bits, cell.used)
        else:
            measure(
                cells + i, at + start, first_bits(worker, cell.size), pad(members, list_concepts(cell, members)) >> 6
            )
        start += (cells + i).used
    choice.frame = pack(worker, choice.frame, concepts, words, choice.candidates, choice.count)
    choice.cells, choice.words, choice.candidates = cells, words, counting_from(worker, 0, choice.count)


@inlined
def is_dense(cell: Concepts) -> bool:
    """Whether its words are so full that it is better to keep them than to move its concepts together."""
    return cell.size > 44 * cell.used


@kernel
def candidate_orbits(worker: Worker, goal: Goal, choice: Choice, allowance: int, leaders: Words) -> None:
    """For each candidate's place, the first place in its orbit under symmetries of the cells and the candidates.

    If no solution holds a point, none holds its image. Where levels follow, a symmetry must also keep the other
    points, which those may ask.
    """
    top, frame, candidates, count = worker.top, choice.frame, choice.candidates, choice.count
    marks, bits = filled(worker, 64 * frame.words, 0), filled(worker, frame.words, 0)
    for c in range(choice.n_cells):
        cell = choice.cells + c
        for i in range(cell.used):
            bits[cell.at[i]] |= cell.bits[i]
            slot = marks + 64 * cell.at[i]
            store_group(slot, load_group(slot) + where(cell.bits[i], group_of(c)))
    live, points, n_points = new_sets(worker, 1), take(worker, 8 * frame.blocks), count
    measure(live, counting_from(worker, 0, frame.words), bits, frame.words)
    for i in range(count):
        points[i] = candidates[i]
    if goal.below:
        others = bitset_of(worker, frame, candidates, count)
        for group in range(frame.groups):
            others[group] = goal.position.points[group] & ~others[group]
        n_points += list_bits(others, frame.groups, points + count)
    colouring = new_colouring(worker, frame, live, marks, points, n_points, allowance)
    for i in range(2 * count):
        side_at(colouring, i)[0] = 1
    orbits = find_orbits(worker, colouring)
    for i in range(count):
        leaders[i] = orbits[i]
    worker.top = top


@kernel
def seek_orbits(worker: Worker, goal: Goal, choice: Choice, ahead: int, leaders: Words) -> bool:
    """Fills in the leaders of the candidates' orbits, if that seems to pay with this much work ahead."""
    experience, size = experience_of(worker, SUBSET, tier_of(goal, choice.wanted)), goal.position.live.size
    points = 8 * choice.frame.blocks if goal.below else choice.count
    allowance = orbit_allowance(worker, experience, ahead, 5 * colouring_work(choice.frame, size, choice.words, points))
    if allowance:
        started = worker.work
        cut_up_to(worker, choice, choice.n_cells)
        candidate_orbits(worker, goal, choice, allowance, leaders)
        dropped = 0
        for i in range(choice.count):
            dropped += leaders[i] != i
        note_orbits(worker, experience, started, ahead * dropped // choice.count)
    return allowance != 0


@inlined
def tier_of(goal: Goal, wanted: int) -> int:
    return 16 * min(goal.below, 3) + min(wanted, 15)


@kernel
def try_candidate(worker: Worker, goal: Goal, choice: Choice, place: int, points: Words, patient: bool) -> int:
    """Whether the node can be finished with this candidate and those after it, which are the bitset `points`."""
    frame, point, wanted = choice.frame, choice.candidates[place], choice.wanted - 1
    goal.chosen[wanted] = frame.point_ids[point]
    child = new_choice(worker, choice, point, goal.position.live.size)
    if wanted == 0:
        return continue_below(worker, goal, child, points, patient) if goal.below else YES
    expected = experience_of(worker, SUBSET, tier_of(goal, wanted)).work >> 4
    thorough = wanted == 1 or choice.n_cells <= 2 or expected > _THOROUGH * (25 * choice.n_cells + choice.words)
    fitting = copied(worker, points, frame.groups)
    if not rule_out(worker, child, goal.need << (wanted - 1), fitting, thorough):
        return NO
    candidates, count = take(worker, choice.count), 0
    for i in range(place + 1, choice.count):
        candidates[count] = choice.candidates[i]
        count += has_bit(fitting, choice.candidates[i])
    child.candidates, child.count = candidates, count
    return finish_node(worker, goal, child, patient)


@kernel
def try_candidates(worker: Worker, goal: Goal, choice: Choice) -> int:
    """Tries each candidate as the first of those still wanted."""
    sort_rising(choice.order, choice.ready)
    worker.work += 50 + 20 * choice.ready
    candidates, count, started = choice.candidates, choice.count, worker.work
    refuted, leaders, has_orbits = filled(worker, count, False), take(worker, count), False
    usual = experience_of(worker, SUBSET, tier_of(goal, choice.wanted - 1))
    for patient in (False, True):
        points, deferred = bitset_of(worker, choice.frame, candidates, count), False
        top = worker.top
        for place in range(count - choice.wanted + 1):
            if not has_bit(points, candidates[place]):
                continue
            clear_bit(points, candidates[place])
            outcome = NO if refuted[place] else try_candidate(worker, goal, choice, place, points, patient)
            worker.top, refuted[place] = top, outcome == NO
            if outcome == BUSY:
                deferred = True
            elif outcome != NO:
                return outcome
            spent = max(worker.work - started, usual.work >> 4 if deferred else 0)
            if not has_orbits and spent > _WORTH_ORBITS * (place + 1):
                ahead = spent // (place + 1) * (count - place) // choice.wanted
                has_orbits = seek_orbits(worker, goal, choice, ahead, leaders)
            for later in range(place + 1, count if has_orbits else 0):
                if leaders[later] <= place:
                    clear_bit(points, candidates[later])
        if not deferred:
            break
    return NO


@kernel
def finish_node(worker: Worker, goal: Goal, choice: Choice, patient: bool) -> int:
    """Long searches go into the memo, keyed by the points chosen and the candidates, so that workers can share them."""
    frame = choice.frame
    if not proceed(worker, frame, 1):
        return HALTED
    if worker.end - worker.top < 16 * choice.words + 64 * choice.n_cells + 3 * scratch_for(frame, 1):
        worker.halt = SCRATCH_FULL
        return HALTED
    tier = tier_of(goal, choice.wanted)
    experience, work, counts = experience_of(worker, SUBSET, tier), worker.work, worker.counts
    if not goal.below and choice.wanted > 1 and choice.ready == choice.n_cells:
        ahead = max(experience.counts, (experience + -1).counts) >> 4
        repack_cells(worker, choice, min(ahead // choice.n_cells, 4 * MAX_FORESIGHT))
    if experience.work >> 4 < _WORTH_REMEMBERING:
        outcome = try_candidates(worker, goal, choice)
        gain_experience(worker, experience, work, counts)
        return outcome
    key = choice_key(goal, choice)
    visit = arrive(worker, goal.position, key, SUBSET, 64 * goal.level + goal.below, tier, 0, 1)
    if visit.upper == 0:
        return NO
    return settle_depth(worker, visit, try_candidates(worker, goal, choice)) if begin(worker, visit, patient) else BUSY


@kernel
def choice_key(goal: Goal, choice: Choice) -> Key:
    left, right = goal.key0, goal.key1
    n_chosen = goal.level + 1 - choice.wanted
    for i in range(n_chosen + choice.count):
        point = (
            ~goal.chosen[goal.level - i] if i < n_chosen else choice.frame.point_ids[choice.candidates[i - n_chosen]]
        )
        left, right = plus(left, mix(mix(point))), plus(right, mix(mix(mix(point))))
    return left, right


@kernel
def find_node(worker: Worker, position: Position, key: Key, depth: int, level: int, chosen: Words) -> int:
    """Looks for the root of a tree, and on YES leaves its points in `chosen`."""
    goal, choice = as_goal(take(worker, GOAL_WORDS)), as_choice(take(worker, CHOICE_WORDS))
    goal.position, goal.level, goal.below, goal.chosen = position, level, depth - 1, chosen
    goal.key0, goal.key1 = key
    goal.need = 1 << labels_on_branch(depth - 1, level + 1)
    frame, size = position.frame, position.live.size
    even = new_position(worker, frame, position.live, 1, even_enough(worker, position, goal.need << level))
    even.merged = position.merged or (depth == 1 and level == 0)
    merge_points(worker, even)
    ones, candidates, count = count_ones(worker, position, even.points), take(worker, 8 * frame.blocks), 0
    for i in range(list_bits(even.points, frame.groups, candidates)):
        point = candidates[i]
        lesser = min(ones[point], size - ones[point])
        # The last level starts with the point that rules out the most; others with the one likeliest to succeed.
        candidates[count] = move_of(size - lesser if goal.below else lesser, point, False)
        count += lesser >= goal.need << level
    sort_rising(candidates, count)
    for i in range(count):
        candidates[i] = point_of(candidates[i])
    choice.frame, choice.cells, choice.words = frame, position.live, position.live.used
    choice.n_cells, choice.ready, choice.order = 1, 1, filled(worker, 1, 0)
    choice.candidates, choice.count, choice.wanted = candidates, count, level + 1
    return finish_node(worker, goal, choice, True) if count > level else NO


@inlined
def labels_on_branch(depth: int, level: int) -> int:
    return depth * level + (depth * (depth + 1) >> 1)


@kernel
def has_vcl_tree(worker: Worker, position: Position, depth: int, level: int, patient: bool) -> int:
    """Whether there are `depth` ≥ 1 levels from `level` on. The state has enough concepts for that."""
    if not proceed(worker, position.frame, 1):
        return HALTED
    key = key_of(worker, position)
    visit = arrive(worker, position, key, VCL, level, 8 * min(depth, 7) + min(level, 7), depth - 1, depth)
    outcome = open_depth(worker, visit, patient)
    if outcome != UNKNOWN:
        return outcome
    return settle_depth(worker, visit, find_node(worker, visit.position, key, depth, level, take(worker, level + 1)))


@kernel
def ask_vcl(worker: Worker, depth: int, level: int) -> int:
    """On YES, `worker.found` holds the root's points."""
    position = asked_position(worker)
    if not proceed(worker, position.frame, 1):
        return HALTED
    worker.n_found = level + 1
    return find_node(worker, position, key_of(worker, position), depth, level, worker.found)
