"""The gist of a recording: its keyphrases, as a whole and part by part."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from esir.collection import Transcript
from esir.engine.catalogue import Settings
from esir.records import Segment
from esir.speech.keyphrases import keyphrases, recording_keyphrases
from esir.speech.words import stem

_MOST_CHAPTERS = 40
_CHAPTER_PHRASES = 4
_RECORDING_PHRASES = 10


@dataclass(frozen=True, slots=True)
class Chapter:
    """The passages from `first` up to `last`."""

    first: int
    last: int
    phrases: list[str]


@dataclass(frozen=True, slots=True)
class Gist:
    phrases: list[str]
    chapters: list[Chapter]


def gist(transcript: Transcript, settings: Settings) -> Gist:
    """Keywords that came with the segments go first; keyphrases of the words fill what room is left."""
    passages, names = transcript.passages, transcript.metadata.names
    segments = [passage.segment for passage in passages]
    spans = _spans([len(segment.text.split()) for segment in segments])
    joined = [Segment(str(a), " ".join(segment.text for segment in segments[a:b])) for a, b in spans]
    known = [passage.scores for passage in passages if passage.scores is not None]
    scores = None
    if settings.outliers == "auto" and len(known) == len(passages):
        scores = [np.concatenate(known[a:b]).astype(np.float32) for a, b in spans]
    # More are asked for than shown, because the misheard ones are dropped from those asked for.
    found = keyphrases(joined, scores, names, 3 * _CHAPTER_PHRASES)
    spellings = {part.lower(): part for name in names for part in (name[0], *name[0].split()[-1:])}

    def best(keywords: Sequence[str], phrases: Sequence[str], n: int) -> list[str]:
        taken = _stems(" ".join(keywords[:n]))
        new = (spellings.get(phrase, phrase) for phrase in phrases if _stems(phrase) - taken)
        return list(dict.fromkeys([*keywords, *new]))[:n]

    chapters = [
        Chapter(a, b, best(_keywords(segments[a:b]), phrases, _CHAPTER_PHRASES))
        for (a, b), phrases in zip(spans, found, strict=True)
    ]
    overall = recording_keyphrases(joined, scores, names, 2 * _RECORDING_PHRASES)
    return Gist(best(_keywords(segments)[: _RECORDING_PHRASES // 2], overall, _RECORDING_PHRASES), chapters)


def warm_up() -> None:
    """Loads the language model, so that the first visitor does not wait for it."""
    keyphrases([Segment("", "the harbour froze in the winter of 1947")])


def _spans(sizes: Sequence[int]) -> list[tuple[int, int]]:
    """Runs of passages with about as many words each. A longer recording has more, and longer, ones."""
    ends = list(accumulate(sizes))
    count = min(_MOST_CHAPTERS, max(1, round(math.sqrt(ends[-1]) / 2.5)))
    if len(sizes) <= count:
        return list(pairwise(range(len(sizes) + 1)))
    cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] / count) + 1
    return list(pairwise(sorted({0, *cuts.tolist(), len(sizes)})))


def _stems(text: str) -> set[str]:
    return set(map(stem, text.lower().split()))


def _keywords(segments: Sequence[Segment]) -> list[str]:
    counts = Counter(word for segment in segments for word in segment.keywords or segment.auto_keywords)
    return [word for word, _ in counts.most_common()]
