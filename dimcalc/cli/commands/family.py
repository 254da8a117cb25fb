"""Lists the built-in families, or prints one as a JSON class file.

It takes any other CLASS too, so it shows exactly how a file was read, and converts it to JSON.
"""

from argparse import ArgumentParser, Namespace

from dimcalc.classes.formula import FormulaClass
from dimcalc.cli import options, output

EXAMPLE = """
dimcalc family
dimcalc family 'intervals(3)'
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_class(parser, optional=True)
    options.add_output(parser)


def run(args: Namespace) -> int:
    if args.source is None:
        _list_families(args.json)
        return output.Exit.ANSWERED
    from dimcalc.classes.sources import expand

    for _, source in expand(args.source):
        read = options.load_class(args, source)
        document = (read if isinstance(read, FormulaClass) else read.listed()).to_json()
        output.print_json(document)
        for note in () if args.quiet else read.notes:
            output.say(note)
    return output.Exit.ANSWERED


def _list_families(as_json: bool) -> None:
    from dimcalc.classes.families import FAMILIES, usage

    about = {usage(build): (build.__doc__ or "").partition("\n")[0] for build in FAMILIES.values()}
    about["stumps(FILE.csv)"] = "Every cut of every numeric column of a table, in both directions."
    if as_json:
        output.print_json(about)
    else:
        print(*(f"{call}\n    {text}" for call, text in about.items()), sep="\n")
