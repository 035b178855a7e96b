"""Files of a few short columns, as qrels and runs are: split at white space, or saved by a spreadsheet."""

import csv
from collections.abc import Callable

from esir.formats.source import Source


def splitter(source: Source, at_least: int) -> Callable[[str], list[str]]:
    """What cuts a line of this file into its columns."""
    sample = [line for line in source.first_lines if not line.startswith("#")][:20]
    for separator in "\t;,":
        saved = [line for line in sample if line.count(separator) >= at_least - 1]
        if 2 * len(saved) > len(sample) and (separator != "\t" or '"' in source.head):
            return lambda line: _cells(line, separator)
    return str.split


def _cells(line: str, separator: str) -> list[str]:
    try:
        return list(filter(None, map(str.strip, next(csv.reader([line], delimiter=separator)))))
    except csv.Error:
        return [line]


def is_heading(cells: list[str], numeric: slice) -> bool:
    """Whether a line above the data is a title or a header: it has no digit where the numbers go."""
    if len(cells) < numeric.stop:
        return not cells[0][-1].isdigit()
    return not any(character.isdigit() for cell in (cells[0], *cells[numeric]) for character in cell)
