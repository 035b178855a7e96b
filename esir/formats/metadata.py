"""Who and what is in each recording: JSON Lines, or the table that an archivist keeps."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from esir.formats import dates, json_values, media, name_lists, tables, values
from esir.formats.files import StrPath
from esir.formats.source import Source
from esir.records import Metadata, MetadataSheet, Name

log = logging.getLogger(__name__)

_RECORDING = (  # in order of preference
    *("recording", "recordingid", "recordingname", "recordings", "filename", "file", "audiofile"),
    *("mediafile", "transcriptfile", "id", "identifier", "interviewid", "interview", "accession"),
    *("accessionnumber", "audio", "media", "transcript", "episode"),
)
_PEOPLE = re.compile(
    r"(?:full|personal|other|proper|maiden|family|first|last|given|sur)?names?|(?:named)?entities|people"
    r"|(?:person|interviewee|interviewer|narrator|speaker|participant|guest|host)s?"
)
_OTHERS = re.compile(
    r"(?:place|birthplace|placeofbirth|location|organi[sz]ation|institution|org)s?"
    r"|compan(?:y|ies)|cit(?:y|ies)"
)
_VARIANTS = re.compile(
    r"(?:name)?variants?|alias(?:es)?|aka|alsoknownas|(?:alternative|alternate)(?:names|spellings)"
)
_FILE_SUFFIX = re.compile(r"(?i)(?:\.(?:json|jsonl|vtt|srt|txt|xml|ctm|stm|slf|tsv|csv|docx?|pdf|gz))+\Z")

_Row = tuple[int | None, list[tuple[str, Any]]]


def read_metadata(path: StrPath) -> MetadataSheet:
    """Rows for one recording add up. A row for no recording, or for `*`, gives variants for all."""
    source = Source(path)
    names: dict[str, dict[Name, None]] = {}
    fields: dict[str, dict[str, dict[str, None]]] = {}
    is_json = source.suffix in (".json", ".jsonl") or (
        source.suffix not in tables.WORKBOOKS and json_values.is_json(source)
    )
    for line, cells in _json_rows(source) if is_json else _table_rows(source):
        with values.located(source, line):
            recording, row = _parse_row(cells, is_json)
        names.setdefault(recording, {}).update(dict.fromkeys(row.names))
        for column, items in row.fields.items():
            fields.setdefault(recording, {}).setdefault(column, {}).update(dict.fromkeys(items))
    if not names:
        raise source.error("no metadata; expected a header with the columns recording and names, then rows")
    if not any(names.values()):
        log.warning("%s lists no names; head their column names, people, places or organisations", path)
    variants = tuple(names.pop("*", ()))
    columns: dict[str, dict[str, None]] = {}
    for own in fields.values():
        for column, found in own.items():
            columns.setdefault(column, {}).update(found)
    iso = {column: dates.in_iso_form(column, found) for column, found in columns.items()}

    def fields_of(recording: str) -> dict[str, tuple[str, ...]]:
        own = fields.get(recording, {})
        return {column: values.unique(iso[column].get(item, item) for item in own[column]) for column in own}

    return MetadataSheet(
        {name: Metadata(tuple(found), fields_of(name)) for name, found in names.items()}, variants
    )


def match_recordings(
    sheet: MetadataSheet, recording_ids: Iterable[str]
) -> tuple[dict[str, Metadata], list[str]]:
    """Each recording's metadata, and the rows that match no recording, or could be any of several.

    A row may give a file name or a path, in any case; a spreadsheet may have dropped its leading zeros.
    """
    ids = set(recording_ids)
    loose: dict[tuple[int, str], set[str]] = {}
    if not ids.issuperset(sheet.recordings):
        for recording in ids:
            for spelling in _spellings(recording):
                loose.setdefault(spelling, set()).add(recording)
    matched: dict[str, Metadata] = {}
    unmatched = []
    for row, metadata in sheet.recordings.items():
        found = {row} if row in ids else _candidates(row, loose)
        if len(found) == 1:
            (recording,) = found
            matched[recording] = matched[recording] | metadata if recording in matched else metadata
        else:
            unmatched.append(row)
    return matched, unmatched


def to_json(metadata: Metadata) -> dict[str, Any]:
    """The exact form, which an export holds."""
    return {key: value for key, value in (("names", metadata.names), ("fields", metadata.fields)) if value}


def from_json(record: object) -> Metadata:
    record = values.mapping(record, "metadata")
    fields = values.mapping(record.get("fields"), "fields")
    return Metadata(names_from_json(record.get("names")), {k: values.texts(v, k) for k, v in fields.items()})


def names_from_json(value: object) -> tuple[Name, ...]:
    if not isinstance(value, list | None):
        raise ValueError(f"names must be a list, not {values.brief(value)}")
    names = (values.texts(item if isinstance(item, list) else [item], "names") for item in value or ())
    return tuple(filter(None, names))


def is_name_column(key: str) -> bool:
    return bool(_kind(key))


def _kind(key: str) -> re.Pattern[str] | None:
    """Which kind of name a column holds, under a heading such as `Speaker 2` or `Place names`."""
    spellings = (key.rstrip("0123456789"), re.sub(r"(?:names?|mentioned)\Z", "", key))
    return next((kind for kind in (_VARIANTS, _PEOPLE, _OTHERS) if any(map(kind.fullmatch, spellings))), None)


def _is_header(keys: list[str]) -> bool:
    keyed = any(key in _RECORDING for key in keys) and sum(map(bool, keys)) > 1
    return keyed or any(_VARIANTS.fullmatch(key) for key in keys)


def _table_rows(source: Source) -> Iterator[_Row]:
    for table in tables.find_tables(source, _is_header):
        for line, cells in table.rows:
            yield line, list(zip(table.header, cells, strict=True))


def _json_rows(source: Source) -> Iterator[_Row]:
    for line, record in json_values.records(source):
        keys = [values.key(name) for name in record]
        if any(key in _RECORDING or _kind(key) for key in keys):
            yield line, list(record.items())
        elif line is None and all(isinstance(row, list | dict) for row in record.values()):
            for recording, row in record.items():
                cells = row.items() if isinstance(row, dict) else [("names", row)]
                yield line, [("recording", recording), *cells]
        else:
            raise source.error('expected "recording" and "names"', line)


def _parse_row(cells: list[tuple[str, Any]], is_json: bool) -> tuple[str, Metadata]:
    keys = [values.key(heading) for heading, _ in cells]
    position = next((keys.index(key) for key in _RECORDING if key in keys), None)
    recording = None if position is None else values.label(cells[position][1], "the recording")
    names: list[Name] = []
    variants: list[Name] = []
    fields: dict[str, tuple[str, ...]] = {}
    for index, (key, (heading, value)) in enumerate(zip(keys, cells, strict=True)):
        if index == position or value is None or value == "":
            continue
        kind = _kind(key)
        if kind is _VARIANTS:
            variants += _variants(value)
        elif kind:
            names += _names(value, people=kind is _PEOPLE)
        if key not in ("name", "names") and kind is not _VARIANTS:
            for column, items in _fields(" ".join(heading.lower().split()), value, is_json):
                fields[column] = values.unique((*fields.get(column, ()), *items))
    if len(names) == 1 and len(variants) == 1:  # a name, with its variants in the next column
        names, variants = [values.unique((*names[0], *variants[0]))], []
    if recording is None and position is not None and any(len(name) == 1 for name in names) and not variants:
        raise ValueError("a row with names has no recording; fill it in, or write * for all recordings")
    return recording or "*", Metadata((*names, *variants), fields)


def _names(value: object, *, people: bool) -> list[Name]:
    if isinstance(value, str) and value.startswith(("['", '["', "[[")):  # a list, as pandas saves one
        value = _literal(value)
    if not isinstance(value, list):
        return list(name_lists.parse_cell(values.text(value, "names"), people=people))
    turn = name_lists.given_name_first if people else str
    names = (name_lists.parse_name(name[0]) if len(name) == 1 else name for name in names_from_json(value))
    return list(filter(None, (values.unique(turn(values.tidy(form)) for form in name) for name in names)))


def _variants(value: object) -> list[Name]:
    """A list of lists is several names; a flat list, or a cell, is the forms of one."""
    if isinstance(value, list) and any(isinstance(item, list) for item in value):
        return _names(value, people=False)
    names = _names(value, people=False)
    if all(len(name) > 1 for name in names):
        return names
    return [values.unique(form for name in names for form in name)]


def _literal(cell: str) -> object:
    import ast

    try:
        return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return cell


def _fields(column: str, value: object, is_json: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(
                name.lower() if column == "fields" else f"{column}.{name.lower()}", inner, True
            )
    elif isinstance(value, list):
        for item in value:
            yield from _fields(column, item, is_json)
    elif column and value is not None:
        written = str(value).lower() if isinstance(value, bool) else values.text(value, column)
        if items := values.unique(
            values.whole(values.tidy(item))
            for item in ([written] if is_json else re.split(r"[;|\n]", written))
        ):
            yield column, items


def _path_parts(name: str) -> list[str]:
    name = values.whole(values.tidy(name)).replace(" ", "_").casefold()
    return media.without_suffix(_FILE_SUFFIX.sub("", name)).replace("\\", "/").split("/")[-20:]


def _spellings(recording: str) -> Iterator[tuple[int, str]]:
    """The recording's id whole (0), and the looser forms by which a row may mean it (1)."""
    parts = _path_parts(recording)
    yield 0, "/".join(parts)
    yield from ((1, "/".join(parts[start:])) for start in range(1, len(parts)))
    yield 1, parts[-1].lstrip("0") if parts[-1].isdigit() else re.sub(r"\.[a-z-]+\Z", "", parts[-1])


def _candidates(row: str, loose: dict[tuple[int, str], set[str]]) -> set[str]:
    parts = _path_parts(row)
    tails = [(0, "/".join(parts[start:])) for start in range(len(parts))]
    return next((loose[key] for key in (*tails, (1, "/".join(parts))) if key in loose), set())
