"""Scoring in this process, from term counts taken from the index."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from esir.ranking.counts import Counts, Integers, keys
from esir.ranking.model import Floats, Posting
from esir.ranking.query import Part, Query
from esir.records import Ranked


@dataclass(frozen=True)
class Matrix:
    """One field's postings by term: those of `keys[t]` are `starts[t]:starts[t + 1]` of `rows` and `tf`."""

    keys: Integers
    starts: Integers
    rows: NDArray[np.int32]
    tf: NDArray[np.int32]
    lengths: Floats
    peaks: Floats
    _scales: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def build(cls, table: Integers, batches: Iterable[Counts], rows: Integers) -> Self:
        """From the field's table of terms and its batches, whose documents become these rows in turn."""
        starts = np.concatenate([[0], np.cumsum(table[1])])
        postings = np.empty((2, starts[-1]), np.int32)
        measures = np.zeros((2, len(rows)))
        filled, done = starts[:-1].copy(), 0
        for counts in batches:
            own = rows[done : done + counts.size]
            distinct, df, _ = counts.table()
            terms = table[0].searchsorted(distinct)
            places = np.repeat(filled[terms] - (np.cumsum(df) - df), df) + np.arange(len(counts.tf))
            postings[:, places] = own[counts.rows], counts.tf
            measures[:, own] = np.bincount(counts.rows, counts.tf, counts.size), counts.peaks
            filled[terms] += df
            done += counts.size
        return cls(table[0], starts, postings[0], postings[1], measures[0], measures[1])

    @property
    def arrays(self) -> list[NDArray[Any]]:
        """The arguments that make this matrix again."""
        return [self.keys, self.starts, self.rows, self.tf, self.lengths, self.peaks]

    def postings(self, terms: Sequence[str]) -> tuple[Integers, NDArray[np.int32], Posting]:
        """For every posting of some terms that the field holds: which of them it is, its row, its counts."""
        found = self.keys.searchsorted(keys(terms))
        df = self.starts[found + 1] - self.starts[found]
        places = np.repeat(self.starts[found] - (np.cumsum(df) - df), df) + np.arange(df.sum())
        rows = self.rows[places]
        posting = Posting(self.tf[places].astype(float), self.lengths[rows], self.peaks[rows])
        return np.repeat(np.arange(len(terms)), df), rows, posting

    def scales(self, norm: str) -> Floats:
        """One over each document's norm under a SMART triple."""
        if norm not in self._scales:
            df, size = np.diff(self.starts), len(self.lengths)
            whole = Counts(size, self.keys[:0], self.rows.astype(np.int64), self.tf.astype(np.int64))
            self._scales[norm] = whole.scales(norm, np.float64(size), np.repeat(df.astype(float), df))
        return self._scales[norm]

    def scores(self, part: Part) -> Floats:
        which, rows, posting = self.postings(part.terms)
        weights = part.weights[which] * part.model.term_weight(posting, part.statistics[which])
        scores: Floats = np.bincount(rows, weights, len(self.lengths)).astype(float, copy=False)
        return scores * self.scales(part.model.norm) if part.model.norm else scores


class LocalScorer:
    """Gives the engine's rankings without the engine. Rows are in the order of their ids."""

    def __init__(self, ids: Sequence[str], load: Callable[[str], Matrix]) -> None:
        self.ids = np.array(ids, object)
        self.matrix = cache(load)

    def scores(self, query: Query) -> Floats:
        return sum((self.matrix(part.field).scores(part) for part in query), np.zeros(len(self.ids)))

    def rank(self, queries: Sequence[Query], depth: int) -> list[Ranked]:
        return [self.best(self.scores(query), depth) for query in queries]

    def best(self, scores: Floats, depth: int) -> Ranked:
        # Engines score in single precision. Positive floats order as their bits do, so one sort of
        # (score, row) applies the tie rule too.
        rows = np.flatnonzero(scores > 0)
        packed = scores[rows].astype(np.float32).view(np.int32).astype(np.int64) << 32 | rows
        if len(packed) > depth:
            packed = np.partition(packed, -depth)[-depth:]
        packed = np.sort(packed)[::-1]
        return Ranked(
            self.ids[packed & 0xFFFFFFFF].tolist(), (packed >> 32).astype(np.int32).view(np.float32).tolist()
        )
