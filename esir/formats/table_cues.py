"""CSV or TSV with a header and a cue a row, with no ids: what Whisper and transcription editors save."""

from collections.abc import Iterator

from esir.formats import table_documents, tables, values, words
from esir.formats.readers import Options, Transcript
from esir.formats.source import Source
from esir.records import Word

_TEXTS = (*sorted(table_documents.TEXTS, key="text".__ne__), "transcription", "utterance", "sentence", "word")
_SPEAKERS = ("speaker", "speakername", "speakerid", "speakerlabel")
_RECORDINGS = ("recording", "recordingid", "file", "filename")


def recognises(source: Source) -> bool:
    return tables.find_separator(source, _is_header) is not None


def read(source: Source, options: Options) -> Iterator[Transcript]:
    transcripts: dict[str | None, Transcript] = {}
    for table in tables.find_tables(source, _is_header):
        keys = list(map(values.key, table.header))
        names = [table_documents.time_column(key) or key for key in keys]
        rows = [(line, dict(zip(names, cells, strict=True))) for line, cells in table.rows]
        in_milliseconds = table_documents.says_milliseconds(keys) or _too_slow([row for _, row in rows])
        for line, row in rows:
            with values.located(source, line):
                start, end = table_documents.times(row, 1000 if in_milliseconds else 1)
            name = values.first(row, *_RECORDINGS)
            cue = Word(_text(row), start, end, None, values.speaker(values.first(row, *_SPEAKERS)))
            transcripts.setdefault(name, Transcript([], "word" in keys, name)).cues.append(words.spread(cue))
    yield from transcripts.values()


def _is_header(keys: list[str]) -> bool:
    has_start = "start" in map(table_documents.time_column, keys)
    says_whose = not {*_SPEAKERS, *_RECORDINGS}.isdisjoint(keys)
    return (has_start and not set(_TEXTS).isdisjoint(keys)) or (says_whose and "text" in keys)


def _text(row: dict[str, str]) -> str:
    return values.first(row, *_TEXTS) or ""


def _too_slow(rows: list[dict[str, str]]) -> bool:
    """Whisper writes whole milliseconds without saying so. Nobody takes twenty seconds over each word."""
    try:
        cells = [values.number(row.get(name), name) for row in rows for name in ("start", "end")]
    except ValueError:  # clock times
        return False
    times = [time for time in cells if time is not None]
    if not times or not all(map(float.is_integer, times)):
        return False
    return max(times) - min(times) > 20 * sum(len(_text(row).split()) for row in rows)
