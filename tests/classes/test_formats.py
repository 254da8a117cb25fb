import gzip
import io
import json
import random
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

from dimcalc import InputError, as_class, load
from dimcalc.classes import text
from dimcalc.classes.formats import FORMATS, delimited, json_rows
from dimcalc.classes.formats.json_rows import parse_with_rows

ROWS = ["110", "011", "001", "000"]
TABLE = np.array([[*map(int, row)] for row in ROWS])
PATH = ["1100", "1110", "0111", "0011"]
MTX = "%%MatrixMarket matrix "


@pytest.fixture
def read(tmp_path):
    def read(extension, content, **options):
        path = tmp_path / f"class.{extension}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, **options)

    return read


def rows(made):
    return made.listed().table.bit_strings()


def saved(write, *arguments, **options):
    stream = io.BytesIO()
    write(stream, *arguments, **options)
    return stream.getvalue()


TEXTS = [
    ("json", "[[1, 1, 0], [0, 1, 1], [0, 0, 1], [0, 0, 0]]", ROWS),
    (
        "json",
        '{"points": ["a", "b", "c"], "concepts": {"p": [1, 1, -1], "q": "111"}, "budgets": {"p": 2}}',
        ["110", "111"],
    ),
    (
        "json",
        '{"points": ["a", "b", "c"], "sets": [["b", "a"], ["b", "c"], ["c"], []], "budgets": [0, 1, null, 2]}',
        ROWS,
    ),
    ("json", '{"sets": {"p": [10, 9], "q": [11, 10]}}', ["110", "011"]),
    ("json", '{"sets": [[1.0, 2.0], [2, 3]]}', ["110", "011"]),
    ("json", '{"points": [1.0, 2, 2.5], "sets": [[1, 2.0], [2, 2.5]]}', ["110", "011"]),
    ("json", '{"points": 2, "cnf": [[-1, -2], [1, 3]]}', ["00", "01", "10"]),
    ("csv", "1,1,0\n0,1,1\n0,0,1\n0,0,0\n", ROWS),
    ("csv", "p,1,1,0\nq,0,1,1\nr,0,0,1\ns,0,0,0\n", ROWS),
    ("csv", "x,y,z\n1,1,-1\n-1,+1,1\n-1,-1,1\n-1,-1,-1\n", ROWS),
    ("csv", "id,a,b,c\n17,1,1,0\n4,0,1,1\n0,0,0,1\n1,0,0,0\n", ROWS),
    ("csv", "Survey, spring;;;\n;;;\n;a;b;c\np;1,0;1,0;0,0\n;;;\nq;0;1;1\nr;0;0;1\ns;0;0;0\n", ROWS),
    ("csv", "sep=;\nMy table\n\n;a;b;c;\n;1;1;0;\n;0;1;1;\n;0;0;1;\n;0;0;0;\n", ROWS),
    (
        "csv",
        '"","a","b","c"\n"1",TRUE,TRUE,FALSE\n"2",FALSE,TRUE,TRUE\n"3",FALSE,FALSE,TRUE\n"4",FALSE,FALSE,FALSE\n',
        ROWS,
    ),
    ("data", '"a" "b" "c"\n"1" 1 1 0\n"2" 0 1 1\n"3" 0 0 1\n"4" 0 0 0\n', ROWS),
    ("data", "y, y, n\nn, y, y\nn, n, y\nn, n, n\n", ROWS),
    ("tsv", "name\ta b\tc, d\te\np q\tYes\tyes\tNO\nq\tno\tyes\tyes\nr\tno\tno\tyes\nr\tno\tno\tno\n", ROWS),
    ("csv", "day,1,2,3,4\nnone,0,0,0,0\nall,1,1,1,1\n", ["0000", "1111"]),
    ("csv", ",1,5,30\np,1,1,0\nq,0,1,1\n", ROWS[:2]),
    ("csv", "name;a\np;1,0\nq;0,0\n", ["1", "0"]),
    ("csv", "a,b,c\n1,\t1,\t0\n0,\t1,\t1\n", ROWS[:2]),
    ("csv", "a\n1\n0\n", ["1", "0"]),
    ("dat", "# items\n1 5 \n5 12\n12\n", ROWS[:3]),
    ("dat", "1 5 0\n5 12 0\n\n12 0\n0\n", ROWS),
    ("dat", "0 1\n1 2\n2\n", ROWS[:3]),
    ("hgr", "c note\np hs 3 3\n1 2\n3 2\n3\n", ROWS[:3]),
    ("hgr", "p htd 3 3\n1 1 2\n2 2 3\n3 3\n", ROWS[:3]),
    ("hgr", "% note\n2 3\n1 2\n2 3\n", ROWS[:2]),
    ("hgr", "2 3 11\n9 1 2\n1 2 3\n5\n5\n5\n", ROWS[:2]),
    ("cxt", "B\n\n4\n3\n\np\nq\nr\nß\n1\n2\n3\nXX.\n.XX\n..x\n...\n", ROWS),
    ("cxt", "B\n2024\n1\n3\n\n7\na\nb\nc\nXX.\n", ROWS[:1]),
    ("edges", "# note\n0\t1\n2 1\n1 2\n2 2\n2 30\n", PATH),
    ("edges", "Roads of town\nfrom,to,km\n1,2,0.5\n2,3,1\n3,4,2\n", PATH),
    ("edges", "a b {}\nb c {'weight': 2, 'x': 1}\nc d {}\n", PATH),
    ("edges", 'Source;Target\nA a;"B;b"\n"B;b";C\nC;D\n', PATH),
    ("edges", "node1 node2\nnode2 node3\nnode3 node4\n", PATH),
    ("edges", "1,2.0\n2,3.0\n3,4e0\n", PATH),
    ("edges", "0,0 0,1\n0,1 1,0\n1,0 1,1\n", PATH),
    ("gr", "p ds 4 3\n1 2\nc note\n2 3\n3 4\n", PATH),
    ("gr", "p sp 4 4\na 1 2 7\na 2 1 7\na 2 3 7\na 3 4 7\n", PATH),
    ("col", "c note\nP EDGE 3 1\nn 1 5\nE 1 2\n", ["110", "001"]),
    ("mtx", f"{MTX}coordinate pattern symmetric\n% note\n4 4 3\n2 1\n3 2\n4 3\n", PATH),
    ("mtx", f"{MTX}coordinate real general\n4 3 5\n1 1 1.0\n1 2 1e0\n2 2 1\n2 3 1\n3 3 1\n", ROWS),
    ("cnf", "p cnf 2 2\n-1\n-2 0 1 2 0\n%\n0\n", ["01", "10"]),
    ("cnf", "c p show 3 0\np cnf 3 2\nc p show 1 0\n-1 -3 0\n1 2 0\n", ["00", "01", "10"]),
]
BINARIES = [
    ("npy", saved(np.save, TABLE), ROWS),
    ("npz", saved(np.savez_compressed, TABLE > 0), ROWS),
    ("npz", saved(sparse.save_npz, sparse.csr_array(TABLE), compressed=False), ROWS),
]


def test_every_format_has_a_sample():
    assert {extension for extension, _, _ in TEXTS + BINARIES} == FORMATS.keys()


@pytest.mark.parametrize(("extension", "content", "expected"), TEXTS)
def test_text_files_however_they_were_saved(read, extension, content, expected):
    spaced = "\n\n" + content.replace("\n", "  \n") + "\n\n"
    forms = [content, content.rstrip(), "\ufeff" + content.replace("\n", "\r\n"), content.replace("\n", "\r")]
    for form in forms + [spaced] * ("sep=" not in content):
        assert rows(read(extension, form)) == expected
    assert rows(read(f"{extension.upper()}.GZ", gzip.compress(content.encode()))) == expected
    assert rows(read("txt", content, format=extension)) == expected


@pytest.mark.parametrize(("extension", "content", "expected"), BINARIES, ids=range(3))
def test_arrays(read, extension, content, expected):
    assert rows(read(extension, content)) == expected
    assert rows(read(extension, content, transpose=True)) == ["1000", "1100", "0110"]


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("kind", [int, float, bool])
@pytest.mark.parametrize("columns", [None, ["x", "y", "z"]])
def test_tables_as_pandas_saves_them(read, separator, kind, columns):
    frame = pd.DataFrame(TABLE, columns=columns).astype(kind)
    for options in {}, {"index": False}, {"header": False}, {"index_label": "id"}:
        assert rows(read("csv", frame.to_csv(sep=separator, **options))) == ROWS


def test_files_as_other_libraries_write_them(read):
    assert rows(read("csv", saved(np.savetxt, TABLE, delimiter=",", header="a,b,c"))) == ROWS
    assert rows(read("data", saved(np.savetxt, TABLE))) == ROWS
    graph = nx.karate_club_graph()
    adjacency = nx.to_scipy_sparse_array(graph)
    for kind, own in ("closed", np.eye(34)), ("open", 0):
        expected = rows(as_class(adjacency.toarray() + own > 0))
        assert rows(as_class(graph, neighbourhoods=kind)) == expected
        assert rows(read("edges", saved(lambda out: nx.write_edgelist(graph, out)), neighbourhoods=kind)) == expected
        for matrix in adjacency, adjacency.toarray():
            made = read("mtx", saved(scipy_io.mmwrite, matrix, symmetry="symmetric"), neighbourhoods=kind)
            assert rows(made) == expected and f"{kind} neighbourhoods" in made.notes[0]
    for matrix in TABLE, 2.0 * TABLE - 1, sparse.coo_array(TABLE):
        assert rows(read("mtx", saved(scipy_io.mmwrite, matrix))) == ROWS


def test_table_options(read):
    table = "name,a,legs,b-c,d\np,1,4,0,1\nq,0,?,0,0\n"
    for columns in "2,4-5", "a, b-c, d", "a,b-c-d", [2, "b-c", 5]:
        made = read("csv", table, columns=columns)
        assert made.to_json() == {"points": ["a", "b-c", "d"], "concepts": {"p": "101", "q": "000"}}
    made = read("csv", "name,a,b\np,1,0\nq,1,0\nr,0,0\n", transpose=True)
    assert made.to_json() == {"points": ["p", "q", "r"], "concepts": {"a": "110", "b": "000"}}
    assert rows(read("csv", "0,1\n1,1\n", header=True)) == ["11"]
    assert rows(read("csv", "0,1\n1,1\n", header=False)) == ["01", "11"]
    assert rows(read("edges", "4 3\n1 2\n2 3\n3 4\n", header=True)) == PATH


@pytest.mark.parametrize(
    ("extension", "content", "note"),
    [
        ("dat", "1 0\n2 0\n", "terminator"),
        ("gr", "p ds 2 1\n1 2\n", "loops, repeats and weights are ignored"),
        ("csv", "Title\na,b\n1,0\n", "Line 1 was skipped"),
        ("csv", "0,1,2\n1,0,1\n", "Line 1 was read as a header"),
        ("csv", "yes,no\n1,0\n0,0\n", "Line 1 was read as labels"),
        ("edges", "4 3\n1 2\n2 3\n3 4\n", "if it is a header"),
    ],
)
def test_the_answer_says_how_a_file_was_read(run, tmp_path, extension, content, note):
    (path := tmp_path / f"class.{extension}").write_text(content)
    code, out, _ = run("vc", path)
    assert code == 0 and note in out


@pytest.mark.parametrize(
    ("extension", "content", "message"),
    [
        ("json", " \n", "is empty"),
        ("json", "[[0, 1],\n[1,", "line 2, column 4: the JSON is cut off"),
        ("json", '{"concepts": {"h": "0", "h": "1"}}', "key 'h' is repeated"),
        ("json", '{"concepts": ["0"], "budget": [1]}', "unknown key 'budget'"),
        ("json", '{"concepts": ["0"], "sets": []}', "concepts and sets"),
        ("json", '{"concepts": ["0"], "budgets": [-1]}', "'h0' is -1"),
        ("json", '{"points": ["a"], "sets": [["a"], ["b"]]}', "set 2 has 'b', which is not among"),
        ("json", '{"points": 2, "cnf": [[1], [2, 0]]}', "clause 2 has 0"),
        ("json", '{"points": 2, "cnf": [], "budgets": [1]}', "use -k"),
        ("json", '{"points": 1000000000000, "cnf": []}', "too many points"),
        ("json", "[" * 200_000, "nested too deeply"),
        ("json", f"[[{'1' * 5000}]]", "too many digits"),
        ("json", "[[1]]".encode("utf-16"), "not UTF-8"),
        ("json", gzip.compress(b"[[0, 1]]")[:-9], "cut off or damaged"),
        ("txt", "1 2\n", "give --format with one of json, csv"),
        ("csv", "1,0,1\n1,0\n", "line 2 has 2 cells, but line 1 has 3"),
        ("csv", "a,b,c\n1,0\n1,1\n", "line 2 has 2 cells, but line 1 has 3"),
        ("csv", "a,b\n1,0,1\n", "line 2 has 3 cells, but line 1 has 2"),
        ("csv", "1,0\n1,0,1\n1,1,1\n", "line 2 has 3 cells, but line 1 has 2"),
        ("csv", "a,b\n0,1\n1,0\n2,1\n", r"line 4, column 1 \('a'\) has '2'.*--columns 2"),
        ("csv", "0,0.5,1\n1,0,1\n", "line 1, column 2 has '0.5'.*--header"),
        ("csv", "2,3\n1,0\n", "line 1, column 1 has '2'"),
        ("csv", "p,?,?\nq,1,0\n", "line 1, column 2 has a missing value"),
        ("csv", ",1,0\n0,1,1\n1,0,0\n", "line 1, column 1 has a missing value"),
        ("csv", "1,,0\n0,,1\n", "line 1, column 2 has a missing value"),
        ("csv", "a,b,c\n1,0,\n0,1,\n", r"line 2, column 3 \('c'\) has a missing value"),
        ("csv", "kind,a\nx,1\nx,0\nz,1\nz,0\n", r"\('kind'\) has 'x'"),
        ("csv", "1,-1\n0,1\n", r"-1 \(line 1, column 2\) with 0 \(line 2, column 1\)"),
        ("csv", "0,1\n1,1\n", "--header or --no-header"),
        ("csv", "a,a\n1,1\n", "'a' is repeated"),
        ("csv", "a,b\n", "no rows of labels"),
        ("npy", saved(np.save, np.array([[None]])), "never loaded"),
        ("npy", saved(np.save, TABLE)[:-5], "cut off"),
        ("npz", saved(np.savez, TABLE, TABLE), "has 2 arrays"),
        ("dat", "1 2\n\n3\n", "line 2 is empty"),
        ("dat", "1 2\n3 x\n", "line 2: 'x' is not an item"),
        ("dat", "0 1 1\n1 0 1\n", "--format csv"),
        ("hgr", "p hs 3 2\n1 2\n", "counts 2 hyperedges, but the file has 1; is it cut off"),
        ("hgr", "1 3\n0 2\n", "line 2: '0' is not a vertex"),
        ("hgr", "1 1000000000000\n1\n", "too many points"),
        ("cxt", "B\n\n1\n2\n\np\na\nb\nX?\n", r"line 9, column 2: '\?'"),
        ("cxt", "B\n\n1000000000000\n2\n\np\n", "cut off"),
        ("edges", "1 2\n3\n", "line 2 .*two vertices"),
        ("edges", "source,target\n", "no edges"),
        ("edges", "1 2 3 4 5\n", "line 1 .*two vertices"),
        ("edges", "1,2,5\n2,,5\n", "line 2 .*two vertices"),
        ("edges", "1 -- 2\n2 -- 3\n", "line 1 .*without -- between"),
        ("edges", "New York Boston\n", "line 1 .*two vertices"),
        ("edges", "Year 2024\n1 2\n", "--header or --no-header"),
        ("gr", "p ds 1000000000000 1\n1 2\n", "too many vertices"),
        ("gr", "p ds 2 1\n1 3\n", "line 2: '3' is not a vertex"),
        ("gr", "1 2\n", "expected the header"),
        ("mtx", f"{MTX}coordinate integer general\n2 2 1\n2 1 3\n", "row 2, column 1: 3.0 is not a label"),
        ("mtx", f"{MTX}coordinate pattern general\n2 2 1000000000000\n2 1\n", "cut off"),
        ("cnf", "p cnf 2 1\n1 3 0\n", "line 2: '3' is not a literal"),
        ("cnf", "p cnf 2 1\n1 2\n", "does not end with 0"),
        ("cnf", "c ind 1 0\np cnf 2 1\n1 2 0\n", "c p show"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_files(read, extension, content, message):
    with pytest.raises(InputError, match=rf"class\.{extension}: .*{message}"):
        read(extension, content)


@pytest.mark.parametrize(
    "options",
    [{"columns": "1"}, {"columns": np.arange(2)}, {"header": False}, {"transpose": True}, {"neighbourhoods": "open"}],
)
def test_an_option_that_does_not_apply_is_refused(read, options):
    with pytest.raises(InputError, match=f"--{min(options)} does not apply"):
        read("json", "[[1]]", **options)


def test_standard_input(monkeypatch):
    for content, format in (gzip.compress(b' ["01"]'), None), (b"no,yes\n", "CSV"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        assert rows(load("-", format=format)) == ["01"]


def test_gzip_is_measured_before_it_is_kept(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    monkeypatch.setattr(text, "_CHUNK", 100)
    assert rows(read("json.gz", gzip.compress(b'["01"]'.rjust(1000)))) == ["01"]
    with pytest.raises(InputError, match="too large"):
        read("json.gz", gzip.compress(b'["01"]'.rjust(1001)))


def mutated(content, rng):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    pieces = [b"", b"0", b"1", b"-1", b"9" * 13, b"9" * 30, b"1e999", b"\xff", b"\0", b"null", b"[]", b"{}", b"y"]
    pieces += [bytes([byte]) for byte in b'\n\r\t ,;"[]{}#%:.-cp'] + ["²".encode(), "\u2003".encode()]
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 1, 1, 2, 5, 999])] = rng.choice([*pieces, *[data[other : other + 9]] * 5])
    return bytes(data)


@pytest.mark.parametrize("seed", range(len(TEXTS + BINARIES)))
def test_a_mutated_file_gives_a_class_or_one_clear_error(read, seed):
    extension, content, _ = (TEXTS + BINARIES)[seed]
    rng = random.Random(seed)
    for _ in range(60):
        changed = mutated(content, rng)
        try:
            made = read(extension, changed)
        except InputError as error:
            assert "\n" not in str(error) and len(str(error)) < 1000, changed
        else:
            assert len({*made.points}) == made.n_points, changed


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), (0.0, 1.0), (-1.0, 1.0)])
def test_reading_rows_in_bulk_agrees_with_the_json_module(labels, monkeypatch):
    monkeypatch.setattr(json_rows, "_RUN_BYTES", 5000)
    rng = random.Random(1)
    table = [rng.choices(labels, k=600) for _ in range(40)]
    named = {f'"[[{"0, 1, " * place}]]\\': row for place, row in enumerate(table)}
    for document, indent in (table, None), ({"concepts": table}, 2), ({"concepts": named}, None):
        content = json.dumps(document, indent=indent)
        for trial in range(12):
            changed = mutated(content, rng) if trial else content.encode()
            try:
                expected = json.loads(changed.decode())
            except ValueError:
                with pytest.raises(InputError):
                    parse_with_rows(changed)
            else:
                arrays = []
                plain = json.dumps(
                    parse_with_rows(changed), default=lambda each, seen=arrays: seen.append(1) or each.tolist()
                )
                assert json.loads(plain) == expected and (trial or arrays)


def test_long_json_rows_must_be_equally_long(read, monkeypatch):
    monkeypatch.setattr(json_rows, "_RUN_BYTES", 10)
    with pytest.raises(InputError, match="row 2 has 10000 labels, but row 1 has 20000"):
        read("json", json.dumps([[0] * 20_000, [1] * 10_000, [1] * 10_000]))


@pytest.mark.parametrize("separator", ",\t ")
def test_reading_rows_in_bulk_agrees_with_the_csv_module(read, monkeypatch, separator):
    def outcome(content, long_line):
        monkeypatch.setattr(delimited, "_LONG_LINE", long_line)
        try:
            return read("csv", content).to_json()
        except InputError as error:
            return str(error)

    rng = random.Random(1)
    content = 'id,a,b,c\np,1,1,0\n"q",0,1,1\n"r,1\ns,0,1\nt",0,0,1\n"",0,0,0\n'.replace(",", separator)
    assert [*outcome(content, 0)["concepts"].values()] == ROWS
    for _ in range(150):
        changed = mutated(content, rng)
        assert outcome(changed, 0) == outcome(changed, 10**6), changed


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("SPECT.test", {"format": "csv"}, (187, 23)),
        ("zoo.data", {"columns": "2-13,15-17"}, (101, 15)),
        ("chess.dat", {}, (3196, 75)),
        ("mushroom.dat", {}, (8124, 119)),
        ("tealady.cxt", {}, (18, 14)),
        ("seasoningplanner_de.cxt", {}, (56, 37)),
        ("karate.mtx", {}, (34, 34)),
        ("p2p-Gnutella09.txt", {"format": "edges"}, (8114, 8114)),
        ("ca-HepPh.txt.gz", {"format": "edges"}, (12006, 12006)),
    ],
)
def test_public_files(data, name, options, size):
    made = load(data / name, **options)
    assert (made.n_concepts + made.repeats, made.n_points) == size


def test_a_public_hypergraph_is_the_neighbourhoods_of_its_graph(data):
    assert load(data / "bremen_subgraph_300.gr").sha256 == load(data / "bremen_subgraph_300.hgr").sha256


def test_public_tables_that_are_not_binary(data):
    for name, message in ("zoo.data", "'legs'.*--columns 2-13,15-17"), ("house-votes-84.data", "missing.*--columns"):
        with pytest.raises(InputError, match=message):
            load(data / name)
