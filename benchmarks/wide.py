"""Times every feature through the command and through the library, on a small and a large input.

python benchmarks/wide.py [WORD]      # only the rows whose name has the word
"""

import contextlib
import json
import sys
from pathlib import Path
from statistics import median

import numpy as np
from measure import DIMCALC, HERE, run, scratch, timed

import dimcalc
from dimcalc import family, load
from dimcalc.pictures.tables import table


def write_inputs() -> None:
    rng = np.random.default_rng(1)
    for name, shape in (("small", (20, 12)), ("large", (4000, 5000))):
        labels = rng.integers(2, size=shape, dtype=np.uint8)
        rows = [(row + ord("0")).tobytes().decode() for row in labels]
        Path(f"{name}.json").write_text(json.dumps({"concepts": rows}))
        Path(f"{name}.csv").write_text("\n".join(map(",".join, rows)))
    for side in (316, 1000):
        grid = np.arange(side * side).reshape(side, side)
        edges = np.vstack([np.stack([half[:-1], half[1:]], -1).reshape(-1, 2) for half in (grid, grid.T)])
        np.savetxt(f"grid{side}.edges", edges, "%d")
    Path("jobs.toml").write_text('[[job]]\nclass = "coins(20, 8, 40, 1..1000)"\ndimension = "littlestone"\n')


def features():
    """For each: its name, the command's arguments, and a call of the library that does the same."""
    for name in ("small.json", "large.json", "small.csv", "large.csv"):
        yield f"read {name}", f"vc {name} --max-depth 1", lambda name=name: load(name)
    for name in ("grid316.edges", "grid1000.edges"):
        for dimension in ("vc", "littlestone"):
            yield f"{dimension} {name}", f"{dimension} {name}", lambda d=dimension, n=name: getattr(dimcalc, d)(load(n))
    for spec in ("intervals(8)", "halfplanes(16)", "cube_halfspaces(5)", "small_sets(60,4)"):
        yield f"build {spec}", f"vc {spec} --max-depth 1", lambda spec=spec: family(spec)
    for spec in ("intervals(8)", "intervals(128)"):
        for kind in ("witness", "proof"):

            def certify(spec=spec, kind=kind):
                getattr(dimcalc.littlestone(family(spec)), kind).save("made.json")

            yield f"{kind} {spec}", f"littlestone {spec} --{kind} made.json", certify
            yield (
                f"verify that {kind}",
                f"verify {spec} made.json",
                lambda s=spec: dimcalc.verify(family(s), "made.json"),
            )
        yield (
            f"draw {spec}",
            f"draw {spec} --dimension littlestone -o tree.svg",
            lambda spec=spec: dimcalc.draw(dimcalc.littlestone(family(spec)), "tree.svg"),
        )
    for spec, depth in (("intervals(8)", 3), ("intervals(24)", 7)):
        yield (
            f"encode {spec}, depth {depth}",
            f"encode littlestone {spec} --depth {depth} -o question.cnf",
            lambda spec=spec, depth=depth: dimcalc.encode("littlestone", family(spec), "question.cnf", depth=depth),
        )
    for spec, engine in (("intervals(8)", "sat"), ("intervals(128)", "sat"), ("intervals(8)", "cpsat")):
        yield (
            f"{engine} {spec}",
            f"littlestone {spec} --engine {engine}",
            lambda spec=spec, engine=engine: dimcalc.littlestone(family(spec), engine=engine),
        )
    yield (
        "formula monotone_cnf(7), depth 12",
        "littlestone monotone_cnf(7) --max-depth 12",
        lambda: dimcalc.littlestone(family("monotone_cnf(7)"), max_depth=12),
    )
    for n, k in ((64, 2), (2, 200), (10**6, 2)):
        yield f"experts {n}, k = {k}", f"experts {n} -k {k}", lambda n=n, k=k: dimcalc.experts(n, k=k)
    for name in ("teaching", "recursive-teaching", "star", "threshold", "eluder", "report"):
        for spec in ("intervals(8)", "coins(80,14,40)"):
            yield (
                f"{name} {spec}",
                f"{name} {spec}",
                lambda n=name, s=spec: getattr(dimcalc, n.replace("-", "_"))(family(s)),
            )
    conditions = ["vc<=2", "recursive-teaching>=3"]
    for points, concepts in ((4, 16), (5, 9), (5, 10)):
        yield (
            f"find on {points} points, {concepts} concepts",
            f"find --points {points} --concepts {concepts} {' '.join(conditions)}",
            lambda points=points, concepts=concepts: dimcalc.find(*conditions, points=points, concepts=concepts),
        )
    yield "learn intervals(128)", "learn intervals(128) --learner soa", None
    yield "curve intervals(128)", "curve intervals(128) -o curve.png", None
    yield "batch of 1,000 jobs", "batch jobs.toml -o command.jsonl", lambda: dimcalc.batch("jobs.toml", "library.jsonl")
    tiny = np.random.default_rng(1).integers(2, size=(10_000, 10, 6)).tolist()
    for name in ("littlestone", "randomized", "vc"):
        yield f"10,000 tiny calls of {name}", None, lambda name=name: [*map(getattr(dimcalc, name), tiny)]


def start_up() -> str:
    commands = {
        "import numpy": [sys.executable, "-c", "import numpy"],
        "littlestone on 20 concepts": [*DIMCALC, "littlestone", "small.json"],
        "littlestone intervals(128)": [*DIMCALC, "littlestone", "intervals(128)"],
    }
    rounds = [[run(*command).seconds for command in commands.values()] for _ in range(9)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    rows = [[name, f"{took:.3f}", f"{took / times[0]:.1f}"] for name, took in zip(commands, times, strict=True)]
    return table(["start-up", "seconds", "times import numpy"], rows, "markdown")


def main(word: str = "") -> None:
    with scratch() as folder, contextlib.chdir(folder):
        write_inputs()
        print(start_up(), end="\n\n", flush=True)
        dimcalc.littlestone(load(HERE.parent / "examples" / "class.json"), k=1)  # Loads the kernels.
        rows = []
        for name, arguments, call in features():
            if word in name:
                ran = arguments and run(*DIMCALC, *arguments.split(), "--quiet")
                rows.append(
                    [name, ran and f"{ran.seconds:.2f}", ran and round(ran.megabytes), call and f"{timed(call):.3f}"]
                )
        print(table(["feature", "command s", "peak MiB", "library s"], rows, "markdown"))


if __name__ == "__main__":
    main(*sys.argv[1:])
