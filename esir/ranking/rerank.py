"""A second look at the best hits by a neural model, which reads each as it was probably spoken."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from rapidfuzz.fuzz import ratio

from esir.records import Match, Mention, Ranked, Segment
from esir.speech.grams import sound_of
from esir.speech.matches import Matcher, places
from esir.speech.names import REWRITE

DEPTH = 20
"""How many hits are read again, at most."""

_LEAST_SHARE = 0.55
"""Of the top score. A hit with less hardly ever moves to the top, and is not read."""
_WINDOWS = (200, 50)
"""In words. A hit is read whole and close up, since errors far from the match mislead the model."""
_FIRST_STAGE = 7
"""What the top score is worth, in the model's logits."""
_LEAST_LIKENESS = 80

Found = tuple[Segment, Sequence[Mention]]


class Reader(Protocol):
    def relevance(self, query: str, passages: Sequence[str]) -> list[float]: ...


def contenders(ranked: Ranked) -> list[str]:
    best = zip(ranked.ids[:DEPTH], ranked.scores, strict=False)
    return [id for id, score in best if score >= _LEAST_SHARE * ranked.scores[0]]


def reranked(
    reader: Reader, query: str, matcher: Matcher, ranked: Ranked, found: Mapping[str, Found]
) -> Ranked:
    """The contenders by their first score and the model's together, and then the rest as they were."""
    ids = contenders(ranked)
    if len(ids) < 2:
        return ranked
    first = np.array(ranked.scores[: len(ids)])
    passages = [passage for id in ids for passage in readings(matcher, *found[id])]
    second = np.reshape(reader.relevance(query, passages), (len(ids), -1)).mean(axis=1)
    # Scores only rise, so the contenders stay above the rest.
    scores = (first + (second - second.min()) * first[0] / _FIRST_STAGE).astype(np.float32)
    best = sorted(zip(scores.tolist(), ids, strict=True), reverse=True)
    return Ranked(
        [*(id for _, id in best), *ranked.ids[len(ids) :]],
        [*(score for score, _ in best), *ranked.scores[len(ids) :]],
    )


def readings(matcher: Matcher, segment: Segment, mentions: Sequence[Mention]) -> list[str]:
    """The text around the matches, with the query's words in place of what surely sounds like them."""
    tokens = segment.text.split()
    matches = matcher.matches(segment, [each for each in mentions if each.confidence >= REWRITE])
    for match in filter(_is_correction, matches):
        for place in places(match):
            tokens[place] = match.likely if place == match.first else ""
    # A ranking on the transcript alone must not learn from people's labels here.
    given = {"keywords": segment.keywords, "summary": [segment.summary]}
    labels = [f"{label}." for field, own in given.items() if matcher.uses(field) for label in own if label]
    windows = (tokens[_window(matches, len(tokens), size)] for size in _WINDOWS)
    return [" ".join(filter(None, [*labels, *window])) for window in windows]


def _is_correction(match: Match) -> bool:
    if match.kind != "sound":
        return match.kind == "name"
    return ratio(sound_of(match.heard.split()), sound_of(match.likely.split())) >= _LEAST_LIKENESS


def _window(matches: Sequence[Match], words: int, size: int) -> slice:
    """So many words, centred on the stretch that has most of the query."""
    placed = [(match.first, match.likely) for match in matches if match.first is not None]
    stretches = ([each for each in placed if 0 <= each[0] - start < 0.8 * size] for start, _ in placed)
    best = max(stretches, key=lambda own: sum(map(len, {likely for _, likely in own})), default=[(0, "")])
    start = max(0, min((min(best)[0] + max(best)[0] - size) // 2, words - size))
    return slice(start, start + size)
