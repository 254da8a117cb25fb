"""Shows what a second thread gains, what a memory limit costs, and that `auto` picks the fastest engine.

python benchmarks/resources.py
"""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from statistics import median

from measure import DIMCALC, command_for, jobs_of, name_of, run, scratch, write_disguised

from dimcalc.pictures.tables import table

LONG_SEARCHES = [
    "littlestone coins(60000,50,20) -k 1",
    "littlestone intervals(128) -k 1",
    "littlestone rectangles(8) -k 2",
    "randomized rectangles(9)",
    "randomized hamming_balls(7)",
    "vcl halfplanes(12)",
    "vc paley(401)",
    "vc coins(1000,56,50)",
]
MEMORY_SEARCH = "littlestone intervals(200) -k 1"


def answer(question: str, *options: object):
    return run(*DIMCALC, *question.split(), "--json", *options)


def threads(question: str) -> list:
    """Two independent processes show what this machine's two cores can give."""
    one, two, pair = [], [], []
    for _ in range(3):
        one.append(answer(question, "--threads", 1).json)
        two.append(answer(question, "--threads", 2).json)
        with ThreadPoolExecutor(2) as pool:
            pair += pool.map(lambda _: answer(question, "--threads", 1).json, range(2))
    [value] = {result["value"] for result in one + two + pair}
    alone, both, apart = (median(result["seconds"] for result in results) for results in (one, two, pair))
    return [
        question,
        f"{float(Fraction(value)):.7g}",
        f"{alone:.2f}",
        f"{both:.2f}",
        f"{alone / both:.2f}",
        f"{2 * alone / apart:.2f}",
    ]


def memory(limit: str) -> list:
    ran = answer(MEMORY_SEARCH, "--memory", limit)
    return [limit, ran.json["value"], f"{ran.json['seconds']:.2f}", round(ran.megabytes)]


def engines(folder: Path) -> list[list]:
    """On the SAT set, where the solvers do best."""
    rows = []
    for job in jobs_of("sat"):
        command = command_for(job, write_disguised(job, folder)[0])
        seconds = [run(*command, "--engine", name).json["seconds"] for name in ("auto", "search", "sat", "cpsat")]
        rows.append([name_of(job), *(f"{took:.4f}" for took in seconds)])
    return rows


def main() -> None:
    with scratch() as folder:
        columns = ["search", "value", "one thread s", "two s", "gain", "gain of two processes"]
        print(table(columns, map(threads, LONG_SEARCHES), "markdown"), end="\n\n", flush=True)
        rows = map(memory, ("8G", "256M", "64M"))
        print(table([f"--memory for {MEMORY_SEARCH}", "value", "seconds", "peak MiB"], rows, "markdown"), end="\n\n")
        print(table(["class", "auto s", "search s", "sat s", "cpsat s"], engines(Path(folder)), "markdown"))


if __name__ == "__main__":
    main()
