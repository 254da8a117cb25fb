"""What every search does on reaching a state and on leaving it: limits, the memo, repacking and sharing work."""

from dimcalc.engines.search.kernels.bits import count_bits, filled, list_bits, point_of, sort_rising, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.frames import MAX_FORESIGHT, tightened
from dimcalc.engines.search.kernels.machine import (
    group_of,
    load_group,
    mix,
    plus,
    read_shared,
    store_group,
    total,
    viewer,
    where,
    words_of,
    write_shared,
)
from dimcalc.engines.search.kernels.memo import UNBOUNDED, Key, recall, remember
from dimcalc.engines.search.kernels.positions import asked_position, merge_points, new_position
from dimcalc.engines.search.kernels.symmetry import (
    Colouring,
    colouring_work,
    digest,
    find_orbits,
    name_points,
    new_colouring,
)
from dimcalc.engines.search.layout import (
    BUSY,
    BUSY_SLOTS,
    CANCELLED,
    MEMO_CROWDED,
    NO,
    QUOTA_SPENT,
    SCRATCH_FULL,
    TIERS,
    TOO_DEEP,
    UNKNOWN,
    YES,
    Experience,
    Frame,
    Position,
    Record,
    Words,
    Worker,
    record,
)

LITTLESTONE, RANDOMIZED, VCL, SUBSET = range(4)
"""The kinds of question. Each has its own keys and its own tiers of experience."""

_MAX_NESTING = 8000
_WORTH_SHARING = 20_000
_COUNTS_IN_A_NAMING = 120
_MOST_NAMINGS = 8
_TRUST = 6
_GAIN = 2
_CERTAIN = 1024
_LEAST_HIT_RATE = _CERTAIN // 24
"""Hits come only once the memo has filled, so a twelfth of a state's work may go into its key on trust."""


@record
class Visit(Record):
    """One question about one state: is its value at most `floor`, or at least `enough`, or else what is it?"""

    position: Position
    experience: Experience
    salt: int
    floor: int
    enough: int
    lower: int
    upper: int
    settled: int
    key0: int
    key1: int
    shapely: int
    """Whether the question is about the state alone, so that equivalent states have the same answer."""
    has_shape: int
    shape0: int
    shape1: int
    """The key that equivalent states share."""
    claimed: int
    work: int
    counts: int
    """The worker's accounts when the search began."""


as_visit = viewer(Visit)
VISIT_WORDS = words_of(Visit)


@inlined
def experience_of(worker: Worker, kind: int, tier: int) -> Experience:
    return worker.experience + (kind * (TIERS // 4) + min(tier, TIERS // 4 - 1))


@inlined
def scratch_for(frame: Frame, layers: int) -> int:
    """More than one state takes from scratch: a packed copy of its frame, and the arrays of all its steps."""
    concepts, points = 64 * frame.words, 64 * frame.groups
    return 3 * concepts * frame.groups + 48 * (concepts + points + 64) + layers * (4 * points + 8 * frame.words + 64)


@inlined
def proceed(worker: Worker, frame: Frame, layers: int) -> bool:
    """Whether the limits allow one more state in this frame; if not, `worker.halt` says why."""
    if read_shared(worker.memo.cancelled):
        worker.halt = CANCELLED
    elif worker.work > worker.quota:
        worker.halt = QUOTA_SPENT
    elif worker.spare_work < 0:
        worker.halt = MEMO_CROWDED
    elif worker.end - worker.top < scratch_for(frame, layers):
        worker.halt = SCRATCH_FULL
    elif worker.nesting > _MAX_NESTING:
        worker.halt = TOO_DEEP
    return not worker.halt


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
    colouring = colouring_of(worker, position, _MOST_NAMINGS * naming_work(position))
    name_points(worker, colouring, 0)
    left, right = digest(worker, colouring)
    worker.top = top
    return mix(plus(left, salt)), mix(plus(right, salt))


@kernel
def ask_equivalence(worker: Worker, _: int, __: int) -> int:
    """Leaves that key for the asked state in `worker.lower` and `worker.upper`."""
    position = asked_position(worker)
    if proceed(worker, position.frame, position.layers):
        worker.lower, worker.upper = shape_of(worker, position, 0)
    return YES


@inlined
def naming_work(position: Position) -> int:
    """About what `shape_of` costs."""
    frame, live = position.frame, position.live
    return 5 * colouring_work(frame, live.size, live.used, count_bits(position.points, frame.groups))


@inlined
def credit(worker: Worker) -> int:
    """The work that may yet go into symmetry: a share of all work so far, and whatever it has saved."""
    return worker.work // _TRUST - worker.debt if worker.symmetry else 0


@inlined
def orbit_allowance(worker: Worker, experience: Experience, ahead: int, naming: int) -> int:
    """The work to spend on finding orbits, or 0, with about this much work ahead."""
    allowance = min(ahead >> 2 + experience.barren, credit(worker) + (worker.work >> 2))
    return allowance if worker.symmetry and allowance > 4 * naming else 0


@inlined
def note_orbits(worker: Worker, experience: Experience, started: int, saved: int) -> None:
    experience.barren = 0 if saved else min(experience.barren + 1, 8)
    worker.debt += worker.work - started - saved


@kernel
def one_per_orbit(worker: Worker, position: Position, moves: Words, count: int, allowance: int) -> int:
    """Drops each move that a symmetry of the state carries to an earlier one; returns how many stay."""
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
def shape_pays(worker: Worker, visit: Visit, work: int) -> bool:
    hit_rate = max(_CERTAIN - visit.experience.miss_rate, _LEAST_HIT_RATE)
    cost = max(visit.experience.effort, _CERTAIN) * naming_work(visit.position) // _CERTAIN
    return cost < credit(worker) and _GAIN * work * hit_rate > _CERTAIN * cost


@kernel
def find_shape(worker: Worker, visit: Visit) -> None:
    work, experience, expected = worker.work, visit.experience, naming_work(visit.position)
    visit.shape0, visit.shape1 = shape_of(worker, visit.position, visit.salt)
    visit.has_shape = True
    worker.debt += worker.work - work
    experience.effort += (_CERTAIN * (worker.work - work) // expected - experience.effort) // 4


@inlined
def learn(visit: Visit, lower: int, upper: int, settled: bool) -> None:
    visit.lower, visit.upper = max(visit.lower, lower), min(visit.upper, upper)
    visit.settled |= settled or visit.lower == visit.upper


@inlined
def is_answered(visit: Visit) -> bool:
    return visit.settled != 0 or visit.upper <= visit.floor or visit.lower >= visit.enough


@kernel
def arrive(
    worker: Worker, position: Position, key: Key, kind: int, detail: int, tier: int, floor: int, enough: int
) -> Visit:
    """Starts a visit with what the memo holds for this very state."""
    visit = as_visit(take(worker, VISIT_WORDS))
    visit.position, visit.experience = position, experience_of(worker, kind, tier)
    visit.floor, visit.enough, visit.salt = floor, enough, mix(4 * detail + kind)
    visit.key0, visit.key1 = key[0] ^ visit.salt, key[1] ^ visit.salt
    visit.lower, visit.upper, visit.settled = recall(worker.memo, (visit.key0, visit.key1))
    visit.shapely, visit.has_shape, visit.claimed = kind != SUBSET, False, False
    worker.work += 100
    return visit


@kernel
def consult_equivalents(worker: Worker, visit: Visit) -> None:
    """Repacks the state and adds what the memo holds for equivalent ones, as far as experience says that these pay."""
    experience = visit.experience
    naming = shape_pays(worker, visit, experience.work >> 4)
    counts = min(experience.counts >> 4, MAX_FORESIGHT) + _COUNTS_IN_A_NAMING * naming
    visit.position = tightened(worker, visit.position, counts, UNBOUNDED if naming else experience.work >> 4)
    if not shape_pays(worker, visit, experience.work >> 4):
        experience.miss_rate -= experience.miss_rate > 0 and worker.counts & 15 == 0  # So that it is tried again.
        return
    find_shape(worker, visit)
    lower, upper, settled = recall(worker.memo, (visit.shape0, visit.shape1))
    learn(visit, lower, upper, settled)
    experience.miss_rate += (_CERTAIN * (not is_answered(visit)) - experience.miss_rate) // 16
    if is_answered(visit):
        worker.debt -= _GAIN * experience.work >> 4
        remember(
            worker, (visit.key0, visit.key1), visit.lower, visit.upper, visit.settled != 0, naming_work(visit.position)
        )


@inlined
def begin(worker: Worker, visit: Visit, patient: bool) -> bool:
    """Starts the search proper, unless another worker is on this state and the caller has something else to try."""
    if worker.shared and visit.experience.work >> 4 > _WORTH_SHARING:
        mark = visit.shape0 if visit.has_shape else visit.key0
        slot = worker.memo.busy + (mark & BUSY_SLOTS - 1)
        if read_shared(slot) != mark:
            write_shared(slot, mark)
            visit.claimed = True
        elif not patient:
            return False
    visit.work, visit.counts = worker.work, worker.counts
    worker.nesting += 1
    return True


@inlined
def running_mean(mean: int, latest: int) -> int:
    """Means are held times 16."""
    return mean + 2 * latest - (mean >> 3) if mean else 16 * latest


@inlined
def gain_experience(worker: Worker, experience: Experience, work: int, counts: int) -> None:
    """Takes in a search that began at these accounts. One that was halted would have cost more."""
    if not worker.halt or worker.work - work > experience.work >> 4:
        experience.work = running_mean(experience.work, worker.work - work)
        experience.counts = running_mean(experience.counts, worker.counts - counts)


@kernel
def leave(worker: Worker, visit: Visit) -> None:
    """Ends a search that `begin` started, and stores its bounds. They are proved even if it was halted."""
    work, experience, settled = worker.work - visit.work, visit.experience, visit.settled != 0
    if visit.claimed:
        write_shared(worker.memo.busy + ((visit.shape0 if visit.has_shape else visit.key0) & BUSY_SLOTS - 1), 0)
    gain_experience(worker, experience, visit.work, visit.counts)
    worker.nesting -= 1
    remember(worker, (visit.key0, visit.key1), visit.lower, visit.upper, settled, work)
    if (
        not visit.has_shape
        and visit.shapely
        and worker.nesting
        and not worker.halt
        and shape_pays(worker, visit, work >> 2)
    ):
        find_shape(worker, visit)
    if visit.has_shape:
        remember(worker, (visit.shape0, visit.shape1), visit.lower, visit.upper, settled, work)


@inlined
def settle_depth(worker: Worker, visit: Visit, outcome: int) -> int:
    """Leaves a visit that asked whether the value reaches `enough`, with the outcome of its search."""
    if outcome == YES:
        learn(visit, visit.enough, UNBOUNDED, False)
    elif outcome == NO:
        learn(visit, 0, visit.floor, False)
    leave(worker, visit)
    return outcome


@inlined
def depth_outcome(visit: Visit) -> int:
    return YES if visit.lower >= visit.enough else NO if visit.upper <= visit.floor else UNKNOWN


@inlined
def open_depth(worker: Worker, visit: Visit, patient: bool) -> int:
    """For such a visit: YES or NO from the memo, BUSY, or else UNKNOWN, in which case the search has begun."""
    if not is_answered(visit):
        consult_equivalents(worker, visit)
    if is_answered(visit):
        return depth_outcome(visit)
    return UNKNOWN if begin(worker, visit, patient) else BUSY
