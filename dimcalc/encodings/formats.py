"""A formula as the lines of a file for an outside solver."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from dimcalc.encodings.cnf import Cnf
from dimcalc.encodings.cp_model import proto_lines

# Readers of LP files may stop at 255 characters on a line.
_COMMENT_WIDTH = 200
_TERMS_PER_LINE = 6


def dimacs(cnf: Cnf, heading: Sequence[str]) -> Iterator[str]:
    """DIMACS CNF."""
    yield from _comments("c", cnf, heading)
    yield f"p cnf {cnf.n_variables} {len(cnf.clauses)}"
    for clause in cnf.clauses:
        yield " ".join(map(str, [*clause, 0]))


def lp(cnf: Cnf, heading: Sequence[str]) -> Iterator[str]:
    """The CPLEX LP format. A clause says that its literals sum to 1 or more, where the negation of v is 1 - v."""
    yield from _comments("\\", cnf, heading)
    yield "Maximize"
    yield " value: " + _sum([f"+ {weight * cnf.objective_unit!r} v{v}" for v, weight in cnf.objective.items()])
    yield "Subject To"
    for number, clause in enumerate(cnf.clauses or [[1, -1]], 1):  # The format wants at least one row.
        literals = dict.fromkeys(clause)  # And each variable at most once in a row.
        terms = [f"{'+' if v > 0 else '-'} v{abs(v)}" for v in literals if -v not in literals]
        yield f" c{number}: {_sum(terms)} >= {1 - sum(v < 0 for v in literals)}"
    yield "Binary"
    yield from (f" v{variable}" for variable in range(1, max(cnf.n_variables, 1) + 1))
    yield "End"


def proto(cnf: Cnf, heading: Sequence[str]) -> Iterator[str]:
    """A CP-SAT model, in the text form of protocol buffers."""
    return chain(_comments("#", cnf, heading), proto_lines(cnf))


WRITERS: dict[str, Callable[[Cnf, Sequence[str]], Iterator[str]]] = {".cnf": dimacs, ".lp": lp, ".pb.txt": proto}


def _comments(mark: str, cnf: Cnf, heading: Sequence[str]) -> Iterator[str]:
    """No comment starts with a user's text, which could otherwise pass for a directive such as `c p show`."""
    for text in chain(heading, (f"v{variable}: {meaning}" for variable, meaning in cnf.meanings())):
        for start in range(0, len(text), _COMMENT_WIDTH):
            yield f"{mark} {'| ' if start else ''}{text[start : start + _COMMENT_WIDTH]}"


def _sum(terms: list[str]) -> str:
    lines = (" ".join(terms[start : start + _TERMS_PER_LINE]) for start in range(0, len(terms), _TERMS_PER_LINE))
    return "\n  ".join(lines) or "0 v1"
