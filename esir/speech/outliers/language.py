"""Which stretches of a transcript are not English, and so cannot be judged."""

import re

import numpy as np

from esir.speech.arrays import Flags, extent, running_totals
from esir.speech.outliers.batch import STOP, Batch
from esir.speech.outliers.ngrams import ngrams

_DIGIT = re.compile(r"\d")
_SPAN = 12
_FOREIGN_BELOW = -11.0
"""Mean log probability of a word. Speech has about -7, technical prose -9, other languages -14."""

_BENEFIT_OF_DOUBT = 8.0
"""So that one rare word, said by itself, is not taken for another language."""


def foreign(batch: Batch) -> Flags:
    """Whether each spoken word's segment, or the words around it, are too rare for English."""
    excess = ngrams().unigram[batch.ngram_id] - _FOREIGN_BELOW
    # Numerals are read as English, whatever the language around them.
    written = np.array([not _DIGIT.search(token) for token in batch.spellings], bool)[
        batch.spelling[batch.token]
    ]
    totals = running_totals(excess * (written & (batch.ngram_id != ngrams().ids[STOP])))
    places = np.arange(len(batch))
    start, stop = batch.recording_extent
    around = totals[np.minimum(places + _SPAN + 1, stop)] - totals[np.maximum(places - _SPAN, start)]
    first, last = extent(batch.segment)
    return (around < 0) | (totals[last] - totals[first] < -_BENEFIT_OF_DOUBT)
