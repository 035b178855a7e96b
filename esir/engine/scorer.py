"""Ranking in the engine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from esir.engine import batches, dsl
from esir.engine.batches import Json
from esir.engine.client import dumps
from esir.engine.revision import Revision
from esir.ranking.query import Query
from esir.records import Ranked

CLAUSES = 1000
"""Engines take at least 1,024 clauses in a query; the rest are left for filters."""

_WINDOW = 10_000
_SEARCHES_A_REQUEST = 16

_ROUNDING = 5e-7
"""How far apart the engine's single-precision steps can leave two scores that are equal."""

_QUICK_POSTINGS = 300_000
_ROUGH_TERMS = 24
_SHORTLIST = 20
"""How many times the hits that are asked for."""


class EngineScorer:
    """The best documents among those that pass some filters."""

    def __init__(self, revision: Revision, filters: Sequence[Json] = ()) -> None:
        self._revision, self._filters = revision, filters

    def rank(self, queries: Sequence[Query], depth: int) -> list[Ranked]:
        def fits(query: Query) -> bool:
            return depth <= _WINDOW and sum(map(len, query)) <= CLAUSES

        bodies = (dumps(self._body(query, depth)) for query in queries if fits(query))
        requests = batches.requests(bodies, _SEARCHES_A_REQUEST)
        answers = map(self._send, requests) if len(queries) == 1 else batches.pipelined(self._send, requests)
        simple = chain.from_iterable(list(answers))
        return [_tied(next(simple) if fits(query) else self._in_slices(query, depth)) for query in queries]

    def shortlisted(self, query: Query, depth: int) -> "EngineScorer":
        """Where scoring every match would be slow, a scorer of just those that a rough search puts first."""
        if sum(part.statistics.df.sum() for part in query) < _QUICK_POSTINGS or depth > _WINDOW // _SHORTLIST:
            return self
        rough = dsl.roughly(query, _ROUGH_TERMS, self._filters)
        (found,) = self._send([dumps(_request(rough, _SHORTLIST * max(10, depth)))])
        # Too few means that the lighter terms have hits of their own.
        return self.among(found.ids) if len(found.ids) >= depth else self

    def among(self, ids: Sequence[str]) -> "EngineScorer":
        return EngineScorer(self._revision, [batches.any_of("id", ids)])

    def _body(self, query: Query, size: int) -> Json:
        return _request(dsl.scored(self._revision, query, self._filters), size)

    def _send(self, bodies: Sequence[bytes]) -> list[Ranked]:
        revision = self._revision
        rankings = []
        for hits in batches.multi_search(revision.engine, revision.aliases.public, bodies, "sort"):
            while hits and hits[-1]["sort"][0] <= 0:
                hits.pop()
            rankings.append(
                Ranked([hit["sort"][1] for hit in hits], _single([hit["sort"][0] for hit in hits]))
            )
        return rankings

    def _paged(self, query: Query, depth: int) -> Ranked:
        ids: list[str] = []
        scores: list[float] = []
        while (size := min(_WINDOW, depth - len(ids))) > 0:
            after = {"search_after": [scores[-1], ids[-1]]} if ids else {}
            (page,) = self._send([dumps(self._body(query, size) | after)])
            ids += page.ids
            scores += page.scores
            if len(page.ids) < size:
                break
        return Ranked(ids, scores)

    def _in_slices(self, query: Query, depth: int) -> Ranked:
        """Fagin's threshold algorithm: exact totals for each slice's best, until no other can beat them."""
        slices = list(_slices(query))
        if len(slices) == 1:
            return self._paged(query, depth)
        reach = 2 * depth
        while True:
            tops = [self._paged(piece, reach) for piece in slices]
            candidates = sorted({id for top in tops for id in top.ids})
            totals: dict[str, float] = defaultdict(float)
            for piece in slices:
                for id, score in zip(*self.among(candidates)._paged(piece, len(candidates)), strict=True):
                    totals[id] += score
            best = sorted(zip(_single(list(totals.values())), totals, strict=True), reverse=True)[:depth]
            unseen = sum(top.scores[-1] for top in tops if len(top.ids) == reach)
            if not unseen or best[-1][0] > unseen:
                return Ranked([id for _, id in best], [score for score, _ in best])
            reach *= 4


def _request(query: Json, size: int) -> Json:
    # Ids come as sort values, since fetching stored fields would cost more than the scoring.
    return {
        "query": query,
        "size": size,
        "sort": dsl.TIE_RULE,
        "stored_fields": "_none_",
        "track_total_hits": False,
    }


def _tied(ranked: Ranked) -> Ranked:
    """Restores the ties that rounding broke, so that ids decide them, as they do in exact arithmetic."""
    scores = np.array(ranked.scores)
    gaps = -np.diff(scores, prepend=np.inf)
    apart = gaps > _ROUNDING * scores
    if not gaps[~apart].any():
        return ranked
    pairs = sorted(zip(scores[apart][apart.cumsum() - 1].tolist(), ranked.ids, strict=True), reverse=True)
    return Ranked([id for _, id in pairs], [score for score, _ in pairs])


def _single(scores: list[float]) -> list[float]:
    """The exact values of single-precision scores, which JSON gives in their shortest form."""
    return list(np.array(scores, np.float32).tolist())


def _slices(query: Query) -> Iterator[Query]:
    piece: Query = []
    for part in query:
        for start in range(0, len(part), CLAUSES):
            terms = part[start : start + CLAUSES]
            if sum(map(len, piece)) + len(terms) > CLAUSES:
                yield piece
                piece = []
            piece.append(terms)
    yield piece
