"""Two experts, of whom the better errs at most k times: L = 2k + 1, and RL = k + (k + 1/2) C(2k, k) / 4^k.

The formula is from Filmus, Hanneke, Mehalel and Moran (2023). Here it meets the computed value, and the mistakes that
the optimal adversary gets out of the optimal learner.
"""

from fractions import Fraction
from math import comb

import dimcalc
from dimcalc.learners import Game, RandomizedAdversary, RandSOA, play

experts = dimcalc.Experts(2)
game = Game(experts)
print(f"{'k':>2} {'L':>3} {'RL':>12} {'formula':>12} {'played':>12}")
for k in range(7):
    formula = k + (k + Fraction(1, 2)) * comb(2 * k, k) / 4**k
    *_, last = play(RandSOA(game, k=k), RandomizedAdversary(game, k=k))
    deterministic, randomized = dimcalc.littlestone(experts, k=k).value, dimcalc.randomized(experts, k=k).value
    print(f"{k:2} {deterministic:3} {randomized!s:>12} {formula!s:>12} {last.mistakes!s:>12}")
