"""Three learning curves from Bousquet, Hanneke, Moran, van Handel and Yehudayoff (2021), saved in the current folder.

python learning_curves.py [TRIALS]
"""

import sys

import dimcalc
from dimcalc.learners import Distribution, Game, curve, littlestone_hard
from dimcalc.ordinals.families import large_subsets

trials = int(sys.argv[1]) if sys.argv[1:] else 200


def show(found, title, path, log_x=True):
    print(f"{title}\n{'n':>12}", *(f"{size:7}" for size in found.sizes))
    for learner in found.errors:
        print(f"{learner:>12}", *(f"{error:7.4f}" for error in found.mean(learner)))
    found.figure(title, log_x=log_x).savefig(path, dpi=150)


# Under one fixed distribution, the error falls exponentially: a straight line, if only the error's axis is in logs.
game = Game(dimcalc.family("thresholds(15)"))
found = curve(game, Distribution.of(game, "h5"), ["exponential"], sizes=range(10, 101, 10), trials=trials)
show(found, "Thresholds, under a fixed distribution", "exponential.png", log_x=False)

# A random branch of a deep Littlestone tree holds every learner near 1/n.
game = Game(dimcalc.family("thresholds(1023)"))
found = curve(game, littlestone_hard(game), ["exponential", "linear", "erm"], sizes=[2, 8, 32, 128], trials=trials)
show(found, "Thresholds, under the hard distribution", "linear.png")

# Example 2.6. An ERM may pick half of any block that it has barely seen, while SOA has no reason to say 1 anywhere.
concepts = large_subsets(5)
masses = [mass / 2**block for block, mass in enumerate([0.75, 0.2, 0.04, 0.01, 0]) for _ in range(2**block)]
empty = Distribution(dict(zip(concepts.points, masses, strict=True)), dict.fromkeys(concepts.points, 0))
found = curve(concepts, empty, ["exponential", "worst-erm"], sizes=[4, 16, 64, 256, 1024], trials=trials)
show(found, "Large subsets, with the empty target", "erm.png")
