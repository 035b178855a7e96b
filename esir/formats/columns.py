"""Files of a few short columns, as qrels and runs are: split at white space, or saved by a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterator

from esir.formats import tables, values
from esir.formats.source import Source

TOPIC = ("qid", "queryid", "topicid", "topic", "query")
DOCUMENT = ("docno", "corpusid", "docid", "documentid", "document", "doc", "segmentid", "segment", "pid")
_NEEDS_CSV = re.compile(r'"|[ \xa0\u202f]\d{3}(?<=\d.\d{3})')  # a quoted cell, or spaced thousands
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")


def under_header(source: Source, *wanted: tuple[str, ...]) -> Iterator[tables.Row] | None:
    """If a header names all these columns, in any order and among others, each row's cells for them."""

    def is_header(keys: list[str]) -> bool:
        return not any(set(spellings).isdisjoint(keys) for spellings in wanted)

    table = next(tables.find_tables(source, is_header), None)
    if table is None:
        return None
    keys = list(map(values.key, table.header))
    positions = [next(keys.index(key) for key in spellings if key in keys) for spellings in wanted]
    return ((line, [cells[at] for at in positions if cells[at]]) for line, cells in table.rows)


def splitter(source: Source, at_least: int) -> Callable[[str], list[str]]:
    """What cuts a line of this file into its columns."""
    sample = [line for line in source.first_lines if not line.startswith("#")][:20]
    for separator in "\t;,":
        saved = [line for line in sample if line.count(separator) >= at_least - 1]
        if 2 * len(saved) > len(sample) and (separator != "\t" or _NEEDS_CSV.search(source.head)):
            return lambda line: _cells(line, separator)
    return str.split


def _cells(line: str, separator: str) -> list[str]:
    try:
        return list(filter(None, map(str.strip, next(csv.reader([line], delimiter=separator)))))
    except csv.Error:
        return [line]


def is_comment(source: Source, cells: list[str], line: int) -> bool:
    """Whether the line is blank or a comment."""
    if not cells or cells[0][0] != "#":
        return not cells
    if _SPREADSHEET_ERROR.fullmatch(cells[0]):
        raise source.error(f"{cells[0]} is a spreadsheet's error, not a topic", line)
    return True


def is_heading(cells: list[str], numeric: slice) -> bool:
    """Whether a line above the data is a title or a header: it has no digit where the numbers go."""
    if len(cells) < numeric.stop:
        return not cells[0][-1].isdigit()
    return not any(character.isdigit() for cell in (cells[0], *cells[numeric]) for character in cell)
