"""Tables and charts as one self-contained page: no script, no network, light or dark as the reader has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from esir.evaluation.charts import Chart, HeatMap
from esir.evaluation.tables import Table

Section = Table | Chart

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


@dataclass(frozen=True, slots=True)
class Report:
    """Results in the order that they are shown. Text formats give its tables, SVG its charts, HTML both."""

    title: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    """Shown under the page's title."""

    @property
    def tables(self) -> list[Table]:
        return [section for section in self.sections if isinstance(section, Table)]

    @property
    def charts(self) -> list[Chart]:
        return [section for section in self.sections if not isinstance(section, Table)]

    def to_html(self) -> str:
        sections = "\n".join(map(_section, self.sections))
        return (
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
            f"<title>{escape(self.title)}</title>\n<style>\n{_style()}</style>\n</head>\n<body>\n<main>\n"
            f"<h1>{escape(self.title)}</h1>\n{_paragraphs(self.notes)}\n"
            f'<div class="sections">\n{sections}\n</div>\n</main>\n</body>\n</html>\n'
        )

    def to_svg(self) -> str:
        """The charts, one under the other."""
        parts, width, height = [], 0.0, 0.0
        for chart in self.charts:
            drawing = chart.draw()
            parts.append(
                f'<g transform="translate(16 {height + 48:g})">'
                f'<text class="title" y="-20">{escape(chart.title)}</text>{drawing.body}</g>'
            )
            width, height = max(width, drawing.width + 32), height + drawing.height + 64
        return _svg(width, height, self.title, f"<style>{_style()}</style>{''.join(parts)}") + "\n"


def _style() -> str:
    return Path(__file__).with_suffix(".css").read_text("utf-8")


def _svg(width: float, height: float, label: str, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" role="img" aria-label="{escape(label)}">{body}</svg>'
    )


def _paragraphs(notes: Sequence[str]) -> str:
    return "".join(f"<p>{escape(note)}</p>" for note in notes)


def _section(section: Section) -> str:
    if isinstance(section, Table):
        body = _table(section)
    else:
        drawing = section.draw()
        body = _svg(drawing.width, drawing.height, section.title, drawing.body)
    opening = "<section>" if isinstance(section, Table | HeatMap) else '<section class="half">'
    return f"{opening}<h2>{escape(section.title)}</h2>{body}{_paragraphs(section.notes)}</section>"


def _table(table: Table) -> str:
    classes = [' class="number"' if numeric else "" for numeric in table.numeric()]

    def row(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(classes, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{style}>{escape(cell)}</{tag}>" for style, cell in pairs) + "</tr>\n"

    head, body = row("th", table.columns), "".join(row("td", cells) for cells in table.shown())
    return f'<div class="scroll" tabindex="0"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
