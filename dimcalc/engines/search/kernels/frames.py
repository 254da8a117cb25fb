"""Building frames: the class's own, and smaller ones for states that have shrunk."""

from dimcalc.engines.search.kernels.bits import append_bits, count_bits, first_bits, has_bit, list_bits, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import (
    bit_length,
    load_block,
    mix,
    popcount,
    store_block,
    transpose,
    viewer,
    words_of,
)
from dimcalc.engines.search.kernels.positions import (
    counting_from,
    measure,
    merge_points,
    new_position,
    new_sets,
)
from dimcalc.engines.search.layout import Frame, Position, Words, Worker

as_frame = viewer(Frame)
FRAME_WORDS = words_of(Frame)
MAX_FORESIGHT = 192
"""Counts further down than this will be served by a smaller frame of their own."""


@inlined
def gather_square(rows: Words, starts: Words, step: int, square: Words) -> None:
    """A word of each of 64 rows, transposed into a word of each of 64 columns."""
    for i in range(64):
        square[i] = rows[starts[i * step]]
    transpose(square)


@kernel
def cluster(frame: Frame, starts: Words, count: int, square: Words, depth: int) -> None:
    """Sorts rows by a point that splits a sample of them evenly, then each side likewise.

    Alike concepts then share words, so that a state tends to fill a few words rather than touch them all.
    """
    if count < 96 or depth == 0:
        return
    best = point = 0
    for group in range(frame.groups):
        gather_square(frame.rows + group, starts, max(count >> 6, 1), square)
        for i in range(64):
            lesser = min(popcount(square[i]), 64 - popcount(square[i]))
            if lesser > best:
                best, point = lesser, 64 * group + i
    zeros = 0
    for i in range(count):
        start, starts[i] = starts[i], starts[zeros]
        starts[zeros] = start
        zeros += not has_bit(frame.rows + start, point)
    cluster(frame, starts, zeros, square, depth - 1)
    cluster(frame, starts + zeros, count - zeros, square, depth - 1)


@kernel
def frame_class(worker: Worker, concepts: int, points: int) -> int:
    """Fills in the class's own frame from its rows."""
    frame, square = worker.frame, take(worker, 64)
    for concept in range(64 * frame.words):
        frame.row_starts[concept] = min(concept, concepts - 1) * frame.groups
    cluster(frame, frame.row_starts, concepts, square, 2 * bit_length(frame.words))
    for w in range(frame.words):
        for group in range(frame.groups):
            gather_square(frame.rows + group, frame.row_starts + 64 * w, 1, square)
            for i in range(min(8, frame.blocks - 8 * group)):
                store_block(frame.columns + 8 * ((8 * group + i) * frame.words + w), load_block(square + 8 * i))
    for point in range(points):
        frame.point_ids[point] = point
    for i in range(128 * frame.words):
        frame.concept_keys[i] = mix(mix(i))
    return 0


@kernel
def pack(worker: Worker, old: Frame, concepts: Words, words: int, points: Words, count: int) -> Frame:
    """A frame of just these 64 * words concepts and these points, in this order."""
    frame = as_frame(take(worker, FRAME_WORDS))
    groups, blocks = (count + 63) >> 6, (count + 7) >> 3
    frame.words, frame.groups, frame.blocks = words, groups, blocks
    frame.columns, frame.rows = take(worker, 8 * blocks * words), take(worker, 64 * words * groups)
    frame.point_ids, frame.concept_keys = take(worker, count), take(worker, 128 * words)
    frame.row_starts = take(worker, 64 * words)
    for concept in range(64 * words):
        frame.row_starts[concept] = concept * groups
    top = worker.top
    starts, old_starts = take(worker, 64), old.row_starts
    needed, old_words, words_now = take(worker, old.groups), take(worker, 64 * old.groups), take(worker, 64 * groups)
    old_groups, old_rows, keys, old_keys, rows = old.groups, old.rows, frame.concept_keys, old.concept_keys, frame.rows
    for group in range(old_groups):
        needed[group] = False
    for x in range(count):
        frame.point_ids[x] = old.point_ids[points[x]]
        needed[points[x] >> 6] = True
    for w in range(words):
        members = concepts + 64 * w
        for i in range(64):
            starts[i] = old_starts[members[i]]
        for group in range(old_groups):
            if needed[group]:
                gather_square(old_rows + group, starts, 1, old_words + 64 * group)
        for x in range(count):
            words_now[x] = old_words[points[x]]
        for block in range(blocks):
            store_block(frame.columns + 8 * (block * words + w), load_block(words_now + 8 * block))
        for group in range(groups):
            square = words_now + 64 * group
            transpose(square)
            for i in range(64):
                rows[(64 * w + i) * groups + group] = square[i]
        second_keys, old_second_keys = keys + 64 * words, old_keys + 64 * old.words
        for i in range(64):
            keys[64 * w + i], second_keys[64 * w + i] = old_keys[members[i]], old_second_keys[members[i]]
    worker.work += packing_work(old, words, count)
    worker.top = top
    return frame


@inlined
def packing_work(old: Frame, words: int, points: int) -> int:
    return 300 + 20 * points + words * (400 + 200 * min(old.groups, points) + 4 * points)


@kernel
def packing_pays(old: Frame, counts: int, used: int, words: int, points: int) -> bool:
    """Whether so many counts would save more in a frame of this size than it costs to build."""
    saved = (old.blocks + 5) * (used + 2) - ((points + 7) // 8 + 5) * (words + 2)
    return saved * counts > packing_work(old, words, points)


@inlined
def pad(concepts: Words, count: int) -> int:
    """Fills the last word of a list of concepts with repeats, which no set will hold, and returns its length."""
    while count & 63:
        concepts[count] = concepts[0]
        count += 1
    return count


@kernel
def tightened(worker: Worker, position: Position, counts: int) -> Position:
    """The same state, in a smaller frame if that pays. Larger budgets come first, so that every layer is dense."""
    frame, layers, old = position.frame, position.layers, position.live
    used = words = 0
    for j in range(layers):
        used += (old + j).used
        words += ((old + j).size + 63) >> 6
    if not packing_pays(frame, counts, used, words, count_bits(position.points, frame.groups)):
        return position
    merge_points(worker, position)
    points, concepts = take(worker, 8 * frame.blocks), take(worker, old.size + 64)
    n_points, count = list_bits(position.points, frame.groups, points), 0
    for j in range(layers - 1, -1, -1):
        richer = (old + j + 1).used if j + 1 < layers else 0
        for i in range((old + j).used):
            exactly = (old + j).bits[i] & ~((old + j + 1).bits[i] if i < richer else 0)
            count = append_bits(concepts, count, exactly, 64 * old.at[i])
    frame = pack(worker, frame, concepts, pad(concepts, count) >> 6, points, n_points)
    live, at = new_sets(worker, layers), counting_from(worker, 0, frame.words)
    for j in range(layers):
        measure(live + j, at, first_bits(worker, (old + j).size), ((old + j).size + 63) >> 6)
    packed = new_position(worker, frame, live, layers, first_bits(worker, n_points))
    packed.merged, packed.path0, packed.path1 = True, position.path0, position.path1
    return packed
