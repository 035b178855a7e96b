"""What every weighting model is: score = scale(document) * sum of query weight * term weight."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

Value = Any
"""A NumPy array or a `Painless` expression: a formula must work on both."""


class Posting(NamedTuple):
    """A term in a document's field."""

    tf: Value
    length: Value
    """The number of terms in the field."""
    peak: Value
    """The largest tf in the field."""


@dataclass(frozen=True, slots=True)
class Statistics:
    """What the whole collection says about some terms of one field."""

    documents: np.float64
    tokens: np.float64
    df: Floats
    cf: Floats
    """Each term's collection frequency."""

    @property
    def average_length(self) -> np.float64:
        return self.tokens / self.documents

    def __getitem__(self, which: Any) -> Self:
        return type(self)(self.documents, self.tokens, self.df[which], self.cf[which])


class Model(ABC):
    """A frozen value that prints as it parses."""

    @abstractmethod
    def query_weights(self, qtf: Floats, terms: Statistics) -> Floats:
        """Every factor that does not depend on the document."""

    @abstractmethod
    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        """The factor that depends on the document. Never negative: engines refuse that."""

    @property
    def norm(self) -> str | None:
        """The SMART triple whose normalisation scales a document's score, if any."""
        return None
