"""Every run of one to three words in a recording, and what suggests that it is a name."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from esir.records import Segment
from esir.speech.arrays import Floats, Integers
from esir.speech.grams import letters
from esir.speech.names.model import fitted
from esir.speech.names.tokens import describe
from esir.speech.outliers.ngrams import ngrams
from esir.speech.words import FUNCTION_WORDS

MOST_WORDS = 3
REACH = 4
"""How many words on each side of a stretch are looked at."""

_UNFIT = 100
_LIKELIEST = -7.0
"""The log probability above which a stretch is just what one would expect to hear."""


class _Word(NamedTuple):
    """What holds for a token wherever it stands."""

    letters: float
    """Too many for any stretch if it is a mark such as <unk>, or has no sound."""
    ngram_id: float
    capital: float
    stop: float
    pause: float
    function: float
    ordinary: float


@lru_cache(maxsize=1 << 17)
def _word(token: str) -> bytes:
    facts, model = describe(token), ngrams()
    word = _Word(
        _UNFIT if facts.markup else len(letters(token)) or _UNFIT,
        model.ids.get(facts.key) or model.ids.get(facts.words[0], model.unknown),
        facts.capital,
        facts.stop,
        facts.pause,
        facts.key in FUNCTION_WORDS,
        fitted().ordinary.get(facts.key, 0),
    )
    return np.array(word, np.float32).tobytes()


class Cues:
    """The name matcher's cue phrases, keyed by the language model's numbers for words."""

    def __init__(self, cues: Mapping[str, Mapping[str, float]]) -> None:
        ids = ngrams().ids
        phrases = [
            (side, [ids[word] for word in phrase.split(" ")], lift)
            for side, name in enumerate(("before", "after", "near"))
            for phrase, lift in cues[name].items()
            if all(word in ids for word in phrase.split(" "))
        ]
        self._single = np.zeros((ngrams().unknown + 1, 3), np.float32)
        paired = sorted({word for _, words, _ in phrases if len(words) == 2 for word in words})
        self._place = np.zeros(len(self._single), np.intp)
        self._place[paired] = np.arange(len(paired)) + 1
        self._double = np.zeros((2, len(paired) + 1, len(paired) + 1), np.float32)
        for side, words, lift in phrases:
            if len(words) == 1:
                self._single[words[0], side] = lift
            else:
                self._double[side, self._place[words[0]], self._place[words[1]]] = lift

    def lifts(self, words: Integers) -> Floats:
        """Three rows: how much likelier each word makes a name next, a name just gone, and one nearby."""
        lifts, places = self._single.take(words, axis=0).T, self._place[words]
        pairs = places[:-1] * self._double.shape[1] + places[1:]
        lifts[0, 1:] += self._double[0].take(pairs)
        lifts[1, :-1] += self._double[1].take(pairs)
        return lifts


class Stretches:
    """Tokens `first[i]` to `last[i]`, inclusive, lie in one segment and have at most `longest` phones."""

    def __init__(
        self, segments: Sequence[Segment], scores: Sequence[Floats] | None, cues: Cues, longest: int
    ) -> None:
        split = [segment.text.split() for segment in segments]
        self.tokens = list(chain.from_iterable(split))
        self.segment = np.repeat(np.arange(len(split)), list(map(len, split)))
        rows = np.frombuffer(b"".join(map(_word, self.tokens)), np.float32).reshape(-1, len(_Word._fields))
        words = dict(zip(_Word._fields, rows.T, strict=True))
        ids = words["ngram_id"].astype(np.intp)
        opens = np.concatenate([[True], words["stop"][:-1] > 0])
        predicted = ngrams().predict(ids, opens)
        trust = _trust(segments, scores, len(ids))
        unjudged = np.isnan(trust)
        cased = 0.02 < words["capital"].mean() < 0.7
        measures = (
            *cues.lifts(ids),
            predicted.unigram / 3 + 2.5,
            (predicted.trigram - predicted.unigram).clip(-6, 6) / 2,
            np.minimum(np.log(np.bincount(ids)[ids]), 4) / 2,
            words["ordinary"] / 2,
            words["function"],
            words["pause"],
            (words["capital"] * (2 - opens) - 1) * cased,
            unjudged,
            np.where(unjudged, 0, 2 - 3 * trust),
        )
        self._measures = np.zeros((len(ids) + 2 * REACH, len(measures)), np.float32)
        self._measures[REACH:-REACH] = np.array(measures, np.float32).T

        first, last = np.divmod(np.arange(len(ids) * MOST_WORDS), MOST_WORDS)
        last += first
        sums = np.zeros((2, len(ids) + MOST_WORDS))
        sums[:, 1 : len(ids) + 1] = words["letters"], predicted.trigram
        sums[0, len(ids) + 1 :] = _UNFIT
        phones, expected = ((total[last + 1] - total[first]) for total in sums.cumsum(axis=1))
        kept = np.flatnonzero((phones > 1) & (phones <= longest) & (expected < _LIKELIEST))
        kept = kept[self.segment[first[kept]] == self.segment[last[kept]]]
        self.first, self.last, phones, expected = first[kept], last[kept], phones[kept], expected[kept]
        size = self.last - self.first
        shape = (size == 0, size == 2, phones / 2 - 3, expected / 5 + 3, expected / phones + 3)
        self.shapes = np.array(shape, np.float32).T

    def __len__(self) -> int:
        return len(self.first)

    def windows(self) -> Floats:
        """Row i has the measures of tokens i - REACH to i; the row REACH further on, of i to i + REACH."""
        width = self._measures.shape[1]
        return sliding_window_view(self._measures.ravel(), (REACH + 1) * width)[::width]


def _trust(segments: Sequence[Segment], scores: Sequence[Floats] | None, size: int) -> Floats:
    """The probability that each token is right: the lower of the detector's and the recogniser's own."""
    trust = np.full(size, np.nan) if scores is None else np.concatenate(scores)
    if any(segment.words for segment in segments):
        stated = (
            [word.confidence for word in segment.words] or [None] * len(segment.text.split())
            for segment in segments
        )
        trust = np.fmin(trust, np.array(list(chain.from_iterable(stated)), float))
    return trust.clip(0, 1)
