import csv
import io
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from dimcalc import InputError
from dimcalc.cli.output import decimal_text, fraction_text
from dimcalc.cli.rows import Row, plot_rows
from dimcalc.pictures.plots import Series, figure_bytes, line_plot, save_figure
from dimcalc.pictures.tables import table


def test_a_spreadsheet_runs_no_cell():
    cells = ["=1+1", "@SUM(A1)", "+x", "-x", " =1", "-1", 'a,"b"', "7/4"]
    [_, row] = csv.reader(io.StringIO(table(list("abcdefgh"), [cells], "csv")))
    assert row == ["'=1+1", "'@SUM(A1)", "'+x", "'-x", "' =1", "-1", 'a,"b"', "7/4"]


def test_markup_stays_text():
    assert r"\<b\>\|\$x\_1\$" in table(["name"], [["<b>|$x_1$"]], "markdown")
    assert r"{[}a{]}\textbackslash{}input\{x\}\_\%\&" in table(["name"], [[r"[a]\input{x}_%&"]], "latex")
    assert table(["name"], [["a\nb\x1b[2J"]]) == "name\na\\nb\\x1b[2J"


@pytest.mark.parametrize("format", ["png", "svg", "pdf"])
def test_a_plot_is_the_same_each_time(format):
    series = [Series("a", [1, 2], [3, 4], [2, 3], [4, 5])]
    first, second = (figure_bytes(line_plot(series, "x", "y"), format) for _ in range(2))
    assert first == second


def test_names_in_a_plot_appear_as_written(tmp_path):
    names = ["_first", "<b>", 'a"b', "$x_1$", r"$\nonsense{$"]
    figure = line_plot([Series(name, ["$a$"], [1]) for name in names], "$x$", "$y$", "$t$")
    save_figure(figure, tmp_path / "plot.SVG")
    texts = {text.text for text in ElementTree.parse(tmp_path / "plot.SVG").iterfind(".//{*}text")}
    assert texts >= {*names, "$a$", "$x$", "$y$", "$t$"}
    with pytest.raises(InputError, match="must end in"):
        save_figure(figure, tmp_path / "plot.csv")


def test_a_fraction_of_any_length_is_written_exactly():
    value = Fraction(2**20000 - 3, 2**20000)
    top, bottom = fraction_text(value).split("/")
    assert (len(top), int(top[-9:]), bottom) == (6021, value.numerator % 10**9, "2^20000")
    assert decimal_text(value) == "0.999999..."


def test_a_long_legend_leaves_room_for_the_axes():
    figure = line_plot([Series(f"a rather long name, k = {k}", [0, 1], [k, k]) for k in range(40)], "x", "y")
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().width * figure.get_figwidth() > 4
    assert figure.legends[0].get_window_extent().y0 >= 0


def test_a_legend_names_only_what_is_drawn(tmp_path):
    rows = [Row({"n": n, "horizon": None}, {"vc": n, "star": {"error": "no"}}) for n in range(3)]
    plot_rows([*rows, Row({"n": 1, "horizon": 2}, {"randomized": 1})], str(tmp_path / "plot.svg"))
    picture = (tmp_path / "plot.svg").read_text()
    assert ">vc<" in picture and "horizon = 2" in picture and ">star" not in picture and "None" not in picture
