"""The ranker that runs when no model is named."""

from collections.abc import Iterable, Sequence

from esir.ranking.bm25 import BM25
from esir.ranking.query import Index, Query, queries
from esir.ranking.settings import Field
from esir.records import Segment

_BOOSTS = {
    "text": 1,
    "sounds": 0.1,
    "keywords": 2,
    "names": 1,
    "mentions": 1,
    "summary": 1,
    "alternatives": 0.3,
}


def neighbourhood(segments: Sequence[Segment], place: int) -> str:
    return ""


def weighted_mentions(forms: Iterable[tuple[str, float]]) -> str:
    return " ".join(form for form, confidence in forms for _ in range(round(10 * confidence)))


def default_queries(index: Index, texts: Sequence[str]) -> list[Query]:
    fields = [Field(name, BM25(), boost) for name, boost in _BOOSTS.items() if name in index.fields]
    return queries(index, fields, texts)
