"""Queries in the engine's language.

Each field has a subfield `tf` whose similarity is the bare term frequency. A `script_score` around a
term query on it sees tf as `_score`, reads the document's length and norms from doc values, and gets
everything that depends on the collection from Python.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest

from esir.engine.batches import Json, any_of
from esir.engine.revision import Revision
from esir.ranking.bm25 import idf
from esir.ranking.model import Posting
from esir.ranking.painless import Painless
from esir.ranking.query import Part, Query
from esir.ranking.smart import IDF_FREE_NORMS

TIE_RULE = [{"_score": "desc"}, {"id": "desc"}]

_TF = Painless("_score")
# Elasticsearch compiles 150 scripts in five minutes, so there must be fewer for all models and fields.
_STORED_SCALE = "_score * (double) doc[params.scale].value"
_LISTED_SCALE = (
    "int at = 8 * (int) doc['serial'].value; String scales = params.scales; "
    "return _score * Float.intBitsToFloat(Integer.parseInt(scales.substring(at, at + 8), 16));"
)


@dataclass(frozen=True, slots=True)
class Filters:
    """What a hit must be. Any of the values will do, for each filter that has some."""

    recordings: Sequence[str] = ()
    speakers: Sequence[str] = ()
    metadata: Mapping[str, Sequence[str]] = field(default_factory=dict)
    phrase: str | None = None
    other_than: Sequence[str] = ()
    """Recordings to leave out."""

    def clauses(self) -> list[Json]:
        clauses = [any_of("speakers", self.speakers)] if self.speakers else []
        for name, values in self.metadata.items():
            clauses.append(any_of("metadata", (f"{name}={value}" for value in values)))
        if self.recordings:
            clauses.append(_of_recordings(self.recordings))
        if self.other_than:
            clauses.append({"bool": {"must_not": _of_recordings(self.other_than)}})
        if self.phrase is not None:
            clauses.append({"match_phrase": {"verbatim": {"query": self.phrase}}})
        return clauses


def _of_recordings(ids: Sequence[str]) -> Json:
    alone = {"bool": {"filter": any_of("id", ids), "must_not": {"exists": {"field": "recording"}}}}
    return {"bool": {"should": [any_of("recording", ids), alone]}}


def scored(revision: Revision, query: Query, filters: Sequence[Json] = ()) -> Json:
    """The query whose score is exactly the sum of the parts."""
    return _sum([_part(revision, part) for part in query], filters)


def roughly(query: Query, terms: int, filters: Sequence[Json] = ()) -> Json:
    """The weightiest terms under the engine's own BM25, with which it can skip most documents unread."""
    weighed = [
        (weight, part.field, term, weight / rarity)
        for part in query
        for term, weight, rarity in zip(
            part.terms, part.weights.tolist(), idf(part.statistics).tolist(), strict=True
        )
    ]
    best = nlargest(terms, weighed)
    return _sum(
        [{"term": {field: {"value": term, "boost": boost}}} for _, field, term, boost in best], filters
    )


def _sum(clauses: list[Json], filters: Sequence[Json] = ()) -> Json:
    if filters:
        return {"bool": {"should": clauses, "filter": filters, "minimum_should_match": 1}}
    return (
        clauses[0] if len(clauses) == 1 else {"bool": {"should": clauses}} if clauses else {"match_none": {}}
    )


def _part(revision: Revision, part: Part) -> Json:
    def measure(name: str) -> Painless:
        return Painless(f"(double) doc['stats.{part.field}.{name}'].value")

    posting, subfield = Posting(_TF, measure("length"), measure("peak")), f"{part.field}.tf"
    clauses: list[Json] = []
    for place, (term, weight) in enumerate(zip(part.terms, part.weights.tolist(), strict=True)):
        formula = part.model.term_weight(posting, part.statistics[place])
        if formula is _TF:
            clauses.append({"term": {subfield: {"value": term, "boost": weight}}})
        else:
            scripted = {"query": {"term": {subfield: term}}, "script": formula.script(), "boost": weight}
            clauses.append({"script_score": scripted})
    norm = part.model.norm
    if norm is None:
        return _sum(clauses)
    if norm in IDF_FREE_NORMS:
        script = {"source": _STORED_SCALE, "params": {"scale": f"stats.{part.field}.{norm}"}}
    else:
        # Any change to the collection changes these, so they come with the query and are never stale.
        script = {"source": _LISTED_SCALE, "params": {"scales": revision.scales(part.field, norm)}}
    return {"script_score": {"query": _sum(clauses), "script": script}}
