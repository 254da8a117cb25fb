"""Checks a witness, a proof or a Littlestone tree typed by hand against the class itself, without any engine.

The exit code is 0 if the file proves its claim, and 1 if it does not or is another class's.
"""

from argparse import ArgumentParser, Namespace

from dimcalc.certificates.checker import verify
from dimcalc.certificates.documents import Proof, Witness
from dimcalc.cli import options, output
from dimcalc.cli.progress import Progress
from dimcalc.cli.watchdog import watchdog
from dimcalc.dimensions import catalogue

EXAMPLE = """
dimcalc verify class.json witness.json
dimcalc verify 'thresholds(7)' tree.json -k 1
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser)
    parser.add_argument("file", metavar="FILE", help="a file from --witness or --proof, or a tree typed by hand")
    about = "the mistakes allowed in a typed tree (default: 0); any other file records its own, which must be this"
    parser.add_argument("-k", type=options.natural, help=about)
    about = "accept a file that was written for another class, if it proves its claim of this one"
    parser.add_argument("--any-class", action="store_true", help=about)
    options.add_limits(parser)
    options.add_output(parser)


def run(args: Namespace) -> int:
    with Progress("Checking", args.quiet), watchdog(args):
        concept_class = options.load_class(args)
        verdict = verify(concept_class, args.file, k=args.k, any_class=args.any_class)
    if args.json:
        output.print_json(verdict.to_json())
    else:
        if not args.quiet:
            print(output.class_text(concept_class))
        print(f"Valid: {_proved(verdict.certificate)}." if verdict.certificate else f"Rejected: {verdict.reason}.")
    return output.Exit.ANSWERED if verdict else output.Exit.FAILED


def _proved(certificate: Witness | Proof) -> str:
    claim = certificate.claim
    title = catalogue.definition(claim.dimension).title
    if not title.startswith(("Littlestone", "VC")):
        title = title[0].lower() + title[1:]
    terms = [f"k = {claim.k}"] * bool(claim.k) + [f"horizon {claim.horizon}"] * (claim.horizon is not None)
    terms += ["the budgets of the class"] * (certificate.concept_class.budgets is not None)
    subject = f"the {title}" + " of the dual" * claim.dual + f" with {' and '.join(terms)}" * bool(terms)
    relation = "at least" if isinstance(certificate, Witness) else "at most"
    by = ", by counting alone" * (isinstance(certificate, Proof) and certificate.body["method"] == "counting")
    return f"{subject} is {relation} {output.value_text(claim.bound)}{by}"
