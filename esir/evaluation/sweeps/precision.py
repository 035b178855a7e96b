"""Average precision straight from scores. It needs the ranks of the relevant documents, and no others."""

import numpy as np
from numpy.typing import NDArray

from esir.ranking.local import top
from esir.ranking.model import Floats

ALIGNMENT = 8
"""The number of documents must be a multiple of this, so that truth values can be counted as words."""

_MOST_COUNTED = 40
"""With more relevant documents than this, one sort is faster than a count for each."""


def precision_sums(scores: NDArray[np.float32], relevant: NDArray[np.intp], depth: int) -> Floats:
    """For each row of scores, the sum of the precisions at the relevant columns that it retrieves.

    As in a run, a score of 0 is not retrieved, and of equal scores the later column ranks first.
    """
    if len(relevant) > _MOST_COUNTED:
        return _by_sorting(scores, relevant, depth)
    ranks = np.empty((len(scores), len(relevant)))
    ahead = np.empty(scores.shape, bool)
    for place, column in enumerate(relevant.tolist()):
        own = scores[:, column, None]
        np.greater(scores[:, :column], own, out=ahead[:, :column])
        np.greater_equal(scores[:, column:], own, out=ahead[:, column:])
        ranks[:, place] = np.bitwise_count(ahead.view(np.uint64)).sum(axis=1, dtype=np.uint32)
    ranks[(ranks > depth) | (scores[:, relevant] <= 0)] = np.inf
    ranks.sort()
    sums: Floats = (np.arange(1, len(relevant) + 1) / ranks).sum(axis=1)
    return sums


def _by_sorting(scores: NDArray[np.float32], relevant: NDArray[np.intp], depth: int) -> Floats:
    best = top(scores, np.arange(scores.shape[1]), depth)
    hits = np.isin(best["row"], relevant, kind="table") & (best["score"] > 0)
    sums: Floats = (hits.cumsum(axis=1) * hits / np.arange(1, hits.shape[1] + 1)).sum(axis=1)
    return sums
