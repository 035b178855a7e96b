"""A table of results, and its forms: terminal, CSV, JSON Lines, Markdown and LaTeX."""

import csv
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import orjson

if TYPE_CHECKING:
    from rich.console import RenderableType

Cell = str | int | float | bool | None

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after the \\ that ends a row, [ and * would be read as its arguments
    "*": "{*}",
}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True, slots=True)
class Table:
    """Rows under named columns. The names are also the keys in JSON and the header in CSV.

    Numbers stay numbers, at full precision in CSV and JSON. Elsewhere a float has four decimals,
    unless `formats` gives its column a format such as `.1%`. None and NaN are empty cells.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    formats: Mapping[str, str] = field(default_factory=dict)

    def shown(self) -> list[list[str]]:
        """The cells as a person reads them, each on one line."""
        forms = [self.formats.get(column) for column in self.columns]
        return [[_show(cell, form) for cell, form in zip(row, forms, strict=True)] for row in self.rows]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers and so is aligned to the right."""
        return [any(_is_number(row[at]) for row in self.rows) for at in range(len(self.columns))]

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.columns, map(_plain, row), strict=True)) for row in self.rows]

    def __rich__(self) -> "RenderableType":
        from rich import box, console, table, text

        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column, numeric in zip(self.columns, self.numeric(), strict=True):
            justify: console.JustifyMethod = "right" if numeric else "left"
            grid.add_column(text.Text(_one_line(column)), justify=justify, overflow="fold")
        for row in self.shown():
            grid.add_row(*map(text.Text, row))
        title = [text.Text(_one_line(self.title), style="bold")] if self.title else []
        return console.Group(*title, grid, *(text.Text(_one_line(note), style="dim") for note in self.notes))

    def to_csv(self) -> str:
        sheet = io.StringIO()
        for row in (self.columns, *self.rows):
            cells = [spreadsheet_text(cell) if isinstance(cell, str) else _plain(cell) for cell in row]
            csv.writer(sheet).writerow(cells)
        return sheet.getvalue()

    def to_json(self) -> str:
        """One object a line."""
        return "".join(f"{orjson.dumps(record).decode()}\n" for record in self.records())

    def to_markdown(self) -> str:
        header, *rows = ([_markdown(cell) for cell in row] for row in (self.columns, *self.shown()))
        rule = ["---:" if numeric else "---" for numeric in self.numeric()]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        title = [f"### {_markdown(self.title)}"] if self.title else []
        return "\n\n".join([*title, grid, *map(_markdown, self.notes)]) + "\n"

    def to_latex(self) -> str:
        """A float for the booktabs package, with the notes in its caption."""
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.columns, *self.shown()))
        caption = " ".join(part.removesuffix(".") + "." for part in (self.title, *self.notes) if part)
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(caption)}}}",
            rf"\begin{{tabular}}{{{''.join('r' if numeric else 'l' for numeric in self.numeric())}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


RENDERERS: dict[str, Callable[[Table], str]] = {
    "csv": Table.to_csv,
    "json": Table.to_json,
    "markdown": Table.to_markdown,
    "latex": Table.to_latex,
}


def spreadsheet_text(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text and does not run as a formula."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if risky else text


def _plain(cell: Cell) -> Cell:
    """NumPy's scalars as Python's, and NaN as None."""
    cell = cell.item() if hasattr(cell, "item") else cell  # type: ignore[union-attr]
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _is_number(cell: Cell) -> bool:
    return not isinstance(_plain(cell), str | bool | None)


def _show(cell: Cell, form: str | None) -> str:
    match _plain(cell):
        case None:
            return ""
        case bool(flag):
            return "yes" if flag else "no"
        case str(text):
            return _one_line(text)
        case number:
            return format(number, form or (".4f" if isinstance(number, float) else ""))


def _one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _markdown(text: str) -> str:
    # An underscore inside a word, as in P_10, is not emphasis.
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in _one_line(text))
