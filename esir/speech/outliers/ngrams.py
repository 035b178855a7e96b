"""Pocketsphinx's trigram model as arrays, to look up a whole transcript at once.

Its own reader answers one n-gram a call and does not say whether it had to back off. The file is a
trie of reversed n-grams: each word points at the words seen before it, in bit-packed records.
"""

import struct
from functools import cache
from typing import NamedTuple

import numpy as np

from esir.errors import EsirError
from esir.speech.arrays import Flags, Floats, Integers, on_grid
from esir.speech.language_model import MODELS, NATS

UNKNOWN_LOG_PROBABILITY = -18.0
"""About that of the rarest tenth of the model's words."""

_HEADER = struct.Struct("<19sB3Ii")
_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("first", "<u4")])
_CODE_BITS = 16


class Predictions(NamedTuple):
    """Each word's natural log probability given no, one and two words before it."""

    unigram: Floats
    bigram: Floats
    trigram: Floats
    bigram_seen: Flags
    trigram_seen: Flags


class Ngrams:
    """Words are numbered by `ids`; `unknown` stands for all others."""

    def __init__(self, data: bytes) -> None:
        magic, order, words, pairs, triples, _ = _HEADER.unpack_from(data)
        if (magic, order) != (b"Trie Language Model", 3):
            raise EsirError("pocketsphinx's language model has an unknown format; install pocketsphinx 5")
        codes = np.frombuffer(data, "<f4", 3 << _CODE_BITS, _HEADER.size)
        pair_scores, pair_backoffs, triple_scores = on_grid(codes * NATS).reshape(3, -1)
        unigrams = np.frombuffer(data, _UNIGRAM, words + 1, _HEADER.size + codes.nbytes)
        offset = _HEADER.size + codes.nbytes + unigrams.nbytes
        word_bits = words.bit_length()
        (before, backoff, score, first), offset = _records(
            data, offset, pairs + 1, (word_bits, _CODE_BITS, _CODE_BITS, triples.bit_length())
        )
        (earlier, triple_score), offset = _records(data, offset, triples + 1, (word_bits, _CODE_BITS))

        self.ids = {word: id for id, word in enumerate(data[offset + 4 :].decode().split("\0")[:words])}
        self.unknown: int = words
        self.unigram = on_grid(np.append(unigrams["probability"][:-1] * NATS, UNKNOWN_LOG_PROBABILITY))
        self.backoff = on_grid(np.append(unigrams["backoff"][:-1] * NATS, 0))
        self._pairs = self._keys(unigrams["first"], before)
        self._triples = self._keys(first[: len(self._pairs) + 1], earlier)
        self._pair_scores, self._pair_backoffs = pair_scores[score], pair_backoffs[backoff]
        self._triple_scores = triple_scores[triple_score]
        self.unigram[self.ids["<s>"]] = self.unigram[self.ids["</s>"]]

    def predict(self, words: Integers, starts: Flags) -> Predictions:
        """Score running text. `</s>` ends a sentence; nothing before one of `starts` is seen from it."""
        begin, end = self.ids["<s>"], self.ids["</s>"]
        previous = np.roll(words, 1)
        fresh = starts | (previous == end)
        previous[fresh] = begin
        pair, pair_seen = _find(self._pairs, words * (self.unknown + 1) + previous)
        unigram = self.unigram[words]
        bigram = np.where(pair_seen, self._pair_scores[pair], unigram + self.backoff[previous])

        trigram = bigram + np.roll(self._pair_backoffs[pair] * pair_seen, 1) * ~fresh
        asked = np.flatnonzero(pair_seen & ~fresh)
        triple, seen = _find(self._triples, pair[asked] * (self.unknown + 1) + previous[asked - 1])
        trigram[asked[seen]] = self._triple_scores[triple[seen]]
        triple_seen = np.zeros(len(words), bool)
        triple_seen[asked[seen]] = True
        return Predictions(unigram, bigram, trigram, pair_seen, triple_seen)

    def _keys(self, first_child: Integers, children: Integers) -> Integers:
        """One ascending number for each (parent, child) of a level of the trie."""
        parents = np.arange(len(first_child) - 1, dtype=np.int64) * (self.unknown + 1)
        keys = np.repeat(parents, np.diff(first_child))
        keys += children[: len(keys)]
        return keys


@cache
def ngrams() -> Ngrams:
    return Ngrams((MODELS / "en-us.lm.bin").read_bytes())


def _records(data: bytes, offset: int, count: int, widths: tuple[int, ...]) -> tuple[list[Integers], int]:
    """The fields of bit-packed records, and the offset after them."""
    size, rows = sum(widths), -(-count // 8)
    fields: list[Integers] = []
    for field, width in enumerate(widths):
        values = np.empty((rows, 8), np.int32)
        # Eight records take a whole number of bytes, so every eighth has the same alignment.
        for phase in range(8):
            byte, bit = divmod(phase * size + sum(widths[:field]), 8)
            packed: Integers = np.ndarray(rows, "<i4", data, offset + byte, (size,))
            values[:, phase] = (packed >> bit) & ((1 << width) - 1)
        fields.append(values.ravel()[:count])
    return fields, offset + (count * size + 7) // 8 + 8


def _find(keys: Integers, wanted: Integers) -> tuple[Integers, Flags]:
    # Searching in order stays in the processor's cache.
    order = np.argsort(wanted)
    places = np.empty(len(wanted), np.int64)
    places[order] = np.searchsorted(keys[:-1], wanted[order])
    return places, keys[places] == wanted
