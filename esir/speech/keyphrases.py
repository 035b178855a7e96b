"""Phrases of one to three words to browse a transcript by, without the ones that were misheard."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, repeat
from os import PathLike
from typing import Literal, NamedTuple

import numpy as np

from esir.errors import UsageError
from esir.records import Recording, Segment
from esir.speech.arrays import Floats
from esir.speech.outliers.batch import Batch, Names, as_recording, batches
from esir.speech.outliers.detector import Detector, Paths
from esir.speech.outliers.keywords import outlying
from esir.speech.outliers.phrases import choose
from esir.speech.similarity.measure import content_word

AUTO = Detector()
PHRASES = 10


class Keyphrases(NamedTuple):
    """Those of one segment or recording, the best first."""

    id: str
    keyphrases: list[str]
    recording: str | None = None
    start: float | None = None
    end: float | None = None


class Annotated(NamedTuple):
    """A recording with, for each of its segments, its words' scores and its keyphrases."""

    recording: Recording
    scores: list[Floats] | None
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


def annotate(recordings: Iterable[Recording], detector: Detector | None = AUTO) -> Iterator[Annotated]:
    """`detector`'s scores and the default keyphrases of many recordings. Far faster if they are short."""
    for batch in map(Batch, batches(recordings)):
        scores = detector.score_batch(batch) if detector else None
        probabilities = scores if detector and detector.method == "auto" else None
        phrases = iter(_extract(batch, probabilities, PHRASES, AUTO, whole=False))
        rows = repeat(None) if scores is None else batch.by_recording(scores)
        for recording, own in zip(batch.recordings, rows, strict=False):
            yield Annotated(recording, own, list(islice(phrases, len(recording.segments))))


def find_keyphrases(
    paths: Paths,
    method: str = "auto",
    k: float | None = None,
    *,
    n: int = PHRASES,
    by: Literal["segment", "recording"] = "segment",
    background: Paths | None = None,
    metadata: str | PathLike[str] | None = None,
    asr_field: str | None = None,
) -> Iterator[Keyphrases]:
    """The keyphrases of each segment, or recording, in some transcript files or folders.

    `method` filters their words: `auto`, a variant such as `all-pmi-3max`, or `none`.
    """
    from esir.speech.outliers.transcripts import open_transcripts

    unfiltered = method.strip().lower() == "none"
    if unfiltered and (k is not None or background):
        raise UsageError("the method none filters nothing, so it takes no K and no background corpus")
    detector = None if unfiltered else Detector.parse(method, k, background)
    with open_transcripts(paths, metadata, asr_field) as transcripts:
        detector = detector and detector.fit(transcripts)
        for batch in map(Batch, batches(transcripts)):
            found = _extract(batch, None, n, detector, whole=by == "recording")
            if by == "recording":
                yield from map(Keyphrases, (recording.id for recording in batch.recordings), found)
            else:
                for segment, phrases in zip(batch.segments, found, strict=True):
                    yield Keyphrases(segment.id, phrases, segment.recording, segment.start, segment.end)


def _extract(
    batch: Batch, probabilities: Floats | None, n: int, detector: Detector | None, whole: bool
) -> list[list[str]]:
    if n < 1:
        raise UsageError(f"the number of keyphrases must be 1 or more, not {n}")
    groups = batch.segment_recording[batch.token_segment] if whole else batch.token_segment
    phrases = choose(batch, groups, n)
    if detector:
        lists = groups[phrases.token]
        phrases = phrases.without(outlying(batch, phrases.token, lists, detector, probabilities, whole))
    found: list[list[str]] = [[] for _ in (batch.recordings if whole else batch.segments)]
    words = [content_word(batch.tokens[token]) for token in phrases.token.tolist()]
    starts = np.flatnonzero(np.diff(phrases.phrase, prepend=-1))
    spans = pairwise([*starts.tolist(), len(words)])
    for group, (start, stop) in zip(groups[phrases.token[starts]].tolist(), spans, strict=True):
        found[group].append(" ".join(words[start:stop]))
    return [listed[:n] for listed in found]
