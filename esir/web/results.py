"""Hits as the search page and the CSV file show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from esir.engine.catalogue import Catalogue
from esir.evaluation.tables import Table
from esir.records import Hit, Match
from esir.searching.presentation import clock, reason, snippet, speaker
from esir.web import markup, media
from esir.web.parameters import Asked, url

_COLUMNS = ("rank", "recording", "time", "speaker", "text", "why", "id", "score", "start", "end", "at", "link")
_LONGEST_LABEL = 40


@dataclass(frozen=True, slots=True)
class Excerpt:
    """One hit."""

    at: float | None
    speaker: str | None
    words: Markup
    reasons: list[Match]
    link: str


@dataclass(frozen=True, slots=True)
class Result:
    """The hits of one recording that stand together on the page."""

    recording: str
    labels: list[str]
    """The recording's first few short metadata values."""
    source: media.Source | None
    excerpts: list[Excerpt]

    @classmethod
    def of(cls, hits: Sequence[Hit], asked: Asked, catalogue: Catalogue) -> Self:
        id = recording_of(hits[0])
        excerpts = [Excerpt(hit.at, speaker(hit), _words(hit), _reasons(hit), link(hit, asked)) for hit in hits]
        if id not in catalogue.entries:  # it was removed since the search
            return cls(id, [], None, excerpts)
        values = (", ".join(values) for values in catalogue.metadata(id).fields.values())
        labels = [value for value in values if len(value) <= _LONGEST_LABEL][:3]
        return cls(id, labels, media.source(asked.collection, id, catalogue.entries[id].media), excerpts)


def recording_of(hit: Hit) -> str:
    return hit.segment.recording or hit.segment.id


def link(hit: Hit, asked: Asked) -> str:
    """The recording's page, open at the hit."""
    at = None if hit.at is None else f"{hit.at:.2f}"
    place = {"id": recording_of(hit), "segment": hit.segment.id, "t": at}
    return url("/recording", collection=asked.collection, **place, q=asked.q, phrase=asked.phrase) + "#here"


def table(hits: Sequence[Hit], asked: Asked, site: str) -> Table:
    rows = [
        (
            *(rank, recording_of(hit), None if hit.at is None else _full_clock(hit.at), speaker(hit)),
            *(hit.segment.text, "; ".join(map(reason, _reasons(hit))), hit.segment.id, hit.score),
            *(hit.segment.start, hit.segment.end, hit.at, site.removesuffix("/") + link(hit, asked)),
        )
        for rank, hit in enumerate(hits, 1)
    ]
    return Table("", _COLUMNS, rows)


def _full_clock(seconds: float) -> str:
    """A spreadsheet would read 2:03 as two hours and three minutes."""
    return clock(seconds) if seconds >= 3600 else f"0:{clock(seconds):0>5}"


def _reasons(hit: Hit) -> list[Match]:
    """Each reason once, and no keyword that only repeats a matched word."""
    distinct = {reason(match).lower(): match for match in hit.matches}.values()
    spoken = {word for match in distinct if match.first is not None for word in match.likely.lower().split()}
    return [m for m in distinct if m.kind != "keyword" or not spoken.issuperset(m.heard.lower().split())]


def _words(hit: Hit) -> Markup:
    """The snippet, with each word's time."""
    text, pieces = " ".join(hit.segment.text.split()), snippet(hit)
    before, after = pieces[:1] == [("…", None)], len(pieces) > 1 and pieces[-1] == ("…", None)
    shown = [(word, match) for piece, match in pieces[before : len(pieces) - after] for word in piece.split()]
    # Words may repeat, so a match, which knows its place, says where to look for the snippet.
    placed = ((match.first or 0) - at for at, (_, match) in enumerate(shown) if match)
    skipped = len(" ".join(text.split()[: max(0, next(placed, 0))]))
    found = text.find(" ".join(word for word, _ in shown), skipped)
    starts = markup.starts(hit.segment)[text.count(" ", 0, max(0, found)) :]
    words = ((markup.word(word, start), match) for (word, match), start in zip(shown, starts, strict=False))
    return markup.marked([*[("…", None)] * before, *words, *[("…", None)] * after])
