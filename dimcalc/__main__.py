"""`python -m dimcalc`."""

import sys

from dimcalc.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
