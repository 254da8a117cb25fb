"""--witness and --proof."""

from argparse import ArgumentParser, Namespace

from dimcalc.cli.options import check_writable
from dimcalc.cli.output import STOPS, Exit, exit_code, say, stop_phrase, stop_reason, value_text
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import Clock
from dimcalc.dimensions.result import Result
from dimcalc.errors import InputError


def add_certificates(parser: ArgumentParser) -> None:
    """--witness and --proof."""
    group = parser.add_argument_group("certificates, which 'dimcalc verify' checks")
    group.add_argument("--witness", metavar="FILE", help="write a witness of the lower bound")
    group.add_argument("--proof", metavar="FILE", help="write a proof of the upper bound")


def check_certificates(args: Namespace, source: str | None = None, *, sweeping: bool = False) -> None:
    """Refuses, before the search, certificates that could not be written after it."""
    if sweeping and (args.witness, args.proof) != (None, None):
        raise InputError("--witness and --proof are for one answer, not a table; ask for one row at a time")
    check_writable(args.witness, source)
    check_writable(args.proof, source, args.witness)


def write_certificates(args: Namespace, result: Result, clock: Clock) -> Exit:
    """Writes the certificates of a result that has been printed, and returns the exit code of the whole command."""
    code = exit_code(result.stopped)
    if code == Exit.INTERRUPTED:
        clock = Clock(0)  # Whoever pressed Ctrl-C gets only what is quick to write.
    for noun, path, build, claim in (
        ("witness", args.witness, result.build_witness, f"at least {value_text(result.lower)}"),
        ("proof", args.proof, result.build_proof, f"at most {value_text(result.upper)}"),
    ):
        if path is None:
            continue
        try:
            with Progress(f"Building the {noun}", args.quiet), clock.enforced():
                build(clock.seconds_with_grace).save(path)
        except InputError as error:
            say(f"error: the {noun} was not written: {error}")
            code = max(code, Exit.BAD_INPUT)
        except STOPS as stop:
            say(f"the {noun} was not written: {stop_phrase(stop_reason(stop))}")
            code = max(code, exit_code(stop_reason(stop)))
            if code == Exit.INTERRUPTED:
                break
        else:
            if not (args.quiet or args.json):
                say(f"wrote {path}, a {noun} that the dimension is {claim}")
    return code
