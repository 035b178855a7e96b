"""Writes the names that were surely said over the words that were heard."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from esir.records import Mention, Name, Segment, Word
from esir.speech.names.channel import HISSES
from esir.speech.names.judging import REWRITE, Verdict, listen
from esir.speech.names.mentions import precedence
from esir.speech.names.tokens import describe, key

THRESHOLD = 0.1
"""The least confidence of a change, unless the user asks for more."""

_WORTH = 4.0
"""How many ordinary words a name is worth."""

_SPOKEN = 0.25
"""A listed name may never be said: it is not written at all unless it reaches this somewhere."""

_GARBLED = 3
"""A transcript earns no doubtful changes until it has surely garbled this many names."""

_OPENING = re.compile(r"[\W_]*")
_CLOSING = re.compile(r"(?P<possessive>['’]s)?(?P<marks>[\W_]*)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Change:
    """One correction."""

    heard: str
    likely: str
    confidence: float
    position: int
    """Where `likely` begins in the corrected `text.split()`."""
    time: float | None
    """When it is spoken; the segment's start if its words have no times."""


class Repaired(NamedTuple):
    segment: Segment
    changes: tuple[Change, ...]


def _corrections(mentions: Sequence[Mention]) -> list[Mention]:
    """The best mention in each place, if it is not there already. A whole name may take over its part."""
    held: dict[int, Mention] = {}
    for mention in sorted(mentions, key=precedence):
        place = range(mention.first, mention.last)
        if all(_completes(mention, held[at]) for at in place if at in held):
            held.update(dict.fromkeys(place, mention))
    return [mention for at, mention in sorted(held.items()) if at == mention.first and _differs(mention)]


def _differs(mention: Mention) -> bool:
    return list(map(key, mention.heard.split())) != list(map(key, mention.likely.split()))


def _completes(whole: Mention, part: Mention) -> bool:
    around = whole.first <= part.first and part.last <= whole.last
    return around and set(part.likely.split()) < set(whole.likely.split())


def _written(mention: Mention) -> str:
    """The name, inside the punctuation of the words that it replaces."""
    opening, closing = _OPENING.match(mention.heard), _CLOSING.search(mention.heard)
    assert opening and closing
    heard, name = describe(mention.heard.split()[-1]), describe(mention.likely.split()[-1])
    possessive, marks = closing["possessive"] or "", closing["marks"]
    if heard.possessive == 1 and name.sound[-1:] in HISSES:
        possessive = ""  # "andrea's" is Andreas
    if marks.startswith(".") and (not heard.stop or mention.likely.endswith(".")):
        marks = marks[1:]
    return opening[0] + mention.likely + possessive + marks


def _timed(heard: Sequence[Word], texts: Sequence[str], confidence: float) -> list[Word]:
    """New words in the time of the old: one for one if they can be, otherwise shared out by length."""
    if len(heard) == len(texts):
        return [
            old._replace(text=text, confidence=confidence) for old, text in zip(heard, texts, strict=True)
        ]
    start, end = heard[0].start, heard[-1].end
    if start is None or end is None:
        return [Word(text, start, end, confidence, heard[0].speaker) for text in texts]
    shares = [len("".join(texts[:count])) / len("".join(texts)) for count in range(1, len(texts))]
    times = [start, *(round(start + share * (end - start), 3) for share in shares), end]
    return [
        Word(text, times[at], times[at + 1], confidence, heard[0].speaker) for at, text in enumerate(texts)
    ]


def rewrite(segment: Segment, mentions: Sequence[Mention], threshold: float = REWRITE) -> Repaired:
    """A segment with its sure mentions written in. The rest of its text, spacing included, is untouched."""
    corrections = _corrections([mention for mention in mentions if mention.confidence >= threshold])
    if not corrections:
        return Repaired(segment, ())
    places = [token.span() for token in re.finditer(r"\S+", segment.text)]
    text, words, origins, changes = segment.text, list(segment.words), list(range(len(places))), []
    shift = 0
    for mention in corrections:
        written, first, last = _written(mention), mention.first, mention.last
        grown, there = len(text) - len(segment.text), slice(first + shift, last + shift)
        text = text[: places[first][0] + grown] + written + text[places[last - 1][1] + grown :]
        time = segment.words[first].start if words else None
        if words:
            words[there] = _timed(segment.words[first:last], written.split(), mention.confidence)
        origins[there] = [min(first + step, last - 1) for step in range(len(written.split()))]
        time = segment.start if time is None else time
        changes.append(Change(mention.heard, written, mention.confidence, there.start, time))
        shift = len(origins) - len(places)
    entities = tuple(at for at, origin in enumerate(origins) if origin in segment.entities)
    return Repaired(replace(segment, text=text, words=tuple(words), entities=entities), tuple(changes))


def apply(
    segments: Sequence[Segment], verdicts: Sequence[Sequence[Verdict]], threshold: float
) -> list[Repaired]:
    """Writes in the sure mentions, and those doubtful ones that have more to gain than to spoil."""
    mentions = [mention for some in verdicts for mention, _ in some]
    spoken = {mention.name for mention in mentions if mention.confidence >= _SPOKEN}
    if len({m.likely for m in mentions if m.confidence >= REWRITE and _differs(m)}) < _GARBLED:
        threshold = max(threshold, REWRITE)
    repaired = []
    for segment, some in zip(segments, verdicts, strict=True):
        worthwhile = [
            mention
            for mention, as_heard in some
            if mention.name in spoken and mention.confidence * _WORTH > as_heard
        ]
        repaired.append(rewrite(segment, worthwhile, threshold))
    return repaired


def repair(
    segments: Sequence[Segment],
    names: Sequence[Name],
    variants: Sequence[Name] = (),
    threshold: float = THRESHOLD,
) -> list[Repaired]:
    """The segments of one recording, with its misrecognised names corrected.

    No change has a confidence below `threshold`. `variants` are as in `find_mentions`.
    """
    return apply(segments, listen(segments, names, variants), threshold)


def repair_text(text: str, names: Iterable[str | Sequence[str]], threshold: float = THRESHOLD) -> Repaired:
    """A whole transcript with its names corrected. Each name is a string, or a list of its variants."""
    listed = [names] if isinstance(names, str) else names
    groups = [(name,) if isinstance(name, str) else tuple(name) for name in listed]
    return repair([Segment("", text)], groups, threshold=threshold)[0]
