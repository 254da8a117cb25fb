import json
from fractions import Fraction
from itertools import combinations
from xml.etree import ElementTree

import oracle
import pytest

import dimcalc
from dimcalc.dimensions import catalogue
from dimcalc.errors import InputError
from dimcalc.pictures.layout import lay_out
from dimcalc.pictures.page import FONT_SIZES

FORMATS = ("svg", "png", "pdf", "dot", "tikz", "text")
POINTS, CONCEPTS = ["<b>", "$x_1$"], ['a"b', "R&D \\N", "5$", "{50%}"]
ODD = dimcalc.ConceptClass(["00", "01", "10", "11"], POINTS, CONCEPTS)


def svg_texts(picture):
    root = ElementTree.fromstring(picture.render("svg"))
    return ["".join(element.itertext()) for element in root.iter("{http://www.w3.org/2000/svg}text")]


def leaves(node, branch=()):
    """Each leaf, with the points and edge texts on the way to it."""
    if not node.edges:
        yield node, branch
    for text, child in node.children:
        yield from leaves(child, (*branch, (node.lines, text)))


@pytest.mark.parametrize("dimension", ["littlestone", "vc"])
def test_names_appear_as_written(dimension):
    picture = dimcalc.draw(catalogue.function(dimension)(ODD))
    assert {*POINTS, *CONCEPTS} <= {*svg_texts(picture)}
    assert all(name in str(picture) for name in POINTS + CONCEPTS)
    tikz = picture.render("tikz").decode()
    assert all(text in tikz for text in (r"\textless{}b\textgreater{}", r"\$x\_1\$", r"R\&D \textbackslash{}N"))
    quoted = (r'"a\"b"', '"<b>"') if dimension == "littlestone" else ("a&quot;b", "&lt;b&gt;")
    assert all(text in picture.render("dot").decode() for text in (*quoted, "$x_1$", r"R&amp;D \\N"))


def test_math_is_typeset_on_request():
    result = dimcalc.littlestone(ODD)
    plain, typeset = dimcalc.draw(result), dimcalc.draw(result, math=True)
    assert not any("x_1" in text for text in svg_texts(typeset)) and "5$" in svg_texts(typeset)
    assert b"{$x_1$}" in typeset.render("tikz") and rb"{5\$}" in typeset.render("tikz")
    assert b"<i>x</i><sub>1</sub>" in typeset.render("dot")
    assert plain.render("png") != typeset.render("png")
    with pytest.raises(InputError, match="cannot typeset"):
        dimcalc.draw(dimcalc.littlestone(dimcalc.ConceptClass(["0", "1"], [r"$\nosuch$"])), math=True).render("svg")


@pytest.mark.filterwarnings("error")
def test_control_and_rare_characters():
    picture = dimcalc.draw(dimcalc.littlestone(dimcalc.ConceptClass(["0", "1"], ["a\x1b\nb"], ["猫", "\U00013000"])))
    assert {r"a\x1b\nb", "猫", "\U00013000"} <= {*svg_texts(picture)}


@pytest.mark.parametrize("seed", range(24))
def test_each_leaf_names_a_fitting_concept_and_nothing_overlaps(seed):
    rows, dimension = oracle.random_rows(seed, 5 if seed % 3 else 30, 6), ["vcl", "littlestone", "randomized"][seed % 3]
    k = int(dimension != "vcl")
    result = catalogue.function(dimension)(rows, **{"k": k} if k else {})
    diagram = dimcalc.draw(result, depth=20).diagram
    for leaf, branch in leaves(diagram.body):
        row = rows[int(leaf.lines[0][1:])]
        labels = [pair for points, text in branch for pair in zip(points, text.split()[0], strict=True)]
        wrong = [f"errs at {point}" for point, label in labels if row[int(point[1:])] != label]
        assert leaf.mistakes == wrong and len(wrong) <= k
        if dimension == "randomized":
            assert sum(Fraction(text.split()[1].strip("()")) for _, text in branch) == result.value
    page = lay_out(diagram, lambda text, role: 0.6 * FONT_SIZES[role] * len(text))
    boxes = []
    for text in page.texts:
        size = FONT_SIZES[text.role]
        left = text.x - 0.6 * size * len(text.text) * {"left": 0, "center": 0.5, "right": 1}[text.anchor]
        boxes.append((left, left + 0.6 * size * len(text.text), text.y - size / 2, text.y + size / 2))
    assert all(box[0] >= 0 and box[1] <= page.width and box[2] >= 0 and box[3] <= page.height for box in boxes)
    assert all(a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2] for a, b in combinations(boxes, 2))


def test_a_self_loop():
    picture = dimcalc.draw(dimcalc.randomized(["0"], k=1), title=False)
    assert str(picture).splitlines() == ["x0?", "├─ 0 (0) ↺ ask again", "└─ 1 (1) → h0  (errs at x0)"]
    assert b"n0 -> n0" in picture.render("dot") and b"controls" in picture.render("tikz")


def test_a_large_tree_is_cut_and_says_so():
    result = dimcalc.littlestone(dimcalc.family("thresholds(7)"), k=12)
    picture = dimcalc.draw(result)
    assert [leaf.lines for leaf, _ in leaves(picture.diagram.body)] == [["+24"]] * 16
    assert any(text.startswith("Cut after 4 of 28 levels") for text in svg_texts(picture))
    with pytest.raises(InputError, match="use a depth up to 12"):
        dimcalc.draw(result, depth=28)
    with pytest.raises(InputError, match="too large for a page"):
        dimcalc.draw(result, depth=10).render("tikz")


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_picture_each_time(format):
    assert len({dimcalc.draw(dimcalc.randomized(["0", "1"], k=1)).render(format) for _ in range(2)}) == 1


@pytest.mark.parametrize("dimension", catalogue.NAMES)
@pytest.mark.parametrize("rows", [[], ["01"], ["000", "001", "011", "110", "111"]])
def test_every_witness_has_a_picture(dimension, rows):
    result = catalogue.function(dimension)(rows)
    picture = dimcalc.draw(result)
    assert all(f"at least {result.value}".encode() in picture.render(format) for format in ("dot", "tikz", "text"))
    for row in getattr(picture.diagram.body, "rows", ()):
        assert row.labels == "".join(rows[int(row.concept[1:])][int(x[1:])] for x in picture.diagram.body.points)


def test_formulas_and_many_experts():
    assert "1 → {1}" in str(dimcalc.draw(dimcalc.littlestone(dimcalc.FormulaClass([[-2]], 2))))
    drawn = dimcalc.draw(dimcalc.littlestone(dimcalc.Experts(70))).diagram.body
    for leaf, branch in leaves(drawn):
        assert all(advice[int(leaf.lines[0][1:])] == label for (advice,), label in branch)


def test_the_command(run, tmp_path):
    witness, picture = tmp_path / "witness.json", tmp_path / "tree.SVG"
    run("littlestone", "thresholds(3)", "--witness", witness)
    assert run("draw", "thresholds(3)", witness)[1] == run("draw", "thresholds(3)")[1]
    assert run("draw", "thresholds(3)", witness, "-o", picture)[0] == 0 and b">x1</text>" in picture.read_bytes()
    leaf = {"point": "x0", "0": None, "1": None}
    witness.write_text(json.dumps({"point": "x1", "0": leaf, "1": leaf}))
    code, _, err = run("draw", "thresholds(3)", witness, "-o", picture)
    assert code == 2 and "x1=0, x0=1 fits no concept" in err and b">x2</text>" in picture.read_bytes()
    assert run("draw", "thresholds(3)", witness, "-k", 1)[0] == 0
    for options in ["-o", "tree.jpg"], ["--dimension", "vc", "-k", 1], ["--horizon", 2], [witness, "--dual"]:
        assert run("draw", "thresholds(3)", *options)[0] == 2
