"""A hit as people and programs read it, the same in the terminal and on the web."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby
from typing import Any, NamedTuple

from esir.records import Hit, Match
from esir.speech.matches import focus, places
from esir.speech.words import bare

SNIPPET_WORDS = 40
_LEAD_IN = 12
_MARKS = ' .,;:!?"“”'
_LEADS = {
    "word": "word:",
    "summary": "in the summary:",
    "alternative": "the recogniser's second guess:",
    "nearby": "said just before or after:",
}


def clock(seconds: float) -> str:
    """`1:02:03`, or `2:03` in the first hour."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def excerpt(hit: Hit, words: int = SNIPPET_WORDS) -> range:
    """The positions in `text.split()` of the words around the best matches."""
    length = len(hit.segment.text.split())
    start = max(0, min((focus(hit.matches) or 0) - _LEAD_IN, length - words))
    return range(start, min(length, start + words))


def marks(matches: Iterable[Match]) -> dict[int, Match]:
    """The match of each word that has one, by its position."""
    return {place: match for match in matches for place in places(match)}


def snippet(hit: Hit, words: int = SNIPPET_WORDS) -> list[tuple[str, Match | None]]:
    """The excerpt in pieces to be joined by spaces, each with its match if any."""
    tokens, shown = hit.segment.text.split(), excerpt(hit, words)
    runs = groupby(shown, marks(hit.matches).get)
    pieces = [(" ".join(tokens[place] for place in run), match) for match, run in runs]
    return [*[("…", None)] * (shown.start > 0), *pieces, *[("…", None)] * (shown.stop < len(tokens))]


class Reason(NamedTuple):
    """Why a hit is there, in a few words. `term` stands out where there is type to do it with."""

    kind: str
    """That of the match, or `faint` where the hit has none."""
    lead: str
    term: str = ""

    def __str__(self) -> str:
        return f"{self.lead} {self.term}".strip()


def reason(match: Match) -> str:
    return str(_reason(match))


def _reason(match: Match) -> Reason:
    heard = match.heard.strip(_MARKS)
    match match.kind:
        case "sound":
            return Reason("sound", f"“{heard}” sounds like", match.likely)
        case "name" if match.first is None:
            return Reason("name", "listed name:", match.heard)
        case "name" if bare(heard) == bare(match.likely):
            return Reason("name", "another form of the name:", match.likely)
        case "name":
            return Reason("name", f"heard: {heard}; likely:", match.likely)
        case "keyword":
            return Reason("keyword", "keyword:", match.heard)
        case kind:
            return Reason(kind, _LEADS[kind], match.likely)


def reasons(hit: Hit) -> list[Reason]:
    """At least one, like ones together, and none that only repeats what the transcript itself shows."""
    spoken = {word for match in hit.matches if places(match) for word in match.likely.lower().split()}
    telling = (m for m in hit.matches if places(m) or not spoken.issuperset(m.likely.lower().split()))
    terms: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for kind, lead, term in map(_reason, telling):
        terms[kind, lead].setdefault(term.lower(), term)
    found = [Reason(kind, lead, ", ".join(listed.values())) for (kind, lead), listed in terms.items()]
    return found or [Reason("faint", "a faint match: none of the query's words is here")]


def to_json(hit: Hit) -> dict[str, Any]:
    """`start` and `end` are the segment's; `at` is when the matched words are spoken."""
    segment = hit.segment
    return {
        "id": segment.id,
        "score": hit.score,
        "text": segment.text,
        "recording": segment.recording,
        "start": segment.start,
        "end": segment.end,
        "at": hit.at,
        "speaker": speaker(hit),
        "matches": [asdict(match) for match in hit.matches],
    }


def speaker(hit: Hit) -> str | None:
    """Who says the matched words."""
    place, words = focus(hit.matches), hit.segment.words
    return (words[place].speaker if words and place is not None else None) or hit.segment.speaker
