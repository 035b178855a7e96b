"""Whole recordings laid end to end as arrays of spoken words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from esir.records import Metadata, Name, Recording, Segment
from esir.speech.arrays import Flags, Floats, Integers, extent, numbered, pair, ranges
from esir.speech.outliers.ngrams import ngrams
from esir.speech.words import bare, is_content, spoken, stem

Names = Iterable[str | Name]
"""Names, each alone or with its variants."""

STOP = "</s>"
"""The spoken word that stands for the end of a sentence."""

_BATCH_CHARACTERS = 400_000
# Initials and titles end in a full stop that ends no sentence.
_ENDS_SENTENCE = re.compile(r"(?:[?!]|[^\W_]{2}\W?(?<!\b[MD]r)(?<!\bMrs)(?<!\bMs)(?<!\bSt)\.)[\"'”’)\]]*$")


class _Token(NamedTuple):
    words: tuple[str, ...]
    content: bool


@lru_cache(maxsize=1 << 17)
def _token(token: str) -> _Token:
    ending = (STOP,) if _ENDS_SENTENCE.search(token[-8:]) else ()
    return _Token(spoken(token) + ending, is_content(bare(token)))


@lru_cache(maxsize=1 << 17)
def _word(word: str) -> tuple[str, int, bool]:
    model = ngrams()
    number = model.ids.get(word) or model.ids.get(word.removesuffix("'s"), model.unknown)
    return stem(word), model.ids[STOP] if word == STOP else number, is_content(word)


def as_recording(segments: Iterable[Segment], names: Names = ()) -> Recording:
    listed = tuple((name,) if isinstance(name, str) else tuple(name) for name in names)
    return Recording("", tuple(segments), Metadata(listed))


def name_stems(recording: Recording) -> set[str]:
    """The stems of every word of the names given for a recording or its segments."""
    names = chain(*recording.metadata.names, *(segment.names for segment in recording.segments))
    return {stem(word) for name in set(names) for word in spoken(name)}


def batches(recordings: Iterable[Recording]) -> Iterator[list[Recording]]:
    """Enough recordings at a time to share NumPy's overhead, and few enough to stay in the cache."""
    batch: list[Recording] = []
    size = 0
    for recording in recordings:
        batch.append(recording)
        size += sum(len(segment.text) + 1 for segment in recording.segments)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Batch:
    """A token is an item of `text.split()`; it is read as any number of spoken words.

    `token`, `segment`, `recording`, `word`, `stem`, `ngram_id` and `content` run over the spoken words.
    """

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.recordings = recordings
        self.segments = [segment for recording in recordings for segment in recording.segments]
        split = [segment.text.split() for segment in self.segments]
        self.tokens = list(chain.from_iterable(split))
        lengths = np.fromiter(map(len, split), np.int64, len(split))
        self.token_offsets = [0, *np.cumsum(lengths).tolist()]

        self.spellings, self.spelling = numbered(self.tokens)
        readings = list(map(_token, self.spellings))
        self.vocabulary, read = numbered([word for reading in readings for word in reading.words])
        sizes = np.array([len(reading.words) for reading in readings], np.int64)
        self.word = read[ranges((np.cumsum(sizes) - sizes)[self.spelling], sizes[self.spelling])]
        self.token = np.repeat(np.arange(len(self.tokens)), sizes[self.spelling])
        self.token_segment = np.repeat(np.arange(len(split)), lengths)
        self.segment = self.token_segment[self.token]
        counts = [len(recording.segments) for recording in recordings]
        self.segment_recording = np.repeat(np.arange(len(recordings)), counts)
        self.recording = self.segment_recording[self.segment]

        facts = list(map(_word, self.vocabulary))
        self.stems, stem_numbers = numbered([fact[0] for fact in facts])
        self.stem = stem_numbers[self.word]
        self.ngram_id = np.array([fact[1] for fact in facts], np.int64)[self.word]
        self.content: Flags = np.array([fact[2] for fact in facts], bool)[self.word]
        self.content &= np.array([reading.content for reading in readings], bool)[self.spelling][self.token]

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def recording_extent(self) -> tuple[Integers, Integers]:
        return extent(self.recording)

    @cached_property
    def named(self) -> Flags:
        """Whether each spoken word is part of a name listed for its recording."""
        numbers = {stem: number for number, stem in enumerate(self.stems)}
        listed = [
            (index, numbers[stem])
            for index, recording in enumerate(self.recordings)
            for stem in name_stems(recording)
            if stem in numbers
        ]
        if not listed:
            return np.zeros(len(self), bool)
        return np.isin(pair(self.recording, self.stem), pair(*np.array(listed).T))

    def confidences(self) -> Floats:
        """The recogniser's, for each token, or NaN. One value for a whole recording is only a filler."""
        values = np.full(len(self.tokens), np.nan)
        for segment, (start, stop) in zip(self.segments, pairwise(self.token_offsets), strict=True):
            if segment.words and len(segment.words) == stop - start:
                values[start:stop] = [word.confidence for word in segment.words]
        given = np.flatnonzero(~np.isnan(values))
        recordings = self.segment_recording[self.token_segment[given]]
        varied = recordings[1:][(np.diff(values[given]) != 0) & (np.diff(recordings) == 0)]
        values[given[~np.isin(recordings, varied)]] = np.nan
        return values

    def flat(self, scores: Iterable[Iterable[Floats]]) -> Floats:
        """The reverse of `by_recording`."""
        return np.concatenate([np.empty(0), *chain.from_iterable(scores)])

    def by_token(self, places: Integers, scores: Floats) -> Floats:
        """Each token's lowest score among the spoken words at `places`; NaN if it has none."""
        lowest = np.full(len(self.tokens), np.nan)
        np.fmin.at(lowest, self.token[places], scores.astype(float))
        return lowest

    def by_recording(self, token_values: Floats) -> list[list[Floats]]:
        """Values for all tokens, cut into segments and gathered into recordings."""
        pieces = (token_values[start:stop] for start, stop in pairwise(self.token_offsets))
        return [[next(pieces) for _ in recording.segments] for recording in self.recordings]
