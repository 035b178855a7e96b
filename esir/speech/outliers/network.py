"""A small feed-forward network, evaluated exactly."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from esir.speech.arrays import GRID, Flags, Floats, Integers

_LIMIT = 4
"""Inputs are cut at this many standard deviations: nothing is known of text beyond them."""

_WEIGHT_GRID = 1024


@dataclass(frozen=True, eq=False)
class Network:
    """Log odds = `direct` . x + `output` . relu(`hidden` x + `biases`) + `intercept`, x standardised."""

    means: Floats
    deviations: Floats
    direct: Floats
    hidden: Floats
    biases: Floats
    output: Floats
    intercept: Floats

    def standardised(self, evidence: Floats) -> Floats:
        """x for each row of evidence, as fitting needs it."""
        return np.ascontiguousarray(self.inputs(evidence.T, len(evidence)).T) / GRID

    def inputs(self, columns: Iterable[Floats | Flags | Integers], rows: int) -> Floats:
        """The standardised columns, one to a row, in whole units of 1/GRID."""
        inputs = np.empty((len(self.means), rows), np.float32)
        for row, column, mean, scale in zip(inputs, columns, self.means, GRID / self.deviations, strict=True):
            np.subtract(column, mean, out=row, dtype=np.float32)
            row *= scale
            np.rint(row, out=row)
        return np.clip(inputs, -_LIMIT * GRID, _LIMIT * GRID, out=inputs)

    def log_odds(self, inputs: Floats) -> Floats:
        # Whole numbers below 2**24 add up exactly in single precision.
        sums = _whole(np.vstack([self.direct, self.hidden])) @ inputs
        units = sums[1:]
        units += _whole(self.biases * GRID)[:, None]
        np.maximum(units, 0, out=units)
        total = sums[0] + _whole(self.output).astype(float) @ units / _WEIGHT_GRID
        return np.asarray(total / (GRID * _WEIGHT_GRID) + self.intercept)


def _whole(weights: Floats) -> Floats:
    return np.rint(weights * _WEIGHT_GRID).astype(np.float32)
