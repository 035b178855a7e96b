"""Tables as spreadsheets save them: any separator, a title above the header, empty rows and columns."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from esir.formats import limits, values
from esir.formats.source import Source

WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
_SEPARATORS = "\t,;|"
_LETTER, _LETTER_OR_DIGIT = re.compile(r"[^\W\d]"), re.compile(r"\w")

Row = tuple[int, list[str]]
IsHeader = Callable[[list[str]], bool]
"""Given a row's cells as `values.key` spells them."""


class Table(NamedTuple):
    header: list[str]
    rows: Iterator[Row]
    """The rows that are not empty, with their line numbers, each as long as the header."""


def find_tables(source: Source, is_header: IsHeader) -> Iterator[Table]:
    """The table of a text file, or of each sheet of a workbook, if it has such a header near its top."""
    if source.suffix in WORKBOOKS:
        for sheet in _sheets(source):
            yield from _below_header(source, sheet, is_header)
    elif separator := find_separator(source, is_header):
        yield from _below_header(source, rows(source, separator), is_header)


def find_separator(source: Source, is_header: IsHeader) -> str | None:
    for line in source.first_lines[:20]:
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            if is_header([values.key(cell) for cell in line[:5000].split(separator)]):
                return separator
    return None


def rows(source: Source, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    lines = (line + "\n" for _, line in source.lines())
    # A tab-separated file is often written with no quoting, so that a cell may open with a quotation.
    quoting: Literal[0, 3] = (
        csv.QUOTE_NONE if separator == "\t" and not _is_quoted(source) else csv.QUOTE_MINIMAL
    )
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise source.error(f'a quotation mark is out of place ({error}); write "" for one', start) from error


def _is_quoted(source: Source) -> bool:
    try:
        for _ in csv.reader((line + "\n" for _, line in source.lines()), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return False
    return True


def _below_header(source: Source, all_rows: Iterator[Row], is_header: IsHeader) -> Iterator[Table]:
    for _, cells in islice(all_rows, 20):
        if is_header([values.key(cell) for cell in cells]):
            yield Table(cells, _fitted(source, all_rows, cells))
            return


def _fitted(source: Source, body: Iterable[Row], header: list[str]) -> Iterator[Row]:
    width = len(header)
    for line, cells in body:
        if any(cells[width:]):
            problem = f"{len(cells)} cells under {width} headings; quote any cell that holds the separator"
            raise source.error(problem, line)
        if cells != header and not _is_decoration(cells):
            yield line, cells[:width] + [""] * (width - len(cells))


def _is_decoration(cells: list[str]) -> bool:
    """A rule of dashes, or a row of totals."""
    if cells[0].lower() in ("total", "totals", "sum"):
        return not any(map(_LETTER.search, cells[1:]))
    return not any(map(_LETTER_OR_DIGIT.search, cells))


def _sheets(source: Source) -> Iterator[Iterator[Row]]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    data = io.BytesIO(b"".join(source.whole(source.data())))
    try:
        if zipfile.is_zipfile(data):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(data).infolist())
            source.check_expansion(unpacked, data.getbuffer().nbytes)
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.total_height * sheet.total_width > limits.SHEET_CELLS:
                raise source.error(f"sheet {name} is over the limit of {limits.SHEET_CELLS:,} cells")
            grid = ([_cell(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False))
            yield iter([(line, row) for line, row in enumerate(grid, 1) if any(row)])
    except (CalamineError, zipfile.BadZipFile) as error:
        raise source.error(f"not a readable spreadsheet ({error})") from error


def _cell(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
