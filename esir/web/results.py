"""Hits as the search page and the CSV file show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from esir.engine.catalogue import Catalogue
from esir.evaluation.tables import Table
from esir.records import Hit, Metadata
from esir.searching.presentation import Reason, clock, excerpt, marks, reasons, speaker
from esir.web import markup, media
from esir.web.parameters import Asked

_COLUMNS = (
    "rank",
    "recording",
    "time",
    "speaker",
    "text",
    "why",
    "id",
    "score",
    "start",
    "end",
    "at",
    "link",
)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """One hit."""

    at: float | None
    speaker: str | None
    words: Markup
    reasons: list[Reason]
    link: str


@dataclass(frozen=True, slots=True)
class Result:
    """The hits of one recording that stand together on the page."""

    recording: str
    metadata: Metadata
    seconds: float
    source: media.Source | None
    excerpts: list[Excerpt]

    @classmethod
    def of(cls, hits: Sequence[Hit], asked: Asked, catalogue: Catalogue) -> Self:
        id = recording_of(hits[0])
        excerpts = [
            Excerpt(hit.at, speaker(hit), _words(hit), reasons(hit), link(hit, asked)) for hit in hits
        ]
        if (entry := catalogue.entries.get(id)) is None:  # it was removed since the search
            return cls(id, Metadata(), 0, None, excerpts)
        source = media.source(asked.collection, id, entry.media)
        return cls(id, catalogue.metadata(id), entry.seconds, source, excerpts)

    @property
    def is_by_sound(self) -> bool:
        return all(why.kind in ("sound", "faint") for hit in self.excerpts for why in hit.reasons)


def recording_of(hit: Hit) -> str:
    return hit.segment.recording or hit.segment.id


def link(hit: Hit, asked: Asked) -> str:
    """The recording's page, open at the hit."""
    at = None if hit.at is None else f"{hit.at:.2f}"
    return asked.url("/recording", id=recording_of(hit), segment=hit.segment.id, t=at) + "#here"


def table(hits: Sequence[Hit], asked: Asked, site: str) -> Table:
    rows = [
        (
            *(rank, recording_of(hit), None if hit.at is None else _full_clock(hit.at), speaker(hit)),
            *(hit.segment.text, "; ".join(map(str, reasons(hit))), hit.segment.id, hit.score),
            *(hit.segment.start, hit.segment.end, hit.at, site.removesuffix("/") + link(hit, asked)),
        )
        for rank, hit in enumerate(hits, 1)
    ]
    return Table("", _COLUMNS, rows)


def _full_clock(seconds: float) -> str:
    """A spreadsheet would read 2:03 as two hours and three minutes."""
    return clock(seconds) if seconds >= 3600 else f"0:{clock(seconds):0>5}"


def _words(hit: Hit) -> Markup:
    """The snippet, with each word's time."""
    tokens, starts = hit.segment.text.split(), markup.starts(hit.segment)
    shown, matches = excerpt(hit), marks(hit.matches)
    words = ((markup.word(tokens[place], starts[place]), matches.get(place)) for place in shown)
    gap = [("…", None)]
    return markup.marked([*gap * (shown.start > 0), *words, *gap * (shown.stop < len(tokens))])
