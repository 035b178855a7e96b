"""The SMART collections' form, for documents and queries: `.I id`, then fields such as `.T` and `.W`."""

import re
from collections.abc import Iterator

from esir.formats import limits
from esir.formats.readers import Document, Options
from esir.formats.source import Source
from esir.records import Segment

_ID = re.compile(r"\.I\s+(\S+)\s*")
_FIELD = re.compile(r"\.([A-Z])(?:\s+(.*))?")


def recognises(source: Source) -> bool:
    return bool(_ID.match(source.head))


def read(source: Source, options: Options) -> Iterator[Document]:
    for line, name, fields in entries(source):
        keywords = tuple(filter(None, map(str.strip, fields.get("K", "").split(","))))
        yield Document(Segment(name, text_of(fields), keywords=keywords), line)


def text_of(fields: dict[str, str]) -> str:
    return f"{fields.get('T', '')} {fields.get('W', '')}".strip()


def entries(source: Source) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each entry's line, id and fields."""
    start, name, size = 0, "", 0
    fields: dict[str, list[str]] = {}
    words: list[str] = []
    for number, line in source.lines():
        if (size := size + len(line) + 1) > limits.LINE:
            raise source.too_long("document", start)
        if opening := _ID.fullmatch(line):
            if name:
                yield start, name, {letter: " ".join(field) for letter, field in fields.items()}
            start, name, size, fields = number, opening[1], 0, {"W": (words := [])}
        elif marker := _FIELD.fullmatch(line):
            if marker[1] == "I":
                raise source.error(".I must be followed by one id", number)
            words = fields.setdefault(marker[1], [])
            words += (marker[2] or "").split()
        else:
            words += line.split()
    yield start, name, {letter: " ".join(field) for letter, field in fields.items()}
