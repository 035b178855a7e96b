"""Each term's share of a score, and the request that computes it."""

import json
from collections import Counter
from dataclasses import dataclass

from esir.engine import batches, dsl
from esir.engine.revision import Revision
from esir.engine.scorer import CLAUSES, EngineScorer
from esir.errors import NotFound, UsageError
from esir.ranking.query import Query


@dataclass(frozen=True, slots=True)
class Share:
    field: str
    model: str
    term: str
    tf: int
    df: int
    weight: float
    """Everything in the term's score that does not depend on the document."""
    score: float


@dataclass(frozen=True, slots=True)
class Explanation:
    id: str
    score: float
    shares: tuple[Share, ...]
    """Largest first. They add up to the score."""


def explain(revision: Revision, query: Query, id: str | None) -> Explanation:
    """The engine's own figures, for this segment or for the best one."""
    scorer = EngineScorer(revision)
    if id is None:
        (best,) = scorer.rank([query], 1)
        if not best.ids:
            raise NotFound("the query finds nothing, so there is no score to explain")
        id = best.ids[0]
    elif not batches.count(revision.engine, revision.aliases.public, batches.any_of("id", [id])):
        raise NotFound(f"{revision.aliases.collection} has no segment {id}")
    tf = {part.field: Counter(dict(revision.contents(part.field, [id]))[id]) for part in query}
    terms = [part[[place]] for part in query for place, term in enumerate(part.terms) if tf[part.field][term]]
    whole, *each = (
        sum(ranked.scores) for ranked in scorer.among([id]).rank([query, *([t] for t in terms)], 1)
    )
    shares = (
        Share(
            *(part.field, str(part.model), part.terms[0], tf[part.field][part.terms[0]]),
            *(int(part.statistics.df[0]), float(part.weights[0]), float(score)),
        )
        for part, score in zip(terms, each, strict=True)
    )
    return Explanation(id, float(whole), tuple(sorted(shares, key=lambda share: -share.score)))


def console_request(revision: Revision, query: Query, id: str | None) -> str:
    """The search as Kibana's Dev Tools take it."""
    if (terms := sum(map(len, query))) > CLAUSES:
        raise UsageError(f"the query has {terms:,} terms, and one request holds at most {CLAUSES:,}")
    body = {
        "query": dsl.scored(revision, query, [] if id is None else [batches.any_of("id", [id])]),
        "sort": dsl.TIE_RULE,
        "_source": ["id", "recording", "start", "end", "text"],
    }
    return f"GET /{revision.aliases.public}/_search\n{json.dumps(body, indent=2, ensure_ascii=False)}"
