"""The stretches of a recording that may be names, when no list says which names to expect."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from esir.records import Segment
from esir.speech.arrays import Floats
from esir.speech.grams import sound_of
from esir.speech.mishearing import WEIGHTS
from esir.speech.names.model import fitted
from esir.speech.stretches import REACH, Cues, Stretches

LEAST_ODDS = -4.0
"""The log odds of being a name at which suspicion is 1. Below it, a stretch is no suspect."""

_GROWTH = 0.3
"""Suspicion grows as this power of the odds."""
_MOST_SUSPICION = 12

_A_WORD, _SPARE = 0.3, 10
"""A recording's suspicion is limited to so much a word, and a little more for the sake of short ones."""


class Network(NamedTuple):
    """A perceptron with one hidden layer, which gives the log odds that a stretch is a name."""

    left: Floats
    right: Floats
    shape: Floats
    """The hidden weights of the window that ends on the first word, of the one that starts on the last,
    and of the stretch's shape."""
    biases: Floats
    output: Floats
    intercept: Floats

    def __call__(self, stretches: Stretches) -> Floats:
        # Stretches share windows, so each is multiplied only once.
        windows = np.ascontiguousarray(stretches.windows())
        units = stretches.shapes @ self.shape + self.biases
        units += (windows @ self.left).take(stretches.first, axis=0)
        units += (windows @ self.right).take(stretches.last + REACH, axis=0)
        return np.asarray(np.maximum(units, 0, out=units) @ self.output + self.intercept)


class Judge(NamedTuple):
    cues: Cues
    network: Network

    def suspects(
        self, segments: Sequence[Segment], scores: Sequence[Floats] | None, longest: int
    ) -> list[dict[str, int]]:
        """For each segment of one recording, the sound of each suspect and the suspicion that it draws."""
        found: list[dict[str, int]] = [{} for _ in segments]
        if not any(segment.text.strip() for segment in segments):
            return found
        stretches = Stretches(segments, scores, self.cues, longest)
        odds, tokens = self.network(stretches), stretches.tokens
        chosen = np.flatnonzero(odds > LEAST_ODDS)
        chosen = chosen[np.argsort(-odds[chosen], kind="stable")]
        suspicion = (
            np.exp(_GROWTH * (odds[chosen] - LEAST_ODDS)).clip(max=_MOST_SUSPICION).round().astype(int)
        )
        chosen = chosen[suspicion.cumsum() <= _A_WORD * len(tokens) + _SPARE]
        first, last = stretches.first[chosen], stretches.last[chosen]
        columns = (column.tolist() for column in (stretches.segment[first], first, last + 1, suspicion))
        for segment, start, stop, level in zip(*columns, strict=False):
            found[segment].setdefault(sound_of(tokens[start:stop]), level)
        return found


@cache
def fitted_judge() -> Judge:
    with np.load(WEIGHTS) as saved:
        return Judge(Cues(fitted().cues), Network._make(saved[name] for name in Network._fields))
