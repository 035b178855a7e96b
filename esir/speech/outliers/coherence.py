"""The method of Inkpen's slides: a word is an outlier if it coheres less than its neighbours do.

1. N(w) is the set of content words near w, with w.
2. S is a similarity measure.
3. SC(wi) aggregates S(wi, wj) over the other words of N(w).
4. The score is SC(w) over the mean of SC in N(w).
"""

from collections.abc import Callable, Sequence

import numpy as np

from esir.speech.arrays import Flags, Floats, Integers, numbered
from esir.speech.similarity.measure import UNKNOWN, Similarity
from esir.speech.words import stem

Aggregate = Callable[[Floats, Integers], Floats]
"""From similarities along the last axis, zero for words that are no neighbours, and how many are."""

WINDOW = 20
_BLOCK = 256


def _average(similarities: Floats, neighbours: Integers) -> Floats:
    return np.asarray(similarities.sum(axis=-1) / neighbours)


def _closest(similarities: Floats, neighbours: Integers) -> Floats:
    return np.asarray(similarities.max(axis=-1))


def _three_closest(similarities: Floats, neighbours: Integers) -> Floats:
    return _average(np.sort(similarities, axis=-1)[..., -3:], np.minimum(neighbours, 3))


def _all(numbers: Integers, stems: Integers, similarity: Similarity, aggregate: Aggregate) -> Floats:
    """N(w) is the whole segment. Its distinct words are compared a block of rows at a time."""
    _, firsts, inverse = np.unique(stems, return_index=True, return_inverse=True)
    distinct = numbers[firsts]
    coherence = np.zeros(len(distinct))
    for start in range(0, len(distinct), _BLOCK):
        block = similarity.matrix(distinct[start : start + _BLOCK], distinct)
        np.fill_diagonal(block[:, start:], 0)
        coherence[start : start + _BLOCK] = aggregate(block, np.array(max(len(distinct) - 1, 1)))
    return _ratio(coherence, coherence.mean())[inverse]


def _window(numbers: Integers, stems: Integers, similarity: Similarity, aggregate: Aggregate) -> Floats:
    """N(w) is the ten content words on either side."""
    half = WINDOW // 2
    # Nearest first, so that w is in column 0 and stands for its own repeats.
    steps = np.array(sorted(range(-half, half + 1), key=abs))
    earlier = np.tri(len(steps), k=-1, dtype=bool)
    scores = np.empty(len(numbers))
    for start in range(0, len(numbers), _BLOCK):
        centres = np.arange(start, min(start + _BLOCK, len(numbers)))
        windows = np.clip(centres[:, None] + steps, 0, len(numbers) - 1)
        words = stems[windows]
        members: Flags = ~((words[:, :, None] == words[:, None, :]) & earlier).any(axis=-1)
        distinct, local = np.unique(numbers[windows], return_inverse=True)
        # One more row and column, of zeros, for the repeats.
        matrix = np.pad(similarity.matrix(distinct, distinct), (0, 1)).astype(np.float32)
        np.fill_diagonal(matrix, 0)
        local = np.where(members, local.reshape(windows.shape), len(distinct))
        sizes = members.sum(axis=-1, keepdims=True)
        coherence = aggregate(matrix[local[:, :, None], local[:, None, :]], np.maximum(sizes - 1, 1))
        scores[centres] = _ratio(coherence[:, 0], coherence.sum(axis=-1) / sizes[:, 0])
    return scores


def _ratio(coherence: Floats, mean: Floats) -> Floats:
    """Where nothing coheres, nothing stands out. Rounding keeps equals from falling below their mean."""
    return np.round(np.divide(coherence, mean, out=np.ones(len(coherence)), where=mean > 0), 4)


NEIGHBOURHOODS = {"all": _all, "window": _window}
AGGREGATES: dict[str, Aggregate] = {"avg": _average, "max": _closest, "3max": _three_closest}


def relative_coherence(
    words: Sequence[str], similarity: Similarity, neighbourhood: str = "all", aggregate: str = "avg"
) -> Floats:
    """SC(w) / SCavg for content words in their order. Unknown words get NaN and are no one's neighbours."""
    distinct, places = numbered(words)
    numbers, stems = similarity.numbers(distinct)[places], numbered(list(map(stem, distinct)))[1][places]
    known = numbers != UNKNOWN
    scores = np.full(len(words), np.nan)
    if known.any():
        score = NEIGHBOURHOODS[neighbourhood]
        scores[known] = score(numbers[known], stems[known], similarity, AGGREGATES[aggregate])
    return scores
