"""Query expansion: by the best documents of a first search, or by the query words' collocations.

A method gives each term a new query frequency. Every word field is expanded from its own terms.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from esir.errors import UsageError
from esir.ranking.fields import FIELDS
from esir.ranking.model import Floats, Statistics, Value
from esir.ranking.query import Index, Query, Scorer, queries, weigh
from esir.ranking.settings import Field, Ranking

Frequencies = Mapping[str, float]

_TERMS = 10
_RM3_DOCUMENTS = 10
_TOPICS_AT_ONCE = 500
_REMEMBERED_DOCUMENTS = 10_000

_remembered: WeakKeyDictionary[Index, dict[str, dict[str, Counter[str]]]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Evidence:
    """What one field says of one query."""

    index: Index
    field: str
    query: Frequencies
    """Its terms that the field holds."""
    documents: Sequence[Counter[str]]
    scores: Sequence[float]

    def statistics(self, terms: Sequence[str]) -> Statistics:
        return self.index.statistics(self.field, terms)


def _kl(x: Value, cf: Value, length: float, collection: Statistics) -> Value:
    """(x/L) log2((x/L) / (F/T))"""
    return x / length * np.log2(x / length * collection.tokens / cf)


def _bo1(x: Value, cf: Value, length: float, collection: Statistics) -> Value:
    """x log2((1 + p) / p) + log2(1 + p), where p = F/N"""
    p = cf / collection.documents
    return x * np.log2((1 + p) / p) + np.log2(1 + p)


def _divergence(weight: Callable[..., Value], evidence: Evidence) -> Frequencies:
    """Terrier's qtw + w/Z. Z is the top term's weight if it occurred in no other document."""
    query, documents = evidence.query, evidence.documents
    holders = Counter(chain.from_iterable(documents))
    terms = sorted(term for term, number in holders.items() if number > 1 or term in query)
    if not terms:
        return query
    x = np.array([[document.get(term, 0) for term in terms] for document in documents], float).sum(axis=0)
    length, statistics = sum(document.total() for document in documents), evidence.statistics(terms)
    # F is below x only while a writer is changing the collection.
    weights = weight(x, np.maximum(statistics.cf, x), length, statistics)
    best = _best(weights, max(_TERMS, len(query)))
    if not best:
        return query
    unit = max(query.values(), default=1) / weight(x[best[0]], x[best[0]], length, statistics)
    return {**query, **{terms[at]: query.get(terms[at], 0) + unit * weights[at] for at in best}}


def _rm3(evidence: Evidence) -> Frequencies:
    """Anserini's: half the query, and half a model of the documents' ten commonest uncommon words."""
    words = sorted(w for w in set().union(*evidence.documents) if 2 <= len(w) <= 20 and w.isalnum())
    statistics = evidence.statistics(words)
    # A word in a tenth of the documents counts as a stop word, unless those are only a handful.
    common = max(statistics.documents / 10, _RM3_DOCUMENTS)
    places = {words[at]: at for at in np.flatnonzero(statistics.df <= common).tolist()}
    model = np.zeros(len(words))
    for document, score in zip(evidence.documents, evidence.scores, strict=True):
        commonest = sorted((-tf, places[word]) for word, tf in document.items() if word in places)[:_TERMS]
        total = sum(tf for tf, _ in commonest)
        for tf, at in commonest:
            model[at] += score * tf / total
    best = _best(model, _TERMS)
    if not best:
        return evidence.query
    unit = max(1, sum(evidence.query.values())) / model[best].sum()
    added = {words[at]: unit * model[at] for at in best}
    return {
        term: (evidence.query.get(term, 0) + added.get(term, 0)) / 2 for term in {**evidence.query, **added}
    }


def _collocations(evidence: Evidence) -> Frequencies:
    from esir.ranking.collocations import collocations

    return collocations(evidence.index, evidence.field).expand(evidence.query)


def _best(weights: Floats, number: int) -> list[int]:
    """The places of the largest positive weights; the earlier of equals first."""
    order = np.argsort(-weights, kind="stable")[:number]
    return list(order[weights[order] > 0].tolist())


@dataclass(frozen=True, slots=True)
class Method:
    documents: int
    """How many of the first search's documents it learns from."""
    reweigh: Callable[[Evidence], Frequencies]


METHODS = {
    "kl": Method(3, partial(_divergence, _kl)),
    "bo1": Method(3, partial(_divergence, _bo1)),
    "rm3": Method(_RM3_DOCUMENTS, _rm3),
    "collocations": Method(0, _collocations),
}


def check_method(name: str) -> str:
    if (method := name.strip().lower()) not in METHODS:
        raise UsageError(f"no feedback method {name!r}; use {', '.join(METHODS)}")
    return method


def expanded(index: Index, scorer: Scorer, ranking: Ranking, texts: Sequence[str]) -> list[Query]:
    """The ranking's query for each text, with its word fields expanded and its sound fields as they were."""
    method = METHODS[check_method(ranking.feedback or "")]
    batches = (texts[start : start + _TOPICS_AT_ONCE] for start in range(0, len(texts), _TOPICS_AT_ONCE))
    return [query for batch in batches for query in _expanded(index, scorer, ranking.fields, method, batch)]


def _expanded(
    index: Index, scorer: Scorer, fields: Sequence[Field], method: Method, texts: Sequence[str]
) -> list[Query]:
    by_field = [queries(index, [field], texts) for field in fields]
    first = [list(chain.from_iterable(parts)) for parts in zip(*by_field, strict=True)]
    tops = scorer.rank(first, method.documents) if method.documents else [((), ())] * len(texts)
    for field, parts in zip(fields, by_field, strict=True):
        if FIELDS[field.name] not in ("stems", "words") or not field.boost:
            continue
        contents = _contents(index, field.name, (id for ids, _ in tops for id in ids))
        for at, (terms, (ids, scores)) in enumerate(zip(index.terms(field.name, texts), tops, strict=True)):
            held = index.statistics(field.name, terms).df > 0
            query = Counter(term for term, kept in zip(terms, held, strict=True) if kept)
            evidence = Evidence(index, field.name, query, [contents[id] for id in ids], scores)
            parts[at] = _weighed(index, field, query, method.reweigh(evidence))
    return [list(chain.from_iterable(parts)) for parts in zip(*by_field, strict=True)]


def _weighed(index: Index, field: Field, before: Frequencies, after: Frequencies) -> Query:
    """Weighs whole counts and then scales them, since SMART's 1 + ln tf is negative for a small fraction."""
    counts = {term: before.get(term, 1) for term in after}
    return [
        replace(part, weights=part.weights * [after[term] / counts[term] for term in part.terms])
        for part in weigh(index, field, counts)
    ]


def _contents(index: Index, field: str, ids: Iterable[str]) -> dict[str, Counter[str]]:
    """These documents' term counts. A sweep asks for much the same ones again and again."""
    fields = _remembered.setdefault(index, {})
    if len(known := fields.setdefault(field, {})) > _REMEMBERED_DOCUMENTS:
        known = fields[field] = {}
    wanted = set(ids)
    if missing := wanted - known.keys():
        known |= {id: Counter(terms) for id, terms in index.contents(field, sorted(missing))}
    return {id: known.get(id) or Counter() for id in wanted}
