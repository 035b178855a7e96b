"""Segment JSON Lines, which `export` writes, and the documents of BEIR and Pyserini, which are like it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache, partial
from typing import Any

import orjson

from esir.formats import json_values, media, metadata, values, words
from esir.formats.files import StrPath, atomic
from esir.formats.readers import Document, Options
from esir.formats.source import Source
from esir.records import MetadataSheet, Recording, Segment, Word

ID = ("id", "_id", "docid", "doc_id", "docno", "segment_id", "document_id", "pid")
TEXT = ("text", "contents", "content", "body", "transcript", "passage")
_OPENS_WITH_ID = re.compile(rf'(?is)\A(?:(?!"(?:segments|results)").)*?"\s*(?:{"|".join(ID)})\s*"\s*:')
_OPTIONAL = tuple(field.name for field in fields(Segment))[2:]
_WORD_KEYS = ("word", *Word._fields[1:])


def to_json(segment: Segment) -> dict[str, Any]:
    """The segment as JSON values, without its empty fields."""
    record: dict[str, Any] = {"id": segment.id, "text": segment.text}
    for name in _OPTIONAL:
        if (value := getattr(segment, name)) is not None and value != ():
            record[name] = list(value) if isinstance(value, tuple) else value
    if segment.words:
        record["words"] = [
            {key: value for key, value in zip(_WORD_KEYS, word, strict=True) if value is not None}
            for word in segment.words
        ]
    return record


def from_json(record: Mapping[str, Any]) -> Segment:
    """Raises ValueError for a record that is no segment."""
    name = values.label(values.first(record, *ID), "the id")
    if name is None:
        raise ValueError('a segment has no "id"')
    written = values.first(record, *TEXT)
    if written is None and record.keys().isdisjoint(TEXT):
        raise ValueError(f'segment {name} has no "text"')
    text = values.text(written, "the text")
    rest = {}
    for key, value in record.items():
        if value is not None and key in _READERS:
            field, reader = _READERS[key]
            rest[field] = reader(value, key)
    if spoken := record.get("words"):
        rest["words"] = _words(text, spoken)
    elif (title := record.get("title")) and isinstance(title, str) and "recording" not in rest:
        text = f"{title}\n{text}".strip()
    if entities := record.get("entities"):
        rest["entities"] = _entities(text, entities)
    return Segment(name, text, **rest)


def write_recordings(
    path: StrPath, recordings: Iterable[Recording], sheet: MetadataSheet | None = None
) -> None:
    """Writes a segment a line. What is known of a recording rides on its first line, the rest on the last."""
    rows = dict(sheet.recordings) if sheet else {}
    with atomic(path) as file:
        held = None
        for recording in recordings:
            for position, segment in enumerate(recording.segments):
                if held:
                    file.write(_line(held))
                held = to_json(segment)
                if position == 0:
                    if own := metadata.to_json(recording.metadata):
                        held["recording_metadata"] = own
                    if recording.media:
                        held["media"] = recording.media
                    if recording.id in rows:
                        held["sheet_rows"] = {recording.id: metadata.to_json(rows.pop(recording.id))}
        if held:
            for name, row in rows.items():
                held.setdefault("sheet_rows", {})[name] = metadata.to_json(row)
            if sheet and sheet.variants:
                held["sheet_variants"] = sheet.variants
            file.write(_line(held))


def recognises(source: Source) -> bool:
    if (
        source.head.startswith("{")
        and not json_values.is_lines(source)
        and not _OPENS_WITH_ID.search(source.head)
    ):
        return False  # spares a parse of every unchanged transcript
    return json_values.is_json(source) and any(map(_is_segment, json_values.opening_records(source)))


def _is_segment(record: dict[str, Any]) -> bool:
    keys = {name.strip().lower() for name in record}
    # Some recognisers give their whole result, or each of its cues, an id.
    is_result = keys & {"result", "segments", "utterances", "chunks", "seek", "audio_url", "transcription"}
    return not is_result and not keys.isdisjoint(ID) and not keys.isdisjoint(TEXT)


def read(source: Source, options: Options) -> Iterator[Document]:
    beside = cache(partial(media.beside, source.path.absolute()))
    for line, record in json_values.records(source):
        try:
            if "id" not in record or "text" not in record:
                record = {name.strip().lower(): value for name, value in record.items()} | record
            found = document(source, record, line)
        except ValueError as error:
            raise source.error(str(error), line) from error
        recording = found.segment.recording
        if not found.media and recording and found.segment.start is not None:
            found = found._replace(media=beside(recording))
        yield found


def document(source: Source, record: Mapping[str, Any], line: int | None) -> Document:
    """A segment, with what rides on its line."""
    own, sheet = record.get("recording_metadata"), None
    if "sheet_rows" in record or "sheet_variants" in record:
        rows = values.mapping(record.get("sheet_rows"), "sheet_rows")
        variants = metadata.names_from_json(record.get("sheet_variants"))
        sheet = MetadataSheet({name: metadata.from_json(row) for name, row in rows.items()}, variants)
    played = media.named(source.path, record["media"]) if record.get("media") else None
    return Document(from_json(record), line, metadata.from_json(own) if own else None, played, sheet)


def _line(record: dict[str, Any]) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)


def _names(value: object, what: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        return values.texts(value, what)
    return tuple(form for name in metadata.names_from_json(value) for form in name)


def _words(text: str, value: object) -> tuple[Word, ...]:
    if not isinstance(value, list):
        return ()  # a count of words
    records = [
        item
        if isinstance(item, dict)
        else dict(zip(_WORD_KEYS, item if isinstance(item, list) else [item], strict=False))
        for item in value
    ]
    return tuple(words.align(text, words.from_json(records)))


def _entities(text: str, value: object) -> tuple[int, ...]:
    if not isinstance(value, list) or not all(type(position) is int for position in value):
        return ()  # other tools keep other things under this key
    if not 0 <= min(value) <= max(value) < len(text.split()):
        raise ValueError("entities must be positions among the text's words, counted from 0")
    return tuple(value)


_READERS: dict[str, tuple[str, Callable[[Any, str], Any]]] = {
    **dict.fromkeys(("recording", "recording_id"), ("recording", values.label)),
    **dict.fromkeys(("start", "start_time", "startTime"), ("start", values.seconds)),
    **dict.fromkeys(("end", "end_time", "endTime"), ("end", values.seconds)),
    **{key: (key, values.texts) for key in ("keywords", "auto_keywords", "alternatives")},
    "speaker": ("speaker", values.speaker),
    "summary": ("summary", values.text),
    "names": ("names", _names),
}
"""For each optional key, the field that it fills and what reads it."""
