"""Recognisers' JSON. A file is parsed once, then handed to the dialect that knows it."""

from collections.abc import Iterator

from esir.formats import aws, json_values, vosk, whisper
from esir.formats.readers import Options, Stray, Transcript
from esir.formats.source import Source

_DIALECTS = (aws, vosk, whisper)
_SIGNS_OF_SPEECH = ("text", "transcript", "words", "monologues", "recognizedPhrases")

recognises = json_values.is_json


def read(source: Source, options: Options) -> Iterator[Transcript]:
    first = json_values.first_record(source)
    # A stream may open with results for silence, which say little about their dialect.
    if first == {"text": ""}:
        first = next((record for _, record in json_values.records(source) if record != first), first)
    dialect = next((dialect for dialect in _DIALECTS if dialect.recognises(first)), None)
    if dialect is None:
        likely = any(f'"{key}"' in source.head for key in _SIGNS_OF_SPEECH)
        raise Stray(
            'JSON from no recogniser that esir knows, and not segments with "id" and "text"', warn=likely
        )
    yield dialect.parse([record for _, record in json_values.records(source)])
