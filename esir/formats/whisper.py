"""JSON with a list of timed cues: Whisper and its dialects, WhisperX, whisper.cpp and Podcasting 2.0."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from esir.formats import values, words
from esir.formats.readers import Stray, Transcript
from esir.records import Word

_LISTS = ("segments", "transcription", "chunks", "utterances", "words")
_ABOUT_TEXT = frozenset({"text", "language", "duration", "task", "usage", "model", "logprobs"})

Record = dict[str, Any]


def recognises(first: Record) -> bool:
    if isinstance(first.get("text"), str) and (
        first.keys() <= _ABOUT_TEXT or not first.keys().isdisjoint(_LISTS)
    ):
        return True
    cues = _cues(first)
    if cues is None:
        return _is_cue(first) and not first.keys().isdisjoint(("timestamp", "offsets", *words.START))
    return not cues or any(map(_is_cue, cues))


def parse(records: list[Record]) -> Transcript:
    if "esir" in records[0] and not records[0].get("segments"):
        raise Stray("the transcript of a recording with no speech", warn=True)
    if _cues(records[0]) is None and not records[0].keys() <= _ABOUT_TEXT | set(_LISTS):
        records = [{"segments": records}]
    parts = list(map(_result, records))
    cues = [cue for part in parts for cue in part.cues]
    return Transcript(cues, any(part.word_times for part in parts), media=records[0].get("media"))


def _cues(result: Record) -> list[Any] | None:
    lists = [key for key in _LISTS if isinstance(result.get(key), list)]
    is_one_cue = lists == ["words"] and not result.keys().isdisjoint(words.START)
    return None if is_one_cue or not lists else next((result[key] for key in lists if result[key]), [])


def _is_cue(value: object) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint((*words.TEXT, "words"))


def _result(result: Record) -> Transcript:
    per_second = 1000 if "audio_url" in result else 1  # AssemblyAI counts milliseconds
    text = values.text(result.get("text"), "the text")
    loose = values.objects(result.get("words"), "words")
    records = values.objects(_cues(result) or values.first(result, *_LISTS), "the segments")
    if loose and not any(record.get("words") for record in records):  # OpenAI's API keeps them apart
        timed = words.from_json(loose, per_second)
        return Transcript(
            [words.align(text or " ".join(word.text for word in timed), timed)], word_times=True
        )
    if not records:
        return Transcript([words.spread(Word(text))])
    if not all(map(_is_cue, records)):
        raise ValueError(f"segment {list(map(_is_cue, records)).index(False) + 1} has no text")
    cues = words.from_json(list(map(_plainly_timed, records)), per_second, strip=False)
    inner = [_pieces(record) for record in records]
    if not any(inner):
        spoken = [words.spread(cue) for cue in _joined(cues, "transcription" in result)]
        return Transcript(spoken, word_times=len(spoken) > 1 and all(len(cue) <= 1 for cue in spoken))
    pieces = iter(words.from_json([piece for group in inner for piece in group], per_second))
    spoken = [_timed(cue, list(islice(pieces, len(group)))) for cue, group in zip(cues, inner, strict=True)]
    return Transcript(spoken, word_times=True)


def _plainly_timed(record: Record) -> Record:
    """The record with `start` and `end` in seconds, however its dialect gives them."""
    if "offsets" in record:
        offsets = values.mapping(record["offsets"], "offsets")
        return record | {
            "start": values.seconds(offsets.get("from"), "from", 1000),
            "end": values.seconds(offsets.get("to"), "to", 1000),
        }
    if isinstance(pair := record.get("timestamp"), list) and len(pair) == 2:
        return record | {"start": pair[0], "end": pair[1]}
    if (
        "duration" in record
        and "end" not in record
        and (start := values.seconds(record.get("start"))) is not None
    ):
        return record | {"end": round(start + (values.seconds(record["duration"]) or 0), 6)}
    return record


def _pieces(cue: Record) -> list[Record]:
    """The timed words of a cue, or whisper.cpp's tokens without those, like `[_BEG_]`, that are not text."""
    if "offsets" not in cue:
        return values.objects(cue.get("words"), "words")
    tokens = values.objects(cue.get("tokens"), "tokens")
    return [_plainly_timed(token) for token in tokens if not str(token.get("text")).startswith("[_")]


def _timed(cue: Word, pieces: list[Word]) -> list[Word]:
    if not pieces:
        return words.spread(cue)
    text = cue.text or " ".join(piece.text for piece in pieces)
    return words.said_by(words.fill_times(words.align(text, pieces), cue.start, cue.end), cue.speaker)


def _joined(cues: list[Word], may_split_words: bool) -> Iterator[Word]:
    """Joins the lines that podcast hosts give one time, and the halves of words that whisper.cpp splits."""
    spaced = may_split_words and cues[0].text.startswith(" ")
    held = None
    for _, same in groupby(cues, lambda cue: id(cue) if cue.start is None else cue[1:]):
        lines = list(same)
        cue = lines[0]._replace(text=("" if spaced else " ").join(line.text for line in lines))
        if held and spaced and cue.text[:1].strip() and " " not in held.text.strip() and len(held.text) < 100:
            held = held._replace(text=held.text + cue.text, end=cue.end)
            continue
        if held:
            yield held
        held = cue
    if held:
        yield held
