"""The fitted weights, as `benchmarks/fit_names.py` writes them."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import orjson

from esir.speech.names.tokens import Floats
from esir.speech.words import DATA

WEIGHTS = DATA / "name_weights.json"

Features = dict[str, Floats]
"""Named measures, each with a value for every candidate."""

Cues = dict[str, dict[str, float]]


class Network(NamedTuple):
    """A perceptron with one hidden layer, whose output is log odds."""

    features: list[str]
    lowest: Floats
    highest: Floats
    """The range that it was fitted on, beyond which it is not trusted to extrapolate."""
    hidden: Floats
    """A row for each feature, then the biases."""
    output: Floats

    def __call__(self, features: Features) -> Floats:
        inputs = np.column_stack([features[name] for name in self.features]).clip(self.lowest, self.highest)
        units = np.maximum(0, inputs @ self.hidden[:-1] + self.hidden[-1])
        return np.asarray(units @ self.output[:-1] + self.output[-1])


def probability(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds.clip(-30, 30))))


@dataclass(frozen=True)
class Model:
    confusions: Floats
    """log P(phone written | phone said)."""
    cues: Cues
    """How many nats likelier a name is with these words `before`, `after` or `near` it, or to be `full`."""
    ordinary: dict[str, float]
    """Above 0 for a word usually written in lower case, below 0 for a well-known name."""
    networks: dict[str, Network]
    """`alone` judges a candidate by itself. Among the rest, `said` judges it again, `whole` whether the
    rest of its name was said too, and `right` whether the recogniser had any of its words right."""


@cache
def fitted() -> Model:
    saved = orjson.loads(WEIGHTS.read_bytes())
    return Model(
        np.array(saved["confusions"]),
        saved["cues"],
        {word: float(level) for level, words in saved["ordinary"].items() for word in words.split()},
        {
            name: Network(names, *map(np.array, arrays))
            for name, (names, *arrays) in saved["networks"].items()
        },
    )
