"""Races dimcalc against the C++ baseline, or its SAT engine against the textbook encoding, and compares the values.

python benchmarks/race.py [hard] [other] [real] [sat] [--runs 3] [--plot FILE.svg]
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean, median

from measure import HERE, command_for, jobs_of, name_of, run, scratch, write_disguised

from dimcalc.batches.jobs import Job
from dimcalc.pictures.plots import Series, line_plot, save_figure
from dimcalc.pictures.tables import table

COLUMNS = ["dimension", "class", "value", "yardstick s", "seconds", "ratio", "one thread", "command s", "peak MiB"]


def race(job: Job, folder: Path, runs: int) -> list:
    """One row of the table. The contestants take turns, so that they meet the same noise."""
    source, plain = write_disguised(job, folder)
    dimension, k = job.options["dimension"], job.options.get("k", 0)
    yardstick = [folder / "baseline", dimension, k]
    if job.options.get("engine") == "sat":
        yardstick = [sys.executable, HERE / "baseline" / "textbook_sat.py"]
    theirs, ours, alone = [], [], []
    for _ in range(runs):
        expected, seconds, *_ = run(*yardstick, stdin=plain).output.split()
        theirs.append(float(seconds))
        ours.append(run(*command_for(job, source)))
        alone.append(run(*command_for(job, source), "--threads", 1))
        for value in (ours[-1].json["value"], alone[-1].json["value"]):
            if abs(Fraction(value) - Fraction(expected)) > 1e-12:
                sys.exit(f"{dimension} of {name_of(job)}: dimcalc says {value}, the yardstick {expected}")
    base, seconds, single = median(theirs), *(median(one.json["seconds"] for one in side) for side in (ours, alone))
    return [
        "k-" * (k > 0 and dimension == "littlestone") + dimension,
        name_of(job),
        f"{float(expected):.7g}",
        f"{base:.3f}",
        f"{seconds:.4f}",
        float(f"{base / seconds:.3g}"),
        float(f"{base / single:.3g}"),
        f"{median(one.seconds for one in ours):.2f}",
        round(max(one.megabytes for one in ours)),
    ]


def means(rows: list[list]) -> str:
    groups = defaultdict(list)
    for row in rows:
        groups[row[0]].append(row)
    summary = [
        [name, *(round(geometric_mean(row[column] for row in group), 1) for column in (5, 6))]
        for name, group in {**groups, "all": rows}.items()
    ]
    return table(["geometric mean", *COLUMNS[5:7]], summary, "markdown")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", default=["hard"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--plot", help="draws the ratios of the first suite")
    args = parser.parse_args()
    with scratch() as name:
        folder, source = Path(name), HERE / "baseline" / "baseline.cpp"
        subprocess.run(["g++", "-O3", "-march=native", "-std=c++20", "-o", folder / "baseline", source], check=True)
        for suite in args.suites:
            rows = [race(job, folder, args.runs) for job in jobs_of(suite)]
            print(f"{suite}\n\n{table(COLUMNS, rows, 'markdown')}\n\n{means(rows)}\n", flush=True)
            if args.plot and suite == args.suites[0]:
                names = [f"{row[1]}: {row[0].removeprefix('k-')}" for row in rows]
                columns = {"all cores": 5, "one thread": 6}
                lines = [Series(label, names, [row[i] for row in rows]) for label, i in columns.items()]
                figure = line_plot(lines, "", "times as fast as the yardstick", log_y=True)
                figure.axes[0].set_ylim(bottom=1)
                figure.axes[0].yaxis.set_major_formatter("{x:g}")
                figure.set_size_inches(11, 5)
                save_figure(figure, args.plot)


if __name__ == "__main__":
    main()
