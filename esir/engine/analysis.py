"""A field's terms, as the engine indexes them.

Words are analysed by the engine itself, so no stemmer is imitated here. No analyzer looks across
white space, which lets each distinct token be asked about once. Phones come from Python.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from esir.engine.client import Engine
from esir.ranking.counts import Counts, keys
from esir.ranking.fields import FIELDS
from esir.speech.grams import ACROSS_WORDS, across_word_grams, blurred, in_word_grams, letters, sound_of

_REQUEST_LETTERS = 200_000
_REMEMBERED_TOKENS = 400_000


def supplied(field: str, text: str) -> str:
    """What a document holds in this field for a text: the text, or its phones."""
    if FIELDS[field] == "sounds":
        return blurred(sound_of(text.split()))
    if FIELDS[field] == "codes":
        return " ".join(map(letters, text.split()))
    if FIELDS[field] == "phonetic":
        # The mark tells the analyzer a gram from a word to look up.
        return " _".join(chain([""], *map(in_word_grams, text.split()))).lstrip()
    return text


def value_of(source: dict[str, Any], field: str) -> str:
    value: str | list[str] = source.get(field, "")
    return value if isinstance(value, str) else " ".join(value)


class _Known(NamedTuple):
    terms: dict[str, list[str]]
    keys: dict[str, bytes]


class Analyzer:
    """Turns the values of an index's fields into terms, or straight into counts."""

    def __init__(self, engine: Engine, index: str) -> None:
        self._engine, self._index = engine, index
        self._known: dict[str, _Known] = {}

    def terms(self, field: str, values: Sequence[str]) -> list[list[str]]:
        if FIELDS[field] == "sounds":
            return [across_word_grams(value) for value in values]
        texts = [value.split() for value in values]
        terms = self._learn(FIELDS[field], texts).terms
        return [[term for token in tokens for term in terms[token]] for tokens in texts]

    def counts(self, field: str, values: Sequence[str]) -> Counts:
        if FIELDS[field] == "sounds":
            return Counts.of_grams(values, ACROSS_WORDS)
        texts = [value.split() for value in values]
        packed_keys = self._learn(FIELDS[field], texts).keys.__getitem__
        packed = [b"".join(map(packed_keys, tokens)) for tokens in texts]
        rows = np.repeat(np.arange(len(values)), [len(document) // 8 for document in packed])
        return Counts.of_tokens(len(values), np.frombuffer(b"".join(packed), np.int64), rows)

    def _learn(self, analyzer: str, texts: Iterable[list[str]]) -> _Known:
        known = self._known.get(analyzer)
        if known is None or len(known.keys) > _REMEMBERED_TOKENS:
            known = self._known[analyzer] = _Known({}, {})
        for tokens in _requests(set(chain.from_iterable(texts)).difference(known.keys)):
            found = self._analyse(analyzer, tokens)
            packed = keys(chain.from_iterable(found)).tobytes()
            ends = accumulate(8 * len(terms) for terms in found)
            for token, terms, end in zip(tokens, found, ends, strict=True):
                known.terms[token] = terms
                known.keys[token] = packed[end - 8 * len(terms) : end]
        return known

    def _analyse(self, analyzer: str, tokens: list[str]) -> list[list[str]]:
        if analyzer in ("phonetic", "codes"):
            return [[token.removeprefix("_")] for token in tokens]
        answer = self._engine.request(
            "POST",
            f"/{self._index}/_analyze",
            {"analyzer": analyzer, "text": " ".join(tokens)},
            filter_path="tokens.token,tokens.start_offset",
        )
        # The engine counts offsets in UTF-16 units.
        ends = list(accumulate(len(token.encode("utf-16-le")) // 2 + 1 for token in tokens))
        found: list[list[str]] = [[] for _ in tokens]
        for term in answer.get("tokens", ()):
            found[bisect_right(ends, term["start_offset"])].append(term["token"])
        return found


def _requests(tokens: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for token in tokens:
        batch.append(token)
        size += len(token)
        if size > _REQUEST_LETTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
