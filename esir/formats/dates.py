"""Dates in a metadata column, spelled as a spreadsheet's locale has them, turned to `1995-03-24`."""

import logging
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, timedelta

log = logging.getLogger(__name__)

_PLAIN = ("%Y-%m-%d", "%Y-%m-%d 00:00:00", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y")
_SPELLINGS = (*_PLAIN, "%b %d, %Y", "%B %d, %Y")
_LIKE_A_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?: 00:00:00)?|\w{1,9}[-/. ]\w{1,9},?[-/. ]\d{4}")
_DAY_ZERO = date(1899, 12, 30)  # of Excel's serial numbers


def in_iso_form(column: str, cells: Collection[str]) -> dict[str, str]:
    """The column's dates by how each was written. Its other values tell whether 02/11 is in November."""
    if "date" in column.split() and all(re.fullmatch(r"[1-5]\d{4}", cell) for cell in cells):
        return {cell: str(_DAY_ZERO + timedelta(int(cell))) for cell in cells}
    dates = list(filter(_LIKE_A_DATE.fullmatch, cells))
    day_first, month_first = _parsed(dates, "%d/%m/%Y", "%d-%m-%Y"), _parsed(dates, "%m/%d/%Y", "%m-%d-%Y")
    if day_first.keys() > month_first.keys() or day_first == month_first:
        return day_first | _parsed(dates, *_SPELLINGS)
    if month_first.keys() > day_first.keys():
        return month_first | _parsed(dates, *_SPELLINGS)
    example = next(iter(day_first))
    log.warning("column %s: cannot tell day from month in dates like %s; kept as written", column, example)
    return _parsed(dates, *_SPELLINGS)


def _parsed(cells: list[str], *spellings: str) -> dict[str, str]:
    found = {}
    for cell in cells:
        for spelling in spellings:
            with suppress(ValueError):
                found[cell] = str(datetime.strptime(cell, spelling).date())
                break
    return found
