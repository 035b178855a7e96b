"""A finished transcript: Whisper's JSON, with a note of what it was made from."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import orjson

from esir.errors import InputError
from esir.formats.files import atomic
from esir.records import Word

_PAUSE = 0.4
"""Seconds of silence that end a segment."""


def digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value)).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Tells whether an audio file has changed."""

    sha256: str
    stat: str

    @classmethod
    def of(cls, audio: Path, earlier: Self | None = None) -> Self:
        """Reads the file only if its size or time is not as it was `earlier`."""
        stat = f"{audio.stat().st_size} {audio.stat().st_mtime_ns}"
        if earlier and earlier.stat == stat:
            return earlier
        with audio.open("rb") as file:
            return cls(hashlib.file_digest(file, "sha256").hexdigest(), stat)


@dataclass(frozen=True, slots=True)
class Stamp:
    """What a transcript was made from."""

    media: str
    audio: Fingerprint
    settings: dict[str, str]
    names: str
    """Their digest."""
    edited: bool = False

    @property
    def job(self) -> str:
        """Equal for two stamps if transcribing again would give the same words."""
        return digest([self.audio.sha256, self.settings, self.names])


def read_stamp(path: Path) -> Stamp | None:
    """None if there is no such file."""
    if not path.exists():
        return None
    try:
        record = orjson.loads(path.read_bytes())
        made = record["esir"]
        stamp = Stamp(str(record["media"]), Fingerprint(**made["audio"]), made["settings"], made["names"])
        return replace(stamp, edited=made["words"] != digest([record["text"], record["segments"]]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(path, "was not written by esir transcribe; move it, or choose another -o") from error


def write(path: Path, words: Sequence[Word], duration: float, stamp: Stamp) -> None:
    segments = [_segment(number, phrase) for number, phrase in enumerate(_phrases(words))]
    text = "".join(segment["text"] for segment in segments)
    made = {"settings": stamp.settings, "names": stamp.names, "words": digest([text, segments])}
    record = {
        "text": text,
        "segments": segments,
        "language": stamp.settings["language"],
        "duration": duration,
    }
    _save(path, record | {"esir": made}, stamp)


def restamp(path: Path, stamp: Stamp) -> None:
    """Notes that the same audio has been moved or touched."""
    _save(path, orjson.loads(path.read_bytes()), stamp)


def _save(path: Path, record: dict[str, Any], stamp: Stamp) -> None:
    record |= {"media": stamp.media, "esir": record["esir"] | {"audio": asdict(stamp.audio)}}
    with atomic(path) as file:
        file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def _phrases(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for after, word in enumerate(words, 1):
        if (
            after == len(words)
            or word.text[-1] in ".?!"
            or (words[after].start or 0) - (word.end or 0) >= _PAUSE
        ):
            yield words[first:after]
            first = after


def _segment(number: int, phrase: Sequence[Word]) -> dict[str, Any]:
    words = [
        {"word": f" {text}", "start": start, "end": end, "probability": round(confidence or 0, 3)}
        for text, start, end, confidence, _ in phrase
    ]
    text = "".join(f" {word.text}" for word in phrase)
    return {"id": number, "start": phrase[0].start, "end": phrase[-1].end, "text": text, "words": words}
