"""Finds a name that no metadata lists, among the stretches of speech that may be one.

The field `suspects` holds the sounds of those stretches, with a tf that grows with the odds of being a name.
A query word is looked for under the sounds that it may have been misheard as.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

import numpy as np

from esir.ranking.bm25 import idf
from esir.ranking.counts import LONGEST_SOUND, Integers, sounds_of
from esir.ranking.model import Floats, Model, Posting, Statistics, Value
from esir.ranking.query import Index, Query, weigh
from esir.ranking.settings import Field
from esir.records import Segment
from esir.speech.grams import letters
from esir.speech.mishearing import Odds, Tree, fitted_edits, places, spelled

MOST_WORDS, TERMS_A_WORD, TERMS_A_QUERY = 12, 30, 120

_FLATTENING = 0.35
"""Scores are this power of a probability, so that a long shot still counts for more than a stray gram."""
_CROWDING = 0.4
"""The power of df that a sound's odds are divided by: a common sound has other explanations."""
_ABSENT = 5.0
"""The log odds that the word was not said at all, or left no trace."""
_LEAST_ODDS = 1.0
"""The log odds that a sound needs by itself, or any word would find the likeliest names."""
_WHEN_LISTED = 0.15


@dataclass(frozen=True, slots=True)
class Suspicion(Model):
    """The query's weight times tf. Being linear, it needs no script in the engine."""

    def __str__(self) -> str:
        return "suspicion"

    def query_weights(self, qtf: Floats, terms: Statistics) -> Floats:
        return qtf

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        return posting.tf


def suspects(segments: Sequence[Segment], scores: Sequence[Any] | None) -> Iterator[str]:
    """The field `suspects` for each segment of one recording, given its `auto` outlier scores if any."""
    from esir.speech.suspects import fitted_judge

    for found in fitted_judge().suspects(segments, scores, LONGEST_SOUND):
        yield " ".join([sound for sound, suspicion in found.items() for _ in range(suspicion)])


def misheard_as(word: str, table: Integers, tree: Tree, edits: Odds) -> dict[str, float]:
    """The likeliest sounds in a field's table. Weight times tf is the flattened chance of being the word."""
    said = places(letters(word))
    if not 1 < len(said) <= 1.5 * LONGEST_SOUND:
        return {}
    rows, odds = tree.search(said, edits)
    rows, odds = rows[odds > _LEAST_ODDS], odds[odds > _LEAST_ODDS]
    df, cf = table[1:, rows]
    odds = odds - _CROWDING * np.log(df)
    typical = odds + np.log(cf / df) / _FLATTENING
    best = np.argsort(-typical)[:TERMS_A_WORD]
    total = np.logaddexp.reduce(typical[best] + np.log(df[best]), initial=_ABSENT)
    weights = np.exp(_FLATTENING * (odds[best] - total))
    return dict(zip(map(spelled, sounds_of(table[0, rows[best]])), weights.tolist(), strict=True))


def _worth(index: Index, word: str, stems: Sequence[str]) -> float:
    """What a sound that is surely this word scores.

    Much, if the recogniser never wrote the word. If it did, those segments must stay ahead, and sounds count
    only as far as the word itself draws suspicion where it stands: hardly at all, for an ordinary one.
    """
    written = index.statistics("text", stems)
    rarity = float(idf(written).max(initial=0))
    if not stems or not written.df.all():
        return 2.25 * rarity
    suspicion = index.statistics("suspects", [letters(word)]).cf[0] / written.df.min()
    return rarity * min(1, 0.08 + float(suspicion) / 5)


def _listed(index: Index, words: Sequence[str]) -> set[str]:
    """The words that were already found as names from the metadata, which is the better witness."""
    if "mentions" not in index.fields:
        return set()
    spellings = zip(words, index.terms("mentions", words), strict=True)
    return {word for word, terms in spellings if index.statistics("mentions", terms).df.any()}


def sound_alikes(index: Index, words: Mapping[str, float]) -> Query:
    """The part of a query that finds these weighted words by sound, on the scale of BM25."""
    if not words:
        return []
    table = index.table("suspects")
    tree = Tree(*index.remember("suspects.tree", len(Tree._fields), lambda: Tree.of(sounds_of(table[0]))))
    analysed = zip(words, index.terms("text", list(words)), strict=True)
    worths = {word: words[word] * _worth(index, word, stems) for word, stems in analysed}
    for word in _listed(index, list(words)):
        worths[word] *= _WHEN_LISTED
    weights: dict[str, float] = defaultdict(float)
    for word in nlargest(MOST_WORDS, worths, worths.__getitem__):
        for sound, share in misheard_as(word, table, tree, fitted_edits()).items():
            weights[sound] += worths[word] * share
    best = nlargest(TERMS_A_QUERY, weights, weights.__getitem__)
    return weigh(index, Field("suspects", Suspicion()), {sound: weights[sound] for sound in best})
