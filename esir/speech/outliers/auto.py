"""The default detector: the probability that each content word was heard right."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from esir.speech.arrays import Floats, Integers
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.evidence import Evidence
from esir.speech.outliers.language import foreign
from esir.speech.outliers.network import Network
from esir.speech.words import DATA

WEIGHTS = DATA / "outlier_weights.npz"

_SUREST = 0.99
"""Recognisers give many wrong words a confidence of 1."""


@dataclass(frozen=True, eq=False)
class Weights:
    """As `python -m benchmarks.fit_outliers` fits them."""

    network: Network
    blend: Floats
    """For a word with a confidence: the weights of the network's log odds, the recogniser's, and 1."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = dict(file)
        blend = arrays.pop("blend")
        return cls(Network(**arrays), blend)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, blend=self.blend, **vars(self.network))


@cache
def shipped_weights() -> Weights:
    return Weights.load(WEIGHTS)


def judged(batch: Batch) -> Integers:
    """The places of the spoken words that get a score."""
    return np.flatnonzero(batch.content & ~foreign(batch))


def text_odds(batch: Batch, places: Integers, network: Network) -> Floats:
    """The log odds that the words at `places` are right, going by the text alone."""
    columns = (column for _, column in Evidence(batch, places).columns())
    return network.log_odds(network.inputs(columns, len(places)))


def recogniser_odds(batch: Batch, places: Integers) -> Floats:
    """The recogniser's own log odds for those words; NaN where it gave none."""
    sure = np.clip(batch.confidences()[batch.token[places]], 1 - _SUREST, _SUREST)
    return np.asarray(np.log(sure / (1 - sure)))


def probabilities(batch: Batch, weights: Weights | None = None) -> Floats:
    """One for each token, NaN where it is not judged."""
    weights = weights or shipped_weights()
    places = judged(batch)
    text, heard = text_odds(batch, places, weights.network), recogniser_odds(batch, places)
    of_text, of_heard, intercept = weights.blend
    log_odds = np.where(np.isnan(heard), text, of_text * text + of_heard * heard + intercept)
    right = np.round(1 / (1 + np.exp(-log_odds)), 4)
    return batch.by_token(places, np.where(batch.named[places], 1, right))
