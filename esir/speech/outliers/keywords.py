"""The slides' filter over keyphrases: a keyword goes if it scores under K percent of the others' mean."""

from itertools import pairwise

import numpy as np

from esir.speech.arrays import Flags, Floats, Integers
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.detector import Detector
from esir.speech.outliers.meaning import topic_fit, vector_rows
from esir.speech.similarity.measure import content_word

_COHERENCE = 1.5
"""What a keyword's log odds gain for each unit by which its cosine with the others is above their mean."""

_GOOD_ENOUGH = 0.75
"""The mean counts as no more than this, so that a well-heard recording keeps its keyphrases."""


def outlying(
    batch: Batch,
    tokens: Integers,
    lists: Integers,
    detector: Detector,
    probabilities: Floats | None,
    whole: bool,
) -> Flags:
    """Which keywords at `tokens` are outliers. `lists` numbers their segments or `whole` recordings."""
    if detector.method == "auto":
        probabilities = detector.score_batch(batch) if probabilities is None else probabilities
        scores = _weighted_coherence(batch, tokens, lists, probabilities[tokens])
    else:
        scores = _coherence(batch, tokens, lists, detector, whole)
    return (scores < detector.k / 100) & ~np.isin(tokens, batch.token[batch.named])


def _weighted_coherence(batch: Batch, tokens: Integers, lists: Integers, right: Floats) -> Floats:
    """Coherence alone tells little among so few words, so it only shifts the odds of being right."""
    places = np.searchsorted(batch.token, tokens)
    fit = topic_fit(vector_rows(batch, places), batch.stem[places], lists)
    right = np.nan_to_num(right.astype(float), nan=1)
    raised = right * np.exp(_COHERENCE * (fit - _means(fit, lists)))
    scores = raised / (raised + 1 - right)
    usual = np.clip(_means(scores, batch.recording[places]), 1e-9, _GOOD_ENOUGH)
    return np.asarray(scores / usual).round(4)


def _coherence(batch: Batch, tokens: Integers, lists: Integers, detector: Detector, whole: bool) -> Floats:
    scores = np.empty(len(tokens))
    numbers, starts = np.unique(lists, return_index=True)
    for number, (start, stop) in zip(numbers, pairwise([*starts, len(tokens)]), strict=True):
        words = [content_word(batch.tokens[token]) for token in tokens[start:stop]]
        passage = (
            None if whole else list(filter(None, map(content_word, batch.segments[number].text.split())))
        )
        scores[start:stop] = detector.coherence(words, passage)
    return scores


def _means(values: Floats, groups: Integers) -> Floats:
    return np.asarray(np.bincount(groups, values)[groups] / np.bincount(groups)[groups])
