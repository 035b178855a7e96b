"""What picking the best setting is worth on topics that had no say in the choice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from esir.evaluation.sweeps.grid import Setting
from esir.ranking.model import Floats


@dataclass(frozen=True, slots=True)
class Fold:
    """Some topics, and the setting that did best on all the others."""

    topics: list[int]
    setting: Setting
    training: float
    held_out: float


@dataclass(frozen=True, slots=True)
class CrossValidation:
    folds: list[Fold]
    scores: Floats
    """Each topic's figure under the setting that was chosen without it."""

    @property
    def mean(self) -> float:
        return float(self.scores.mean())


def cross_validate(settings: Sequence[Setting], scores: Floats, folds: int, seed: int = 0) -> CrossValidation:
    """From a row of topics' figures for each setting. Of settings that tie, the first is chosen."""
    number = scores.shape[1]
    held_out, made = np.zeros(number), []
    for topics in np.array_split(np.random.default_rng(seed).permutation(number), min(folds, number)):
        training = np.ones(number, bool)
        training[topics] = False
        means = scores.mean(axis=1, where=training)
        best = int(means.argmax())
        held_out[topics] = scores[best, topics]
        made.append(
            Fold(sorted(topics.tolist()), settings[best], float(means[best]), float(held_out[topics].mean()))
        )
    return CrossValidation(made, held_out)
