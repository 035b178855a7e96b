"""A hit as people and programs read it, the same in the terminal and on the web."""

from dataclasses import asdict
from itertools import groupby
from typing import Any

from esir.records import Hit, Match
from esir.speech.matches import focus

SNIPPET_WORDS = 40
_LEAD_IN = 12


def clock(seconds: float) -> str:
    """`1:02:03`, or `2:03` in the first hour."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def snippet(hit: Hit, words: int = SNIPPET_WORDS) -> list[tuple[str, Match | None]]:
    """The text around the best matches, in pieces to be joined by spaces, each with its match if any."""
    tokens = hit.segment.text.split()
    start = max(0, min((focus(hit.matches) or 0) - _LEAD_IN, len(tokens) - words))
    end = min(len(tokens), start + words)
    marked = {place: match for match in hit.matches for place in range(match.first or 0, match.last or 0)}
    runs = groupby(range(start, end), marked.get)
    pieces = [(" ".join(tokens[place] for place in places), match) for match, places in runs]
    return [*[("…", None)] * (start > 0), *pieces, *[("…", None)] * (end < len(tokens))]


def reason(match: Match) -> str:
    """Why this is a match, in a few words."""
    if match.kind == "sound":
        return f"“{match.heard}” sounds like {match.likely}"
    if match.kind == "name":
        return (
            f"name: {match.heard}" if match.first is None else f"heard: {match.heard}; likely: {match.likely}"
        )
    if match.kind == "alternative":
        return f"the recogniser's second guess: {match.heard}"
    return f"{match.kind}: {match.likely if match.kind == 'word' else match.heard}"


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
