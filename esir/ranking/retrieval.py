"""The queries that a ranking asks for."""

from collections.abc import Sequence

from esir.errors import UsageError
from esir.ranking.default import default_queries
from esir.ranking.query import Index, Query, Scorer, queries
from esir.ranking.settings import Ranking

LONGEST_QUERY = 50_000
"""In characters."""


def formulate(index: Index, scorer: Scorer, ranking: Ranking, texts: Sequence[str]) -> list[Query]:
    """A query for each text. `scorer` gives the first results, from which feedback learns."""
    if (longest := max(map(len, texts), default=0)) > LONGEST_QUERY:
        raise UsageError(f"a query has {longest:,} characters, and the limit is {LONGEST_QUERY:,}")
    texts = [text.encode(errors="replace").decode() for text in texts]
    if not ranking.fields:
        return default_queries(index, texts)
    if ranking.feedback:
        from esir.ranking.feedback import expanded

        return expanded(index, scorer, ranking, texts)
    return queries(index, ranking.fields, texts)
