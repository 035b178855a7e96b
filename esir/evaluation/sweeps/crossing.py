"""Many rankings of one topic at once.

A ranking has a document side and a query side, and its scores are their matrix product. The 3,600
SMART schemes have 52 document sides, and a topic that repeats no word has 4 query sides that differ
by more than a factor. Field weights are part of the query side.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from esir.evaluation.sweeps.precision import ALIGNMENT, precision_sums
from esir.ranking.local import LocalScorer, Matrix, Postings
from esir.ranking.model import Floats, Model
from esir.ranking.query import Part
from esir.ranking.settings import Field, Ranking
from esir.ranking.smart import Scheme, simplest

RAW = Scheme("nnn", "nnn")
"""Gives a query's terms their counts as weights."""

_SCORES_AT_ONCE = 1 << 17

_DocumentSide = tuple[Model, ...]
_QuerySide = tuple[Field, ...]
_Places = NDArray[np.intp]


def plainest(ranking: Ranking) -> Ranking:
    """One that orders documents the same way, and stands for the others that do."""
    if len(ranking.fields) != 1 or not isinstance(model := (field := ranking.fields[0]).model, Scheme):
        return ranking
    # Normalising a query only multiplies all its scores by one number.
    scheme = Scheme(simplest(model.document), simplest(model.query[:2] + "c")[:2] + "n")
    return Ranking((Field(field.name, scheme, field.boost),), ranking.feedback)


@cache
def _sides(model: Model) -> tuple[Model, Model]:
    if isinstance(model, Scheme):
        return Scheme(simplest(model.document), "nnn"), Scheme("nnn", simplest(model.query))
    return model, model


class _Terms:
    """A topic's terms in one field, and their postings among the documents that the topic can find."""

    def __init__(self, part: Part, matrix: Matrix, postings: Postings, columns: _Places, width: int) -> None:
        self._part, self._matrix, self._postings = part, matrix, postings
        starts = np.concatenate([[0], postings.df.cumsum()])
        self._impacts = csc_array((postings.counts.tf, columns[postings.rows], starts), (width, len(part)))

    def vectors(self, models: Iterable[Model]) -> Floats:
        """Each model's query weights."""
        return np.array([model.query_weights(self._part.weights, self._part.statistics) for model in models])

    def scores(self, model: Model, vectors: Floats) -> Floats:
        """A row of scores for each query vector, under one document side."""
        statistics = self._part.statistics
        if isinstance(model, Scheme):
            vectors = vectors * model.query_weights(
                np.ones(len(self._part)), statistics
            )  # the document's idf
        self._impacts.data = self._matrix.impacts(model, self._postings, statistics)
        scores: Floats = (self._impacts @ vectors.T).T
        return scores


@dataclass(frozen=True, slots=True)
class _Block:
    """Document sides that are each crossed with the same query sides."""

    documents: list[_DocumentSide]
    places: _Places
    """Where the result of each document side and query side goes."""
    models: list[list[Model]]
    """For each field, the distinct models of the query sides."""
    chosen: _Places
    boosts: Floats
    """For each field and query side: which of those models, and its boost."""

    @classmethod
    def of(cls, queries: Sequence[_QuerySide], places: Mapping[_DocumentSide, list[int]]) -> "_Block":
        by_field = list(zip(*queries, strict=True))
        models = [list(dict.fromkeys(field.model for field in fields)) for fields in by_field]
        chosen = [
            [known.index(f.model) for f in fields] for known, fields in zip(models, by_field, strict=True)
        ]
        boosts = np.array([[field.boost for field in fields] for fields in by_field])
        return cls(list(places), np.array(list(places.values())), models, np.array(chosen), boosts)

    def mixtures(self, fields: Mapping[int, _Terms]) -> tuple[dict[int, Floats], Floats]:
        """Each field's distinct query vectors, and how much of each is in each query side."""
        bases, shares = {}, []
        for at, terms in fields.items():
            vectors = terms.vectors(self.models[at])
            firsts, alike, factors = _directions(vectors)
            bases[at] = vectors[firsts]
            mixed = np.eye(len(firsts))[alike] * factors[:, None]
            shares.append(mixed[self.chosen[at]] * self.boosts[at, :, None])
        return bases, np.hstack(shares)


class Crossing:
    """Rankings with no feedback, all over the same list of fields."""

    def __init__(self, local: LocalScorer, rankings: Sequence[Ranking]) -> None:
        self._matrices = [local.matrix(field.name) for field in rankings[0].fields]
        self._size, self._documents = len(rankings), len(local.ids)
        sides: defaultdict[_DocumentSide, dict[int, _QuerySide]] = defaultdict(dict)
        for place, ranking in enumerate(rankings):
            query = tuple(Field(f.name, _sides(f.model)[1], f.boost) for f in ranking.fields)
            sides[tuple(_sides(f.model)[0] for f in ranking.fields)][place] = query
        blocks: defaultdict[tuple[_QuerySide, ...], dict[_DocumentSide, list[int]]] = defaultdict(dict)
        for document, queries in sides.items():
            blocks[tuple(queries.values())][document] = list(queries)
        self._blocks = [_Block.of(queries, places) for queries, places in blocks.items()]

    def precision_sums(self, parts: Sequence[Part | None], relevant: _Places, depth: int) -> Floats:
        """For each ranking, given the topic's `RAW` part in each field and its relevant rows."""
        postings = {at: self._matrices[at].postings(part.terms) for at, part in enumerate(parts) if part}
        found = np.zeros(self._documents, bool)
        for own in postings.values():
            found[own.rows] = True
        sums = np.zeros(self._size)
        if not found[relevant].any():
            return sums
        columns = found.cumsum() - 1
        width = (int(columns[-1]) // ALIGNMENT + 1) * ALIGNMENT
        wanted = columns[relevant[found[relevant]]]
        fields = {
            at: _Terms(part, self._matrices[at], postings[at], columns, width)
            for at, part in enumerate(parts)
            if part
        }
        for block in self._blocks:
            bases, mixtures = block.mixtures(fields)
            firsts, alike, _ = _directions(mixtures)
            batches = _scores(block.documents, fields, bases, mixtures[firsts], width)
            distinct = np.concatenate([precision_sums(scores, wanted, depth) for scores in batches])
            sums[block.places] = distinct.reshape(len(block.documents), -1)[:, alike]
        return sums


def _scores(
    documents: Sequence[_DocumentSide],
    fields: Mapping[int, _Terms],
    bases: Mapping[int, Floats],
    mixtures: Floats,
    width: int,
) -> Iterator[NDArray[np.float32]]:
    """A row for each document side and mixture in turn, in batches that stay in the processor's cache."""
    most = max(1, _SCORES_AT_ONCE // width)
    batch, filled = np.empty((2 * most, width), np.float32), 0
    for side in documents:
        pure = [terms.scores(side[at], bases[at]) for at, terms in fields.items()]
        stacked = np.concatenate(pure) if len(pure) > 1 else pure[0]
        for start in range(0, len(mixtures), most):
            some = mixtures[start : start + most]
            batch[filled : filled + len(some)] = some @ stacked
            if (filled := filled + len(some)) >= most:
                yield batch[:filled]
                filled = 0
    yield batch[:filled]


def _directions(vectors: Floats) -> tuple[list[int], _Places, Floats]:
    """The first of each set of rows that are multiples of one another; each row's set; and the multiple."""
    peaks = vectors.max(axis=1)
    peaks[peaks == 0] = 1
    sets: dict[bytes, int] = {}
    leaders = [
        sets.setdefault(row.tobytes(), place)
        for place, row in enumerate((vectors / peaks[:, None]).round(13))
    ]
    firsts = list(sets.values())
    return firsts, np.searchsorted(firsts, leaders), peaks / peaks[leaders]
