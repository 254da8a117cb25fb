"""Building frames: the class's own, and smaller ones for states that have shrunk."""

from dimcalc.engines.search.kernels.bits import (
    append_bits,
    copied,
    count_bits,
    filled,
    first_bits,
    has_bit,
    list_bits,
    take,
)
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import (
    allocator,
    bit_length,
    load_block,
    mix,
    popcount,
    popcounts,
    store_block,
    transpose,
)
from dimcalc.engines.search.kernels.positions import (
    column_of,
    counting_from,
    keep_splitting,
    measure,
    merge_points,
    new_position,
    new_sets,
)
from dimcalc.engines.search.layout import Frame, Position, Words, Worker

take_frame = allocator(Frame)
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
def order_points(worker: Worker, frame: Frame, points: int, square: Words) -> None:
    """Sorts the points by how evenly they split a sample, so that those too uneven to matter fill whole blocks."""
    ones, samples = filled(worker, 64 * frame.groups, 0), (frame.words + 7) >> 3
    for sample in range(samples):
        for group in range(frame.groups):
            gather_square(frame.rows + group, frame.row_starts + sample, frame.words, square)
            for i in range(64):
                ones[64 * group + i] += popcount(square[i])
    placed = 0
    for magnitude in range(bit_length(32 * samples), -1, -1):
        for point in range(points):
            if bit_length(min(ones[point], 64 * samples - ones[point])) == magnitude:
                frame.point_ids[placed] = point
                placed += 1


@inlined
def fill_word(frame: Frame, w: int, squares: Words, places: Words, count: int, column_words: Words) -> None:
    """Fills word w of every column from `squares`, and counts its ones into `minorities`."""
    for x in range(count):
        column_words[x] = squares[places[x]]
    for block in range(frame.blocks):
        words, ones = load_block(column_words + 8 * block), frame.minorities + 8 * block
        store_block(frame.columns + 8 * (block * frame.words + w), words)
        store_block(ones, load_block(ones) + popcounts(words))


@inlined
def finish_minorities(frame: Frame) -> None:
    for x in range(8 * frame.blocks):
        frame.minorities[x] = min(frame.minorities[x], 64 * frame.words - frame.minorities[x])


@kernel
def frame_class(worker: Worker, concepts: int, points: int) -> int:
    """Fills in the class's own frame from its rows, which stay where they are."""
    frame = worker.frame
    squares, column_words = take(worker, 64 * frame.groups), filled(worker, 8 * frame.blocks, 0)
    for concept in range(64 * frame.words):
        frame.row_starts[concept] = concept % concepts * frame.groups
    order_points(worker, frame, points, squares)
    cluster(frame, frame.row_starts, concepts, squares, 2 * bit_length(frame.words))
    for x in range(8 * frame.blocks):
        frame.minorities[x] = 0
    for w in range(frame.words):
        for group in range(frame.groups):
            gather_square(frame.rows + group, frame.row_starts + 64 * w, 1, squares + 64 * group)
        fill_word(frame, w, squares, frame.row_bits, points, column_words)
    finish_minorities(frame)
    for i in range(128 * frame.words):
        frame.concept_keys[i] = mix(mix(i))
    return 0


@inlined
def is_whole_word(concepts: Words) -> bool:
    """Whether 64 concepts are one word of their frame, so that its columns can be copied as they are."""
    strays = concepts[0] & 63
    for i in range(64):
        strays |= concepts[i] - concepts[0] - i
    return strays == 0


@kernel
def pack(worker: Worker, old: Frame, concepts: Words, words: int, points: Words, count: int) -> Frame:
    """A frame of just these 64 * words concepts and these points, in this order."""
    frame = take_frame(worker, 1)
    groups, blocks = (count + 63) >> 6, (count + 7) >> 3
    frame.words, frame.groups, frame.blocks = words, groups, blocks
    frame.columns, frame.minorities = take(worker, 8 * blocks * words), filled(worker, 8 * blocks, 0)
    frame.rows, frame.row_starts = take(worker, 64 * words * groups), take(worker, 64 * words)
    frame.row_bits, frame.point_ids = counting_from(worker, 0, count), take(worker, count)
    frame.concept_keys = take(worker, 128 * words)
    top = worker.top
    starts, places, needed = take(worker, 64), take(worker, count), filled(worker, old.groups, False)
    squares, column_words, offsets = take(worker, 64 * old.groups), take(worker, 64 * groups), take(worker, count)
    for x in range(count):
        frame.point_ids[x], places[x] = old.point_ids[points[x]], old.row_bits[points[x]]
        needed[places[x] >> 6], offsets[x] = True, column_of(old, points[x]) - old.columns
    rows, new_starts, old_starts, moved = frame.rows, frame.row_starts, old.row_starts, 0
    keys, old_keys, second, old_second = frame.concept_keys, old.concept_keys, 64 * words, 64 * old.words
    for w in range(words):
        for c in range(64 * w, 64 * w + 64):
            starts[c & 63], new_starts[c] = old_starts[concepts[c]], c * groups
            keys[c], keys[second + c] = old_keys[concepts[c]], old_keys[old_second + concepts[c]]
        first = concepts[64 * w]
        if is_whole_word(concepts + 64 * w):
            fill_word(frame, w, old.columns + (first >> 3), offsets, count, column_words)
        else:
            for group in range(old.groups):
                if needed[group]:
                    gather_square(old.rows + group, starts, 1, squares + 64 * group)
            fill_word(frame, w, squares, places, count, column_words)
            moved += 1
        for group in range(groups):
            square = column_words + 64 * group
            transpose(square)
            for i in range(64):
                rows[(64 * w + i) * groups + group] = square[i]
    finish_minorities(frame)
    worker.work += packing_work(old, words, moved, count)
    worker.top = top
    return frame


@inlined
def packing_work(old: Frame, words: int, moved: int, points: int) -> int:
    """For a frame of so many words, of which `moved` are gathered from rows rather than copied whole."""
    return 300 + 20 * points + words * (500 + 7 * points) + moved * 200 * min(old.groups, points)


@kernel
def packing_pays(old: Frame, counts: int, work: int, used: int, words: int, moved: int, points: int) -> bool:
    """Whether so many counts, within so much work, would save more in a frame of this size than it costs to build."""
    before, now = (old.blocks + 5) * (used + 2), ((points + 7) // 8 + 5) * (words + 2)
    return min(counts, work // before) * (before - now) > 3 * before + packing_work(old, words, moved, points)


@inlined
def pad(concepts: Words, count: int) -> int:
    """Fills the last word of a list of concepts with repeats, which no set will hold, and returns its length."""
    while count & 63:
        concepts[count] = concepts[0]
        count += 1
    return count


@kernel
def tightened(worker: Worker, position: Position, counts: int, work: int) -> Position:
    """The same state, in a smaller frame if that pays. Larger budgets come first, so that every layer is dense."""
    frame, layers, old = position.frame, position.layers, position.live
    used = words = 0
    for j in range(layers):
        used += (old + j).used
        words += ((old + j).size + 63) >> 6
    if frame.groups > 2 and layers == 1 and min(counts, work // (used * frame.blocks)) > 8 and not position.merged:
        position.points = copied(worker, position.points, frame.groups)
        keep_splitting(worker, frame, old, position.points)  # In a wide frame, most of the gain is in points.
    if not packing_pays(frame, counts, work, used, words, words, count_bits(position.points, frame.groups)):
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
