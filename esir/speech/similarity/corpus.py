"""Measures counted on a corpus: PMI, the cosine and correlation of contexts, and LSA."""

from array import array
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from esir.speech.similarity.measure import (
    UNKNOWN,
    Matrix,
    Numbers,
    Similarity,
    content_word,
    cosines,
    look_up,
)
from esir.speech.words import stem

CONTEXT = 20
"""Words occur together if they are in the same run of this many content words."""


class Counts:
    """Which stems occur in which contexts of a corpus."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.stems: dict[str, int] = {}
        numbers: dict[str, int] = {}
        found, offsets = array("i"), array("q")
        for text in texts:
            words = list(filter(None, map(content_word, text.split())))
            for word in words:
                if word not in numbers:
                    numbers[word] = self.stems.setdefault(stem(word), len(self.stems))
            offsets.extend(range(len(found), len(found) + len(words), CONTEXT))
            found.extend(map(numbers.__getitem__, words))
        self.incidence = self.contexts(np.array(found), np.array(offsets))

    def contexts(self, numbers: Numbers, starts: Numbers) -> sparse.csr_array:
        """Contexts by stems, 1 where the stem occurs."""
        shape = len(starts), len(self.stems)
        layout = np.ones(len(numbers), np.int32), numbers, np.append(starts, len(numbers)).astype(np.int32)
        incidence = sparse.csr_array(layout, shape, copy=True)
        incidence.sum_duplicates()
        incidence.data[:] = 1
        return incidence

    @cached_property
    def alone(self) -> Numbers:
        """C(w): in how many contexts each stem is."""
        return np.bincount(self.incidence.indices, minlength=len(self.stems))

    @cached_property
    def _pairs(self) -> sparse.csr_array:
        pairs = self.incidence.T.tocsr() @ self.incidence
        pairs.sort_indices()
        return pairs

    def together(self, rows: Numbers, columns: Numbers) -> Numbers:
        """C(w1, w2). Slicing the matrix would read the whole of each row, and common words' are long."""
        offsets, others, counts = self._pairs.indptr, self._pairs.indices, self._pairs.data
        starts, stops, wanted = offsets[rows], offsets[rows + 1] - 1, columns.astype(others.dtype)
        places = np.empty((len(rows), len(columns)), np.int64)
        for row, start, stop in zip(places, starts.tolist(), stops.tolist(), strict=True):
            row[:] = others[start:stop].searchsorted(wanted)
        places += starts[:, None]
        return np.asarray(counts[places] * (others[places] == wanted))


class _Counted(Similarity):
    def __init__(self, counts: Counts) -> None:
        self.counts = counts

    def numbers(self, words: Sequence[str]) -> Numbers:
        return look_up(words, self.counts.stems)


class Pmi(_Counted):
    """max(0, log(C(w1, w2) N / (C(w1) C(w2)))), where N counts the contexts."""

    def __init__(self, counts: Counts) -> None:
        super().__init__(counts)
        self._contexts, self._alone = counts.incidence.shape[0], counts.alone
        self._left_out: sparse.csr_array | None = None

    def without(self, passage: Sequence[str]) -> Self:
        numbers = super().numbers(passage)
        if UNKNOWN in numbers:
            return self
        own = self.counts.contexts(numbers, np.arange(0, len(numbers), CONTEXT))
        measure = copy(self)
        measure._left_out = own.T.tocsr()
        measure._contexts = self._contexts - own.shape[0]
        measure._alone = self._alone - np.diff(measure._left_out.indptr)
        return measure

    def numbers(self, words: Sequence[str]) -> Numbers:
        numbers = super().numbers(words)
        known = np.flatnonzero(numbers != UNKNOWN)
        numbers[known[self._alone[numbers[known]] <= 0]] = UNKNOWN
        return numbers

    def matrix(self, rows: Numbers, columns: Numbers) -> Matrix:
        together = self.counts.together(rows, columns)
        if self._left_out is not None:
            together -= (self._left_out[rows] @ self._left_out[columns].T).toarray()
        chance = np.outer(self._alone[rows], self._alone[columns]) / self._contexts
        return np.asarray(np.log(np.maximum(together / chance, 1)))


class Cosine(_Counted):
    """The cosine of two words' contexts: their PMI with each of the corpus's commonest stems."""

    _FEATURES = 5000

    @cached_property
    def _common(self) -> Numbers:
        return np.argsort(-self.counts.alone, kind="stable")[: self._FEATURES]

    def _vectors(self, numbers: Numbers) -> Matrix:
        return Pmi(self.counts).matrix(numbers, self._common)

    def matrix(self, rows: Numbers, columns: Numbers) -> Matrix:
        return cosines(self._vectors(rows), self._vectors(columns))


class Correlation(Cosine):
    """Pearson's correlation of the same contexts."""

    def _vectors(self, numbers: Numbers) -> Matrix:
        vectors = super()._vectors(numbers)
        return np.asarray(vectors - vectors.mean(axis=1, keepdims=True))


class Lsa(Cosine):
    """Latent semantic analysis: the cosine after a truncated SVD of the idf-weighted contexts."""

    _DIMENSIONS = 200

    @cached_property
    def _space(self) -> Matrix:
        from scipy.sparse.linalg import svds

        incidence = self.counts.incidence
        idf = np.log(incidence.shape[0] / self.counts.alone).astype(np.float32)
        weighted = incidence.astype(np.float32) * idf
        if min(incidence.shape) <= self._DIMENSIONS:
            return np.asarray(weighted.T.toarray())
        start = np.ones(min(incidence.shape), np.float32)
        _, values, axes = svds(weighted.tocsr(), self._DIMENSIONS, v0=start, return_singular_vectors="vh")
        return np.asarray(axes.T * values)

    def _vectors(self, numbers: Numbers) -> Matrix:
        return self._space[numbers]
