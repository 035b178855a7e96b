"""Terrier's divergence-from-randomness models (Amati and van Rijsbergen 2002).

F is a term's collection frequency. A negative term score counts as 0.
"""

import math
from dataclasses import dataclass

import numpy as np

from esir.ranking.model import Floats, Model, Posting, Statistics, Value


class Divergence(Model):
    """Terrier weights a query term by its count over the largest count."""

    def query_weights(self, qtf: Floats, terms: Statistics) -> Floats:
        weights: Floats = np.divide(qtf, qtf.max())
        return weights


@dataclass(frozen=True, slots=True)
class InExpC2(Divergence):
    """tfn log2((N + 1) / (ne + 0.5)) (F + 1) / (df (tfn + 1)), where ne = N (1 - e^(-F/N))"""

    def __str__(self) -> str:
        return "in_expc2"

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        tfn = posting.tf * np.log(1 + term.average_length / posting.length)
        expected = term.documents * (1 - np.exp(-term.cf / term.documents))
        information = np.log2((term.documents + 1) / (expected + 0.5)) * (term.cf + 1) / term.df
        return information * (1 - 1 / (tfn + 1))


@dataclass(frozen=True, slots=True)
class PL2(Divergence):
    """(tfn log2(tfn / λ) + (λ - tfn) log2 e + 0.5 log2(2π tfn)) / (tfn + 1), where λ = F / N"""

    def __str__(self) -> str:
        return "pl2"

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        tfn = posting.tf * np.log2(1 + term.average_length / posting.length)
        mean = term.cf / term.documents
        poisson = tfn * np.log2(tfn / mean) + (mean - tfn) * math.log2(math.e) + 0.5 * np.log2(math.tau * tfn)
        return np.maximum(0, poisson / (tfn + 1))


@dataclass(frozen=True, slots=True)
class DPH(Divergence):
    """(1 - f)² / (tf + 1) (tf log2(tf (avgdl / dl) N / F) + 0.5 log2(2π tf (1 - f))), where f = tf / dl"""

    def __str__(self) -> str:
        return "dph"

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        tf, share = posting.tf, posting.tf / posting.length
        rest = 1 - np.minimum(share, 0.99999)
        information = tf * np.log2(share * (term.tokens / term.cf)) + 0.5 * np.log2(math.tau * tf * rest)
        return np.maximum(0, np.square(rest) / (tf + 1) * information)
