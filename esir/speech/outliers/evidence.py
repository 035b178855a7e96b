"""What a transcript itself says about whether each of its content words was heard right."""

from collections.abc import Iterator

import numpy as np

from esir.speech.arrays import Flags, Floats, Integers, classes, on_grid, pair, running_totals
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.meaning import coherence_columns
from esir.speech.outliers.ngrams import ngrams

Column = tuple[str, Floats | Flags | Integers]

_SPANS = (3, 12, 60, 1000)


class Evidence:
    """Named columns with a row for each spoken word at `places`. Nothing crosses a recording's ends."""

    def __init__(self, batch: Batch, places: Integers) -> None:
        self.batch, self.places = batch, places
        start, stop = batch.recording_extent
        self.start, self.stop = start[places], stop[places]
        self.model = ngrams().predict(batch.ngram_id, start == np.arange(len(batch)))
        self._neighbours = {
            step: (np.clip(places + step, self.start, self.stop - 1), self._reaches(step))
            for step in (-2, -1, 1, 2)
        }
        self._windows = {
            span: (np.maximum(places - span, self.start), np.minimum(places + span + 1, self.stop))
            for span in _SPANS
        }

    def columns(self) -> Iterator[Column]:
        yield from self._fluency()
        yield from self._recurrence()
        yield from coherence_columns(self.batch, self.places)

    def _fluency(self) -> Iterator[Column]:
        """How well the word and those around it follow each other in general English."""
        model, ids = self.model, self.batch.ngram_id
        lift, seen = model.trigram - model.unigram, model.bigram_seen
        further = model.trigram - model.bigram
        letters = np.array([min(len(word), 14) for word in self.batch.vocabulary], np.float32)
        yield "unknown", ids[self.places] == ngrams().unknown
        yield "backoff", ngrams().backoff[ids[self.places]]
        yield from self._beside("letters", letters[self.batch.word], -1, 0, 1)
        yield from self._beside("frequency", model.unigram + 7, -2, -1, 0, 1, 2)
        yield from self._beside("lift", lift, -2, -1, 0, 1, 2)
        yield from self._beside("trigram lift", further, 0, 1, 2)
        yield from self._beside("bigram seen", seen, -1, 0, 1, 2)
        yield from self._beside("trigram seen", model.trigram_seen, 0, 1, 2)
        yield from self._around("lift", lift, 1.0)
        yield from self._around("bigram seen", seen, 0.8)

    def _recurrence(self) -> Iterator[Column]:
        """Errors scatter, while right words and phrases come back."""
        batch, places = self.batch, self.places
        stems, stem_counts = classes(pair(batch.recording, batch.stem))
        words, word_counts = classes(pair(batch.recording, batch.word))
        first = batch.recording_extent[0] == np.arange(len(batch))
        bigrams, bigram_counts = classes(pair(words, np.where(first, 0, np.roll(words, 1) + 1)))
        _, trigram_counts = classes(pair(bigrams, np.where(first, 0, np.roll(bigrams, 1) + 1)))
        _, in_segment = classes(pair(batch.segment[places], stems[places]))
        size = (batch.recording_extent[1] - batch.recording_extent[0]).astype(np.float32)
        expected = size * np.exp(self.model.unigram)
        burst = on_grid(np.log1p((word_counts - 1).astype(np.float32) / (expected + 0.05)))
        before = np.roll(word_counts, 1).astype(np.float32)
        repeats = (bigram_counts - 1).astype(np.float32)
        bond = on_grid(np.log1p(repeats / (before * word_counts.astype(np.float32) / size + 0.1)) * ~first)

        yield "recording length", np.log(np.minimum(size[places], 20_000))
        yield "stem in segment", _log(in_segment)
        yield "stem in recording", _log(stem_counts[places])
        yield "word in recording", _log(word_counts[places])
        yield from self._beside("burst", burst, -2, -1, 0, 1, 2)
        yield from self._beside("bigram in recording", _log(bigram_counts), 0, 1)
        yield from self._beside("bond", bond, -1, 0, 1, 2)
        yield from self._beside("trigram in recording", _log(trigram_counts), 0, 1, 2)
        yield from self._around("bond", bond, 0.0)
        yield from self._around("lone word", batch.content & (stem_counts == 1), 0.1)
        yield from self._distances(stems[places])

    def _distances(self, stems: Integers) -> Iterator[Column]:
        order = np.argsort(pair(stems, self.places))
        same = np.diff(stems[order]) == 0
        gaps = np.where(same, np.minimum(np.diff(self.places[order]), 5000), 5000)
        back, ahead = np.full((2, len(stems)), 5000)
        back[order[1:]], ahead[order[:-1]] = gaps, gaps
        yield "nearest repeat", _log(np.minimum(back, ahead))
        yield "other repeat", _log(np.maximum(back, ahead))

    def _reaches(self, step: int) -> Flags:
        return (self.places + step >= self.start) & (self.places + step < self.stop)

    def _beside(self, name: str, values: Floats | Flags, *steps: int) -> Iterator[Column]:
        for step in steps:
            if step:
                places, inside = self._neighbours[step]
                yield f"{name} {step:+}", values[places] * inside
            else:
                yield name, values[self.places]

    def _around(self, name: str, values: Floats | Flags, usual: float) -> Iterator[Column]:
        """Means over ever wider windows: how noisy the phrase, the passage and the recording are."""
        totals = running_totals(values)
        for span, (start, stop) in self._windows.items():
            yield f"{name} within {span}", (totals[stop] - totals[start] + 3 * usual) / (stop - start + 3)


def _log(counts: Integers) -> Floats:
    return np.log(counts.astype(np.float32))
