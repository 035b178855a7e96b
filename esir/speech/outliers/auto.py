"""The default detector: the probability that each content word was heard right."""

from functools import cache

import numpy as np

from esir.speech.outliers.arrays import Floats, Integers
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.evidence import Evidence
from esir.speech.outliers.language import foreign
from esir.speech.outliers.network import Network
from esir.speech.words import DATA

WEIGHTS = DATA / "outlier_weights.npz"


@cache
def shipped_network() -> Network:
    return Network.load(WEIGHTS)


def judged(batch: Batch) -> Integers:
    """The places of the spoken words that get a score."""
    return np.flatnonzero(batch.content & ~foreign(batch))


def probabilities(batch: Batch, network: Network | None = None) -> Floats:
    """One for each token, NaN where it is not judged."""
    network = network or shipped_network()
    places = judged(batch)
    columns = (column for _, column in Evidence(batch, places).columns())
    log_odds = network.log_odds(network.inputs(columns, len(places)))
    right = np.round(1 / (1 + np.exp(-log_odds)), 4)
    return batch.by_token(places, np.where(batch.named[places], 1, right))
