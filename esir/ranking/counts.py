"""Term counts, of a batch of documents and of a whole collection.

A term is known by a 54-bit key, so that counting is sorting integers and a table of terms can be
searched where it lies on disk.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from hashlib import blake2b
from typing import Self

import numpy as np
from numpy.typing import NDArray

from esir.ranking.model import Floats
from esir.ranking.smart import IDF, IDF_FREE_NORMS, TF, scales
from esir.speech.grams import ALPHABET

Integers = NDArray[np.int64]

_ROW_BITS = 9
BATCH = 1 << _ROW_BITS
"""The most documents in one `Counts`."""

LONGEST_SOUND = 10
_DIGITS = {letter: digit for digit, letter in enumerate(ALPHABET, 1)}
_BASE = len(ALPHABET) + 1
_HASHED = 1 << 53


@lru_cache(maxsize=1 << 16)
def key(term: str) -> int:
    """A short sound as a number whose digits are its letters; a hash of any other term."""
    if len(term) <= LONGEST_SOUND and not term.strip(ALPHABET):
        return reduce(lambda number, letter: number * _BASE + _DIGITS[letter], reversed(term), 0)
    return int.from_bytes(blake2b(term.encode(), digest_size=7).digest()) % _HASHED + _HASHED


def sounds_of(packed: Integers) -> NDArray[np.uint8]:
    """The inverse of `key` for sounds: a row each, of places in `ALPHABET` from 1, padded with 0."""
    return np.stack([(packed // _BASE**at % _BASE).astype(np.uint8) for at in range(LONGEST_SOUND)], axis=1)


def keys(terms: Iterable[str]) -> Integers:
    return np.fromiter(map(key, terms), np.int64)


def _starts(ordered: Integers) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))


@dataclass(frozen=True)
class Counts:
    """The postings of up to `BATCH` documents in one field, ordered by key and then by row."""

    size: int
    keys: Integers
    rows: Integers
    tf: Integers

    @classmethod
    def of_tokens(cls, size: int, tokens: Integers, rows: Integers) -> Self:
        """From the key and the row of every token."""
        pairs = np.sort(tokens << _ROW_BITS | rows)
        starts = _starts(pairs)
        distinct = pairs[starts]
        return cls(size, distinct >> _ROW_BITS, distinct & (BATCH - 1), np.diff(starts, append=len(pairs)))

    @classmethod
    def of_grams(cls, sounds: Sequence[str], size: int) -> Self:
        """From every run of so many letters in each sound, with the keys that `key` would give them."""
        digits = np.zeros(ord(ALPHABET[-1]) + 1, np.int64)
        digits[list(map(ord, _DIGITS))] = list(_DIGITS.values())
        letters = digits[np.frombuffer("".join(sounds).encode("utf-16-le"), np.uint16)]
        rows = np.repeat(np.arange(len(sounds)), [len(sound) for sound in sounds])
        grams = letters
        for last in range(1, size):
            grams = grams[:-1] + letters[last:] * _BASE**last
        whole = rows[: len(grams)] == rows[size - 1 :]
        return cls.of_tokens(len(sounds), grams[whole], rows[size - 1 :][whole])

    @cached_property
    def peaks(self) -> Integers:
        peaks = np.zeros(self.size, np.int64)
        np.maximum.at(peaks, self.rows, self.tf)
        return peaks

    def measures(self) -> dict[str, Floats | Integers]:
        """Each document's length, largest tf and idf-free norms (as their reciprocals)."""
        # Norms need only how many terms have each tf, which is far less to sum than the postings.
        pairs, times = np.unique(self.tf << _ROW_BITS | self.rows, return_counts=True)
        tf, rows = pairs >> _ROW_BITS, pairs & (BATCH - 1)
        lengths = np.bincount(rows, tf * times, self.size).astype(np.int64)
        return {"length": lengths, "peak": self.peaks} | {
            norm: scales(norm, TF[norm[0]](tf.astype(float), self.peaks[rows]), rows, self.size, times)
            for norm in IDF_FREE_NORMS
        }

    def scales(self, norm: str, documents: np.float64, df: Floats) -> Floats:
        """One over each document's norm under a SMART triple, given each posting's df."""
        weights = TF[norm[0]](self.tf.astype(float), self.peaks[self.rows]) * IDF[norm[1]](documents, df)
        return scales(norm, weights, self.rows, self.size)

    def table(self) -> Integers:
        """Three rows: the distinct keys, their df and their collection frequency."""
        return _summed(np.stack([self.keys, np.ones_like(self.tf), self.tf]))


def _summed(table: Integers) -> Integers:
    starts = _starts(table[0])
    summed = np.empty((3, len(starts)), np.int64)
    summed[0] = table[0, starts]
    summed[1:] = np.add.reduceat(table[1:], starts, axis=1)
    return summed


def look_up(ordered: Integers, wanted: Integers) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each wanted key is among ordered ones, and whether it is there at all."""
    places = np.minimum(ordered.searchsorted(wanted), len(ordered) - 1)
    return places, ordered[places] == wanted if len(ordered) else np.zeros(len(wanted), bool)


class Tally:
    """A collection's table of keys, df and collection frequency, as documents come and go."""

    def __init__(self, table: Integers | None = None) -> None:
        self._tables = [np.zeros((3, 0), np.int64) if table is None else table]

    def add(self, counts: Counts, sign: int = 1) -> None:
        self._tables.append(counts.table() * np.array([[1], [sign], [sign]], np.int64))
        # Merging only when the backlog outgrows the table keeps the whole job linear.
        if sum(table.shape[1] for table in self._tables) > 2 * self._tables[0].shape[1] + 1_000_000:
            self.table()

    def table(self) -> Integers:
        joined = np.concatenate(self._tables, axis=1)
        summed = _summed(joined[:, np.argsort(joined[0], kind="stable")])
        self._tables = [np.ascontiguousarray(summed[:, summed[1] > 0])]
        return self._tables[0]
