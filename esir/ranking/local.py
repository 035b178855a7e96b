"""Scoring in this process, from term counts taken from the index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from esir.ranking.counts import Counts, Integers, keys
from esir.ranking.model import Floats, Model, Posting, Statistics
from esir.ranking.query import Query
from esir.ranking.smart import IDF, TF, scales
from esir.records import Ranked

POSTINGS_AT_ONCE = 1 << 20

# Engines score in single precision. Positive floats order as their bits do, so sorting these as
# 64-bit integers also applies the tie rule.
_SCORED = np.dtype([("row", "<i4"), ("score", "<f4")])

_Term = tuple[str, float, float, float]
"""A term, its weight in a query, its df and its collection frequency."""
_Source = tuple[str, Model, np.float64, np.float64]
"""A field, its model, and its numbers of documents and tokens."""


@dataclass(frozen=True, slots=True)
class Postings:
    """Those of some terms, one term after another."""

    df: Integers
    rows: NDArray[np.intp]
    counts: Posting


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

    def postings(self, terms: Sequence[str]) -> Postings:
        """The field must hold these terms."""
        found = self.keys.searchsorted(keys(terms))
        starts, ends = self.starts[found], self.starts[found + 1]
        spans = [slice(0), *map(slice, starts.tolist(), ends.tolist())]
        rows = np.concatenate([self.rows[span] for span in spans], dtype=np.intp)
        tf = np.concatenate([self.tf[span] for span in spans], dtype=float)
        return Postings(ends - starts, rows, Posting(tf, self.lengths.take(rows), self.peaks.take(rows)))

    def impacts(self, model: Model, postings: Postings, terms: Statistics) -> Floats:
        """What each posting adds to its document's score, for a query weight of 1."""
        df, cf = terms.df.repeat(postings.df), terms.cf.repeat(postings.df)
        weights: Floats = model.term_weight(
            postings.counts, Statistics(terms.documents, terms.tokens, df, cf)
        )
        return weights * self.scales(model.norm).take(postings.rows) if model.norm else weights

    def scales(self, norm: str) -> Floats:
        """One over each document's norm under a SMART triple."""
        if norm not in self._scales:
            size, everyone = len(self.lengths), np.arange(len(self.lengths))
            result = np.zeros(size)
            cuts = self.starts.searchsorted(np.arange(0, self.starts[-1], POSTINGS_AT_ONCE))
            for first, last in pairwise([*cuts, len(self.keys)]):
                span, df = (
                    slice(self.starts[first], self.starts[last]),
                    np.diff(self.starts[first : last + 1]),
                )
                rows = self.rows[span].astype(np.intp)
                idf = IDF[norm[1]](np.float64(size), df.astype(float)).repeat(df)
                weights = TF[norm[0]](self.tf[span].astype(float), self.peaks.take(rows)) * idf
                # The norm of a vector is the norm of its pieces' norms, which bounds the memory.
                pieces = np.concatenate([result, scales(norm, weights, rows, size)])
                norms = np.divide(1, pieces, out=pieces, where=pieces > 0)
                result = scales(norm, norms, np.tile(everyone, 2), size)
            self._scales[norm] = result
        return self._scales[norm]


def top(scores: NDArray[np.floating], rows: NDArray[np.intp], depth: int) -> NDArray[np.void]:
    """The best `row` and `score` along the last axis, best first. Any zero scores come last."""
    scored = np.empty(scores.shape, _SCORED)
    scored["row"], scored["score"] = rows, scores
    packed = scored.view("<i8")
    if len(rows) > depth:
        packed.partition(-depth)
        packed = packed[..., -depth:].copy()
    packed.sort()
    return packed.view(_SCORED)[..., ::-1]


class _Column(Sequence[Any]):
    """Reads as a list, which is made when first read: making it costs more than the ranking did."""

    def __init__(self, values: NDArray[Any], names: NDArray[np.object_] | None = None) -> None:
        self._values, self._names = values, names

    @cached_property
    def _list(self) -> list[Any]:
        listed: list[Any] = (self._values if self._names is None else self._names.take(self._values)).tolist()
        return listed

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, which: Any) -> Any:
        return self._list[which]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._list)

    def __eq__(self, other: object) -> bool:
        return self._list == other

    def __repr__(self) -> str:
        return repr(self._list)


class LocalScorer:
    """Gives the engine's rankings without the engine. Rows are in the order of their ids."""

    def __init__(self, ids: Sequence[str], load: Callable[[str], Matrix]) -> None:
        self.ids = np.array(ids, object)
        self.matrix = cache(load)

    def rank(self, queries: Sequence[Query], depth: int) -> list[Ranked]:
        return [self.best(scores, depth) for scores in self.each_scores(queries)]

    def best(self, scores: Floats, depth: int) -> Ranked:
        (rows,) = (scores > 0).nonzero()
        found = top(scores.take(rows), rows, depth)
        return Ranked(_Column(found["row"], self.ids), _Column(found["score"]))

    def each_scores(self, queries: Iterable[Query]) -> Iterator[Floats]:
        """Every document's score, by row, for each query. A term that several share is weighed once."""
        places: defaultdict[_Source, dict[_Term, int]] = defaultdict(dict)
        waiting: list[list[int]] = []
        distinct, postings = 0, 0.0
        for query in queries:
            waiting.append(own := [])
            for part in query:
                counts = part.statistics
                known = places[part.field, part.model, counts.documents, counts.tokens]
                columns = part.weights.tolist(), counts.df.tolist(), counts.cf.tolist()
                for term in zip(part.terms, *columns, strict=True):
                    own.append(place := known.setdefault(term, distinct))
                    if place == distinct:
                        distinct, postings = distinct + 1, postings + term[2]
            if postings > POSTINGS_AT_ONCE:
                yield from self._summed(places, waiting)
                places, waiting, distinct, postings = defaultdict(dict), [], 0, 0
        yield from self._summed(places, waiting)

    def _summed(self, places: dict[_Source, dict[_Term, int]], queries: list[list[int]]) -> Iterator[Floats]:
        rows, shares = {}, {}
        for (name, model, documents, tokens), known in places.items():
            weights, df, cf = np.array([term[1:] for term in known]).reshape(-1, 3).T
            matrix = self.matrix(name)
            postings = matrix.postings([term[0] for term in known])
            impacts = matrix.impacts(model, postings, Statistics(documents, tokens, df, cf))
            impacts = impacts * weights.repeat(postings.df)
            spans = pairwise([0, *postings.df.cumsum().tolist()])
            for place, (start, end) in zip(known.values(), spans, strict=True):
                rows[place], shares[place] = postings.rows[start:end], impacts[start:end]
        for own in queries:
            if not own:
                yield np.zeros(len(self.ids))
                continue
            where, values = (np.concatenate([column[place] for place in own]) for column in (rows, shares))
            yield np.bincount(where, values, len(self.ids)).astype(float, copy=False)
