"""Segments with their outliers marked, replaced or removed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, tee
from typing import Any

import numpy as np

from esir.formats.files import StrPath
from esir.formats.metadata import to_json as metadata_to_json
from esir.formats.segments import to_json
from esir.records import PLACEHOLDER, Recording, Segment
from esir.speech.arrays import Flags, Floats
from esir.speech.outliers.detector import Detector, Paths
from esir.speech.outliers.transcripts import open_transcripts


@dataclass(frozen=True, slots=True, eq=False)
class Marked:
    """A segment, and a score for each item of its `text.split()`: NaN where there is none."""

    segment: Segment
    scores: Floats
    threshold: float
    recording: Recording

    @property
    def flags(self) -> Flags:
        return self.scores < self.threshold

    @property
    def outliers(self) -> list[str]:
        return list(compress(self.segment.text.split(), self.flags))

    def stripped(self, remove: bool = False) -> Segment:
        """The segment with `…` for each outlier, or without them. Word times stay with their words."""
        segment, flags = self.segment, self.flags
        if not flags.any():
            return segment
        tokens, words = segment.text.split(), list(segment.words)
        for place in np.flatnonzero(flags).tolist():
            tokens[place] = PLACEHOLDER
            if words:
                words[place] = words[place]._replace(text=PLACEHOLDER)
        kept = ~(flags & remove)
        entities = np.cumsum(kept)[[place for place in segment.entities if kept[place]]] - 1
        return replace(
            segment,
            text=" ".join(compress(tokens, kept.tolist())),
            words=tuple(compress(words, kept)),
            entities=tuple(entities.tolist()),
        )

    def to_json(self, *, scores: bool = False, remove: bool = False) -> dict[str, Any]:
        """A record that esir reads back: stripped, or whole with its `scores`."""
        record = to_json(self.segment if scores else self.stripped(remove))
        if scores:
            record["scores"] = [score if score == score else None for score in self.scores.tolist()]
        if self.segment is self.recording.segments[0]:
            carried = {
                "recording_metadata": metadata_to_json(self.recording.metadata),
                "media": self.recording.media,
            }
            record |= {key: value for key, value in carried.items() if value}
        return record


def mark(recordings: Iterable[Recording], detector: Detector) -> Iterator[Marked]:
    """Each segment of some recordings, judged by a detector that is already fitted, if it needs that."""
    recordings, ahead = tee(recordings)
    for recording, rows in zip(recordings, detector.score_recordings(ahead), strict=True):
        for segment, scores in zip(recording.segments, rows, strict=True):
            yield Marked(segment, scores, detector.threshold, recording)


def find_outliers(
    paths: Paths,
    method: str = "auto",
    k: float | None = None,
    *,
    background: Paths | None = None,
    metadata: StrPath | None = None,
    asr_field: str | None = None,
) -> Iterator[Marked]:
    """Each segment of some transcript files or folders, with its outliers.

    >>> for marked in find_outliers("interviews/", metadata="people.csv"):
    ...     print(marked.stripped().text, marked.outliers)
    """
    detector = Detector.parse(method, k, background)
    with open_transcripts(paths, metadata, asr_field) as transcripts:
        yield from mark(transcripts, detector.fit(transcripts))
