"""How well a filter tells good content words from recognition errors, by the measures in Inkpen's slides."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from esir.errors import UsageError
from esir.evaluation.error_rates import share, text_of
from esir.records import Segment
from esir.speech.words import bare, is_content, spoken, stem

GOOD, WRONG, NOT_CONTENT = 1, 0, -1


@dataclass(frozen=True, slots=True)
class Filtering:
    """Content words by what they are and what the filter did: the slides' TP, FP, FN and TN."""

    good_kept: int
    wrong_kept: int
    good_lost: int
    wrong_removed: int
    threshold: float = -math.inf

    @property
    def cwer(self) -> float:
        """FP / (TP + FP)"""
        return share(self.wrong_kept, self.good_kept + self.wrong_kept)

    @property
    def lost(self) -> float:
        """FN / (TP + FN)"""
        return share(self.good_lost, self.good_kept + self.good_lost)

    @property
    def precision(self) -> float:
        return 1 - self.cwer

    @property
    def recall(self) -> float:
        return 1 - self.lost

    @property
    def f(self) -> float:
        """2PR / (P + R)"""
        return share(2 * self.good_kept, 2 * self.good_kept + self.wrong_kept + self.good_lost)


def label_words(
    references: Iterable[Segment | str], hypotheses: Iterable[Segment | str]
) -> list[NDArray[np.int8]]:
    """GOOD, WRONG or NOT_CONTENT for each token of each hypothesis.

    A content word is wrong if its stem is absent from the reference, with numbers spelled out.
    """

    @cache
    def stems(token: str) -> tuple[str, ...]:
        """Of the word as written, then of its parts as spoken: `twenty-five` is in a reference with `25`."""
        if token.isascii() and token.isalpha():
            return (stem(token.lower()),)
        return tuple(map(stem, (bare(token), *spoken(token))))

    @cache
    def content_stems(token: str) -> tuple[str, ...]:
        return stems(token) if is_content(bare(token)) else ()

    labels = []
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        said = set(chain.from_iterable(map(stems, text_of(reference).split())))
        row = [
            (heard[0] in said or (len(heard) > 1 and said.issuperset(heard[1:]))) if heard else NOT_CONTENT
            for heard in map(content_stems, text_of(hypothesis).split())
        ]
        labels.append(np.array(row, np.int8))
    return labels


class ContentWords:
    """Content words with a detector's scores. A word is removed if its score is below the threshold."""

    def __init__(self, good: ArrayLike, scores: ArrayLike) -> None:
        """Takes parallel arrays. A word whose score is NaN is always kept."""
        good, scores = np.asarray(good, bool), np.asarray(scores, float)
        # NaN sorts last, beyond every threshold.
        self._good, self._wrong = np.sort(scores[good]), np.sort(scores[~good])

    @classmethod
    def of(
        cls,
        references: Iterable[Segment | str],
        hypotheses: Iterable[Segment | str],
        scores: Sequence[ArrayLike] | None = None,
    ) -> Self:
        """`scores` has an array for each hypothesis, parallel to its `text.split()`."""
        rows = label_words(references, hypotheses)
        labels = np.concatenate([np.empty(0, np.int8), *rows])
        values = np.full(len(labels), np.nan)
        if scores is not None:
            arrays = [np.asarray(row, float) for row in scores]
            if list(map(len, arrays)) != list(map(len, rows)):
                raise UsageError("there must be one score for each word of each hypothesis")
            values = np.concatenate([np.empty(0), *arrays])
        content = labels != NOT_CONTENT
        return cls(labels[content] == GOOD, values[content])

    def at(self, threshold: float) -> Filtering:
        lost, removed = int(self._good.searchsorted(threshold)), int(self._wrong.searchsorted(threshold))
        return Filtering(len(self._good) - lost, len(self._wrong) - removed, lost, removed, float(threshold))

    @property
    def unfiltered(self) -> Filtering:
        return self.at(-math.inf)

    def curve(self, points: int = 50) -> list[Filtering]:
        """From removing nothing to removing nearly all, in steps of equally many words."""
        scores = np.concatenate([self._good, self._wrong])
        scores = np.sort(scores[np.isfinite(scores)])
        steps = np.arange(min(points, len(scores))) * len(scores) // max(min(points, len(scores)), 1)
        return [self.at(threshold) for threshold in np.unique(scores[steps])]

    def halved(self) -> Filtering | None:
        """The mildest filtering that halves cWER, if any threshold does."""
        scores = np.concatenate([self._good, self._wrong])
        thresholds = np.append(np.unique(scores[~np.isnan(scores)]), np.inf)
        wrong = len(self._wrong) - self._wrong.searchsorted(thresholds)
        kept = wrong + len(self._good) - self._good.searchsorted(thresholds)
        enough = np.flatnonzero((kept > 0) & (2 * wrong * len(scores) <= len(self._wrong) * kept))
        return self.at(thresholds[enough[0]]) if len(enough) else None

    @property
    def lost_at_half(self) -> float:
        """The share of good words that halving cWER costs; NaN if no threshold halves it."""
        halved = self.halved()
        return halved.lost if halved else math.nan
