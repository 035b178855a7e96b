"""Ranks, and fetches the best hits for a neural model to read again."""

import logging
from collections.abc import Sequence

from esir.engine.documents import SOURCE_FIELDS, from_source
from esir.engine.revision import Revision
from esir.ranking.neural import load_reader
from esir.ranking.query import Query, Scorer
from esir.ranking.rerank import DEPTH, contenders, reranked
from esir.records import Ranked
from esir.speech.matches import Matcher

log = logging.getLogger(__name__)


def reranked_run(
    revision: Revision, model: str, scorer: Scorer, texts: Sequence[str], queries: Sequence[Query], depth: int
) -> list[Ranked]:
    reader, rankings = load_reader(model), []
    for text, query, first in zip(texts, queries, scorer.rank(queries, max(depth, DEPTH)), strict=True):
        passages = map(from_source, revision.sources(SOURCE_FIELDS, contenders(first)).values())
        found = {passage.segment.id: (passage.segment, passage.mentions) for passage in passages}
        ids, scores = reranked(reader, text, Matcher(text, {part.field for part in query}), first, found)
        rankings.append(Ranked(ids[:depth], scores[:depth]))
        if len(rankings) % 100 == 0:
            log.info("Reranked %d of %d topics.", len(rankings), len(texts))
    return rankings
