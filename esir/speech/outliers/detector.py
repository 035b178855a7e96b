"""A method of scoring words, and the threshold below which they are outliers."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from os import PathLike, fspath
from typing import Self

import numpy as np

from esir.errors import UsageError
from esir.records import Recording, Segment
from esir.speech.arrays import Floats
from esir.speech.outliers import auto
from esir.speech.outliers.batch import Batch, Names, as_recording, batches
from esir.speech.outliers.coherence import AGGREGATES, NEIGHBOURHOODS, relative_coherence
from esir.speech.outliers.language import foreign
from esir.speech.similarity import COUNTED, MEASURES, Similarity, similarity
from esir.speech.similarity.measure import content_word

log = logging.getLogger(__name__)

DEFAULT_K = 100.0

_SMALL_CORPUS = 20_000
"""Content words. In fewer, most pairs of words never meet."""

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


@dataclass(frozen=True, slots=True)
class Detector:
    """`auto`, or a variant of the slides' method such as `window-pmi-3max`. Made by `parse`."""

    method: str = "auto"
    k: float = DEFAULT_K
    background: tuple[str, ...] = ()
    _counted: Similarity | None = field(default=None, compare=False, repr=False)

    @classmethod
    def parse(cls, method: str = "auto", k: float | None = None, background: Paths | None = None) -> Self:
        """`k` is in percent. `background` names files or folders of text to count PMI on, read here."""
        method = method.strip().lower()
        parts = method.split("-")
        choices = list(NEIGHBOURHOODS), list(MEASURES), list(AGGREGATES)
        is_variant = len(parts) == 3 and all(
            part in names for part, names in zip(parts, choices, strict=True)
        )
        if method != "auto" and not is_variant:
            variants = "-".join(f"{{{'|'.join(names)}}}" for names in choices)
            raise UsageError(f"unknown outlier method {method!r}; use auto or {variants}")
        if k is not None and not 0 <= k < math.inf:
            raise UsageError(f"K is a percentage of 0 or more, not {k:g}")
        paths = [background] if isinstance(background, str | PathLike) else list(background or ())
        detector = cls(method, DEFAULT_K if k is None else float(k), tuple(fspath(path) for path in paths))
        if not paths:
            return detector
        if not detector.needs_collection:
            raise UsageError(f"{method} uses no background corpus; a method such as window-pmi-3max does")
        from esir.formats.corpus import read_recordings

        return detector.fit(read_recordings(list(detector.background)))

    def __str__(self) -> str:
        return self.method

    @property
    def threshold(self) -> float:
        """An outlier scores less. For `auto`, its odds of being right are under K percent."""
        return self.k / (100 + self.k) if self.method == "auto" else self.k / 100

    @property
    def needs_collection(self) -> bool:
        """Whether scores depend on the other recordings, which `fit` must first count."""
        return self._measure in COUNTED and not (self.background and self._counted)

    def fit(self, recordings: Iterable[Recording]) -> Self:
        """This detector with the collection counted, if it needs that."""
        if not self.needs_collection:
            return self
        from esir.speech.similarity.corpus import CONTEXT, Counts

        counts = Counts(segment.text for recording in recordings for segment in recording.segments)
        if counts.incidence.shape[0] * CONTEXT < _SMALL_CORPUS:
            log.warning(
                "%s has too little text to count on; name a large background corpus, or use auto", self
            )
        return replace(self, _counted=similarity(self._measure, counts))

    def scores(self, segments: Iterable[Segment], names: Names = ()) -> list[Floats]:
        """For each segment of one recording, a score for each item of `text.split()`.

        Lower is likelier an error; NaN is unscored. `auto` gives the probability that the word is right.
        """
        return next(self.score_recordings([as_recording(segments, names)]))

    def score_recordings(self, recordings: Iterable[Recording]) -> Iterator[list[Floats]]:
        """`scores` for each recording, with its metadata's names. Far faster if they are short."""
        for batch in map(Batch, batches(recordings)):
            yield from batch.by_recording(self.score_batch(batch))

    def score_batch(self, batch: Batch) -> Floats:
        if self.method == "auto":
            return auto.probabilities(batch)
        words = [content_word(token) for token in batch.tokens]
        scores = np.full(len(words), np.nan)
        for start, stop in pairwise(batch.token_offsets):
            places = [place for place in range(start, stop) if words[place]]
            passage = [words[place] for place in places]
            scores[places] = self.coherence(passage, passage)
        scores[batch.token[batch.named | foreign(batch)]] = np.nan
        return scores

    def coherence(self, words: Sequence[str], passage: Sequence[str] | None) -> Floats:
        """A variant's scores for some content words, without what was counted from `passage`."""
        neighbourhood, name, aggregate = self.method.split("-")
        if name in COUNTED and not self._counted:
            raise UsageError(f"{self} counts on the collection; call fit first, or name a background corpus")
        measure = self._counted or similarity(name)
        if passage is not None and not self.background:
            measure = measure.without(passage)
        return relative_coherence(words, measure, neighbourhood, aggregate)

    @property
    def _measure(self) -> str:
        return "" if self.method == "auto" else self.method.split("-")[1]
