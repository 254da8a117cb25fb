"""What the two universal learners share: choosing a batch size on held-out examples, and voting."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from dimcalc.learners.live_sets import Sample

T = TypeVar("T")


def least_good_batches(sample: Sample, train: Callable[[Sample], T], fails: Callable[[T], bool]) -> list[T]:
    """What `train` makes of each batch, for the least batch size at which under a quarter fail; or nothing."""
    for size in range(1, len(sample) + 1):
        trained, count, failures = [], len(sample) // size, 0
        for start in range(0, count * size, size):
            trained.append(train(sample[start : start + size]))
            failures += fails(trained[-1])
            if 4 * failures >= count:
                break
        else:
            return trained
    return []


def majority(voters: Sequence[T], vote: Callable[[T], int]) -> int:
    """1 if more than half of the votes are 1. Voters who can no longer change that are not asked."""
    needed = [len(voters) - len(voters) // 2, len(voters) // 2 + 1]
    for voter in voters:
        label = vote(voter)
        needed[label] -= 1
        if not needed[label]:
            break
    return int(not needed[1])
