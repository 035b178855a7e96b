"""A second look at the best hits by a neural model, which reads each as it was probably spoken."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from esir.records import Mention, Ranked, Segment
from esir.speech.matches import Matcher, focus

DEPTH = 30
"""How many hits are read again, at most."""

_LEAST_SHARE = 0.5
"""Of the top score. A hit with less hardly ever moves to the top, and is not read."""
_WINDOW_WORDS = 200
_FIRST_STAGE = 7
"""What the top score is worth, in the model's logits."""

Found = tuple[Segment, Sequence[Mention]]


class Reader(Protocol):
    def relevance(self, query: str, passages: Sequence[str]) -> list[float]: ...


def contenders(ranked: Ranked) -> list[str]:
    least = _LEAST_SHARE * ranked.scores[0] if len(ranked.ids) > 1 else np.inf
    return [id for id, score in zip(ranked.ids[:DEPTH], ranked.scores, strict=False) if score >= least]


def reranked(
    reader: Reader, query: str, matcher: Matcher, ranked: Ranked, found: Mapping[str, Found]
) -> Ranked:
    """The contenders by their first score and the model's together, and then the rest as they were."""
    ids = contenders(ranked)
    if len(ids) < 2:
        return ranked
    first = np.array(ranked.scores[: len(ids)])
    second = np.array(reader.relevance(query, [as_spoken(matcher, *found[id]) for id in ids]))
    # Scores only rise, so the contenders stay above the rest.
    scores = (first + (second - second.min()) * first[0] / _FIRST_STAGE).astype(np.float32)
    best = sorted(zip(scores.tolist(), ids, strict=True), reverse=True)
    return Ranked(
        [*(id for _, id in best), *ranked.ids[len(ids) :]],
        [*(score for score, _ in best), *ranked.scores[len(ids) :]],
    )


def as_spoken(matcher: Matcher, segment: Segment, mentions: Sequence[Mention]) -> str:
    """The text around the best matches, with the query's words in place of what sounds like them."""
    tokens, matches = segment.text.split(), matcher.matches(segment, mentions)
    for match in matches:
        if match.kind in ("sound", "name") and match.first is not None and match.last:
            tokens[match.first : match.last] = [match.likely, *[""] * (match.last - match.first - 1)]
    start = max(0, min((focus(matches) or 0) - _WINDOW_WORDS // 3, len(tokens) - _WINDOW_WORDS))
    labels = [f"{label}." for label in (*segment.keywords, segment.summary) if label]
    return " ".join(filter(None, [*labels, *tokens[start : start + _WINDOW_WORDS]]))
