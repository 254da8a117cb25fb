"""The file formats. A reader takes a file's bytes and a `Reading`; a new format is one reader and a line in FORMATS."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import PurePath

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.graphs import check_neighbourhoods
from dimcalc.classes.names import Names
from dimcalc.classes.tables import Table
from dimcalc.errors import InputError
from dimcalc.files import StrPath

_TABLE = ("table", "read_table", ("columns", "header", "transpose"))
_ARRAY = ("arrays", "read_array", ("transpose",))
_DIMACS_GRAPH = ("dimacs", "read_graph", ("neighbourhoods",))

FORMATS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "json": ("class_json", "read_class_json", ()),
    "csv": _TABLE,
    "tsv": _TABLE,
    "data": _TABLE,
    "npy": _ARRAY,
    "npz": _ARRAY,
    "dat": ("set_systems", "read_fimi", ()),
    "hgr": ("set_systems", "read_hypergraph", ()),
    "cxt": ("context", "read_context", ()),
    "edges": ("edge_list", "read_edge_list", ("neighbourhoods", "header")),
    "gr": _DIMACS_GRAPH,
    "col": _DIMACS_GRAPH,
    "mtx": ("matrix_market", "read_matrix_market", ("neighbourhoods", "transpose")),
    "cnf": ("dimacs", "read_cnf", ()),
}
"""For each extension, the module and the name of its reader, and the options that it takes."""


@dataclass(frozen=True)
class Reading:
    """The options of `load` that say how to read a file."""

    columns: str | Sequence[str | int] | None = None
    header: bool | None = None
    transpose: bool = False
    neighbourhoods: str = "closed"

    def __post_init__(self) -> None:
        check_neighbourhoods(self.neighbourhoods)
        if self.header not in (None, True, False) or self.transpose not in (True, False):
            raise InputError("header and transpose must be true or false")

    def allow(self, what: str, *options: str) -> None:
        """Refuses any other option that was given, since ignoring it would answer another question."""
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in options and value is not None and (field.default is None or value != field.default):
                hint = "; --dual swaps points and concepts" * (field.name == "transpose")
                raise InputError(f"--{field.name} does not apply to {what}{hint}")

    def oriented(
        self, table: Table, across: list[str] | Names | None, down: list[str] | Names | None, notes: list[str]
    ) -> ConceptClass:
        """The class of a table whose columns are named by `across` and whose rows are named by `down`."""
        if self.transpose:
            return ConceptClass(table.transposed(), down, across, notes=[*notes, "Each row was read as a point."])
        return ConceptClass(table, across, down, notes=notes)


def format_of(path: StrPath, given: str | None, data: bytes) -> str:
    """The format that was given, or else that of the extension. Standard input needs none if it is JSON."""
    choices = ", ".join(FORMATS)
    if given is not None:
        if (name := str(given).lower().removeprefix(".")) not in FORMATS:
            raise InputError(f"there is no format named {given!r}; --format takes one of {choices}")
        return name
    if (name := PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix[1:]) in FORMATS:
        return name
    if not name and data[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{")):
        return "json"
    cause = f"the extension .{name} does not settle the format" if name else "no extension tells the format"
    raise InputError(f"{cause}; give --format with one of {choices}")
