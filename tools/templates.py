"""The stored search templates, made from the definitions that Python ranks by."""

from typing import Any

from esir.engine.mapping import PAPERS_FIELD
from esir.ranking.bm25 import BM25
from esir.ranking.default import MIXES, sound_field, word_fields
from esir.ranking.query import Kind
from esir.ranking.settings import Field

Json = dict[str, Any]

_TIMED, _RECORDED = {"exists": {"field": "start"}}, {"exists": {"field": "recording"}}
_KINDS: dict[Kind, Json] = {
    "documents": {"must_not": [_RECORDED]},
    "recordings": {"filter": [_RECORDED], "must_not": [_TIMED]},
    "timed": {"filter": [_RECORDED, _TIMED]},
}
_MIXED = ("text", "clean", "phonetic", "sounds", "keywords", "auto_keywords", "summary", "names")


def templates() -> dict[str, Json]:
    mix = [_match(field, _parameter(field, int(field == "text"))) for field in _MIXED]
    return {
        "esir-default": _request({"bool": {"should": [_default(kind) for kind in _KINDS]}}),
        "esir-lnn.ntn": _request(_match(PAPERS_FIELD)),
        "esir-mix": _request({"bool": {"should": mix}}),
    }


def _default(kind: Kind) -> Json:
    """A template cannot measure its query, so it weighs the fields as for a sentence."""
    fields = [*word_fields(MIXES[kind], length=1), sound_field(MIXES[kind])]
    clauses = {field.name: _match(field.name, boost) for field in fields if (boost := _built_in(field))}
    # Context may lift a hit, but must not make one: the query may be a single name.
    support = [clauses.pop("context")] if "context" in clauses else []
    return {"bool": {"must": {"bool": {"should": list(clauses.values())}}, "should": support, **_KINDS[kind]}}


def _built_in(field: Field) -> float:
    """The boost under which the engine's own BM25 gives one occurrence the same score."""
    if not isinstance(field.model, BM25):
        return 0
    return round(field.boost * (1 + BM25().k1) / (1 + field.model.k1), 2)


def _match(field: str, boost: float | str = 1) -> Json:
    return {"match": {field: {"query": "{{query}}", "boost": boost}}}


def _parameter(name: str, default: int) -> str:
    return "{{NAME}}{{^NAME}}DEFAULT{{/NAME}}".replace("NAME", name).replace("DEFAULT", str(default))


def _request(query: Json) -> Json:
    return {
        "query": query,
        "min_score": 1e-9,
        "size": _parameter("size", 10),
        "sort": [{"_score": "desc"}, {"id": "desc"}],
        "_source": ["id", "recording", "start", "end", "speaker", "text", "keywords", "names"],
        "highlight": {"fields": {"text": {}}},
    }
