"""The values that cross packages. Times are in seconds from the start of the recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

Name = tuple[str, ...]
"""One person, place or organisation: the preferred form, then its variants."""

PLACEHOLDER = "…"
"""Stands in a transcript for a word that was stripped."""


class Word(NamedTuple):
    """One whitespace-separated token of a transcript, with what the recogniser said of it."""

    text: str
    start: float | None = None
    end: float | None = None
    confidence: float | None = None
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Segment:
    """The unit of retrieval: a passage of a recording, or a document."""

    id: str
    text: str
    recording: str | None = None
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    keywords: tuple[str, ...] = ()
    auto_keywords: tuple[str, ...] = ()
    summary: str | None = None
    names: tuple[str, ...] = ()
    words: tuple[Word, ...] = ()
    """Empty, or parallel to `text.split()`."""
    alternatives: tuple[str, ...] = ()
    """Words that a lattice or N-best list has only off its best path."""
    entities: tuple[int, ...] = ()
    """In a reference transcript, the positions of names in `text.split()`."""


@dataclass(frozen=True, slots=True)
class Metadata:
    """What an archive knows of one recording."""

    names: tuple[Name, ...] = ()
    fields: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Any other columns, such as a year or a series, under lower-case keys."""

    def __or__(self, other: Self) -> Self:
        return replace(
            self, names=tuple(dict.fromkeys(self.names + other.names)), fields=self.fields | other.fields
        )


@dataclass(frozen=True, slots=True)
class MetadataSheet:
    """A metadata file."""

    recordings: dict[str, Metadata] = field(default_factory=dict)
    variants: tuple[Name, ...] = ()
    """Names whose variants hold in every recording."""


@dataclass(frozen=True, slots=True)
class Recording:
    """The unit that is added, replaced and removed. A document with no recording is one by itself."""

    id: str
    segments: tuple[Segment, ...]
    metadata: Metadata = field(default_factory=Metadata)
    """What the transcript file itself says, as OHMS and CL-SR files do."""
    source: str | None = None
    """The absolute path of the file that it was read from."""
    media: str | None = None
    """The absolute path of the audio or video file beside it."""
    digest: str | None = None
    """Set when esir took the id from the file's name: a hash of the file and the options that cut it."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A stretch of a segment that sounds like a name in its recording's metadata."""

    first: int
    last: int
    """The stretch is `text.split()[first:last]`."""
    heard: str
    likely: str
    """What was probably said: a variant of the name, or a part of one, such as the surname."""
    name: Name
    confidence: float


@dataclass(frozen=True, slots=True)
class Topic:
    """An information need, in TREC's three lengths."""

    id: str
    title: str = ""
    description: str = ""
    narrative: str = ""


@dataclass(frozen=True, slots=True)
class Match:
    """One reason why a segment was found."""

    kind: Literal["word", "sound", "name", "keyword", "summary", "alternative", "nearby"]
    heard: str
    """The words as the segment has them."""
    likely: str
    """The query's words, or the name, that they stand for."""
    first: int | None = None
    last: int | None = None
    """The words are `text.split()[first:last]`; None where the match is not in the transcript."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A segment found by a search."""

    segment: Segment
    score: float
    matches: tuple[Match, ...] = ()
    at: float | None = None
    """When the best-matching words are spoken; the segment's start if words have no times."""


class Ranked(NamedTuple):
    """One topic's documents and their scores: by falling score, then by falling id, as trec_eval has it."""

    ids: Sequence[str]
    scores: Sequence[float]


Run = dict[str, Ranked]
"""Topic id to its ranking."""

Qrels = dict[str, dict[str, int]]
"""Topic id to document id to relevance."""
