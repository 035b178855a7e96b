"""The slides' "SMARTnsp": each query word brings along the words that it most often stands next to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from esir.ranking.counts import Integers, key, keys
from esir.ranking.model import Floats
from esir.ranking.query import Index

PARTNERS = 3
SHARE = 0.2
"""The weight of a word's partners together, where the word's own is 1."""
LEAST_COUNT = 2
LEAST_RATIO = 10.83
"""The log-likelihood ratio at p = 0.001."""

_LONGEST_WORD = 30


@dataclass(frozen=True, slots=True)
class Collocations:
    """Each word's best partners, ordered by the word's key and then by falling log-likelihood ratio."""

    words: Integers
    partners: NDArray[np.str_]
    ratios: Floats

    def of(self, word: str) -> dict[str, float]:
        span = slice(*self.words.searchsorted([key(word), key(word) + 1]))
        return dict(zip(self.partners[span].tolist(), self.ratios[span].tolist(), strict=True))

    def expand(self, query: Mapping[str, float]) -> dict[str, float]:
        """The query's frequencies, and those of its words' partners that it lacks."""
        expanded = dict(query)
        for word, frequency in query.items():
            partners = self.of(word)
            for partner, ratio in partners.items():
                if partner not in query:
                    share = SHARE * frequency * ratio / sum(partners.values())
                    expanded[partner] = expanded.get(partner, 0) + share
        return expanded


def collocations(index: Index, field: str) -> Collocations:
    """Reads the whole field, once for each state of the collection."""

    def make() -> list[NDArray[Any]]:
        found = find(terms for _, terms in index.contents(field))
        return [found.words, found.partners, found.ratios]

    return Collocations(*index.remember(f"collocations.{field}", 3, make))


def find(documents: Iterable[Sequence[str]]) -> Collocations:
    """Scores adjacent terms by Dunning's log-likelihood ratio. A word's partner may be on either side."""
    from nltk.metrics import BigramAssocMeasures

    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    numbered = (np.fromiter(map(numbers.__getitem__, terms), np.int64, len(terms)) for terms in documents)
    pairs = np.concatenate([np.zeros(0, np.int64), *(terms[:-1] << 32 | terms[1:] for terms in numbered)])
    total, words = len(pairs), list(numbers)
    pairs, together = np.unique(pairs, return_counts=True)
    left, right = pairs >> 32, pairs & 0xFFFFFFFF
    as_left, as_right = np.bincount(left, together)[left], np.bincount(right, together)[right]
    # The ratio is also high for words that avoid each other.
    attracted = (together >= LEAST_COUNT) & (together * total > as_left * as_right) & (left != right)
    likelihood_ratio = cache(BigramAssocMeasures.likelihood_ratio)
    partners: defaultdict[str, Counter[str]] = defaultdict(Counter)
    columns = (column[attracted].tolist() for column in (left, right, together, as_left, as_right))
    for first, second, both, firsts, seconds in zip(*columns, strict=True):
        ratio = likelihood_ratio(both, (firsts, seconds), total)
        for word, partner in (words[first], words[second]), (words[second], words[first]):
            if ratio >= max(LEAST_RATIO, partners[word][partner]) and len(partner) <= _LONGEST_WORD:
                partners[word][partner] = ratio
    rows = [
        (word, partner, ratio)
        for word in sorted(partners, key=key)
        for partner, ratio in sorted(partners[word].items(), key=lambda item: (-item[1], item[0]))[:PARTNERS]
    ]
    return Collocations(
        keys(row[0] for row in rows),
        np.array([row[1] for row in rows], str),
        np.array([row[2] for row in rows]),
    )
