"""Shattered sets and VCL trees. The VC dimension is the case of one level.

A node's points are chosen one at a time. The points so far cut the state into cells, and every cell must end up in
parts that are large enough for the levels below. A point that fails this now fails it after any further point too.
"""

from dimcalc.engines.search.kernels.bits import (
    clear_bit,
    copied,
    filled,
    has_bit,
    list_bits,
    move_of,
    point_of,
    sort_rising,
    take,
)
from dimcalc.engines.search.kernels.cells import (
    Choice,
    candidate_orbits,
    cut_up_to,
    new_choice,
    repack_cells,
    rule_out,
    take_choice,
)
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.experience import (
    SUBSET,
    VCL,
    experience_of,
    gain_experience,
    note_orbits,
    orbit_allowance,
)
from dimcalc.engines.search.kernels.frames import MAX_FORESIGHT
from dimcalc.engines.search.kernels.keys import key_of
from dimcalc.engines.search.kernels.machine import allocator, mix, plus
from dimcalc.engines.search.kernels.memo import Key
from dimcalc.engines.search.kernels.positions import (
    asked_position,
    bitset_of,
    count_ones,
    even_enough,
    keep_splitting,
    merge_points,
    new_position,
)
from dimcalc.engines.search.kernels.symmetry import colouring_work
from dimcalc.engines.search.kernels.visits import arrive, begin, open_depth, proceed, scratch_for, settle_depth
from dimcalc.engines.search.layout import (
    BUSY,
    HALTED,
    NO,
    SCRATCH_FULL,
    UNKNOWN,
    YES,
    Position,
    Record,
    Words,
    Worker,
    record,
)

_WORTH_REMEMBERING = 50_000
_WORTH_ORBITS = 5000
"""The work of a choice, and of a candidate, below which these are not even considered."""
_THOROUGH = 32
"""All cells are cut at once if the search below usually costs this many times as much."""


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


take_goal = allocator(Goal)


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
def seek_orbits(worker: Worker, goal: Goal, choice: Choice, ahead: int, leaders: Words) -> bool:
    """Fills in the leaders of the candidates' orbits, if that seems to pay with this much work ahead."""
    experience, size = experience_of(worker, SUBSET, tier_of(goal, choice.wanted)), goal.position.live.size
    points = 8 * choice.frame.blocks if goal.below else choice.count
    allowance = orbit_allowance(worker, experience, ahead, 5 * colouring_work(choice.frame, size, choice.words, points))
    if allowance:
        started = worker.work
        cut_up_to(worker, choice, choice.n_cells)
        later = goal.position.points if goal.below else filled(worker, choice.frame.groups, 0)
        candidate_orbits(worker, choice, later, allowance, leaders)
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
    size = goal.position.live.size
    if wanted == 0:
        return (
            continue_below(worker, goal, new_choice(worker, choice, point, size), points, patient)
            if goal.below
            else YES
        )
    expected = experience_of(worker, SUBSET, tier_of(goal, wanted)).work >> 4
    thorough = wanted == 1 or choice.n_cells <= 2 or expected > _THOROUGH * (25 * choice.n_cells + choice.words)
    fitting = copied(worker, points, frame.groups)
    tried = rule_out(worker, choice, point, goal.need << (wanted - 1), fitting, thorough)
    if not tried:
        return NO
    child = new_choice(worker, choice, point, size)
    cut_up_to(worker, child, 2 * tried)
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
            if not proceed(worker, choice.frame, 1):
                return HALTED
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
        repack_cells(worker, choice, min(ahead // choice.n_cells, MAX_FORESIGHT))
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
    goal, choice = take_goal(worker, 1), take_choice(worker, 1)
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
