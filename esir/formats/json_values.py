"""JSON as tools write it: one value, an array, a value a line, or values one after another."""

import gc
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import orjson

from esir.formats import limits
from esir.formats.source import Source

_START = re.compile(r'\{\s*["}]|\[\s*[\[{\]"]')
_SPACE = re.compile(r"\s*")
_TOO_DEEP = f"JSON nested deeper than the limit of {limits.NESTING} levels"
# Telling one JSON format from another takes a parse, which reading then shares.
_parsed: WeakKeyDictionary[Source, list[tuple[int | None, Any]]] = WeakKeyDictionary()


def is_json(source: Source) -> bool:
    return bool(_START.match(source.head))


def first_record(source: Source) -> dict[str, Any]:
    """The first object at the top of the file or in an array there; empty if there is none."""
    value = next(values(source), (None, None))[1] if is_json(source) else None
    value = value[0] if value and isinstance(value, list) else value
    return value if isinstance(value, dict) else {}


def opening_records(source: Source) -> list[dict[str, Any]]:
    """The first few objects, of which one may be damaged."""
    found = (value[:5] if isinstance(value, list) else [value] for _, value in islice(values(source), 5))
    return [record for group in found for record in group if isinstance(record, dict)]


def records(source: Source) -> Iterator[tuple[int | None, dict[str, Any]]]:
    """Each object at the top of the file, or in an array there, with its line if it has one to itself."""
    for line, value in values(source):
        for record in value if isinstance(value, list) else (value,):
            if not isinstance(record, dict):
                raise source.error("expected a JSON object, in { }", line)
            yield (None if record is not value else line), record


def values(source: Source) -> Iterator[tuple[int | None, Any]]:
    if source in _parsed or not is_lines(source):
        if source not in _parsed:
            _parsed[source] = _parse(source, source.text, None)
        yield from _parsed[source]
        return
    for number, line in source.lines():
        if line and not line.isspace():
            yield from _parse(source, line, number)


def is_lines(source: Source) -> bool:
    """Whether the first object ends on its line, and another follows."""
    if not source.head.startswith("{"):
        return False
    lines = source.first_lines[:2]
    if len(lines) < 2:
        lines = list(islice(filter(None, (line.strip() for _, line in source.lines())), 2))
    return len(lines) == 2 and lines[0].endswith("}") and not lines[1].startswith((",", "]", "}"))


def _parse(source: Source, text: str, line: int | None) -> list[tuple[int | None, Any]]:
    try:
        found = [(line, orjson.loads(text))]
    except orjson.JSONDecodeError:
        found = list(_parse_leniently(source, text, line or 1))
    if _is_deep([value for _, value in found]):
        raise source.error(_TOO_DEEP, line)
    return found


def _parse_leniently(source: Source, text: str, line: int) -> Iterator[tuple[int, Any]]:
    """The standard parser also takes Python's NaN, which WhisperX writes, and several values in a row."""
    decoder, counted, end = json.JSONDecoder(strict=False), 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = decoder.raw_decode(text, start)
            json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            line += text.count("\n", start, error.pos)
            raise source.error(f"not valid JSON at column {error.colno}: {error.msg}", line) from error
        except UnicodeError as error:
            raise source.error("not valid JSON: half of a surrogate pair", line) from error
        except ValueError as error:
            raise source.error("not valid JSON: a number is too long", line) from error
        except RecursionError as error:
            raise source.error(_TOO_DEEP, line) from error
        yield line, value


def _is_deep(level: list[Any]) -> bool:
    for _ in range(limits.NESTING + 1):
        if not level:
            return False
        level = gc.get_referents(*level)  # the members of lists and objects, without a loop in Python
    return bool(level)
