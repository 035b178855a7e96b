"""BM25 as Lucene has it, but with exact lengths and collection-wide statistics."""

from dataclasses import dataclass

import numpy as np

from esir.errors import UsageError
from esir.ranking.model import Floats, Model, Posting, Statistics, Value


def idf(terms: Statistics) -> Floats:
    return np.log(1 + (terms.documents - terms.df + 0.5) / (terms.df + 0.5))


@dataclass(frozen=True, slots=True)
class BM25(Model):
    """qtf * ln(1 + (N - df + 0.5) / (df + 0.5)) * tf / (tf + k1 (1 - b + b dl / avgdl))"""

    k1: float = 1.2
    b: float = 0.75

    def __post_init__(self) -> None:
        if not (0 <= self.k1 <= 1000 and 0 <= self.b <= 1):
            raise UsageError("bm25 needs k1 between 0 and 1000, and b between 0 and 1")

    def __str__(self) -> str:
        return "bm25" if self == BM25() else f"bm25(k1={self.k1:g},b={self.b:g})"

    def query_weights(self, qtf: Floats, terms: Statistics) -> Floats:
        return qtf * idf(terms)

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        k1 = np.float64(self.k1)  # and so a script's parameter: one script serves every k1 and b
        slope = k1 * self.b / term.average_length
        return posting.tf / (posting.tf + k1 * (1 - self.b) + slope * posting.length)
