"""Runs the classes that the baseline cannot settle, verifies each witness, and confirms each value a second way.

    python benchmarks/frontier.py [--confirm SECONDS]

The second way is a checked proof or, if that takes too long, a search without the pruning by symmetry and dominance.
"""

import argparse
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from measure import DIMCALC, command_for, jobs_of, name_of, run, scratch, write_disguised

import dimcalc
from dimcalc.batches.jobs import Job
from dimcalc.dimensions.catalogue import definition
from dimcalc.engines.limits import Limits
from dimcalc.engines.search.engine import SearchEngine
from dimcalc.pictures.tables import table


def confirm(job: Job, result: dict, source: Path, seconds: float) -> str:
    """Only the upper bound is left to confirm, as the witness has shown the lower one."""
    proof = source.with_name("proof.json")
    proof.unlink(missing_ok=True)
    run(*command_for(job, source), "--proof", proof, "--timeout", seconds)
    if proof.exists():
        verdict = run(*DIMCALC, "verify", source, proof, "--json", "--timeout", seconds)
        if verdict.output and verdict.json.get("upper") == result["value"]:
            return "proof checked"
    concept_class, value = dimcalc.load(source), Fraction(result["value"])
    dimension = definition(result["dimension"])(concept_class, result["k"])
    with suppress(dimcalc.Stopped):
        engine = SearchEngine(concept_class, Limits(seconds), symmetry=False, dominance=False)
        if result["dimension"] == "randomized":
            return "plain search agrees" if engine.randomized_at_most(dimension.state, value) else "WRONG"
        return "WRONG" if dimension.reaches(engine, int(value) + 1) else "plain search agrees"
    return "not confirmed in time"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--confirm", type=float, default=20, help="the time for each of the two")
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
                rows[-1] += [confirm(job, result, source, args.confirm)]
            else:
                rows[-1] += [None, None]
    print(table(["dimension", "class", "value", "seconds", "peak MiB", "witness", "upper bound"], rows, "markdown"))


if __name__ == "__main__":
    main()
