"""Paired tests of whether one run beats another, over the same topics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit  # scipy.stats takes a second to import

TRIALS = 100_000
CONFIDENCE = 0.95
_TIE = 1e-12  # equal scores may be summed in different orders


@dataclass(frozen=True, slots=True)
class PairedTest:
    """A run against a baseline. The p-values are two-sided, and not corrected for multiple comparisons."""

    difference: float
    """The mean of run minus baseline."""
    low: float
    high: float
    """The 95% confidence interval of the difference, from Student's t; NaN for a single topic."""
    p_t: float
    p_randomisation: float
    wins: int
    ties: int
    losses: int


def paired_test(baseline: ArrayLike, run: ArrayLike, *, trials: int = TRIALS, seed: int = 0) -> PairedTest:
    """Takes each topic's score under the two runs, in the same order."""
    differences = np.asarray(run, float) - np.asarray(baseline, float)
    differences[np.abs(differences) < _TIE] = 0
    n, mean = len(differences), float(differences.mean())
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    margin = p_t = math.nan
    if n > 1:
        error = float(differences.std(ddof=1)) / math.sqrt(n)
        margin = float(stdtrit(n - 1, (1 + CONFIDENCE) / 2)) * error
        p_t = 2 * float(stdtr(n - 1, -abs(mean) / error)) if error else float(mean == 0)
    p_randomisation = _randomisation(differences[differences != 0], trials, seed)
    return PairedTest(
        mean, mean - margin, mean + margin, p_t, p_randomisation, wins, n - wins - losses, losses
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the i-th smallest of m values is multiplied by m - i + 1, and none overtakes."""
    values = np.asarray(p_values, float)
    order = np.argsort(values)
    corrected = np.empty_like(values)
    corrected[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return list(map(float, np.minimum(corrected, 1)))


def _randomisation(differences: NDArray[np.float64], trials: int, seed: int) -> float:
    """The share of sign assignments whose sum is as far from 0; all of them, where they are few enough."""
    observed = abs(differences.sum()) - _TIE * len(differences)
    if len(differences) <= math.log2(trials):
        return float(np.mean(np.abs(_signed_sums(differences)) >= observed))
    generator = np.random.default_rng(seed)
    sums = np.zeros(trials)
    # Drawing from the sums of twelve topics at a time takes a twelfth of the random numbers.
    for start in range(0, len(differences), 12):
        sums += generator.choice(_signed_sums(differences[start : start + 12]), trials)
    return (int(np.count_nonzero(np.abs(sums) >= observed)) + 1) / (trials + 1)


def _signed_sums(values: NDArray[np.float64]) -> NDArray[np.float64]:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums + value, sums - value])
    return sums
