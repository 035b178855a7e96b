"""What a format's reader is given, and what it yields: documents, or transcripts still to be cut."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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
    cue: int = 0
    """Where it belongs if it has no time."""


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
    media: object = None
    """The audio or video file, as the transcript names it."""


class Stray(Exception):
    """The file is no transcript. `warn`: its owner may well think that it is one."""

    def __init__(self, kind: str, *, warn: bool = False) -> None:
        super().__init__(kind)
        self.warn = warn
