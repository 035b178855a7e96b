"""The stored search templates, made from the definitions that Python ranks by."""

from collections import defaultdict
from typing import Any

from esir.engine.mapping import PAPERS_FIELD
from esir.ranking.bm25 import BM25
from esir.ranking.default import MIXES, sound_field, word_fields
from esir.ranking.query import Kind
from esir.ranking.settings import Field

Json = dict[str, Any]

_KINDS: dict[Kind, Json] = {
    "timed": {"exists": {"field": "start"}},
    "recordings": {"exists": {"field": "recording"}},
    "documents": {"match_all": {}},
}
_MIXED = ("text", "clean", "phonetic", "sounds", "keywords", "auto_keywords", "summary", "names")


def templates() -> dict[str, Json]:
    mix = [_match(field, _parameter(field, int(field == "text"))) for field in _MIXED]
    return {
        "esir-default": _request(_default()),
        "esir-lnn.ntn": _request(_match(PAPERS_FIELD)),
        "esir-mix": _request({"bool": {"should": mix}}),
    }


def _default() -> Json:
    """A template cannot measure its query, so it weighs the fields as for a sentence."""
    boosts: dict[str, dict[Kind, float]] = defaultdict(dict)
    for kind, mix in MIXES.items():
        for field in (*word_fields(mix, length=1), sound_field(mix)):
            boosts[field.name][kind] = _built_in(field)
    clauses = {field: _by_kind(field, own) for field, own in boosts.items() if any(own.values())}
    # Context may lift a hit, but must not make one: the query may be a single name.
    context = clauses.pop("context")
    return {"bool": {"must": {"bool": {"should": list(clauses.values())}}, "should": context}}


def _by_kind(field: str, boosts: dict[Kind, float]) -> Json:
    if len(set(boosts.values())) == 1:
        return _match(field, boosts["timed"])
    functions = [{"filter": when, "weight": boosts[kind]} for kind, when in _KINDS.items()]
    return {"function_score": {"query": _match(field), "functions": functions, "score_mode": "first"}}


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
