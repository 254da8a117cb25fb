"""The cells into which some chosen points cut a state, and the further points that can halve them all."""

from dimcalc.engines.search.kernels.bits import byte_of, filled, first_bits, list_bits, move_of, point_of, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.frames import pack, packing_pays, pad
from dimcalc.engines.search.kernels.machine import (
    Block,
    allocator,
    at_least,
    block_of,
    group_of,
    load_block,
    load_group,
    lowest_bit,
    popcount,
    popcounts,
    smaller,
    store_group,
    where,
)
from dimcalc.engines.search.kernels.memo import UNBOUNDED
from dimcalc.engines.search.kernels.positions import (
    agreeing,
    bitset_of,
    column_of,
    counting_from,
    list_concepts,
    measure,
    new_sets,
    ones_in_block,
)
from dimcalc.engines.search.kernels.symmetry import find_orbits, new_colouring, side_at
from dimcalc.engines.search.layout import Concepts, Frame, Record, Words, Worker, record


@record
class Choice(Record):
    """Some of the node's points have been chosen, and `wanted` more must come from the candidates.

    A few small cells rule out most candidates, so cells are cut from those of the parent only when they are needed.
    """

    frame: Frame
    parent: "Choice"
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


take_choice = allocator(Choice)


@inlined
def halving(ones: Block, size: int, half: int) -> int:
    """A bit for each point of the block that has at least `half` concepts on each side."""
    return at_least(smaller(ones, block_of(size) - ones), half)


@inlined
def keep_halving(worker: Worker, frame: Frame, cell: Concepts, point: int, half: int, points: Words) -> int:
    """Keeps the points that leave `half` concepts on each side of both parts of the cell; returns how many they are.

    The parts are not built, as most cuts are thrown away. Points go two blocks at a time, to spare branches.
    """
    left, used, at, bits, column = 0, cell.used, cell.at, cell.bits, column_of(frame, point)
    for group in range(frame.groups):
        untried, kept = points[group], 0
        while untried:
            shift = lowest_bit(untried) & -8
            asked, block = untried >> shift & (0xFFFF if shift < 56 else 0xFF), 8 * group + (shift >> 3)
            untried ^= asked << shift
            low = frame.columns + 8 * block * frame.words
            high = low + 8 * frame.words * (block + 1 < frame.blocks)
            low0 = low1 = high0 = high1 = block_of(0)
            size0 = size1 = start = passing = 0
            stop = used if used <= 16 else 8
            while start < used and passing != asked:  # A large cell passes every point within a few words.
                for i in range(start, stop):
                    part1 = bits[i] & column[8 * at[i]]
                    part0 = bits[i] ^ part1
                    lows, highs = load_block(low + 8 * at[i]), load_block(high + 8 * at[i])
                    low0, high0 = low0 + popcounts(lows & part0), high0 + popcounts(highs & part0)
                    low1, high1 = low1 + popcounts(lows & part1), high1 + popcounts(highs & part1)
                    size0, size1 = size0 + popcount(part0), size1 + popcount(part1)
                passing = halving(low0, size0, half) & halving(low1, size1, half)
                passing = asked & (passing | (halving(high0, size0, half) & halving(high1, size1, half)) << 8)
                start, stop = stop, min(used, 4 * stop)
            kept |= passing << shift
            worker.work += 25 + 5 * start
        points[group] = kept
        left += popcount(kept)
    worker.counts += 2
    return left


@inlined
def new_choice(worker: Worker, parent: Choice, point: int, size: int) -> Choice:
    """The choice after one more point, with no cell cut yet. The state has `size` concepts."""
    choice = take_choice(worker, 1)
    choice.frame, choice.parent, choice.point, choice.wanted = parent.frame, parent, point, parent.wanted - 1
    choice.n_cells, choice.ready, choice.words = 2 * parent.n_cells, 0, min(2 * parent.words, size)
    choice.cells, choice.order = new_sets(worker, choice.n_cells), take(worker, choice.n_cells)
    choice.space = take(worker, 4 * parent.words)
    return choice


@inlined
def cut_next(worker: Worker, choice: Choice) -> None:
    """Cuts the parent's next cell in two."""
    parent, ready = choice.parent, choice.ready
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


@kernel
def screen(worker: Worker, frame: Frame, cell: Concepts, point: int, half: int, points: Words) -> None:
    """Does the same for just a part that has few words. In a graph that rules out most points, at little cost."""
    top, part = worker.top, new_sets(worker, 1)
    for label in range(2):
        agreeing(worker, frame, cell, point, label, part, take(worker, 2 * cell.used))
        for block in range(frame.blocks if part.size < 4 * cell.used else 0):
            if byte_of(points, block):
                failing = 255 ^ halving(ones_in_block(frame, part, block), part.size, half)
                points[block >> 3] &= ~(failing << 8 * (block & 7))
                worker.work += 10 + part.used
    worker.top = top


@inlined
def rule_out(worker: Worker, choice: Choice, point: int, half: int, points: Words, thorough: bool) -> int:
    """Keeps the points that halve the cells after one more. Returns how many cells it tried, or 0 if too few stay.

    Unless it is thorough, it leaves off once a cell rules out nothing more. The last point must meet every cell.
    """
    order, left, before, i = choice.order, -1, -2, 0
    if choice.n_cells == 1 and choice.count > 64:
        screen(worker, choice.frame, choice.cells, point, half, points)
    while i < choice.n_cells and (thorough or left != before):
        if i == choice.ready:
            cut_up_to(worker, choice, i + 2)
        before, left = left, keep_halving(worker, choice.frame, choice.cells + point_of(order[i]), point, half, points)
        if left < choice.wanted - 1:
            order[i], order[i >> 1] = order[i >> 1], order[i]  # That cell may well rule out the next point too.
            return 0
        i += 1
    return i


@inlined
def is_dense(cell: Concepts) -> bool:
    """Whether its words are so full that it is better to keep them than to move its concepts together."""
    return cell.size > 44 * cell.used


@kernel
def repack_cells(worker: Worker, choice: Choice, counts: int) -> None:
    """Moves to a frame of just the candidates, in which each cell has words of its own, if that pays."""
    used = words = moved = 0
    for i in range(choice.n_cells):
        cell = choice.cells + i
        used += cell.used
        words += cell.used if is_dense(cell) else (cell.size + 63) >> 6
        moved += 0 if is_dense(cell) else (cell.size + 63) >> 6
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


@kernel
def candidate_orbits(worker: Worker, choice: Choice, later: Words, allowance: int, leaders: Words) -> None:
    """For each candidate's place, the first place in its orbit under symmetries of the cells and the candidates.

    If no solution holds a point, none holds its image. A symmetry must also keep the bitset of points that
    later levels may ask.
    """
    top, frame, candidates, count = worker.top, choice.frame, choice.candidates, choice.count
    marks, bits = filled(worker, 64 * frame.words, 0), filled(worker, frame.words, 0)
    for c in range(choice.n_cells):
        cell = choice.cells + c
        for i in range(cell.used):
            bits[cell.at[i]] |= cell.bits[i]
            slot = marks + 64 * cell.at[i]
            store_group(slot, load_group(slot) + where(cell.bits[i], group_of(c)))
    live, points = new_sets(worker, 1), take(worker, 8 * frame.blocks)
    measure(live, counting_from(worker, 0, frame.words), bits, frame.words)
    for i in range(count):
        points[i] = candidates[i]
    others = bitset_of(worker, frame, candidates, count)
    for group in range(frame.groups):
        others[group] = later[group] & ~others[group]
    n_points = count + list_bits(others, frame.groups, points + count)
    colouring = new_colouring(worker, frame, live, marks, points, n_points, allowance)
    for i in range(2 * count):
        side_at(colouring, i)[0] = 1
    orbits = find_orbits(worker, colouring)
    for i in range(count):
        leaders[i] = orbits[i]
    worker.top = top
