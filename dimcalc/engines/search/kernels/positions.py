"""States in a frame: making them, moving from one to the next, and counting their labels."""

from dimcalc.engines.search.kernels.bits import (
    append_bits,
    byte_of,
    clear_bit,
    copied,
    filled,
    first_alike,
    first_bits,
    list_bits,
    set_bit,
    take,
)
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import (
    Block,
    allocator,
    at_least,
    block_of,
    load_block,
    lowest_bit,
    popcount,
    popcounts,
    smaller,
    store_block,
    unequal,
)
from dimcalc.engines.search.layout import Concepts, Frame, Position, Words, Worker

new_sets, take_position = allocator(Concepts), allocator(Position)
_ODD = 0x2545F4914F6CDD1D


@inlined
def new_position(worker: Worker, frame: Frame, live: Concepts, layers: int, points: Words) -> Position:
    position = take_position(worker, 1)
    position.frame, position.live, position.layers = frame, live, layers
    position.points, position.minorities, position.merged = points, frame.minorities, False
    return position


@inlined
def column_of(frame: Frame, point: int) -> Words:
    """Word w of the point's column is at 8 * w."""
    return frame.columns + ((point & -8) * frame.words + (point & 7))


@kernel
def list_concepts(concepts: Concepts, listed: Words) -> int:
    count = 0
    for i in range(concepts.used):
        count = append_bits(listed, count, concepts.bits[i], 64 * concepts.at[i])
    return count


@kernel
def measure(concepts: Concepts, at: Words, bits: Words, words: int) -> None:
    """Makes the set from these words, leaving out any zeros at the end."""
    size = used = 0
    for i in range(words):
        size += popcount(bits[i])
        used = i + 1 if bits[i] else used
    concepts.size, concepts.used, concepts.at, concepts.bits = size, used, at, bits


@kernel
def counting_from(worker: Worker, first: int, count: int) -> Words:
    numbers = take(worker, count)
    for i in range(count):
        numbers[i] = first + i
    return numbers


@kernel
def asked_position(worker: Worker) -> Position:
    """The state that the engine asks about, which is not empty."""
    frame, budgets = worker.frame, worker.budgets
    layers = 0
    for concept in range(worker.concepts):
        layers = max(layers, budgets[concept] + 1)
    live, at = new_sets(worker, layers), counting_from(worker, 0, frame.words)
    for j in range(layers):
        bits = filled(worker, frame.words, 0)
        for w in range(frame.words):
            word = 0
            for bit in range(min(64, worker.concepts - 64 * w)):
                word |= (budgets[64 * w + bit] >= j) << bit
            bits[w] = word
        measure(live + j, at, bits, frame.words)
    return new_position(worker, frame, live, layers, first_bits(worker, worker.points))


@inlined
def agreeing(
    worker: Worker, frame: Frame, concepts: Concepts, point: int, label: int, part: Concepts, at: Words
) -> None:
    """Makes `part` the concepts that give the point this label. It is kept in 2 * concepts.used words from `at` on."""
    column, flip = column_of(frame, point), label - 1
    words, old_at, old_bits = concepts.used, concepts.at, concepts.bits
    bits = at + words
    size = used = 0
    for i in range(words):
        word = old_bits[i] & (column[8 * old_at[i]] ^ flip)
        at[used], bits[used] = old_at[i], word
        used += word != 0
        size += popcount(word)
    part.size, part.used, part.at, part.bits = size, used, at, bits
    worker.work += 15 + 3 * words


@kernel
def after(worker: Worker, position: Position, point: int, label: int) -> Position:
    """W[x→y], which must not be empty."""
    frame, layers, old = position.frame, position.layers, position.live
    live = new_sets(worker, layers)
    if layers == 1:
        agreeing(worker, frame, old, point, label, live, take(worker, 2 * old.used))
        child = new_position(worker, frame, live, 1, position.points)
        child.minorities = position.minorities
        return child
    column, flip, at = column_of(frame, point), label - 1, old.at
    for j in range(layers):
        used, old_bits = (old + j).used, (old + j).bits
        bits = take(worker, used)
        for i in range(used):
            bits[i] = old_bits[i] & (column[8 * at[i]] ^ flip)
        if j + 1 < layers:
            spare = (old + j + 1).bits
            for i in range((old + j + 1).used):
                bits[i] |= spare[i]
        measure(live + j, at, bits, used)
        worker.work += 20 + 4 * used
    return new_position(worker, frame, live, layers - ((live + (layers - 1)).size == 0), position.points)


@inlined
def ones_in_block(frame: Frame, concepts: Concepts, block: int) -> Block:
    """For 8 points, how many of the concepts label them 1."""
    columns, at, bits = frame.columns + 8 * block * frame.words, concepts.at, concepts.bits
    ones = block_of(0)
    for i in range(concepts.used):
        ones += popcounts(load_block(columns + 8 * at[i]) & bits[i])
    return ones


@kernel
def count_ones(worker: Worker, position: Position, points: Words) -> Words:
    """At j * 8 * blocks + x, the concepts of layer j that label x with 1, for each x in the bitset."""
    frame = position.frame
    blocks = frame.blocks
    ones = take(worker, 8 * blocks * position.layers)
    for j in range(position.layers):
        layer, row = position.live + j, ones + 8 * blocks * j
        for block in range(blocks):
            if byte_of(points, block):
                store_block(row + 8 * block, ones_in_block(frame, layer, block))
                worker.work += 2 + layer.used
        worker.work += 20 + 2 * blocks
    worker.counts += 1
    return ones


@kernel
def even_enough(worker: Worker, position: Position, least: int) -> Words:
    """The bitset of the points worth asking that may have `least` concepts on each side."""
    points = filled(worker, position.frame.groups, 0)
    for block in range(position.frame.blocks):
        points[block >> 3] |= at_least(load_block(position.minorities + 8 * block), least) << 8 * (block & 7)
    for group in range(position.frame.groups):
        points[group] &= position.points[group]
    return points


@kernel
def tighten_minorities(worker: Worker, position: Position, counted: Words, ones: Words) -> None:
    """Takes in the counts of some points, for the states that follow from this one."""
    old, size = position.minorities, position.live.size
    position.minorities = new = take(worker, 8 * position.frame.blocks)
    for block in range(position.frame.blocks):
        fresh = byte_of(counted, block) != 0
        counts = load_block((ones if fresh else old) + 8 * block)
        store_block(new + 8 * block, smaller(counts, block_of(size) - counts) if fresh else counts)
    worker.work += 4 * position.frame.blocks


@inlined
def first_labels(frame: Frame, concepts: Concepts, block: int) -> Block:
    """For 8 points, a word of ones or of zeros: the label of the set's first concept."""
    i = 0
    while not concepts.bits[i]:
        i += 1
    words = load_block(frame.columns + 8 * (block * frame.words + concepts.at[i]))
    return block_of(0) - (words >> lowest_bit(concepts.bits[i]) & 1)


@kernel
def keep_splitting(worker: Worker, frame: Frame, concepts: Concepts, points: Words) -> None:
    """Removes from the bitset the points on which all these concepts agree. There must be at least one concept."""
    for block in range(frame.blocks):
        unsplit = byte_of(points, block)
        if unsplit:
            columns, first = frame.columns + 8 * block * frame.words, first_labels(frame, concepts, block)
            i = 0
            while unsplit and i < concepts.used:
                unsplit &= ~unequal((load_block(columns + 8 * concepts.at[i]) ^ first) & concepts.bits[i], 0)
                i += 1
            points[block >> 3] &= ~(unsplit << 8 * (block & 7))
            worker.work += 10 + 2 * i


@inlined
def split_alike(frame: Frame, concepts: Concepts, point: int, other: int) -> bool:
    column, other_column = column_of(frame, point), column_of(frame, other)
    differ = agree = 0
    for i in range(concepts.used):
        unlike = column[8 * concepts.at[i]] ^ other_column[8 * concepts.at[i]]
        differ |= unlike & concepts.bits[i]
        agree |= ~unlike & concepts.bits[i]
    return not (differ and agree)


@kernel
def merge_points(worker: Worker, position: Position) -> None:
    """Keeps one of each set of equal or opposite points. Constant ones go, but one stays if a budget is positive."""
    if position.merged:
        return
    frame, live = position.frame, position.live
    points = copied(worker, position.points, frame.groups)
    top = worker.top
    if position.layers == 1:
        keep_splitting(worker, frame, live, points)
    hashes, listed = take(worker, 8 * frame.blocks), take(worker, 8 * frame.blocks)
    for block in range(frame.blocks):
        if byte_of(points, block):
            columns, flip = frame.columns + 8 * block * frame.words, first_labels(frame, live, block)
            mixed = block_of(0)
            for i in range(live.used):
                mixed = (mixed ^ (load_block(columns + 8 * live.at[i]) ^ flip) & live.bits[i]) * _ODD
                mixed ^= mixed >> 32
            store_block(hashes + 8 * block, mixed * _ODD)
            worker.work += 10 + 5 * live.used
    count = list_bits(points, frame.groups, listed)
    for i in range(count):
        hashes[i] = hashes[listed[i]]
    first = take(worker, count)
    first_alike(worker, hashes, count, first)
    for i in range(count):
        if first[i] != i and split_alike(frame, live, listed[i], listed[first[i]]):
            clear_bit(points, listed[i])
    position.points, position.merged = points, True
    worker.top = top


@kernel
def bitset_of(worker: Worker, frame: Frame, points: Words, count: int) -> Words:
    """The bitset of a list of points."""
    bitset = filled(worker, frame.groups, 0)
    for i in range(count):
        set_bit(bitset, points[i])
    return bitset
