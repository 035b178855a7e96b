"""Array types, and counting over many recordings at once.

Numbers that will be summed are first put on a binary grid. Their sums are then exact in any order,
so a recording's scores do not depend on the recordings beside it, nor on the BLAS library.
"""

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
T = TypeVar("T", bound=Hashable)

GRID = 64


def on_grid(values: Floats) -> Floats:
    """Single-precision multiples of 1/GRID."""
    return np.rint(values * GRID).astype(np.float32, copy=False) / GRID


def pair(first: Integers, second: Integers) -> Integers:
    """One number for each pair of numbers below 2**31."""
    return (first.astype(np.int64, copy=False) << 31) | second


def classes(keys: Integers) -> tuple[Integers, Integers]:
    """For each key, a small number that it shares with equal keys, and how many those are."""
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return numbers, counts[numbers]


def numbered(items: Sequence[T]) -> tuple[list[T], NDArray[np.int64]]:
    """The distinct items in order of appearance, and each item's place among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), np.fromiter(map(places.__getitem__, items), np.int64, len(items))


def ranges(starts: Integers, lengths: Integers) -> NDArray[np.intp]:
    """`arange(start, start + length)` for each start and length, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def running_totals(values: Floats | Integers | Flags | Sequence[float]) -> NDArray[np.float64]:
    """`totals[b] - totals[a]` is the sum of `values[a:b]`."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals


def extent(groups: Integers) -> tuple[Integers, Integers]:
    """For each item of ascending group numbers, where its group starts and stops."""
    sizes = np.bincount(groups)
    stops = np.cumsum(sizes)
    return (stops - sizes)[groups], stops[groups]
