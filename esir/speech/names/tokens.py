"""A recording as one run of tokens, with what the matcher needs to know of each."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from esir.records import Segment
from esir.speech.arrays import running_totals
from esir.speech.language_model import NATS, trigrams
from esir.speech.names.channel import SIBILANTS, encode
from esir.speech.sounds import phones
from esir.speech.words import bare, romanised, spoken

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

UNKNOWN = -17.0
"""The log probability of a word that the language model lacks."""

RARE = -13.0
"""The log probability below which a recogniser is unlikely to know a word well."""

_ABBREVIATION = re.compile(r"(?:\w[._])+|(?:mrs?|ms|dr|st|mt|ft|jr|sr)\.", re.IGNORECASE)
_ABBREVIATED = re.compile(r"[\d&.]|^[^aeiouy]+$")
_STOP = re.compile(r"[.?!…][\"'”’)\]]*$")
_PAUSE = re.compile(r"[,;:\"”)\]—–]$")
_MARKUP = re.compile(r"<.*>|\[.*\]\W*|\{.*\}|.*(?:@|://|\w\.[a-z]{2,}).*")


@lru_cache(maxsize=1 << 18)
def key(token: str) -> str:
    """A token without its case, accents, outer punctuation or possessive."""
    return bare(bare(romanised(token)).removesuffix("'s"))


@lru_cache(maxsize=1 << 18)
def frequency(word: str) -> float:
    """The log probability of a word, out of context."""
    return max(UNKNOWN, float(trigrams().prob([word])) * NATS)


class Token(NamedTuple):
    """What holds for a token wherever it stands."""

    key: str
    sound: str
    words: tuple[str, ...]
    possessive: int
    """The number of phones in a final 's."""
    frequency: float
    capital: bool
    abbreviated: bool
    """Whether it has digits or signs, or is letters said one by one."""
    stop: bool
    """Whether it ends a sentence."""
    pause: bool
    markup: bool
    """Whether it is a recogniser's mark, such as <unk>, or an address: never part of a name."""


@lru_cache(maxsize=1 << 18)
def describe(token: str) -> Token:
    stem, sound, words = key(token), encode(phones(token)), spoken(token) or ("",)
    possessive = 0
    if bare(token).endswith("'s") and sound:
        possessive = 2 if len(sound) > 3 and sound[-3] in SIBILANTS and stem[-1:] in "sxzeh" else 1
    stop = bool(_STOP.search(token)) and not _ABBREVIATION.fullmatch(token)
    return Token(
        stem,
        sound,
        words,
        possessive,
        sum(map(frequency, words)),
        token.lstrip("\"'“‘(¿¡")[:1].isupper(),
        bool(_ABBREVIATED.search(stem)) or len(sound) > len(stem) + 1,
        stop,
        stop or bool(_PAUSE.search(token)),
        not stem or bool(_MARKUP.fullmatch(token)),
    )


class Transcript:
    """The segments of one recording, end to end. Every array is parallel to `texts`."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        split = [segment.text.split() for segment in segments]
        self.texts = [text for texts in split for text in texts]
        self.starts = running_totals([len(texts) for texts in split]).astype(np.intp)
        self.segment = np.repeat(np.arange(len(split)), np.diff(self.starts))
        numbers = {text: number for number, text in enumerate(dict.fromkeys(self.texts))}
        self._types = list(map(describe, numbers))
        self._type = np.fromiter(map(numbers.__getitem__, self.texts), np.intp)
        self.tokens = list(map(describe, self.texts))
        self.keys = [token.key for token in self.tokens]
        self.counts = Counter(self.keys)
        self.sound = "".join([token.sound for token in self.tokens])
        self.offsets = running_totals(self.each(lambda token: len(token.sound))).astype(np.intp)
        """Where each token starts in `sound`, and where the last one ends."""

    def __len__(self) -> int:
        return len(self.texts)

    def each(self, measure: Callable[[Token], float]) -> Floats:
        """A measure of every token, taken once for each distinct one."""
        return np.fromiter(map(measure, self._types), float)[self._type]

    @cached_property
    def expectedness(self) -> Floats:
        """The log probability of each token after the two before it."""
        ends = ["<s>", "<s>", *(token.words[-1] for token in self.tokens)]
        asked = zip((token.words[0] for token in self.tokens), ends[1:], ends, strict=False)
        first = np.fromiter(map(trigrams().prob, map(list, asked)), float) * NATS
        rest = self.each(lambda token: token.frequency - frequency(token.words[0]))
        return np.asarray(np.maximum(first, UNKNOWN) + rest)

    @cached_property
    def pair_counts(self) -> Floats:
        """How often the two tokens on either side of each gap, the ends included, stand together."""
        sides = np.pad(self._type + 1, 1)
        pairs = sides[:-1] * (len(self._types) + 1) + sides[1:]
        _, which, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        return counts[which].astype(float)

    @cached_property
    def capitals(self) -> Floats:
        """1 for a capital that marks a name, -1 for the lack of one, 0 where case tells nothing."""
        capital = self.each(lambda token: token.capital)
        if not 0.02 < capital.mean() < 0.7:
            return np.zeros(len(self))
        opens = np.concatenate([[1], self.each(lambda token: token.stop)[:-1]])
        return np.where(capital, 1.0 - opens, -1.0)
