"""What a format's reader is given, and what it yields: documents, or transcripts still to be cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from esir.formats.source import Source
from esir.records import Metadata, MetadataSheet, Segment, Word


class Options(NamedTuple):
    passage_words: int
    overlap: int
    asr_field: str | None


class Document(NamedTuple):
    """A segment with an id of its own. It is kept as it is, since qrels refer to it."""

    segment: Segment
    line: int | None
    metadata: Metadata | None = None
    media: str | None = None
    sheet: MetadataSheet | None = None


class Alternative(NamedTuple):
    """A word off the recogniser's best path."""

    text: str
    time: float | None
    weight: float = 1.0


class Point(NamedTuple):
    """An entry in a recording's index, which holds until the next one."""

    time: float
    keywords: tuple[str, ...]
    summary: str


@dataclass(slots=True)
class Transcript:
    """The running words of one recording."""

    cues: list[list[Word]]
    """In the file's own groups: captions, utterances or paragraphs."""
    word_times: bool = False
    """Whether the recogniser timed each word, rather than each cue."""
    name: str | None = None
    """The recording's id, in formats that hold several."""
    alternatives: list[Alternative] = field(default_factory=list)
    points: Sequence[Point] = ()
    metadata: Metadata = field(default_factory=Metadata)


class Stray(Exception):
    """The file holds something else than transcripts; the argument says what."""


class Format(Protocol):
    """A module that reads one format."""

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source, options: Options) -> Iterator[Document] | Iterator[Transcript]: ...
