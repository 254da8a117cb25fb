"""How much do coins help? RL lies between L / 2 and L, and comes as near as you like to either end.

On all subsets, every tree is balanced and coins halve the mistakes. On singletons, the best tree is one long path,
and coins save only 2^-n.
"""

import dimcalc

print(f"{'class':18} {'L':>2} {'RL':>8} {'RL / L':>7}")
for spec in "all_sets({})", "intervals({})", "small_sets({}, 1)":
    for n in (2, 4, 8):
        concepts = dimcalc.family(spec.format(n))
        deterministic, randomized = dimcalc.littlestone(concepts).value, dimcalc.randomized(concepts).value
        print(f"{spec.format(n):18} {deterministic:2} {randomized!s:>8} {float(randomized / deterministic):7.3f}")
