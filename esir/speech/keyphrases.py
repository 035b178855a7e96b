"""Phrases of one to three words to browse a transcript by, without the ones that were misheard."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from esir.errors import UsageError
from esir.records import Recording, Segment
from esir.speech.outliers import Detector
from esir.speech.outliers.arrays import Floats
from esir.speech.outliers.batch import Batch, Names, as_recording, batches
from esir.speech.outliers.phrases import choose
from esir.speech.similarity.measure import content_word

AUTO = Detector()
PHRASES = 10


class Annotated(NamedTuple):
    """A recording with, for each of its segments, its words' scores and its keyphrases."""

    recording: Recording
    scores: list[Floats]
    keyphrases: list[list[str]]


def keyphrases(
    segments: Iterable[Segment],
    scores: Sequence[Floats] | None = None,
    names: Names = (),
    n: int = PHRASES,
    detector: Detector | None = AUTO,
) -> list[list[str]]:
    """For each segment of one recording, up to `n` phrases in lower case, the best first.

    `detector` filters the phrases' words; None keeps all. `scores` are `auto`'s, if they are at hand.
    """
    batch = Batch([as_recording(segments, names)])
    return _extract(batch, None if scores is None else batch.flat([scores]), n, detector, whole=False)


def recording_keyphrases(
    segments: Iterable[Segment],
    scores: Sequence[Floats] | None = None,
    names: Names = (),
    n: int = PHRASES,
    detector: Detector | None = AUTO,
) -> list[str]:
    """As `keyphrases`, for the recording as a whole."""
    batch = Batch([as_recording(segments, names)])
    return _extract(batch, None if scores is None else batch.flat([scores]), n, detector, whole=True)[0]


def annotate(
    recordings: Iterable[Recording], detector: Detector = AUTO, n: int = PHRASES
) -> Iterator[Annotated]:
    """`detector`'s scores and the default keyphrases for many recordings, sharing the work of both."""
    for batch in map(Batch, batches(recordings)):
        scores = detector.score_batch(batch)
        phrases = iter(_extract(batch, scores if detector.method == "auto" else None, n, AUTO, whole=False))
        for recording, rows in zip(batch.recordings, batch.by_recording(scores), strict=True):
            yield Annotated(recording, rows, list(islice(phrases, len(rows))))


def _extract(
    batch: Batch, probabilities: Floats | None, n: int, detector: Detector | None, whole: bool
) -> list[list[str]]:
    if n < 1:
        raise UsageError(f"the number of keyphrases must be 1 or more, not {n}")
    groups = batch.segment_recording[batch.token_segment] if whole else batch.token_segment
    phrases = choose(batch, groups, n)
    kept = np.ones(len(phrases.token), bool)
    if detector and detector.method == "auto":
        probabilities = detector.score_batch(batch) if probabilities is None else probabilities
        kept = ~(probabilities[phrases.token] < detector.threshold)
    found: list[list[str]] = [[] for _ in (batch.recordings if whole else batch.segments)]
    tokens, numbers = phrases.token[kept], phrases.phrase[kept]
    words = [content_word(batch.tokens[token]) for token in tokens.tolist()]
    starts = np.flatnonzero((np.diff(tokens, prepend=-2) != 1) | (np.diff(numbers, prepend=-1) != 0))
    spans = pairwise([*starts.tolist(), len(words)])
    for group, (start, stop) in zip(groups[tokens[starts]].tolist(), spans, strict=True):
        found[group].append(" ".join(words[start:stop]))
    return [listed[:n] for listed in found]
