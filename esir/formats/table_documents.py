"""CSV or TSV with a header and a segment a row, under the same names as in JSON Lines."""

import re
from collections.abc import Iterator

from esir.formats import metadata, segments, tables, values
from esir.formats.readers import Document, Options
from esir.formats.source import Source

_FIELDS = ("title", "recording", "speaker", "keywords", "auto_keywords", "summary", "names", "media")
_NAMES = {values.key(name): name for name in (*segments.ID, *segments.TEXT, *_FIELDS)} | {
    "recordingid": "recording",
    "utteranceid": "id",
    "uttid": "id",
}
_THOUSANDS = re.compile(r"\d{1,3}[.,]\d{3}")
_IDS = {key for key, name in _NAMES.items() if name in segments.ID}
TEXTS = {key for key, name in _NAMES.items() if name in segments.TEXT}


def recognises(source: Source) -> bool:
    return tables.find_separator(source, _is_header) is not None


def read(source: Source, options: Options) -> Iterator[Document]:
    for table in tables.find_tables(source, _is_header):
        keys = list(map(values.key, table.header))
        names = [_NAMES.get(key) or time_column(key) or "" for key in keys]
        per_second = 1000 if says_milliseconds(keys) else 1
        for line, cells in table.rows:
            row = {name: cell for name, cell in zip(names, cells, strict=True) if cell}
            with values.located(source, line):
                start, end = times(row, per_second)
                document = segments.document(source, {"text": ""} | row | {"start": start, "end": end}, line)
            yield document


def times(row: dict[str, str], per_second: int) -> tuple[float | None, float | None]:
    """A row's start and end."""
    start, end = (values.seconds(row.get(name), name, per_second) for name in ("start", "end"))
    if start and end and end < start and _THOUSANDS.fullmatch(row["end"]):
        raise ValueError(f"the end {row['end']} is before the start; leave out thousands separators")
    return start, end


def says_milliseconds(keys: list[str]) -> bool:
    return any(key.endswith("ms") and time_column(key) for key in keys)


def time_column(key: str) -> str | None:
    """`start` or `end`, for a heading such as `Start time (s)`."""
    for name, spellings in (
        ("start", ("start", "begin", "from", "timestamp", "timecode", "time")),
        ("end", ("end", "stop", "to")),
    ):
        units = {
            key.removeprefix(spelling).removeprefix("time")
            for spelling in spellings
            if key.startswith(spelling)
        }
        if units & {"", "s", "sec", "secs", "seconds", "ms"}:
            return name
    return None


def _is_header(keys: list[str]) -> bool:
    # In a metadata sheet, `transcript` names a file; in a dump of Whisper's cues, `id` only counts them.
    is_other = "seek" in keys or (
        "text" not in keys and any(map(metadata.is_name_column, set(keys) - {"speaker"}))
    )
    return not _IDS.isdisjoint(keys) and not TEXTS.isdisjoint(keys) and not is_other
