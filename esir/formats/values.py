"""Values as tools and people spell them. A bad one raises ValueError, to which a reader adds the place."""

import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from esir.formats import limits
from esir.formats.source import Source

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d?(?:[.,]\d+)?)")


@contextmanager
def located(source: Source, line: int | None = None) -> Iterator[None]:
    """Reports a bad value as a fault of this file."""
    try:
        yield
    except ValueError as error:
        raise source.error(str(error), line) from error


def brief(value: object) -> str:
    """A value, short enough for a message."""
    return reprlib.repr(value)


def first(record: Mapping[str, Any], *keys: str) -> Any:
    """The value under the first of these spellings that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def key(name: str) -> str:
    """A column's name without its spelling: `Doc ID` and `doc_id` are both `docid`."""
    return re.sub(r"\(s\)|[\W_]+", "", name.casefold())


def text(value: object, what: str) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"{what} must be text, not {brief(value)}")
    return str(value).removesuffix(".0")


def label(value: object, what: str) -> str | None:
    """A short text such as an id or a speaker; None if it is blank."""
    return text(value, what).strip() or None


def tidy(written: str) -> str:
    """One spelling of what looks the same: composed accents and single, ordinary spaces."""
    return unicodedata.normalize("NFC", " ".join(written.split()))


def speaker(value: object, what: str = "the speaker") -> str | None:
    return None if value is None else tidy(text(value, what)) or None


def whole(cell: str) -> str:
    """`52` for the `52.0` that a table library makes of it."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def texts(value: object, what: str) -> tuple[str, ...]:
    """A list, or one string with `|` or `;` between its items."""
    if not isinstance(value, list):
        cell = text(value, what)
        return tuple(filter(None, map(str.strip, cell.split("|" if "|" in cell else ";"))))
    return tuple([text(item, what).strip() for item in value if item is not None])


def objects(value: object, what: str) -> list[dict[str, Any]]:
    if value is None:
        return []
    if not isinstance(value, list) or not set(map(type, value)) <= {dict}:
        raise ValueError(f"{what} must be a list of objects, not {brief(value)}")
    return value


def mapping(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise ValueError(f"{what} must be an object, not {brief(value)}")
    return value or {}


def number(value: object, what: str) -> float | None:
    """None for a blank, and for the NaN that some recognisers write."""
    if value is None or value == "":
        return None
    try:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError
        result = float(_unlocalised(value) if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        raise ValueError(f"{what} must be a number, not {brief(value)}") from None
    if abs(result) > 1e30:
        raise ValueError(f"{what} is out of range: {brief(value)}")
    return result if result == result else None


def _unlocalised(written: str) -> str:
    """The last of the points and commas is the decimal one; any before it group thousands."""
    if written.isascii() and "," not in written:
        return written
    plain = "".join(unicodedata.normalize("NFKC", written).split()).replace("−", "-")
    if "," in plain and "." in plain:
        plain = plain.replace("," if plain.rfind(",") < plain.rfind(".") else ".", "")
    return plain.replace(",", ".")


def seconds(value: object, what: str = "a time", per_second: int = 1) -> float | None:
    """A time from `12.5`, `12.5s`, `00:12,500` or `0:00:12.5`. `per_second` is for plain numbers."""
    if type(value) is float and per_second == 1 and 0 <= value < limits.SECONDS:
        return value
    if isinstance(value, str) and (clock := _CLOCK.fullmatch(value.strip())):
        hours, minutes, rest = clock.groups("0")
        time = round(3600 * float(hours) + 60 * float(minutes) + float(rest.replace(",", ".")), 6)
    else:
        plain = number(value.strip().removesuffix("s") if isinstance(value, str) else value, what)
        if plain is None:
            return None
        time = plain / per_second
    if abs(time) > limits.SECONDS:
        raise ValueError(f"{what} is out of range: {brief(value)}")
    return max(time, 0.0)


def unique(items: Iterable[str]) -> tuple[str, ...]:
    """The items that are not empty, once each, in order."""
    return tuple(dict.fromkeys(filter(None, items)))
