"""The textbook families. The first line of each docstring is what `dimcalc family` lists.

Points on a line are x0, x1, …; on a grid x0_0, x0_1, …. On the cube, point xj is the input whose bits are the binary
digits of j. So a point keeps its name as its family grows.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import combinations, product
from math import comb, gcd
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.names import shown
from dimcalc.classes.sizes import MAX_CELLS, MAX_ONES, MAX_SIDE, check_shape, check_size
from dimcalc.classes.tables import Ones, Packed, blocks
from dimcalc.errors import InputError

P = ParamSpec("P")
Made = TypeVar("Made", bound=AnyClass)
Rows = NDArray[np.uint64]

FAMILIES: dict[str, Callable[..., AnyClass]] = {}

_NOT_PRIME = "A modulus that is not a prime was used as it is; the known results are for primes."


def _family(build: Callable[P, Made]) -> Callable[P, Made]:
    """Lists a family, and checks that its arguments are whole numbers that leave its sizes quick to work out."""

    @wraps(build)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> Made:
        try:
            given = inspect.signature(build).bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{error}; the family is {usage(build)}") from None
        for name, value in given.items():
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 0:
                raise InputError(f"{name} must be a whole number, 0 or more, not {shown(value)}")
            if name != "seed" and value > MAX_SIDE:
                raise InputError(f"{name} is too large: the limit is {MAX_SIDE:,}")
        return build(**{name: int(value) for name, value in given.items()})  # type: ignore[arg-type, call-arg]

    FAMILIES[build.__name__] = checked
    return checked


def usage(family: Callable[..., Any]) -> str:
    """How a family is written, such as "coins(m, n, percent, seed=1)"."""
    parameters = inspect.signature(family).parameters.values()
    return f"{family.__name__}({', '.join(str(each.replace(annotation=each.empty)) for each in parameters)})"


@_family
def thresholds(n: int) -> ConceptClass:
    """The n + 1 suffixes of n points on a line."""
    return _class(_suffixes(n), n)


@_family
def intervals(n: int) -> ConceptClass:
    """Intervals of n points on a line, and the empty set."""
    return _unions_of_intervals(n, 1)


@_family
def two_intervals(n: int) -> ConceptClass:
    """Unions of at most two intervals of n points on a line."""
    return _unions_of_intervals(n, 2)


@_family
def singletons(n: int) -> ConceptClass:
    """The n sets of one point."""
    return _subsets(n, [1])


@_family
def small_sets(n: int, size: int) -> ConceptClass:
    """Subsets of at most `size` of n points."""
    return _subsets(n, range(min(size, n) + 1))


@_family
def exact_sets(n: int, size: int) -> ConceptClass:
    """Subsets of exactly `size` of n points."""
    return _subsets(n, [size])


@_family
def all_sets(n: int) -> ConceptClass:
    """All subsets of n points."""
    check_shape(count := 1 << n, n)
    return _class(np.arange(count, dtype=np.uint64)[:, None], n)


@_family
def rectangles(g: int) -> ConceptClass:
    """Axis-parallel rectangles on the g by g grid, and the empty set."""
    return boxes(g, 2)


@_family
def boxes(g: int, dimension: int) -> ConceptClass:
    """Axis-parallel boxes on a grid of side g, and the empty set."""
    check_size("dimensions", dimension, 24)
    check_shape(comb(g + 1, 2) ** dimension + 1, n := g**dimension)
    starts, ends = _choices(g + 1, 2).T if dimension else ((), ())
    rows = _constants(n)[1:]
    for coordinate in np.indices((g,) * dimension).reshape(dimension, n):
        beyond = Packed.of(coordinate >= np.arange(g + 1)[:, None]).rows
        rows = (rows[:, None] & (beyond[starts] ^ beyond[ends])).reshape(-1, rows.shape[1])
    return _class(np.concatenate([_constants(n)[:1], rows]), n, _grid_names(g, dimension))


@_family
def halfplanes(g: int) -> ConceptClass:
    """All halfplanes on the g by g grid."""
    check_shape(g**4 // 2, n := g * g)
    normals = [(a, b) for a, b in product(range(1 - g, g), repeat=2) if gcd(a, b) == 1]
    check_shape(2 + sum((g - abs(a)) * (g - abs(b)) for a, b in normals), n)
    x, y = np.indices((g, g)).reshape(2, n)
    rows = [_constants(n)]
    # Turn a separating line until it is stuck. It then runs between two neighbouring grid points that lie on it.
    for a, b in normals:
        order = np.lexsort((b * x - a * y, scores := a * x + b * y))
        rows.append(Packed.of(order.argsort() > np.flatnonzero(np.diff(scores[order]) == 0)[:, None]).rows)
    return _class(np.concatenate(rows), n, _grid_names(g, 2))


@_family
def cube_halfspaces(n: int) -> ConceptClass:
    """All threshold functions of n <= 5 bits."""
    check_size("bits", n, 5)
    # These weights suffice (Muroga, Threshold Logic and Its Applications). Negating inputs gives the negative ones.
    weights = np.array([*product(range([1, 1, 1, 2, 3, 5][n] + 1), repeat=n)], int)
    scores = weights @ _bits(n)
    positive = Packed.stack((scores >= cut for cut in range(scores.max() + 2)), 2**n).distinct().matrix()
    return _class(Packed.stack((positive[:, np.arange(2**n) ^ negated] for negated in range(2**n)), 2**n).rows, 2**n)


@_family
def conjunctions(n: int) -> ConceptClass:
    """Conjunctions of literals of n bits, with both constants."""
    return _class(_conjunctions(n), 2**n)


@_family
def disjunctions(n: int) -> ConceptClass:
    """Disjunctions of literals of n bits, with both constants."""
    return _class(_conjunctions(n) ^ _constants(2**n)[1], 2**n)


@_family
def parities(n: int) -> ConceptClass:
    """The parity of each subset of n bits."""
    check_shape(1 << n, 1 << n)
    return _class(_span(Packed.of(_bits(n)).rows), 2**n)


@_family
def juntas(n: int, size: int) -> ConceptClass:
    """Functions of n bits that depend on at most `size` of them."""
    check_shape(1, 1 << n)
    size = min(size, n)
    check_shape(comb(n, size) << 2**size, 2**n)
    bits, patterns = _bits(n), np.arange(2**size)[:, None]
    seen = (2 ** np.arange(size) @ bits[list(chosen)] for chosen in combinations(range(n), size))
    return _class(np.concatenate([_span(Packed.of(pattern == patterns).rows) for pattern in seen]), 2**n)


@_family
def decision_lists(n: int) -> ConceptClass:
    """Decision lists of n <= 7 bits that test one literal at a time."""
    check_size("bits", n, 7)
    true, false = Packed.of(_bits(n)).rows, Packed.of(~_bits(n)).rows
    # A list never needs to test a bit twice. lists[s] has those that test just the bits in the set s.
    lists = [_constants(2**n)]
    for tested in range(1, 2**n):
        rests = [
            (lists[tested ^ 1 << bit], side[bit]) for bit in range(n) if tested >> bit & 1 for side in (true, false)
        ]
        rows = np.concatenate([rows for rest, literal in rests for rows in (rest | literal, rest & literal)])
        lists.append(Packed(rows, 2**n).distinct().rows)
    return _class(np.concatenate(lists), 2**n)


@_family
def hamming_balls(n: int) -> ConceptClass:
    """Hamming balls of every centre and radius in the cube of n bits."""
    check_shape(n + 1 << n, 1 << n)
    cube = np.arange(2**n, dtype=np.uint16)
    distances = (np.bitwise_count(cube[run, None] ^ cube) for run in blocks(2**n, 2**n))
    return _class(Packed.stack((far <= radius for far in distances for radius in range(n + 1)), 2**n).rows, 2**n)


@_family
def monotone(n: int) -> ConceptClass:
    """Monotone functions of n <= 6 bits."""
    if n > 6:
        raise InputError(f"too many concepts to list: the limit is 6 bits; use monotone_cnf({n})")
    rows = np.arange(2, dtype=np.uint64)
    for bit in range(n):
        rows = np.concatenate([low | rows[rows & low == low] << np.uint64(2**bit) for low in rows])
    return _class(rows[:, None], 2**n)


@_family
def monotone_cnf(n: int) -> FormulaClass:
    """Monotone functions of n <= 16 bits, as a formula that is never listed."""
    check_size("bits", n, 16)
    clauses = [[-(x + 1), (x | 1 << bit) + 1] for x in range(2**n) for bit in range(n) if not x >> bit & 1]
    return FormulaClass(clauses, [f"x{x}" for x in range(2**n)])


@_family
def paley(p: int) -> ConceptClass:
    """Translates of the non-zero squares modulo the prime p."""
    return _translates_of_squares(range(1, p), p)


@_family
def quadratic_residues(p: int) -> ConceptClass:
    """Translates of the squares modulo the prime p, with 0 as a square."""
    return _translates_of_squares(range(p), p)


@_family
def coins(m: int, n: int, percent: int, seed: int = 1) -> ConceptClass:
    """m random concepts on n points; each label is 1 with the given chance."""
    if percent > 100:
        raise InputError(f"percent must be from 0 to 100, not {percent}")
    check_shape(m, n)
    draw = _generator(seed)
    return _class(Packed.stack((draw(run.stop - run.start, n) * 100 < percent for run in blocks(m, n)), n).rows, n)


@_family
def scattered_halfspaces(m: int, n: int, dimension: int, seed: int = 1) -> ConceptClass:
    """m random halfspaces on n random points: a sample, not all labellings."""
    check_shape(m, n)
    check_size("coordinates", (m + n) * dimension, MAX_CELLS // 64)
    draw = _generator(seed)
    cloud = np.column_stack([2 * draw(n, dimension) - 1, np.full(n, 0.5)])
    normals = 2 * draw(m, dimension + 1) - 1
    return _class(Packed.stack((normals[run] @ cloud.T >= 0 for run in blocks(m, n)), n).rows, n)


@_family
def experts(n: int) -> AnyClass:
    """n experts: a point for each of the 2^n columns of advice."""
    from dimcalc.classes.experts import Experts

    return Experts(n)


def _class(rows: Rows, n: int, points: Iterable[str] | None = None) -> ConceptClass:
    return ConceptClass(Packed(rows, n).distinct(), points)


def _constants(n: int) -> Rows:
    """The concept that is 0 everywhere, and the one that is 1."""
    return Packed.of(np.array([[False], [True]]).repeat(n, axis=1)).rows


def _bits(n: int) -> NDArray[np.bool_]:
    """A row for each of n bits, with its value at each point of the cube."""
    return np.array([np.arange(2**n) >> bit & 1 == 1 for bit in range(n)], bool).reshape(n, 2**n)


def _grid_names(g: int, dimension: int) -> Iterator[str]:
    return ("x" + "_".join(map(str, point)) for point in np.ndindex((g,) * dimension))


def _span(basis: Rows) -> Rows:
    """The exclusive or of each subset of some rows."""
    rows = np.zeros((1, basis.shape[1]), np.uint64)
    for row in basis:
        rows = np.concatenate([rows, rows ^ row])
    return rows


def _suffixes(n: int) -> Rows:
    check_shape(n + 1, n)
    points = np.arange(n + 1, dtype=np.int32)
    return Packed.stack((points[:n] >= points[run, None] for run in blocks(n + 1, n)), n).rows


def _choices(n: int, size: int) -> NDArray[np.int32]:
    """A rising row for each subset of `size` of n numbers."""
    if 2 * size > n >= size:
        others = _choices(n, n - size)
        chosen = np.ones((len(others), n), bool)
        np.put_along_axis(chosen, others, False, axis=1)
        return np.broadcast_to(np.arange(n, dtype=np.int32), chosen.shape)[chosen].reshape(-1, size)
    if size > n:
        return np.zeros((0, size), np.int32)
    rows, least = np.zeros((1, 0), np.int32), np.zeros(1, np.int64)
    for place in range(size):
        counts = n - size + place + 1 - least
        last = np.arange(counts.sum()) + (least - counts.cumsum() + counts).repeat(counts)
        rows, least = np.column_stack([rows.repeat(counts, axis=0), last.astype(np.int32)]), last + 1
    return rows


def _unions_of_intervals(n: int, most: int) -> ConceptClass:
    check_shape(sum(comb(n + 1, 2 * count) for count in range(most + 1)), n)
    suffixes, parts = _suffixes(n), []
    for count in range(most + 1):
        ends = _choices(n + 1, 2 * count)
        parts.append(np.zeros((len(ends), suffixes.shape[1]), np.uint64))
        for end in ends.T:
            parts[-1] ^= suffixes[end]
    return _class(np.concatenate(parts), n)


def _subsets(n: int, sizes: Iterable[int]) -> ConceptClass:
    counts: dict[int, int] = {}
    for size in sizes:
        # A huge binomial is slow to work out, and one with 30 below is already past the limit.
        counts[size] = comb(n, min(size, n - size, 30)) if size <= n else 0
        check_shape(sum(counts.values()), n, sparse=True)
    check_size("ones", sum(size * count for size, count in counts.items()), MAX_ONES)
    starts = np.append(0, np.repeat([*counts], [*counts.values()]).cumsum()).astype(np.int32)
    ones = Ones(starts, np.concatenate([_choices(n, size).ravel() for size in counts]), n)
    return ConceptClass(ones) if ones.is_worth_keeping else _class(ones.packed().rows, n)


def _conjunctions(n: int) -> Rows:
    check_shape(1, 1 << n)
    check_shape(3**n + 1, 2**n)
    nothing, rows = np.split(_constants(2**n), 2)
    for bit in Packed.of(_bits(n)).rows:
        rows = np.concatenate([rows, rows & bit, rows & ~bit])
    return np.concatenate([nothing, rows])


def _translates_of_squares(roots: range, p: int) -> ConceptClass:
    check_shape(p, p)
    squares = np.zeros(p, bool)
    squares[[root * root % p for root in roots]] = True
    translates = Packed.of(np.lib.stride_tricks.sliding_window_view(np.tile(squares, 2), p)[:p])
    is_prime = p > 1 and all(p % factor for factor in range(2, p))
    return ConceptClass(translates.distinct(), notes=[] if is_prime else [_NOT_PRIME])


def _generator(seed: int) -> Callable[..., NDArray[np.float64]]:
    """Draws arrays of the numbers that `random.Random(seed).random()` gives, which no release of Python changes."""
    import random

    *key, position = random.Random(seed).getstate()[1]
    generator = np.random.RandomState()
    generator.set_state(("MT19937", np.array(key, np.uint32), position, 0, 0.0))
    return generator.rand
