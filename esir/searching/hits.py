"""One query's hits, with the reasons for each."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from esir.engine.documents import SOURCE_FIELDS, from_source
from esir.engine.dsl import Filters
from esir.engine.revision import Revision
from esir.engine.scorer import EngineScorer
from esir.phrasing import listing
from esir.ranking.bm25 import BM25
from esir.ranking.query import Query, queries
from esir.ranking.retrieval import formulate
from esir.ranking.settings import Field, Ranking
from esir.records import Hit, Ranked
from esir.speech.matches import Matcher, moment

log = logging.getLogger(__name__)

HITS_A_RECORDING = 3
_GROUPING_DEPTH = 100


class Search:
    def __init__(
        self, revision: Revision, text: str, ranking: Ranking, filters: Filters, reranker: str | None
    ) -> None:
        self._revision, self._filters, self._text, self._reranker = revision, filters, text, reranker
        self._is_default = not ranking.fields
        self.query: Query = formulate(revision, EngineScorer(revision), ranking, [text])[0]
        if filters.phrase is not None:
            revision.require("verbatim")
            # A phrase may be all stop words, or have its other words in the next segment.
            self.query += queries(revision, [Field("verbatim", BM25(), 0.1)], [text])[0]
        self._matcher = Matcher(text, {part.field for part in self.query})

    def hits(self, n: int) -> list[Hit]:
        # A phrase at the start of a segment is also in the one before, and is dropped there.
        depth = n if self._filters.phrase is None else 2 * n
        return list(self._hits(self._ranked(self._filters, depth)))[:n]

    def by_recording(self, n: int) -> list[Hit]:
        """The best hits of each of the best `n` recordings, a recording's together."""
        groups: dict[str, list[Hit]] = {}
        while len(groups) < n:
            ranked, seen = (
                self._ranked(replace(self._filters, other_than=list(groups)), _GROUPING_DEPTH),
                len(groups),
            )
            for hit in self._hits(ranked):
                groups.setdefault(hit.segment.recording or hit.segment.id, []).append(hit)
            if len(ranked.ids) < _GROUPING_DEPTH or len(groups) == seen:
                break
        return [hit for hits in list(groups.values())[:n] for hit in hits[:HITS_A_RECORDING]]

    def report_unknown_filters(self) -> None:
        """Warns of a recording or a metadata field that the collection does not have."""
        if not (self._filters.recordings or self._filters.metadata):
            return
        catalogue = self._revision.catalogue
        for recording in set(self._filters.recordings).difference(catalogue.entries):
            log.warning("no recording is called %s; `esir info --recordings` lists them", recording)
        known = {name for id in catalogue.entries for name in catalogue.metadata(id).fields}
        for name in self._filters.metadata.keys() - known:
            log.warning(
                "no metadata field is called %s; there are: %s", name, listing(sorted(known), 20) or "none"
            )

    def _ranked(self, filters: Filters, depth: int) -> Ranked:
        scorer = EngineScorer(self._revision, filters.clauses())
        if self._is_default:
            scorer = scorer.shortlisted(self.query, depth)
        if self._reranker is None:
            return scorer.rank([self.query], depth)[0]
        from esir.searching.reranking import reranked_run

        return reranked_run(self._revision, self._reranker, scorer, [self._text], [self.query], depth)[0]

    def _hits(self, ranked: Ranked) -> Iterator[Hit]:
        if not ranked.ids:
            return
        is_phrase = self._filters.phrase is not None
        parts = (*SOURCE_FIELDS, "verbatim" if is_phrase else "context")
        sources = self._revision.sources(parts, ranked.ids)
        for id, score in zip(*ranked, strict=True):
            passage = from_source(sources[id])
            segment = passage.segment
            if is_phrase:
                matches = self._matcher.phrase(segment, sources[id]["verbatim"])
            else:
                matches = self._matcher.matches(segment, passage.mentions, sources[id].get("context", ""))
            if matches or not is_phrase:
                yield Hit(segment, score, matches, moment(segment, matches))
