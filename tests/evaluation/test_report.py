import csv
import io
import json
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from esir.evaluation.charts import Curves, Differences, HeatMap
from esir.evaluation.report import Report
from esir.evaluation.tables import Table, spreadsheet_text

HOSTILE = '=1+1 <b>x</b> | *a* _b_ [c](d) "e" & \\ `f` [red]50%'
TABLE = Table(
    "Runs",
    ["run", "P_10", "n"],
    [[HOSTILE, np.float32(0.5), np.int64(3)], ["two\nlines\x1b", -0.123456, None], ["none", math.nan, 0]],
    ["A note."],
)
SVG = "{http://www.w3.org/2000/svg}"


def test_json_keeps_values():
    assert [json.loads(line) for line in TABLE.to_json().splitlines()] == [
        {"run": HOSTILE, "P_10": 0.5, "n": 3},
        {"run": "two\nlines\x1b", "P_10": -0.123456, "n": None},
        {"run": "none", "P_10": None, "n": 0},
    ]


def test_csv_disarms_formulas_but_not_negative_numbers():
    rows = list(csv.reader(io.StringIO(TABLE.to_csv())))
    assert rows[1:] == [[f"'{HOSTILE}", "0.5", "3"], ["two\nlines\x1b", "-0.123456", ""], ["none", "", "0"]]
    assert [spreadsheet_text(text) for text in ("+1", "-a", "@a", " =a", "a=b")] == [
        *("'+1", "'-a", "'@a", "' =a", "a=b")
    ]


def test_markdown_cells_render_as_their_text():
    page = ElementTree.fromstring(f"<body>{MarkdownIt().enable('table').render(TABLE.to_markdown())}</body>")
    assert [cell.text for cell in page.iter("td")][:5] == [HOSTILE, "0.5000", "3", "two lines", "-0.1235"]
    assert "| P_10 |" in TABLE.to_markdown()


def test_latex_escapes():
    table = Table("50% & more", ["a_b", "x"], [["[1] \\input{f} #$^~", 0.25]], formats={"x": ".0%"})
    lines = table.to_latex().splitlines()
    assert r"\caption{50\% \& more.}" in lines
    assert r"\begin{tabular}{lr}" in lines
    assert r"{[}1] \textbackslash{}input\{f\} \#\$\textasciicircum{}\textasciitilde{} & 25\% \\" in lines


def test_terminal_shows_markup_as_text():
    console = Console(width=200, file=io.StringIO())
    console.print(TABLE)
    assert HOSTILE in console.file.getvalue()
    assert "\x1b" not in console.file.getvalue()


def test_page_is_self_contained_and_text_stays_text():
    charts = [
        Curves(HOSTILE, {HOSTILE: [(0, 1), (1, math.nan)]}),
        Differences(HOSTILE, {HOSTILE: 0.5}),
        HeatMap(HOSTILE, [HOSTILE], [HOSTILE], np.ones((1, 1))),
    ]
    report = Report(HOSTILE, [TABLE, *charts], [HOSTILE])
    page = report.to_html()
    main = ElementTree.fromstring(page[page.index("<main>") : page.index("</body>")])
    assert main.find("h1").text == next(main.iter("td")).text == HOSTILE
    assert len(list(main.iter(f"{SVG}svg"))) == 3
    assert not [word for word in ("<b>", "<script", "src=", "href=", "url(", "@import") if word in page]
    assert HOSTILE in [text.text for text in ElementTree.fromstring(report.to_svg()).iter(f"{SVG}text")]


def shapes(chart, tag):
    drawing = ElementTree.fromstring(Report("", [chart]).to_svg())
    return [shape for shape in drawing.iter(SVG + tag) if shape.find(f"{SVG}title") is not None]


def test_bars_are_sorted_and_to_scale():
    gain, loss = shapes(Differences("", {"loss": -0.1, "tie": 0, "gain": 0.4}), "rect")
    assert (gain[0].text, loss[0].text) == ("gain: +0.4000", "loss: -0.1000")
    assert float(gain.get("height")) == pytest.approx(4 * float(loss.get("height")), abs=0.5)
    assert float(gain.get("y")) + float(gain.get("height")) == pytest.approx(float(loss.get("y")), abs=0.2)


def test_heat_map_marks_the_best_and_skips_blanks():
    cells = shapes(HeatMap("", ["lnc", "ntn"], ["ltc", "bnn"], [[0.1, None], [0.3, 0.2]]), "rect")
    assert {cell[0].text: cell.get("class") for cell in cells} == {
        "lnc, ltc: 0.1000": "cell",
        "ntn, bnn: 0.2000": "cell",
        "ntn, ltc: 0.3000": "cell best",
    }


@pytest.mark.parametrize("chart", [Curves("", {}), Differences("", {"a": 0}), HeatMap("", [], [], [])])
def test_charts_of_nothing(chart):
    assert shapes(chart, "rect") == shapes(chart, "circle") == []
