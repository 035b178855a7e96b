"""The cosine of small word vectors that ship with esir. They need no corpus."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from esir.speech.similarity.measure import Matrix, Numbers, Similarity, cosines, look_up
from esir.speech.words import DATA

VECTORS = DATA / "word_vectors.npz"
LENGTH = 32
"""Of each vector, whose coordinates are whole numbers."""


class Vectors(Similarity):
    """One for each common stem of general English. `rarity` is from 1 for the commonest to 6."""

    def __init__(self) -> None:
        with np.load(VECTORS) as arrays:
            self.stems = {stem: row for row, stem in enumerate(arrays["stems"].tobytes().decode().split())}
            # The last row, which is UNKNOWN's, is zero.
            self.vectors: Numbers = np.pad(arrays["vectors"], ((0, 1), (0, 0)))
            self.rarity: Numbers = np.append(arrays["rarity"], np.int8(0))

    def numbers(self, words: Sequence[str]) -> Numbers:
        return look_up(words, self.stems)

    def matrix(self, rows: Numbers, columns: Numbers) -> Matrix:
        return cosines(self.vectors[rows].astype(np.float32), self.vectors[columns].astype(np.float32))


@cache
def shipped_vectors() -> Vectors:
    return Vectors()
