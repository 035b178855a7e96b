"""Everything that is measured of a transcript, and of an outlier filter on it, in one call."""

import logging
import math
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from esir.errors import UsageError
from esir.evaluation.charts import Curves
from esir.evaluation.content_words import ContentWords, Filtering
from esir.evaluation.error_rates import (
    Normalisation,
    OutOfVocabulary,
    WordErrors,
    out_of_vocabulary,
    word_errors,
)
from esir.evaluation.pairing import Pairing, pair_transcripts
from esir.evaluation.report import Report, Section
from esir.evaluation.tables import Cell, Table
from esir.records import PLACEHOLDER, Recording

if TYPE_CHECKING:
    from esir.speech.outliers import Detector

log = logging.getLogger(__name__)

Scores = Mapping[str, Sequence[float]]
"""Segment id to a score for each token of its text; NaN where there is none."""

REMOVED_BELOW = 0.5
"""The threshold that goes with `removal_scores`."""

_MEASURES = ("cwer", "lost", "precision", "recall", "f")
_PERCENTAGES = dict.fromkeys((*_MEASURES, "rate"), ".2%") | {"k": "g"}
_STEPS = 40


@dataclass(frozen=True, slots=True)
class Assessment:
    """A hypothesis against its reference."""

    pairing: Pairing
    errors: WordErrors
    unknown: OutOfVocabulary | None
    content: ContentWords
    detector: "Detector | None"
    threshold: float | None
    """Content words that score less are filtered out."""
    scored: bool
    """Whether the words have graded scores, and so a curve."""
    stripped: bool
    """Whether the hypothesis came with words already taken out, which cannot be told good or wrong."""

    @property
    def filtering(self) -> Filtering:
        return self.content.unfiltered if self.threshold is None else self.content.at(self.threshold)

    def curve(self) -> list[tuple[float, Filtering]]:
        """(K, its effect), until half the good words are lost. Without a detector, thresholds stand for K."""
        if not self.detector:
            return [(point.threshold, point) for point in self.content.curve(_STEPS)]
        last = next((k for k in (200, 400, 1000) if self._at(k).lost >= 0.5), 2000)
        return [(k, self._at(k)) for k in range(0, last + 1, last // _STEPS)]

    def summary(self) -> Table:
        """One row with every figure. Rates are fractions."""
        errors, unknown = self.errors, self.unknown
        row: dict[str, Cell] = {
            "wer": errors.wer,
            **self._measures(self.filtering),
            "unfiltered_cwer": None if self.stripped else self.content.unfiltered.cwer,
            "lost_at_half_cwer": self.content.lost_at_half if self.scored else None,
            "entity_error_rate": errors.entity_error_rate,
            "oov_rate": unknown.rate if unknown else None,
            "entity_oov_rate": unknown.entity_rate if unknown else None,
            "words": errors.words,
            "substitutions": errors.substitutions,
            "deletions": errors.deletions,
            "insertions": errors.insertions,
            "entities": errors.entities,
            "entity_errors": errors.entity_errors,
            "segments": len(self.pairing.pairs),
            "only_in_reference": len(self.pairing.missing),
            "only_in_hypothesis": len(self.pairing.extra),
        }
        return Table("Error rates", list(row), [list(row.values())])

    def curve_table(self) -> Table:
        rows = [[k, *self._measures(point).values()] for k, point in self.curve()]
        return Table("Filtering levels", [self._level, *_MEASURES], rows, formats=_PERCENTAGES)

    def report(self, *, curve: bool = False) -> Report:
        """The tables that a person reads, and the slides' two plots if the words have scores."""
        sections: list[Section] = [self._word_table(), self._content_table()]
        if self.scored:
            points, label = self.curve(), "K (%)" if self.detector else "Threshold"
            levels = {
                "cWER": [(k, 100 * point.cwer) for k, point in points],
                "%Lost": [(k, 100 * point.lost) for k, point in points],
                "F": [(k, 100 * point.f) for k, point in points],
            }
            tradeoff = {str(self.detector or "saved scores"): [(p.recall, p.precision) for _, p in points]}
            sections.append(Curves("Precision and recall of the content words kept", tradeoff))
            sections.append(Curves("cWER, %Lost and F by filtering level", levels, label, "Percent"))
        return Report("Transcript errors", [*sections, self.curve_table()] if curve else sections)

    @property
    def _level(self) -> str:
        return "k" if self.detector else "threshold"

    def _threshold_of(self, k: float) -> float:
        return replace(self.detector, k=k).threshold if self.detector else k

    def _at(self, k: float) -> Filtering:
        return self.content.at(self._threshold_of(k))

    def _measures(self, filtering: Filtering) -> dict[str, float]:
        unknowable = ("lost", "recall", "f") if self.stripped else ()
        return {name: math.nan if name in unknowable else getattr(filtering, name) for name in _MEASURES}

    def _word_table(self) -> Table:
        errors, unknown = self.errors, self.unknown
        counts = [
            ("WER", errors.errors, errors.words),
            ("substitutions", errors.substitutions, errors.words),
            ("deletions", errors.deletions, errors.words),
            ("insertions", errors.insertions, errors.words),
            ("named-entity errors", errors.entity_errors, errors.entities),
        ]
        if unknown:
            counts.append(("out of vocabulary", unknown.unknown, unknown.words))
            counts.append(("entities out of vocabulary", unknown.unknown_entities, unknown.entities))
        rows = [(name, part / whole, part, whole) for name, part, whole in counts if whole]
        return Table("Words", ["measure", "rate", "count", "of"], rows, formats=_PERCENTAGES)

    def _content_table(self) -> Table:
        points = {"as given" if self.stripped else "none": self.content.unfiltered}
        notes = []
        if self.detector:
            points[f"{self.detector}, K = {self.detector.k:g}"] = self.filtering
        elif self.threshold is not None:
            points[f"score < {self.threshold:g}" if self.scored else "as given"] = self.filtering
        if self.scored and (halved := self.content.halved()):
            level = f"score < {halved.threshold:.4g}"
            if self.detector:
                level = f"K = {bisect_left(range(10**6), halved.threshold, key=self._threshold_of)}"
            points[f"halving cWER: {level}"] = halved
        elif self.scored:
            notes.append("No threshold halves cWER.")
        rows: list[list[Cell]] = [[name, *self._measures(point).values()] for name, point in points.items()]
        columns = ["cWER", "%Lost", "precision", "recall", "F"]
        return Table("Content words", ["filter", *columns], rows, notes, dict.fromkeys(columns, ".2%"))


def assess(
    reference: Sequence[Recording],
    hypothesis: Sequence[Recording],
    *,
    detector: "Detector | None" = None,
    scores: Scores | None = None,
    threshold: float | None = None,
    filtered: Sequence[Recording] | None = None,
    vocabulary: Collection[str] | None = None,
    normalise: Normalisation = "basic",
    complete: bool = True,
) -> Assessment:
    """Word errors are those of the whole hypothesis. Content words are also measured after a filter.

    The filter is a `detector`; or saved `scores`, with a `threshold` if wanted; or the hypothesis as it
    was `filtered`, with outliers removed or replaced by `…`. The filter never sees the reference.
    """
    if sum(source is not None for source in (detector, scores, filtered)) > 1:
        raise UsageError("give one filter: a detector, saved scores or a filtered transcript")
    if threshold is not None and scores is None:
        raise UsageError("a threshold needs saved scores, as `esir outliers --scores` writes them")
    pairing = pair_transcripts(reference, hypothesis, complete=complete)
    references, texts = [p.reference for p in pairing.pairs], [p.hypothesis for p in pairing.pairs]
    errors = word_errors(references, texts, normalise)
    if not errors.words:
        raise UsageError("the reference has no words")

    if detector:
        scores, threshold = _detect(detector, hypothesis), detector.threshold
    elif filtered is not None:
        scores, threshold = removal_scores(hypothesis, filtered), REMOVED_BELOW
    # A recogniser may write the odd ellipsis itself.
    stripped = (
        scores is None and sum(f" {text}".count(f" {PLACEHOLDER}") for text in texts) > errors.words / 200
    )
    if stripped:
        log.warning(
            "outliers were replaced by …, and count as deletions; %Lost needs the --unfiltered transcript"
        )
    rows = None
    if scores is not None:
        rows = [p.arranged([score for s in p.heard for score in scores[s.id]]) for p in pairing.pairs]
    unknown = None if vocabulary is None else out_of_vocabulary(references, vocabulary)
    content, scored = ContentWords.of(references, texts, rows), scores is not None and filtered is None
    return Assessment(pairing, errors, unknown, content, detector, threshold, scored, stripped)


def removal_scores(unfiltered: Sequence[Recording], filtered: Sequence[Recording]) -> Scores:
    """1 for each word that is still in the filtered transcript, and 0 for each that is gone."""
    texts = {segment.id: segment.text for recording in filtered for segment in recording.segments}
    scores = {}
    for segment in (segment for recording in unfiltered for segment in recording.segments):
        left = [token for token in reversed(texts.pop(segment.id, "").split()) if PLACEHOLDER not in token]
        scores[segment.id] = [
            float(left[-1:] == [token] and bool(left.pop())) for token in segment.text.split()
        ]
        if left:
            raise UsageError(
                f"segment {segment.id} has {left[-1]!r}, which is not in the unfiltered transcript"
            )
    if texts:
        raise UsageError(f"segment {next(iter(texts))} is not in the unfiltered transcript")
    return scores


def _detect(detector: "Detector", recordings: Sequence[Recording]) -> Scores:
    results = detector.fit(recordings).score_recordings(recordings)
    return {
        segment.id: row.tolist()
        for recording, rows in zip(recordings, results, strict=True)
        for segment, row in zip(recording.segments, rows, strict=True)
    }
