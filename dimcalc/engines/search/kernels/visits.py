"""What every search does on reaching a state and on leaving it: limits, the memo, repacking and sharing work."""

from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.experience import (
    SUBSET,
    experience_of,
    gain_experience,
    naming_pays,
    note_lookup,
    note_naming,
    note_no_lookup,
)
from dimcalc.engines.search.kernels.frames import MAX_FORESIGHT, tightened
from dimcalc.engines.search.kernels.keys import naming_work, shape_of
from dimcalc.engines.search.kernels.machine import allocator, mix, read_shared, write_shared
from dimcalc.engines.search.kernels.memo import UNBOUNDED, Key, recall, remember
from dimcalc.engines.search.kernels.positions import asked_position, merge_points
from dimcalc.engines.search.layout import (
    BUSY,
    BUSY_SLOTS,
    CANCELLED,
    MEMO_CROWDED,
    NO,
    QUOTA_SPENT,
    SCRATCH_FULL,
    TOO_DEEP,
    UNKNOWN,
    YES,
    Experience,
    Frame,
    Position,
    Record,
    Worker,
    record,
)

_MAX_NESTING = 8000
_WORTH_SHARING = 20_000
"""The work below which two workers would rather repeat a state than tell each other about it."""
_COUNTS_IN_A_NAMING = 120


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


take_visit = allocator(Visit)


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
def first_position(worker: Worker) -> Position:
    """The state asked about. Counts take a word for each layer and point, so if those are many, repeats go first."""
    position = asked_position(worker)
    if position.layers > 8 and position.frame.groups > 16 and proceed(worker, position.frame, 1):
        merge_points(worker, position)
        return tightened(worker, position, 1 << 20, UNBOUNDED)
    return position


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
    visit = take_visit(worker, 1)
    visit.position, visit.experience = position, experience_of(worker, kind, tier)
    visit.floor, visit.enough, visit.salt = floor, enough, mix(4 * detail + kind)
    visit.key0, visit.key1 = key[0] ^ visit.salt, key[1] ^ visit.salt
    visit.lower, visit.upper, visit.settled = recall(worker.memo, (visit.key0, visit.key1))
    visit.shapely, visit.has_shape, visit.claimed = kind != SUBSET, False, False
    worker.work += 100
    return visit


@inlined
def shape_pays(worker: Worker, visit: Visit, work: int) -> bool:
    return visit.shapely != 0 and naming_pays(worker, visit.experience, naming_work(visit.position), work)


@kernel
def find_shape(worker: Worker, visit: Visit) -> None:
    started, expected = worker.work, naming_work(visit.position)
    visit.shape0, visit.shape1 = shape_of(worker, visit.position, visit.salt)
    visit.has_shape = True
    note_naming(worker, visit.experience, started, expected)


@kernel
def consult_equivalents(worker: Worker, visit: Visit) -> None:
    """Repacks the state and adds what the memo holds for equivalent ones, as far as experience says that these pay."""
    experience, usual = visit.experience, visit.experience.work >> 4
    naming = shape_pays(worker, visit, usual)
    counts = min(experience.counts >> 4, MAX_FORESIGHT) + _COUNTS_IN_A_NAMING * naming
    visit.position = tightened(worker, visit.position, counts, UNBOUNDED if naming else usual)
    if not shape_pays(worker, visit, usual):
        note_no_lookup(worker, experience)
        return
    find_shape(worker, visit)
    lower, upper, settled = recall(worker.memo, (visit.shape0, visit.shape1))
    learn(visit, lower, upper, settled)
    note_lookup(worker, experience, is_answered(visit))
    if is_answered(visit):
        remember(worker, (visit.key0, visit.key1), visit.lower, visit.upper, visit.settled, naming_work(visit.position))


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


@kernel
def leave(worker: Worker, visit: Visit) -> None:
    """Ends a search that `begin` started, and stores its bounds. They are proved even if it was halted."""
    work, experience, settled = worker.work - visit.work, visit.experience, visit.settled
    if visit.claimed:
        write_shared(worker.memo.busy + ((visit.shape0 if visit.has_shape else visit.key0) & BUSY_SLOTS - 1), 0)
    gain_experience(worker, experience, visit.work, visit.counts)
    worker.nesting -= 1
    remember(worker, (visit.key0, visit.key1), visit.lower, visit.upper, settled, work)
    if not visit.has_shape and worker.nesting and not worker.halt and shape_pays(worker, visit, work >> 2):
        find_shape(worker, visit)  # The search took far longer than experience had said.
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
