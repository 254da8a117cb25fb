"""Judging which costly steps will pay, from what they have cost and saved so far. None of this can change an answer."""

from dimcalc.engines.search.kernels.compiler import inlined
from dimcalc.engines.search.layout import TIERS, Experience, Worker

LITTLESTONE, RANDOMIZED, VCL, SUBSET = range(4)
"""The kinds of question. Each has its own keys and its own tiers of experience."""

_TRUST = 6
"""Symmetry may waste one part in so many of all the work."""
_GAIN = 2
"""A hit saves more than the mean work, which has itself been lowered by hits further down."""
_CERTAIN = 1024
_LEAST_HIT_RATE = _CERTAIN // 24
"""Hits come only once the memo has filled, so some are taken on trust."""


@inlined
def experience_of(worker: Worker, kind: int, tier: int) -> Experience:
    return worker.experience + (kind * (TIERS // 4) + min(tier, TIERS // 4 - 1))


@inlined
def running_mean(mean: int, latest: int) -> int:
    """Means are held times 16."""
    return mean + 2 * latest - (mean >> 3) if mean else 16 * latest


@inlined
def gain_experience(worker: Worker, experience: Experience, work: int, counts: int) -> None:
    """Takes in a search that began at these accounts. One that was halted would have cost more."""
    if not worker.halt or worker.work - work > experience.work >> 4:
        experience.work = running_mean(experience.work, worker.work - work)
        experience.counts = running_mean(experience.counts, worker.counts - counts)


@inlined
def credit(worker: Worker) -> int:
    """The work that may yet go into symmetry: a share of all work so far, and whatever it has saved."""
    return worker.work // _TRUST - worker.debt if worker.symmetry else 0


@inlined
def orbit_allowance(worker: Worker, experience: Experience, ahead: int, naming: int) -> int:
    """The work to spend on finding orbits, or 0, with about this much work ahead."""
    allowance = min(ahead >> 2 + experience.barren, credit(worker) + (worker.work >> 2))
    return allowance if worker.symmetry and allowance > 4 * naming else 0


@inlined
def note_orbits(worker: Worker, experience: Experience, started: int, saved: int) -> None:
    experience.barren = 0 if saved else min(experience.barren + 1, 8)
    worker.debt += worker.work - started - saved


@inlined
def naming_pays(worker: Worker, experience: Experience, naming: int, work: int) -> bool:
    """Whether to find the key of equivalent states, at about the work `naming`, for a search of about `work`."""
    hit_rate = max(_CERTAIN - experience.miss_rate, _LEAST_HIT_RATE)
    cost = max(experience.effort, _CERTAIN) * naming // _CERTAIN
    return cost < credit(worker) and _GAIN * work * hit_rate > _CERTAIN * cost


@inlined
def note_naming(worker: Worker, experience: Experience, started: int, expected: int) -> None:
    worker.debt += worker.work - started
    experience.effort += (_CERTAIN * (worker.work - started) // expected - experience.effort) // 4


@inlined
def note_lookup(worker: Worker, experience: Experience, hit: bool) -> None:
    experience.miss_rate += (_CERTAIN * (not hit) - experience.miss_rate) // 16
    worker.debt -= hit * _GAIN * experience.work >> 4


@inlined
def note_no_lookup(worker: Worker, experience: Experience) -> None:
    """Slowly forgives past misses, so that a tier that was given up on is tried again."""
    experience.miss_rate -= experience.miss_rate > 0 and worker.counts & 15 == 0
