"""What every similarity measure offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from esir.speech.words import bare, is_content, stem

Matrix = NDArray[np.floating[Any]]
Numbers = NDArray[np.integer[Any]]

UNKNOWN = -1


class Similarity(ABC):
    """How alike or how related two words are: zero or more, and the higher the closer."""

    @abstractmethod
    def numbers(self, words: Sequence[str]) -> Numbers:
        """This measure's own number for each word in lower case, or UNKNOWN."""

    @abstractmethod
    def matrix(self, rows: Numbers, columns: Numbers) -> Matrix:
        """The similarity of each of some known words to each of some others."""

    def without(self, passage: Sequence[str]) -> "Similarity":
        """The measure as it would be had it not been counted on these content words."""
        return self

    def __call__(self, first: str, second: str) -> float:
        """The similarity of two words; NaN if either is unknown."""
        numbers = self.numbers([first.lower(), second.lower()])
        return np.nan if UNKNOWN in numbers else float(self.matrix(numbers[:1], numbers[1:])[0, 0])


@lru_cache(maxsize=1 << 17)
def content_word(token: str) -> str:
    """A token's bare form if it is a content word, else the empty string."""
    word = bare(token)
    return word if is_content(word) else ""


def look_up(words: Sequence[str], numbers: Mapping[str, int]) -> Numbers:
    return np.array([numbers.get(stem(word), UNKNOWN) for word in words], np.int64)


def cosines(rows: Matrix, columns: Matrix) -> Matrix:
    """Negative cosines count as zero, as negative PMI does."""
    lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(columns, axis=1))
    return np.asarray(np.maximum(rows @ columns.T, 0) / np.maximum(lengths, 1e-12))
