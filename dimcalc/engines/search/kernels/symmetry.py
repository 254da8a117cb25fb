"""Equivalent states and orbits of points, found from the table alone by refining colours.

Each concept has a colour, and so has each side of each point. In turn, each takes in the sum of the colours that it
meets. When that stalls, one side is singled out. Once all sides differ, their colours name the points, and the key
digests every concept's row under those names. So equal keys mean equal tables, up to order and flips. Nothing is
lost but time if two equal tables get different keys, which is why one choice is tried and never undone.
"""

from dimcalc.engines.search.kernels.bits import copied, filled, first_alike, take
from dimcalc.engines.search.kernels.compiler import inlined, kernel
from dimcalc.engines.search.kernels.machine import (
    Group,
    Halves,
    allocator,
    group_of,
    halves_of,
    halves_where,
    load_group,
    mix,
    mix_group,
    plus,
    store_group,
    total,
    where,
    widened,
)
from dimcalc.engines.search.kernels.memo import Key
from dimcalc.engines.search.kernels.positions import column_of, counting_from, list_concepts
from dimcalc.engines.search.layout import Concepts, Frame, Record, Words, Worker, record

_MAX_MISSES = 4
_LONGEST = 500_000_000
"""No colouring goes on for more work than this, since it cannot be interrupted."""


@record
class Colouring(Record):
    frame: Frame
    live: Concepts
    members: Words
    points: Words
    row_bits: Words
    n_points: int
    deadline: int
    """Once the worker's work passes this, all ties are broken by position."""
    row_offsets: Words
    column_offsets: Words
    weights: Words
    marks: Words
    """For each concept of the frame, what an equivalence must keep: its budget or its cell."""
    concepts: Words
    sides: Words
    """The colour of side 0 of a point is at its row bit, and that of side 1 is 64 * groups further on."""


take_colouring = allocator(Colouring)


@inlined
def colouring_work(frame: Frame, concepts: int, words: int, points: int) -> int:
    """The work of one round."""
    return 150 + concepts + frame.groups * (3 * concepts + 100) + words * (3 * points + 50) + 10 * points


@kernel
def new_colouring(
    worker: Worker, frame: Frame, live: Concepts, marks: Words, points: Words, count: int, allowance: int
) -> Colouring:
    colouring = take_colouring(worker, 1)
    colouring.frame, colouring.live, colouring.marks = frame, live, marks
    colouring.points, colouring.n_points = points, count
    colouring.deadline = worker.work + min(allowance, _LONGEST)
    colouring.members, colouring.concepts = take(worker, live.size), take(worker, 64 * frame.words)
    colouring.sides = filled(worker, 128 * frame.groups, 0)
    colouring.row_offsets, colouring.column_offsets = take(worker, live.size), take(worker, count)
    colouring.weights, colouring.row_bits = take(worker, max(live.size, count)), take(worker, count)
    for i in range(list_concepts(live, colouring.members)):
        colouring.row_offsets[i] = frame.row_starts[colouring.members[i]]
    for i in range(count):
        colouring.row_bits[i] = frame.row_bits[points[i]]
        colouring.column_offsets[i] = column_of(frame, points[i]) - frame.columns
    for i in range(live.used):
        first = 64 * live.at[i]
        store_group(colouring.concepts + first, mix_group(load_group(marks + first)))
    return colouring


@inlined
def rough_sums(table: Words, offsets: Words, weights: Words, count: int) -> Halves:
    """For each of 64 bits, the sum of the weights of the listed words that have it."""
    sums = halves_of(0)
    for i in range(count):
        sums += halves_where(table[offsets[i]], halves_of(weights[i]))
    return sums


@inlined
def full_sums(table: Words, offsets: Words, weights: Words, count: int) -> Group:
    sums = group_of(0)
    for i in range(count):
        sums += where(table[offsets[i]], group_of(weights[i]))
    return sums


@kernel
def colour_sides(colouring: Colouring) -> None:
    frame, members, colours, weights = colouring.frame, colouring.members, colouring.concepts, colouring.weights
    size, everything = colouring.live.size, 0
    for i in range(size):
        weights[i] = colours[members[i]]
        everything = plus(everything, weights[i])
    for group in range(frame.groups):
        ones = rough_sums(frame.rows + group, colouring.row_offsets, weights, size)
        zero, one = colouring.sides + 64 * group, colouring.sides + 64 * (frame.groups + group)
        store_group(zero, mix_group(load_group(zero) + widened(halves_of(everything) - ones)))
        store_group(one, mix_group(load_group(one) + widened(ones)))


@inlined
def weigh_points(colouring: Colouring, sides: Words, weights: Words) -> int:
    """Weighs each point by what a concept gains from being on side 1. Returns the sum over all the sides 0."""
    points, ones, zeros = colouring.row_bits, sides + 64 * colouring.frame.groups, 0
    for i in range(colouring.n_points):
        weights[i] = plus(ones[points[i]], plus(~sides[points[i]], 1))
        zeros = plus(zeros, sides[points[i]])
    return zeros


@kernel
def colour_concepts(colouring: Colouring) -> None:
    live, weights = colouring.live, colouring.weights
    zeros = weigh_points(colouring, colouring.sides, weights)
    for i in range(live.used):
        met = rough_sums(
            colouring.frame.columns + 8 * live.at[i], colouring.column_offsets, weights, colouring.n_points
        )
        colours = colouring.concepts + 64 * live.at[i]
        store_group(colours, mix_group(load_group(colours) + widened(met + zeros)))


@inlined
def side_at(colouring: Colouring, i: int) -> Words:
    """The colour of the i-th of the listed points' sides."""
    return colouring.sides + (colouring.row_bits[i >> 1] + (i & 1) * 64 * colouring.frame.groups)


@kernel
def refine(worker: Worker, colouring: Colouring, classes: int, first: Words) -> int:
    """Refines until there are no more classes of sides than before. Returns their number; `first` tells them apart."""
    top, sides = worker.top, 2 * colouring.n_points
    colours = take(worker, sides)
    while True:
        colour_sides(colouring)
        for i in range(sides):
            colours[i] = side_at(colouring, i)[0]
        first_alike(worker, colours, sides, first)
        before, classes = classes, 0
        for i in range(sides):
            classes += first[i] == i
        worker.work += colouring_work(colouring.frame, colouring.live.size, colouring.live.used, colouring.n_points)
        if classes == sides or classes <= before or worker.work > colouring.deadline:
            worker.top = top
            return classes
        colour_concepts(colouring)


@inlined
def largest_class(colouring: Colouring, sizes: Words) -> int:
    """Its first side. Ties go by colour, which does not depend on the order of the table."""
    chosen = 0
    for i in range(2 * colouring.n_points):
        if sizes[i] > 1 and (sizes[i], side_at(colouring, i)[0]) > (sizes[chosen], side_at(colouring, chosen)[0]):
            chosen = i
    return chosen


@kernel
def name_points(worker: Worker, colouring: Colouring, classes: int) -> None:
    """Refines, and singles out sides of the largest class, until every side has a colour of its own."""
    top, sides = worker.top, 2 * colouring.n_points
    first, sizes = take(worker, sides), take(worker, sides)
    classes, before, mate = refine(worker, colouring, classes, first), -2, 0
    while classes < sides:
        for i in range(sides):
            sizes[i] = 0
            sizes[first[i]] += 1
        # If the last choice told apart nothing but its own point, the rest of its class is likely interchangeable.
        whole_class = classes <= before + 2 and sizes[first[mate]] > 1
        chosen = first[mate] if whole_class else largest_class(colouring, sizes)
        for i in range(sides):
            if i == chosen or (whole_class and first[i] == chosen) or worker.work > colouring.deadline:
                side = side_at(colouring, i)
                side[0] = mix(plus(side[0], sizes[first[i]]))
                sizes[first[i]] -= 1
            elif first[i] == chosen:
                mate = i
        colour_concepts(colouring)
        classes, before = refine(worker, colouring, classes, first), classes
    worker.top = top


@kernel
def digest(worker: Worker, colouring: Colouring) -> Key:
    """The key of a colouring that names every point. Each row is summed twice, with unrelated words for its sides."""
    top, live, groups = worker.top, colouring.live, colouring.frame.groups
    other_sides = take(worker, 128 * groups)
    for group in range(2 * groups):
        store_group(other_sides + 64 * group, mix_group(load_group(colouring.sides + 64 * group)))
    left = right = count = colouring.n_points
    weights, other_weights, offsets = colouring.weights, take(worker, count), colouring.column_offsets
    zeros, other_zeros = (
        weigh_points(colouring, colouring.sides, weights),
        weigh_points(colouring, other_sides, other_weights),
    )
    for i in range(live.used):
        marks = load_group(colouring.marks + 64 * live.at[i])
        columns = colouring.frame.columns + 8 * live.at[i]
        first = mix_group(full_sums(columns, offsets, weights, count) + zeros + marks)
        second = mix_group(full_sums(columns, offsets, other_weights, count) + other_zeros + first)
        left = plus(left, total(where(live.bits[i], second)))
        right = plus(right, total(where(live.bits[i], mix_group(first - second))))
    worker.work += colouring_work(colouring.frame, 0, 4 * live.used, colouring.n_points)
    worker.top = top
    return left, right


@kernel
def point_colours(colouring: Colouring, colours: Words) -> None:
    """A colour for each listed point that ignores which of its sides is which."""
    for i in range(colouring.n_points):
        colours[i] = plus(side_at(colouring, 2 * i)[0], side_at(colouring, 2 * i + 1)[0])


@kernel
def name_from(worker: Worker, stable: Colouring, classes: int, place: int, names: Words) -> Key:
    """Names the points after singling out the one at this place in the list. Leaves the colouring as it was."""
    top, sides, concepts = worker.top, stable.sides, stable.concepts
    stable.sides = copied(worker, sides, 128 * stable.frame.groups)
    stable.concepts = copied(worker, concepts, 64 * stable.frame.words)
    side = side_at(stable, 2 * place + (side_at(stable, 2 * place)[0] < side_at(stable, 2 * place + 1)[0]))
    side[0] = mix(side[0])
    colour_concepts(stable)
    name_points(worker, stable, classes)
    point_colours(stable, names)
    key = digest(worker, stable)
    stable.sides, stable.concepts, worker.top = sides, concepts, top
    return key


@inlined
def leader(orbits: Words, i: int) -> int:
    while orbits[i] != i:
        orbits[i] = orbits[orbits[i]]
        i = orbits[i]
    return i


@kernel
def find_orbits(worker: Worker, colouring: Colouring) -> Words:
    """For each place in the list of points, the first place that some symmetries of the table carry it to.

    Two namings with one key give a symmetry: it takes each point to the point that got the same name.
    """
    count = colouring.n_points
    orbits = counting_from(worker, 0, count)
    top = worker.top
    alike, names, matches = take(worker, count), take(worker, 2 * count), take(worker, 2 * count)
    classes = refine(worker, colouring, 0, matches)
    point_colours(colouring, names)
    first_alike(worker, names, count, alike)
    named, key, misses = -1, (0, 0), 0
    for i in range(count - 1, 0, -1):  # Among interchangeable points, the last gives a symmetry that moves them all.
        if misses == _MAX_MISSES or worker.work > colouring.deadline:
            break
        if leader(orbits, i) != leader(orbits, alike[i]):
            if named != alike[i]:
                named, key = alike[i], name_from(worker, colouring, classes, alike[i], names)
            if name_from(worker, colouring, classes, i, names + count) != key:
                misses += 1
                continue
            first_alike(worker, names, 2 * count, matches)
            for j in range(count):
                if matches[count + j] < count:
                    a, b = leader(orbits, j), leader(orbits, matches[count + j])
                    orbits[max(a, b)] = min(a, b)
    for i in range(count):
        orbits[i] = leader(orbits, i)
    worker.top = top
    return orbits
