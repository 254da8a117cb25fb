"""Runs the classes that the baseline cannot settle, verifies each witness, and confirms each value a second way.

    python benchmarks/frontier.py [--confirm SECONDS]

The second way is a search with the pruning by symmetry and by dominance switched off.
"""

import argparse
from fractions import Fraction
from pathlib import Path

from measure import DIMCALC, command_for, jobs_of, name_of, run, scratch, write_disguised

import dimcalc
from dimcalc.dimensions.catalogue import definition
from dimcalc.engines.limits import Limits
from dimcalc.engines.search.engine import SearchEngine
from dimcalc.pictures.tables import table


def confirm(result: dict, source: Path, seconds: float) -> str:
    """Only the upper bound is left to confirm, as the witness has shown the lower one."""
    concept_class, limits, value = dimcalc.load(source), Limits(seconds), Fraction(result["value"])
    engine = SearchEngine(concept_class, limits, symmetry=False, dominance=False)
    dimension = definition(result["dimension"])(concept_class, result["k"])
    try:
        if result["dimension"] == "randomized":
            agrees = engine.randomized_at_most(dimension.state, value)
        else:
            agrees = not dimension.reaches(engine, int(value) + 1)
    except dimcalc.Stopped as stop:
        return stop.reason
    return f"agrees, {limits.seconds:.1f} s" if agrees else "DISAGREES"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--confirm", type=float, default=60)
    args, rows = parser.parse_args(), []
    with scratch() as name:
        witness = Path(name) / "witness.json"
        for job in jobs_of("frontier"):
            source, _ = write_disguised(job, Path(name))
            answer = run(*command_for(job, source))
            result = answer.json
            value = " to ".join(dict.fromkeys(f"{float(Fraction(result[end])):.10g}" for end in ("lower", "upper")))
            rows.append([result["dimension"], name_of(job), value, f"{result['seconds']:.2f}", round(answer.megabytes)])
            if result["exact"]:
                run(*command_for(job, source), "--witness", witness)
                verdict = run(*DIMCALC, "verify", source, witness, "--json").json
                rows[-1] += ["valid" if verdict["lower"] == result["value"] else "WRONG"]
                rows[-1] += [confirm(result, source, args.confirm)]
            else:
                rows[-1] += [None, None]
    print(table(["dimension", "class", "value", "seconds", "peak MiB", "witness", "plain search"], rows, "markdown"))


if __name__ == "__main__":
    main()
