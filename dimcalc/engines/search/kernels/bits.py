"""Scratch space, bitsets and short lists."""

from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import allocator, bit_length, lowest_bit, popcount, without_lowest
from dimcalc.engines.search.layout import Words, Worker

MOVE_BITS = 26
"""A move is a word: a score, above the point, above the label to try first. Larger moves are tried sooner."""


take = allocator(Words)
"""Uninitialised scratch. `proceed` has checked that there is room."""


@inlined
def filled(worker: Worker, words: int, word: int) -> Words:
    taken = take(worker, words)
    for i in range(words):
        taken[i] = word
    return taken


@inlined
def copied(worker: Worker, source: Words, words: int) -> Words:
    taken = take(worker, words)
    for i in range(words):
        taken[i] = source[i]
    return taken


@kernel
def first_bits(worker: Worker, count: int) -> Words:
    """The bitset of 0 … count - 1."""
    bitset = filled(worker, (count + 63) >> 6, -1)
    if count & 63:
        bitset[count >> 6] = ~(-1 << (count & 63))
    return bitset


@inlined
def has_bit(bitset: Words, bit: int) -> bool:
    return bitset[bit >> 6] >> (bit & 63) & 1 != 0


@inlined
def set_bit(bitset: Words, bit: int) -> None:
    bitset[bit >> 6] |= 1 << (bit & 63)


@inlined
def clear_bit(bitset: Words, bit: int) -> None:
    bitset[bit >> 6] &= ~(1 << (bit & 63))


@inlined
def byte_of(bitset: Words, block: int) -> int:
    return bitset[block >> 3] >> 8 * (block & 7) & 255


@inlined
def count_bits(bitset: Words, words: int) -> int:
    count = 0
    for i in range(words):
        count += popcount(bitset[i])
    return count


@inlined
def append_bits(listed: Words, count: int, word: int, first: int) -> int:
    """Appends `first` plus the place of each bit of the word, and returns the new length."""
    while word:
        listed[count] = first + lowest_bit(word)
        count += 1
        word = without_lowest(word)
    return count


@inlined
def list_bits(bitset: Words, words: int, listed: Words) -> int:
    count = 0
    for i in range(words):
        count = append_bits(listed, count, bitset[i], 64 * i)
    return count


@kernel
def first_alike(worker: Worker, hashes: Words, count: int, first: Words) -> None:
    """Sets first[i] to the least j with the same hash as i."""
    top = worker.top
    mask = (2 << bit_length(count)) - 1
    table = filled(worker, mask + 1, -1)
    for i in range(count):
        slot = hashes[i] >> 32 & mask
        while table[slot] >= 0 and hashes[table[slot]] != hashes[i]:
            slot = (slot + 1) & mask
        first[i] = table[slot] = i if table[slot] < 0 else table[slot]
    worker.work += 12 * count
    worker.top = top


@inlined
def move_of(score: int, point: int, label: bool) -> int:
    return min(score, (1 << 63 - MOVE_BITS) - 1) << MOVE_BITS | point << 1 | label


@inlined
def point_of(move: int) -> int:
    return (move & (1 << MOVE_BITS) - 1) >> 1


@inlined
def bring_best(moves: Words, place: int, count: int) -> int:
    """Swaps the largest of moves[place:count] into that place and returns it. Most lists are left after a few."""
    best, at = moves[place], place
    for i in range(place + 1, count):
        if moves[i] > best:
            best, at = moves[i], i
    moves[at] = moves[place]
    moves[place] = best
    return best


@kernel
def sort_rising(values: Words, count: int) -> None:
    """Shell's sort, which is an insertion sort on the short lists that are usual here."""
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            value, j = values[i], i
            while j >= gap and values[j - gap] > value:
                values[j] = values[j - gap]
                j -= gap
            values[j] = value
        gap //= 3
