"""Runs kernels on one class: owns their memory, grows it, and brings in threads once a search proves long."""

import ctypes
import mmap
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.states import State
from dimcalc.engines.limits import Limits
from dimcalc.engines.search import layout, native
from dimcalc.engines.search.layout import BUCKET_WORDS, Experience, Frame, Memo, Worker, address
from dimcalc.engines.search.tables import weights
from dimcalc.errors import Stopped

_SHORT_SEARCH = 4_000_000
"""The work, about a millisecond's, that is done in the calling thread before any other is started."""
_UNLIMITED = 1 << 62
_FIRST_BUCKETS = 128
_FORGETTING = 4
"""The memo grows once it has forgotten this much work for each of its bytes: about what growing costs."""
_MEMO_SHARE = 0.5
"""Of the memory limit. The rest is for the table, scratch space and the old memo while it is copied."""
_MOST_BUCKETS = 1 << 31
_MOVE_BUCKETS = 1 << 18
_EXPERIENCE_WORDS = layout.TIERS * ctypes.sizeof(Experience) // 8


class Reply(NamedTuple):
    """What a kernel leaves behind. Each fills in only the parts that its question has."""

    yes: bool
    lower: int
    upper: int
    points: list[int]


def _words(count: int, zeroed: bool = False) -> NDArray[np.int64]:
    """An array that starts on a cache line. A large one takes memory only as it is touched."""
    if zeroed and count > 1 << 16 and hasattr(mmap, "MADV_HUGEPAGE"):
        pages = mmap.mmap(-1, 8 * count, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        pages.madvise(mmap.MADV_HUGEPAGE)
        return np.frombuffer(pages, np.int64)
    array = (np.zeros if zeroed else np.empty)(count + 8, np.int64)
    skip = -address(array) % 64 // 8
    return array[skip : skip + count]


class Workers:
    """The frame of a non-empty class, its memo, and a worker for each thread."""

    def __init__(self, concept_class: ConceptClass, limits: Limits, symmetry: bool, dominance: bool) -> None:
        self._limits, self._kernels = limits, native.load(limits)
        self._rows = np.ascontiguousarray(concept_class.rows)
        concepts, points = concept_class.n_concepts, concept_class.n_points
        words, groups, blocks = -(-concepts // 64), self._rows.shape[1], -(-points // 8)
        if points > layout.MAX_POINTS or (self._rows.nbytes > 1 << 20 and self._rows.nbytes > limits.memory):
            raise Stopped("memory")
        sizes = 8 * blocks * words, 64 * words, 128 * words, 8 * blocks, points
        self._table = _words(sum(sizes))
        columns, starts, keys, minorities, ids, _ = accumulate((8 * n for n in sizes), initial=address(self._table))
        self._frame = Frame(words, groups, blocks, columns, address(self._rows), starts, ids, minorities, ids, keys)
        self._signals = np.zeros(layout.BUSY_SLOTS + 1, np.int64)
        self._slots = _words(BUCKET_WORDS * _FIRST_BUCKETS, zeroed=True)
        signals = address(self._signals)
        self._memo = Memo(address(self._slots), _FIRST_BUCKETS, signals + 8, signals)
        self._spare_work = _FORGETTING * self._slots.nbytes
        self._budgets = np.empty(concepts, np.int64)
        self._template = Worker(
            memo=address(self._memo),
            frame=address(self._frame),
            symmetry=symmetry,
            dominance=dominance,
            budgets=address(self._budgets),
            concepts=concepts,
            points=points,
        )
        # A first guess, since a search that finds it too small says so. The last term is what `frame_class` needs.
        self._scratch_words = min(1024 * words * groups + (1 << 14) * (words + groups + 2), 1 << 26) + 256 * groups
        self._workers: list[_Member] = []
        self._kernels["frame_class"](self._ready(1, 1, 0)[0].start(0, 0), concepts, points)
        self._order = self._table[sizes[0] :][:concepts] // groups

    def ask(
        self,
        entry: str,
        state: State,
        first: int = 0,
        second: int = 0,
        *,
        room: int = 0,
        upper: int = 0,
        alone: bool = False,
    ) -> Reply:
        """Runs a kernel on a non-empty state until it answers.

        `room` is for the points that it finds, and `upper` is a bound that it may start from. With `alone` it has one
        thread, so that it finds the same points on every run.
        """
        self._budgets[:] = state[self._order]
        layers, quota = int(state.max()) + 1, _SHORT_SEARCH
        while True:
            self._limits.check()
            members = self._ready(1 if alone or quota == _SHORT_SEARCH else self._limits.threads, layers, room)
            share = self._spare_work // len(members)
            calls = [partial(self._call, entry, member, first, second) for member in members]
            for member in members:
                member.worker.shared, member.worker.upper = len(members) > 1, upper
                member.start(quota, share)
            self._signals[:] = 0
            try:
                outcomes = [calls[0]()] if quota == _SHORT_SEARCH else self._limits.wait(calls, self._cancel)
            finally:
                self._spare_work -= sum(share - member.worker.spare_work for member in members)
            for member, outcome in zip(members, outcomes, strict=True):
                if not member.worker.halt:
                    return member.reply(outcome)
            halts = {member.worker.halt for member in members}
            if layout.TOO_DEEP in halts:
                raise Stopped("memory")
            if layout.MEMO_CROWDED in halts:
                self._grow_memo()
            if layout.SCRATCH_FULL in halts:
                self._scratch_words *= 4
            if layout.QUOTA_SPENT in halts:
                quota = _UNLIMITED

    def _call(self, entry: str, member: "_Member", first: int, second: int) -> int:
        outcome = self._kernels[entry](address(member.worker), first, second)
        self._cancel()  # The others have either been answered, or must wait for more memory.
        return outcome

    def _cancel(self) -> None:
        self._signals[0] = 1

    def _ready(self, threads: int, layers: int, room: int) -> list["_Member"]:
        while len(self._workers) < threads:
            self._workers.append(_Member(self._template))
        members = self._workers[:threads]
        for member in members:
            member.equip(self._scratch_words + 2 * layers * (self._frame.words + 16), layers, room)
        for member in members[1:]:
            member.experience[:] = members[0].experience
        return members

    def _grow_memo(self) -> None:
        """Makes the memo larger, or if the memory limit forbids that, lets it forget from now on."""
        old, old_buckets = self._slots, self._memo.buckets
        most = int(_MEMO_SHARE * (self._limits.memory - self._table.nbytes)) // (8 * BUCKET_WORDS)
        buckets = old_buckets * (16 if old_buckets < 1 << 13 else 4)
        # The old memo lives until it is copied, so the last but one stays within a third of the last.
        buckets = min(most, _MOST_BUCKETS) if 2 * buckets > most else min(buckets, most // 3)
        if buckets <= old_buckets:
            self._spare_work = _UNLIMITED
            return
        slots = _words(BUCKET_WORDS * buckets, zeroed=True)
        memo = Memo(address(slots), buckets)
        mover = Worker(memo=address(memo), found=address(old))
        for start in range(0, old_buckets, _MOVE_BUCKETS):
            self._limits.check()
            self._kernels["move_memo"](address(mover), start, min(start + _MOVE_BUCKETS, old_buckets))
        self._slots, self._memo.slots, self._memo.buckets = slots, memo.slots, buckets
        self._spare_work = _FORGETTING * slots.nbytes


class _Member:
    """A worker, and the arrays at which it points."""

    def __init__(self, template: Worker) -> None:
        self.worker = Worker.from_buffer_copy(template)
        self.experience = np.zeros(_EXPERIENCE_WORDS, np.int64)
        self.worker.experience = address(self.experience)
        self._scratch = self._found = np.empty(0, np.int64)
        self._layers = 0

    def equip(self, scratch: int, layers: int, room: int) -> None:
        worker = self.worker
        if len(self._scratch) < scratch:
            self._scratch = _words(scratch)
            self._bottom = address(self._scratch)
            worker.end = self._bottom + 8 * scratch
        if len(self._found) < room:
            self._found = np.empty(room, np.int64)
            worker.found = address(self._found)
        if self._layers < layers:
            self._layers, self._weights = layers, weights(layers)
            worker.cover, worker.potential = map(address, self._weights)
            worker.rounds, worker.stride = self._weights[0].shape

    def start(self, quota: int, spare_work: int) -> int:
        worker = self.worker
        worker.top, worker.halt, worker.nesting, worker.n_found = self._bottom, 0, 0, 0
        worker.quota, worker.spare_work = worker.work + quota, spare_work
        return address(worker)

    def reply(self, outcome: int) -> Reply:
        worker = self.worker
        return Reply(outcome == layout.YES, worker.lower, worker.upper, self._found[: worker.n_found].tolist())
