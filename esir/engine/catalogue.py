"""What the ledger says of a revision: a summary that every search reads, and the list of recordings."""

from dataclasses import dataclass, field
from typing import Any, Self

import orjson

from esir.ranking.fields import FIELDS
from esir.records import Metadata, Name


@dataclass(frozen=True, slots=True)
class Settings:
    """How a collection is indexed. Recordings that are added later get the same."""

    fields: tuple[str, ...] = tuple(FIELDS)
    shards: int = 1
    outliers: str = "auto"
    k: float | None = None
    background: str | None = None
    # These apply to files as they are read, so a change of them rebuilds nothing.
    passage_words: int | None = field(default=None, compare=False)
    overlap: int | None = field(default=None, compare=False)
    asr_field: str | None = field(default=None, compare=False)

    @property
    def reading(self) -> dict[str, Any]:
        options = {"passage_words": self.passage_words, "overlap": self.overlap, "asr_field": self.asr_field}
        return {name: value for name, value in options.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Summary:
    settings: Settings
    segments: int
    recordings: int
    seconds: float
    serials: int
    """How many serial numbers have been given to segments, past and present."""
    tokens: dict[str, int]
    variants: tuple[Name, ...]

    @classmethod
    def load(cls, content: bytes) -> Self:
        values = orjson.loads(content)
        settings = Settings(**values["settings"] | {"fields": tuple(values["settings"]["fields"])})
        return cls(**values | {"settings": settings, "variants": tuple(map(tuple, values["variants"]))})


@dataclass(frozen=True, slots=True)
class Entry:
    """A recording in a collection. Its segments have the serial numbers from `first` on, in order."""

    first: int
    segments: int
    seconds: float
    fingerprint: str
    metadata: Metadata
    source: str | None
    media: str | None
    digest: str | None

    @property
    def serials(self) -> range:
        return range(self.first, self.first + self.segments)


@dataclass(slots=True)
class Catalogue:
    entries: dict[str, Entry] = field(default_factory=dict)
    rows: dict[str, Metadata] = field(default_factory=dict)
    """The rows of metadata files, also those whose recording has not come yet."""

    @classmethod
    def load(cls, content: bytes) -> Self:
        values = orjson.loads(content)
        entries = {
            id: Entry(**entry | {"metadata": _metadata(entry["metadata"])})
            for id, entry in values["entries"].items()
        }
        return cls(entries, {id: _metadata(row) for id, row in values["rows"].items()})

    def metadata(self, recording: str) -> Metadata:
        """What the transcript's file and the metadata files say, together."""
        own = self.entries[recording].metadata
        return own | self.rows[recording] if recording in self.rows else own


def _metadata(values: dict[str, Any]) -> Metadata:
    fields = {name: tuple(listed) for name, listed in values["fields"].items()}
    return Metadata(tuple(map(tuple, values["names"])), fields)
