"""Searches a vocabulary of sounds for those that a word may have been misheard as.

A sound is a row of places in `grams.ALPHABET`, counted from 1 and padded with 0.
"""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from esir.speech.arrays import ranges
from esir.speech.grams import ALPHABET
from esir.speech.words import DATA

WEIGHTS = DATA / "suspect_weights.npz"

BEAM = 1000
"""How many prefixes of each length are followed. It bounds the work, whatever the vocabulary's size."""

_HOPE = 0.5
"""The log odds that each phone of the word is expected to add, while it is still to come."""

Sounds = NDArray[np.uint8]
Places = NDArray[np.intp]
Odds = NDArray[np.float32]


def places(sound: str) -> Places:
    return np.array([ALPHABET.index(letter) + 1 for letter in sound], np.intp)


def spelled(sound: Sounds) -> str:
    return "".join([ALPHABET[place - 1] for place in sound.tolist() if place])


@cache
def fitted_edits() -> Odds:
    """By phone said and phone written, where 0 is none: log P(written | said) - log P(written)."""
    with np.load(WEIGHTS) as saved:
        return np.asarray(saved["edits"])


class Tree(NamedTuple):
    """A trie, level after level. Node 0 is the root."""

    letter: Sounds
    children: NDArray[np.int32]
    """Node i's children are nodes `children[i]` to `children[i + 1]`."""
    sound: NDArray[np.int32]
    """The row of the sound that ends at each node, or -1."""

    @classmethod
    def of(cls, sounds: Sounds) -> Self:
        rows, parent = np.arange(len(sounds)), np.zeros(len(sounds), np.intp)
        ends = np.zeros(len(sounds), np.intp)
        levels, size = [np.array([-256])], 1
        for column in sounds.T:
            longer = column[rows] > 0
            rows = rows[longer]
            edges, place = np.unique(parent[longer] * 256 + column[rows], return_inverse=True)
            ends[rows] = parent = place + size
            levels.append(edges)
            size += len(edges)
        parents, letter = np.divmod(np.concatenate(levels), 256)
        sound = np.full(size, -1, np.int32)
        sound[ends] = np.arange(len(sounds))
        return cls(letter.astype(np.uint8), parents.searchsorted(np.arange(size + 1)).astype(np.int32), sound)

    def search(self, said: Places, edits: Odds) -> tuple[Places, Odds]:
        """The rows of the sounds within the beam, and the log odds of each, summed over all alignments."""
        size = len(said)
        paired, added = np.exp(edits[said]), np.exp(edits[0])
        dropped = np.cumsum([0, *edits[said, 0]], dtype=np.float32)
        skipping = np.tril(np.exp(np.tril(dropped[:, None] - dropped)))
        hope = np.exp(_HOPE * np.arange(size, -1, -1), dtype=np.float32)

        # A column for each prefix, a row for each number of the word's phones that it accounts for.
        nodes, odds = np.zeros(1, np.intp), skipping[:, :1]
        reached, totals = [], []
        while len(nodes):
            counts = self.children[nodes + 1] - (first := self.children[nodes])
            nodes = ranges(first, counts)
            written, before = self.letter[nodes].astype(np.intp), odds.repeat(counts, axis=1)
            odds = before * added.take(written)
            odds[1:] += before[:-1] * paired.take(written, axis=1)
            odds = skipping @ odds
            reached.append(self.sound[nodes])
            totals.append(odds[-1])
            if len(nodes) > BEAM:
                best = np.argpartition(hope @ odds, -BEAM)[-BEAM:]
                nodes, odds = nodes[best], odds.take(best, axis=1)
        rows, total = np.concatenate(reached), np.concatenate(totals)
        found = np.flatnonzero((rows >= 0) & (total > 0))
        return rows[found].astype(np.intp), np.log(total[found])
