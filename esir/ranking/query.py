"""From text to weighted terms: the form in which the engine and the local scorer both take a query."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from esir.ranking.counts import Integers
from esir.ranking.model import Floats, Model, Statistics
from esir.ranking.settings import Field
from esir.records import Ranked

Kind = Literal["documents", "recordings", "timed"]
"""Whether a collection's segments stand alone, are parts of recordings, or also have times."""


class Index(Protocol):
    """What ranking needs to know of a collection."""

    @property
    def fields(self) -> Sequence[str]:
        """The fields that hold any term."""

    @property
    def kind(self) -> Kind: ...

    def terms(self, field: str, texts: Sequence[str]) -> list[list[str]]:
        """Each of some queries as the field's terms, in order."""

    def statistics(self, field: str, terms: Sequence[str]) -> Statistics:
        """Counts for these terms; df is 0 for one that the field lacks."""

    def table(self, field: str) -> Integers:
        """Three rows: the keys of all the field's terms in order, their df and their collection frequency."""

    def remember(
        self, name: str, number: int, make: Callable[[], Sequence[NDArray[Any]]]
    ) -> list[NDArray[Any]]:
        """So many arrays, made once and kept on disk until the collection changes."""

    def contents(self, field: str, ids: Iterable[str] | None = None) -> Iterable[tuple[str, list[str]]]:
        """The id and the field's terms, in order, of these documents or of all."""


@dataclass(frozen=True, slots=True)
class Part:
    """One field's share of a query. Each term adds its weight times `model.term_weight` to a score."""

    field: str
    model: Model
    terms: Sequence[str]
    weights: Floats
    statistics: Statistics

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, which: Any) -> Self:
        """The terms that a slice, mask or list of positions picks."""
        terms = [self.terms[place] for place in np.arange(len(self))[which]]
        return type(self)(self.field, self.model, terms, self.weights[which], self.statistics[which])


Query = list[Part]
"""A document's score is the sum over the parts."""


class Scorer(Protocol):
    """The engine, or the matrix in this process."""

    def rank(self, queries: Sequence[Query], depth: int) -> list[Ranked]:
        """The best documents for each query; those that score 0 are left out."""


def weigh(index: Index, field: Field, counts: Mapping[str, float]) -> Query:
    """The part for terms with these query frequencies, after those absent from the field are dropped."""
    terms = list(counts)
    qtf = np.fromiter(counts.values(), float, len(terms))
    part = Part(field.name, field.model, terms, qtf, index.statistics(field.name, terms))
    if not part.statistics.df.all():
        part = part[part.statistics.df > 0]
    if not part:
        return []
    weights = field.boost * field.model.query_weights(part.weights, part.statistics)
    part = Part(field.name, field.model, part.terms, weights, part.statistics)
    return [part] if weights.all() else [part[weights > 0]] if weights.any() else []


def queries(index: Index, fields: Sequence[Field], texts: Sequence[str]) -> list[Query]:
    """Each text as the boost-weighted sum of the fields' models."""
    built: list[Query] = [[] for _ in texts]
    for field in fields:
        for query, terms in zip(built, index.terms(field.name, texts), strict=True):
            query += weigh(index, field, Counter(terms))
    return built
