"""The option --columns."""

import re
from collections.abc import Sequence

import numpy as np

from dimcalc.classes.formats.sheet import Sheet
from dimcalc.classes.names import shown
from dimcalc.errors import InputError


class Columns:
    """The columns of a sheet as its user calls them: by heading, or by place in the file from 1."""

    def __init__(self, sheet: Sheet, has_header: bool) -> None:
        self._positions = sheet.positions
        self.headings = sheet.texts(0) if has_header else [""] * len(sheet.positions)
        # numpy.savetxt writes its header as a comment.
        self.headings[0] = self.headings[0].removeprefix("# ")
        self._known = {str(position): column for column, position in enumerate(sheet.positions)}
        self._known |= {heading: column for column, heading in reversed([*enumerate(self.headings)]) if heading}

    def described(self, column: int) -> str:
        """A column, for a message."""
        return f"column {self._positions[column]}" + f" ({shown(self.headings[column])})" * bool(self.headings[column])

    def chosen(self, choice: str | Sequence[str | int]) -> list[int]:
        """The columns that --columns picks, such as "2-13,tail"."""
        if isinstance(choice, str):
            choice = [choice] if choice in self._known else choice.split(",")
        parts = [str(part).strip() for part in (choice if hasattr(choice, "__iter__") else [choice])]
        return [*dict.fromkeys(column for part in parts for column in self._run(part))]

    def option(self, columns: list[int]) -> str:
        """The option that picks these columns."""
        import shlex

        def spelt(column: int) -> str:
            position = str(self._positions[column])
            return position if self._known[position] == column else self.headings[column] or position

        runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
        text = ",".join("-".join(map(spelt, sorted({run[0], run[-1]}))) for run in runs)
        return f"--columns {shlex.quote(text)}" if len(text) < 300 else "--columns, as in --columns 2-13,15"

    def _run(self, part: str) -> range:
        cuts = [
            (part[: dash.start()].strip(), part[dash.end() :].strip()) for dash in re.finditer(r"-|\.\.", part[:500])
        ]
        for first, last in [(part, part), *cuts]:
            if first in self._known and last in self._known and self._known[first] <= self._known[last]:
                return range(self._known[first], self._known[last] + 1)
        names = ", ".join(map(shown, filter(None, self.headings[:6]))) + ", …" * (len(self.headings) > 6)
        raise InputError(
            f"--columns: {shown(part)} is no column or range of columns; they are numbered {self._positions[0]} to "
            f"{self._positions[-1]}" + f" and named {names}" * any(self.headings)
        )
