"""SMART's `ddd.qqq` weightings (Salton and Buckley 1988), with the letters of Inkpen's slides."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from esir.errors import UsageError
from esir.ranking.model import Floats, Model, Posting, Statistics, Value

TF: dict[str, Callable[[Value, Value], Value]] = {
    "n": lambda tf, peak: tf,
    "m": lambda tf, peak: tf / peak,
    "a": lambda tf, peak: 0.5 + 0.5 * tf / peak,
    "l": lambda tf, peak: 1 + np.log(tf),
    "s": lambda tf, peak: tf * tf,
    "b": lambda tf, peak: np.sign(tf),
}

IDF: dict[str, Callable[[Value, Value], Value]] = {
    "n": lambda n, df: np.ones_like(df),
    "t": lambda n, df: np.log(n / df),
    "p": lambda n, df: np.log(np.maximum(1, (n - df) / df)),
    "s": lambda n, df: np.log(n / df) ** 2,
}

NORM = {"n": 0, "s": 1, "c": 2}
"""Each normalisation as the p of an Lp norm."""

SLIDES_TRIPLES = tuple(map("".join, product("nmals", IDF, NORM)))
"""The 60 weightings of the slides, which lack `b`."""

IDF_FREE_NORMS = tuple(map("".join, product("nalsb", "n", "sc")))
"""Norms that depend on the document alone, and so can be stored with it."""


def scales(triple: str, weights: Floats, rows: NDArray[np.intp], size: int, times: Value = 1) -> Floats:
    """One over the norm of each of `size` vectors; `weights[i]` occurs `times[i]` times in `rows[i]`."""
    p = NORM[triple[2]]
    norms = np.bincount(rows, weights**p * times, size) ** (1 / p)
    inverse = np.zeros(size)
    np.divide(1, norms, out=inverse, where=norms > 0)
    return inverse


def simplest(triple: str) -> str:
    """The same weighting, since normalising cancels a division by the largest tf."""
    return "n" + triple[1:] if triple[0] == "m" and triple[2] != "n" else triple


@dataclass(frozen=True, slots=True)
class Scheme(Model):
    """The dot product of a document vector and a query vector, each weighted by three letters."""

    document: str
    query: str

    @classmethod
    def parse(cls, text: str) -> Self:
        # The slides print l as I.
        triples = text.replace("I", "l").lower().split(".")
        if len(triples) != 2 or not all(
            len(triple) == 3 and triple[0] in TF and triple[1] in IDF and triple[2] in NORM
            for triple in triples
        ):
            letters = ", then ".join("[" + "".join(table) + "]" for table in (TF, IDF, NORM))
            raise UsageError(f"{text!r} is not a SMART scheme such as lnc.ltc: each triple is {letters}")
        return cls(*triples)

    def __str__(self) -> str:
        return f"{self.document}.{self.query}"

    def query_weights(self, qtf: Floats, terms: Statistics) -> Floats:
        tf, idf, norm = tuple(simplest(self.query))
        weights: Floats = TF[tf](qtf, qtf.max()) * IDF[idf](terms.documents, terms.df)
        if norm != "n":
            weights = weights * scales(self.query, weights, np.zeros(len(weights), np.intp), 1)
        weights *= IDF[self.document[1]](terms.documents, terms.df)
        return weights

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        return TF[simplest(self.document)[0]](posting.tf, posting.peak)

    @property
    def norm(self) -> str | None:
        return None if self.document[2] == "n" else simplest(self.document)
