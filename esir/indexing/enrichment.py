"""Everything that is worked out for a segment before it is indexed: names, outliers, phrases and sounds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, repeat, tee
from typing import TYPE_CHECKING, Any

from esir.engine.analysis import supplied
from esir.engine.catalogue import Settings
from esir.engine.documents import Passage, to_source
from esir.formats.passages import repeated
from esir.ranking.default import contexts, weighted_mentions
from esir.ranking.sound_alikes import suspects
from esir.records import Mention, Name, Recording, Segment
from esir.speech.variants import Variants

if TYPE_CHECKING:
    from esir.speech.outliers import Detector

PHRASE_REACH = 20
"""How many words of the next segment a phrase may run on into."""


def detector_for(settings: Settings, counted: bool = True) -> "Detector | None":
    """Unless `counted`, without the cost of reading its background corpus."""
    if settings.outliers == "none" or not {"clean", "auto_keywords"} & set(settings.fields):
        return None
    from esir.speech.outliers import Detector

    return Detector.parse(settings.outliers, settings.k, settings.background if counted else None)


class Enricher:
    """Makes the engine's documents. A recording's depend on nothing but itself, unless `detector` does."""

    def __init__(self, settings: Settings, variants: Sequence[Name], detector: "Detector | None") -> None:
        self._fields, self._detector = frozenset(settings.fields), detector
        self._variants = Variants(variants)
        self._overlaps = bool(settings.overlap)
        self._scores_are_auto = settings.outliers == "auto"

    def sources(self, recordings: Iterable[Recording]) -> Iterator[dict[str, Any]]:
        """Each recording comes with all its metadata."""
        if not self._detector and "auto_keywords" not in self._fields:
            for recording in recordings:
                yield from self._sources(recording, None, ())
            return
        from esir.speech.keyphrases import annotate
        from esir.speech.outliers.transcripts import with_variants

        recordings, ahead = tee(recordings)
        annotated = annotate((with_variants(each, self._variants.groups) for each in ahead), self._detector)
        for recording, (_, scores, phrases) in zip(recordings, annotated, strict=True):
            yield from self._sources(recording, scores, phrases)

    def _sources(
        self, recording: Recording, scores: Sequence[Any] | None, phrases: Sequence[Sequence[str]]
    ) -> Iterator[dict[str, Any]]:
        segments = recording.segments
        passages = list(map(Passage, segments, scores or repeat(None), self._mentions(recording)))
        doubts = scores if self._scores_are_auto else None
        derived: dict[str, Iterable[Any]] = {
            "clean": map(self._clean, passages),
            "phonetic": (supplied("phonetic", segment.text) for segment in segments),
            "sounds": (supplied("sounds", segment.text) for segment in segments),
            "auto_keywords": (
                segment.auto_keywords or found for segment, found in zip(segments, phrases, strict=False)
            ),
            "names": (self._names(passage, recording.metadata.names) for passage in passages),
            "mentions": (weighted_mentions(self._forms(passage.mentions)) for passage in passages),
            "suspects": suspects(segments, doubts),
            "context": contexts(segments),
            "verbatim": map(self._run_on, segments, (*segments[1:], None)),
        }
        wanted = {field: values for field, values in derived.items() if field in self._fields}
        for passage, *values in zip(passages, *wanted.values(), strict=True):
            yield to_source(passage, recording.metadata, dict(zip(wanted, values, strict=True)))

    def _mentions(self, recording: Recording) -> Iterable[tuple[Mention, ...]]:
        segments, names = recording.segments, recording.metadata.names
        if not {"names", "mentions"} & self._fields:
            return repeat(())
        spelled = [self._variants.find(segment.text) for segment in segments]
        if not names:
            return spelled
        from esir.speech.names import find_mentions

        heard = find_mentions(segments, names, self._variants.groups)
        return ((*by_sound, *by_letter) for by_sound, by_letter in zip(heard, spelled, strict=True))

    @staticmethod
    def _forms(mentions: Sequence[Mention], sure: bool = False) -> list[tuple[str, float]]:
        if not mentions:
            return []
        from esir.speech.names import REWRITE, index_forms

        chosen = (mention for mention in mentions if not sure or mention.confidence >= REWRITE)
        return [(form, mention.confidence) for mention in chosen for form in index_forms(mention)]

    def _names(self, passage: Passage, listed: Sequence[Name]) -> list[str]:
        given = (form for name in passage.segment.names for form in self._variants.of(name, listed))
        return [*given, *(form for form, _ in self._forms(passage.mentions, sure=True))]

    def _clean(self, passage: Passage) -> str:
        if self._detector is None or passage.scores is None:
            return passage.segment.text
        kept = ~(passage.scores < self._detector.threshold)
        return " ".join(compress(passage.segment.text.split(), kept.tolist()))

    def _run_on(self, segment: Segment, following: Segment | None) -> str:
        if following is None:
            return segment.text
        skipped = repeated(segment, following, self._overlaps) if self._overlaps or following.words else 0
        reach = skipped + PHRASE_REACH
        return " ".join([segment.text, *following.text.split(maxsplit=reach)[skipped:reach]])
