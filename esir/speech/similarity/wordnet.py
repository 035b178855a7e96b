"""Leacock and Chodorow's similarity in WordNet, through nltk."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from esir.errors import EsirError
from esir.speech.similarity.measure import UNKNOWN, Matrix, Numbers, Similarity

_DEPTH = 19
"""Of WordNet 3's noun taxonomy, in edges."""


@cache
def wordnet() -> Any:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise EsirError(
            "nltk cannot load WordNet: run `python -m nltk.downloader wordnet omw-1.4`, or set NLTK_DATA to "
            "a folder that has them. nltk refuses files that other accounts can write to"
        ) from None
    return wordnet


class LeacockChodorow(Similarity):
    """-log(nodes on the shortest is-a path between two words' noun senses / (2 x the taxonomy's depth))"""

    def __init__(self) -> None:
        self._reader = wordnet()
        self._numbers: dict[str, int] = {}
        self._ancestors: list[dict[int, int]] = []

    def numbers(self, words: Sequence[str]) -> Numbers:
        for word in words:
            if word not in self._numbers:
                ancestors = self._climb(word)
                self._numbers[word] = len(self._ancestors) if ancestors else UNKNOWN
                self._ancestors.append(ancestors)
        return np.array([self._numbers[word] for word in words], np.int64)

    def matrix(self, rows: Numbers, columns: Numbers) -> Matrix:
        below: dict[int, list[tuple[int, int]]] = {}
        for column, number in enumerate(columns.tolist()):
            for synset, steps in self._ancestors[number].items():
                below.setdefault(synset, []).append((column, steps))
        descents = {synset: np.array(pairs).T for synset, pairs in below.items()}
        edges = np.full((len(rows), len(columns)), 2 * _DEPTH - 1)
        for row, number in zip(edges, rows.tolist(), strict=True):
            for synset, up in self._ancestors[number].items():
                if synset in descents:
                    reached, down = descents[synset]
                    row[reached] = np.minimum(row[reached], up + down)
        return np.asarray(np.log(2 * _DEPTH / (edges + 1)))

    def _climb(self, word: str) -> dict[int, int]:
        """The fewest steps from any noun sense of a word to each synset above it."""
        steps: dict[int, int] = {}
        level, distance = self._reader.synsets(word, "n"), 0
        while level:
            steps |= {synset.offset(): distance for synset in level}
            above = (
                parent for synset in level for parent in synset.hypernyms() + synset.instance_hypernyms()
            )
            level, distance = {parent for parent in above if parent.offset() not in steps}, distance + 1
        return steps
