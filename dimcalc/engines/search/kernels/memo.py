"""The memo: bounds on the value of states, under keys of 128 bits, shared by threads without locks.

A slot is four words: each half of the key XOR one word of data, then those two words. A slot torn by two writers
then matches no key, unless both wrote true bounds for that very key. When a bucket of four slots is full, the
entry that was cheapest to compute is forgotten.
"""

from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import bit_length, prefetch, read_shared, write_shared
from dimcalc.engines.search.layout import BUCKET_WORDS, Memo, Words, Worker

Key = tuple[int, int]
UNBOUNDED = 1 << 60
_COST_BITS = 6


@inlined
def bucket_of(memo: Memo, key: Key) -> Words:
    return memo.slots + BUCKET_WORDS * ((key[0] & 0x7FFFFFFF) * memo.buckets >> 31)


@inlined
def expect(memo: Memo, key: Key) -> None:
    """Starts fetching the key's bucket into the cache."""
    prefetch(bucket_of(memo, key))
    prefetch(bucket_of(memo, key) + 8)


@inlined
def recall(memo: Memo, key: Key) -> tuple[int, int, bool]:
    """The lower and upper bound, and whether they are as close as the search can bring them."""
    bucket = bucket_of(memo, key)
    for place in range(0, BUCKET_WORDS, 4):
        slot = bucket + place
        low, high = read_shared(slot + 2), read_shared(slot + 3)
        if not low:
            break
        if read_shared(slot) ^ low == key[0] and read_shared(slot + 1) ^ high == key[1]:
            return low >> _COST_BITS, high >> 1, high & 1 != 0
    return 0, UNBOUNDED, False


@inlined
def write_slot(memo: Memo, key: Key, low: int, high: int) -> int:
    """Returns the work behind the entry that it had to forget, if any."""
    bucket = chosen = bucket_of(memo, key)
    least = 1 << _COST_BITS
    for place in range(0, BUCKET_WORDS, 4):
        slot = bucket + place
        old = read_shared(slot + 2)
        cost = old & (1 << _COST_BITS) - 1
        if not old or read_shared(slot) ^ old == key[0]:
            chosen, least = slot, 0
            low = max(low, low >> _COST_BITS << _COST_BITS | cost)
            break
        if cost < least:
            chosen, least = slot, cost
    write_shared(chosen, key[0] ^ low)
    write_shared(chosen + 1, key[1] ^ high)
    write_shared(chosen + 2, low)
    write_shared(chosen + 3, high)
    return 1 << least >> 1


@kernel
def remember(worker: Worker, key: Key, lower: int, upper: int, settled: int, work: int) -> None:
    low = lower << _COST_BITS | bit_length(work | 1)
    worker.spare_work -= write_slot(worker.memo, key, low, upper << 1 | settled)


@kernel
def move_memo(worker: Worker, start: int, stop: int) -> int:
    """Copies a range of buckets from the old slots at `worker.found` into the memo."""
    for place in range(BUCKET_WORDS * start, BUCKET_WORDS * stop, 4):
        slot = worker.found + place
        if slot[2]:
            write_slot(worker.memo, (slot[0] ^ slot[2], slot[1] ^ slot[3]), slot[2], slot[3])
    return 0
