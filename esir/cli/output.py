"""The options `--format`, `--json` and `-o`, for every command whose result is tables and charts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import typer

from esir.errors import UsageError

if TYPE_CHECKING:
    from esir.evaluation.report import Report
    from esir.evaluation.tables import Table


class Format(StrEnum):
    text = "text"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"
    html = "html"
    svg = "svg"


_SUFFIXES = {f".{form}": form for form in Format} | {
    ".jsonl": Format.json,
    ".md": Format.markdown,
    ".tex": Format.latex,
    ".htm": Format.html,
}
_UNWRITTEN = (".png", ".pdf", ".jpg", ".jpeg", ".xlsx", ".docx", ".tsv")

FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        metavar="FORMAT",
        help="text, csv, json, markdown, latex, html or svg. By default, as the output file's name ends.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Short for --format json: an object a line.")]
OutputOption = Annotated[Path | None, typer.Option("-o", "--output", help="Write to this file.")]


def refuse_overwrite(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if (
        output
        and output.is_file()
        and any(path and path.exists() and output.samefile(path) for path in inputs)
    ):
        raise UsageError(f"{output} is also an input; choose another name for the output")


@dataclass(frozen=True, slots=True)
class Destination:
    """Where results go, and in what form. Chosen before the work, so that a bad choice fails at once."""

    format: Format
    path: Path | None

    @classmethod
    def choose(
        cls, form: Format | None, path: Path | None, *, json: bool = False, inputs: Iterable[Path | None] = ()
    ) -> Self:
        if json and form not in (None, Format.json):
            raise UsageError(f"--json contradicts --format {form}")
        refuse_overwrite(path, inputs)
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix if path else ""
        if suffix in _UNWRITTEN and not (form or json):
            raise UsageError(f"cannot write {suffix} files; use .csv, .jsonl, .md, .tex, .html, .svg or .txt")
        form = Format.json if json else form or _SUFFIXES.get(suffix, Format.text)
        return cls(form, None if str(path) == "-" else path)

    @property
    def for_programs(self) -> bool:
        """Whether the result should be one plain table, and not the tables that a person reads best."""
        return self.format in (Format.csv, Format.json)

    def write(self, result: "Report | Table") -> None:
        from esir.evaluation.report import Report

        report = result if isinstance(result, Report) else Report(result.title, [result])
        if self.format is Format.html:
            self.write_text(report.to_html())
        elif self.format is Format.svg:
            if not report.charts:
                raise UsageError("this result has no chart to write as SVG; choose another format")
            self.write_text(report.to_svg())
        elif self.format is Format.text:
            self._print(report.tables)
        else:
            self.write_text(_render(report.tables, self.format))

    def write_text(self, text: str) -> None:
        from esir.formats.files import atomic

        with atomic(self.path or "-") as file:
            file.write(text.encode(errors="replace"))

    def _print(self, tables: Sequence["Table"]) -> None:
        from rich.console import Console

        from esir.cli.console import out

        to_terminal = out.is_terminal and not self.path
        # In a file or a pipe no row is folded, whatever the terminal's width.
        console = out if to_terminal else Console(width=10_000, color_system=None, force_terminal=False)
        with console.capture() as captured:
            for n, table in enumerate(tables):
                console.line(min(n, 1))
                console.print(table)
        self.write_text(captured.get())


def _render(tables: Sequence["Table"], form: Format) -> str:
    from esir.evaluation.tables import RENDERERS

    if len(tables) > 1 and form in (Format.csv, Format.json):
        tables = [
            replace(
                table, columns=["table", *table.columns], rows=[[table.title, *row] for row in table.rows]
            )
            for table in tables
        ]
    return ("" if form is Format.json else "\n").join(map(RENDERERS[form], tables))
