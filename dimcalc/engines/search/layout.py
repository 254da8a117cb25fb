"""The records and codes that the engine and its kernels share. Every field is one 64-bit word."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any, Self, TypeVar

# What a search returns. Only the first two are answers.
NO, YES, BUSY, HALTED, UNKNOWN = range(5)

# Why a worker halted.
CANCELLED, QUOTA_SPENT, MEMO_CROWDED, SCRATCH_FULL, TOO_DEEP = 1, 2, 3, 4, 5

ONE = 1 << 44
"""The kernels hold RL in fixed point, as a lower bound rounded down and an upper bound rounded up."""
FULL_COVER = 1 << 32
"""Likewise the share of a tree's branches that some concepts can fit, rounded up."""
NO_HORIZON = -1
MAX_POINTS = 1 << 25
TIERS = 256
BUCKET_WORDS = 16
BUSY_SLOTS = 1024


class Words:
    """The address of an array of 64-bit words."""

    if TYPE_CHECKING:

        def __getitem__(self, place: int) -> int: ...
        def __setitem__(self, place: int, word: int) -> None: ...
        def __add__(self, words: int) -> Words: ...
        def __sub__(self, other: Words) -> int: ...


class Record(ctypes.Structure):
    """Kernels pass records by address, and `record + i` is the i-th record of an array."""

    if TYPE_CHECKING:

        def __add__(self, records: int) -> Self: ...


R = TypeVar("R", bound=type[Record])


def record(kind: R) -> R:
    """Lays out the annotated fields."""
    kind._fields_ = [(name, ctypes.c_int64) for name in kind.__annotations__]
    return kind


def address(of: Any) -> Any:
    """The address of a record or of a NumPy array, to put in a field. The caller keeps it alive."""
    return ctypes.addressof(of) if isinstance(of, Record) else of.__array_interface__["data"][0]


@record
class Frame(Record):
    """A table of bits, held both ways round. Searches repack a shrunken state into a smaller frame."""

    words: int
    """In a column, at 64 concepts a word."""
    groups: int
    """Words in a row, at 64 points a word."""
    blocks: int
    """Blocks of 8 points."""
    columns: Words
    """Word w of point x is at ((x // 8) * words + w) * 8 + x % 8, so one vector holds a word of a whole block."""
    rows: Words
    row_starts: Words
    row_bits: Words
    """The label of concept c at point x is bit row_bits[x] of the words from rows[row_starts[c]] on."""
    minorities: Words
    """For each point, at least the size of its smaller side. Even points come first, roughly."""
    point_ids: Words
    """The class's own number for each point."""
    concept_keys: Words
    """Two arrays of 64 * words random words, which follow each concept from frame to frame."""


@record
class Concepts(Record):
    """A set of concepts in a frame: word `at[i]` of its bitset is `bits[i]`, and the words not listed are zero."""

    size: int
    used: int
    at: Words
    bits: Words


@record
class Position(Record):
    """A state in a frame. Layer j holds the concepts with at least j mistakes left; none is empty."""

    frame: Frame
    layers: int
    live: Concepts
    """The array of layers. All share the `at` of layer 0."""
    points: Words
    """A bitset of the points worth asking: any other is constant here, or splits the state as one of these does."""
    minorities: Words
    """As in the frame, but tightened by the counts made on the way here."""
    merged: int
    """Whether no two of those split it alike."""
    path0: int
    path1: int
    """In the Littlestone search, a key for the labels that led here."""


@record
class Memo(Record):
    """Shared by all workers."""

    slots: Words
    buckets: int
    busy: Words
    """The keys of the states that some worker is searching."""
    cancelled: Words


@record
class Experience(Record):
    """Running means over the states of one tier, by which a worker judges whether a costly step will pay."""

    work: int
    counts: int
    miss_rate: int
    effort: int
    """Of the keys for equivalent states: how often one is new, and its work over the estimate."""
    barren: int
    """How many searches for orbits in a row have found none."""


@record
class Worker(Record):
    """One thread's question, scratch space and accounts."""

    memo: Memo
    frame: Frame
    top: Words
    """Scratch is a stack: a kernel takes from the top, and its caller resets the top afterwards."""
    end: Words
    experience: Experience
    shared: int
    """Whether other workers are on the same question."""
    symmetry: int
    dominance: int
    """Whether these two kinds of pruning are on."""
    cover: Words
    potential: Words
    stride: int
    rounds: int
    """Both tables have a row for each t below `rounds`, with budget b at t * stride + b + 1; see `tables.py`."""
    budgets: Words
    concepts: int
    points: int
    """The state asked about, in the order of the frame's concepts, and the size of the class."""
    found: Words
    n_found: int
    """Points that answer the question."""
    lower: int
    upper: int
    work: int
    """Roughly in processor cycles."""
    counts: int
    """States whose labels were counted."""
    debt: int
    """The work spent on symmetry, less the work that it seems to have saved."""
    quota: int
    spare_work: int
    """How much more finished work this worker may push out of the memo before it asks for a larger one."""
    nesting: int
    halt: int
