"""The ranker that runs when no model is named: words, their sounds, and whatever else a collection holds.

docs/ranking.md gives the reason for each weight, and what it adds.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from esir.ranking.bm25 import BM25, idf
from esir.ranking.model import Floats, Model, Posting, Statistics, Value
from esir.ranking.query import Index, Kind, Query, weigh
from esir.ranking.settings import Field
from esir.ranking.sound_alikes import sound_alikes
from esir.ranking.wording import QueryWord, Wording, read_queries
from esir.records import Segment
from esir.speech.grams import ACROSS_WORDS, across_word_grams, blurred, letters
from esir.speech.words import FUNCTION_WORDS, bare

NEIGHBOURS = 2
"""How many segments on each side are a segment's context."""

_CERTAIN = 10
"""The term frequency of a name that was surely said."""

_MOST_GRAMS = 300
_LABELS = ("keywords", "summary", "alternatives")


class Mix(NamedTuple):
    k1: float
    burstiness: float
    """The power of cf/df: a word that repeats where it occurs is a subject, and not a turn of phrase."""
    sounds: float
    context: float


MIXES: dict[Kind, Mix] = {
    "documents": Mix(k1=0.8, burstiness=0.8, sounds=0.15, context=0),
    "recordings": Mix(k1=0.5, burstiness=0.3, sounds=0.38, context=0.8),
    "timed": Mix(k1=0.5, burstiness=0.3, sounds=0.38, context=5),
}


@dataclass(frozen=True, slots=True)
class Confidence(Model):
    """idf times the confidence that a name was said, which `weighted_mentions` put in its tf."""

    def __str__(self) -> str:
        return "confidence"

    def query_weights(self, qtf: Floats, terms: Statistics) -> Floats:
        return qtf * idf(terms)

    def term_weight(self, posting: Posting, term: Statistics) -> Value:
        return np.minimum(posting.tf / _CERTAIN, 1)


def weighted_mentions(forms: Iterable[tuple[str, float]]) -> str:
    """The field `mentions`, from names and their confidences."""
    return " ".join(form for form, confidence in forms for _ in range(round(_CERTAIN * confidence)))


def contexts(segments: Sequence[Segment]) -> Iterator[str]:
    """The field `context` for each of a recording's segments: its own content words and its neighbours'."""
    if len(segments) == 1:
        yield ""
        return
    tokens = [segment.text.split() for segment in segments]
    empty = {token for token in set().union(*tokens) if bare(token) in FUNCTION_WORDS}
    content = [" ".join([token for token in own if token not in empty]) for own in tokens]
    for place in range(len(segments)):
        yield " ".join(content[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1])


def word_fields(mix: Mix, length: float) -> list[Field]:
    """The fields that are searched by word. `length` runs from 0 for a name to 1 for a sentence.

    A sentence asks for a subject, which labels and surroundings tell best; a name asks for a moment.
    """
    # Where few segments have labels, all of those are long against the average.
    labels = BM25(b=0.75 * length)
    return [
        Field("text", BM25(mix.k1)),
        Field("context", BM25(0.8), mix.context * length),
        Field("keywords", labels, 2 + 23 * length),
        Field("summary", labels, 1 + 3 * length),
        Field("auto_keywords", BM25(b=0), 0.05),
        Field("alternatives", BM25(b=0), 0.3),
        Field("names", BM25(b=0)),
        Field("mentions", Confidence(), 4 - 3.5 * length),
    ]


def sound_field(mix: Mix) -> Field:
    return Field("sounds", BM25(0.4, 0.9), mix.sounds)


def default_queries(index: Index, texts: Sequence[str]) -> list[Query]:
    return [_query(index, MIXES[index.kind], wording) for wording in read_queries(index, texts)]


def _query(index: Index, mix: Mix, wording: Wording) -> Query:
    fields, query = index.fields, []
    for field in word_fields(mix, wording.length):
        if field.name in fields and field.boost:
            query += _by_word(index, field, wording, mix)
    if "sounds" in fields:
        for part in weigh(index, sound_field(mix), _grams(wording.words)):
            query.append(part[np.sort(np.argsort(-part.weights, kind="stable")[:_MOST_GRAMS])])
    if "suspects" in fields:
        query += sound_alikes(index, _likely_names(wording, query))
    return query


def _by_word(index: Index, field: Field, wording: Wording, mix: Mix) -> Query:
    if field.name in ("names", "mentions"):
        return weigh(index, field, wording.spellings)
    stems, in_text = wording.stems, wording.in_text
    weights = np.fromiter(stems.values(), float, len(stems))
    if field.name == "text":
        weights *= (np.maximum(in_text.cf, 1) / np.maximum(in_text.df, 1)) ** mix.burstiness
    elif field.name in ("alternatives", "auto_keywords"):
        # However rare a word is among the guesses, it must not outweigh the same word in the transcript.
        weights *= np.minimum(1, idf(in_text) / idf(index.statistics(field.name, list(stems))))
    return weigh(index, field, dict(zip(stems, weights.tolist(), strict=True)))


def _grams(words: Sequence[QueryWord]) -> dict[str, float]:
    """Each gram of the whole query, weighted by the words that its phones belong to."""
    sounds = [letters(word.token) for word in words]
    weights = [
        weight
        for word, sound in zip(words, sounds, strict=True)
        for weight in [_sound_weight(word, len(sound))] * len(sound)
    ]
    grams: dict[str, float] = defaultdict(float)
    for start, gram in enumerate(across_word_grams(blurred("".join(sounds)))):
        grams[gram] += sum(weights[start : start + ACROSS_WORDS]) / ACROSS_WORDS
    return grams


def _sound_weight(word: QueryWord, phones: int) -> float:
    if not word.stems:
        return 0.6
    # A long word has more grams, but is not that much more telling. One that the recogniser never
    # wrote can only be found by its sound.
    return float(word.weight * (6 / max(3, phones)) ** 0.3 * (1 if word.df else 2.25))


def _likely_names(wording: Wording, query: Query) -> dict[str, float]:
    """The words of a short query, and those of a long one that the recogniser never wrote."""
    words = [word for word in wording.words if word.stems and len(bare(word.token)) > 1]
    labels = {term for part in query if part.field in _LABELS for term in part.terms}
    weights = {}
    for word in words:
        weight = (1 - wording.length) / len(words) + 0.3 * wording.length * (word.df == 0)
        # A guess must not outrank a segment that is labelled with the word.
        weights[word.token] = weight * (0.2 if labels.issuperset(word.stems) else 1)
    return {token: weight for token, weight in weights.items() if weight > 0}
