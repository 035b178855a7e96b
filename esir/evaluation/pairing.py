"""Which recognised text belongs to which reference text."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from esir.errors import UsageError
from esir.evaluation.error_rates import word_errors
from esir.phrasing import listing
from esir.records import Recording, Segment, Word

log = logging.getLogger(__name__)

T = TypeVar("T")

_SAME_TIME = 0.1  # seconds


class Pair(NamedTuple):
    """A stretch of the reference, and the segments in which the recogniser heard it, if any."""

    reference: Segment
    heard: tuple[Segment, ...]
    order: Sequence[int] | None = None
    """The order in which to read their words, if not the written one."""

    @property
    def hypothesis(self) -> str:
        text = " ".join(segment.text for segment in self.heard)
        return " ".join(self.arranged(text.split())) if self.order else text

    def arranged(self, values: list[T]) -> list[T]:
        """Values for the words of `heard`, made parallel to `hypothesis`."""
        return [values[at] for at in self.order] if self.order else values


class Pairing(NamedTuple):
    pairs: list[Pair]
    missing: list[str]
    """Ids that only the reference has."""
    extra: list[str]
    """Ids that only the hypothesis has."""


def pair_transcripts(
    reference: Sequence[Recording], hypothesis: Sequence[Recording], *, complete: bool = True
) -> Pairing:
    """Pairs segments by id, and logs the ids that have no partner.

    A recording whose two versions were cut in different places is compared whole, as are two single
    transcripts under different names. If `complete`, a reference with no partner is paired with nothing.
    """
    heard = {segment.id: segment for recording in hypothesis for segment in recording.segments}
    partners = {recording.id: recording for recording in hypothesis}
    if len(reference) == len(hypothesis) == 1:
        partners = {reference[0].id: hypothesis[0]}
    pairs: list[Pair] = []
    for recording in reference:
        partner = partners.get(recording.id)
        if partner and not _cut_alike(recording, partner):
            pairs.append(_whole(recording, partner))
        else:
            pairs += [Pair(s, (heard[s.id],) if s.id in heard else ()) for s in recording.segments]

    paired = {segment.id for pair in pairs for segment in pair.heard}
    missing = [pair.reference.id for pair in pairs if not pair.heard]
    extra = [name for name in heard if name not in paired]
    if not paired:
        raise UsageError(
            f"no id is in both transcripts: the reference has {listing(missing, 3) or 'no segments'}; "
            f"the hypothesis has {listing(extra, 3) or 'no segments'}"
        )
    if missing:
        fate = "counted as deleted (--no-complete leaves them out)" if complete else "left out"
        log.warning("only in the reference, %s: %s", fate, listing(missing, 10))
    if extra:
        log.warning("only in the hypothesis, left out: %s", listing(extra, 10))
    return Pairing([pair for pair in pairs if complete or pair.heard], missing, extra)


def _cut_alike(reference: Recording, hypothesis: Recording) -> bool:
    """Passages that esir cut and numbered have equal ids, but hold different stretches of speech."""
    if reference.digest or hypothesis.digest:
        return False
    heard = {segment.id: segment for segment in hypothesis.segments}
    shared = [(segment, heard[segment.id]) for segment in reference.segments if segment.id in heard]
    times = [times for a, b in shared for times in ((a.start, b.start), (a.end, b.end))]
    return bool(shared) and all(a is None or b is None or abs(a - b) <= _SAME_TIME for a, b in times)


def _whole(reference: Recording, hypothesis: Recording) -> Pair:
    """People who talk at once are interleaved differently in any two files; by speaker, that is no error."""
    pair = Pair(_joined(reference.id, reference.segments), hypothesis.segments)
    said, heard = ([word for s in side.segments for word in s.words] for side in (reference, hypothesis))
    tokens = pair.reference.text.split()
    if not _has_crosstalk(said) or (len(said), len(heard)) != (len(tokens), len(pair.hypothesis.split())):
        return pair
    speakers, voices = _by_speaker(said), _by_speaker(heard)
    if len(speakers) != len(voices):
        return pair
    unpaired = {tuple(places): Counter(heard[at].text.lower() for at in places) for places in voices}
    order: list[int] = []
    for places in speakers:
        words = Counter(said[at].text.lower() for at in places)
        voice = max(unpaired, key=lambda voice: (unpaired[voice] & words).total())
        order += voice
        del unpaired[voice]
    regrouped, named = [at for places in speakers for at in places], set(pair.reference.entities)
    entities = tuple(n for n, at in enumerate(regrouped) if at in named)
    text = " ".join(tokens[at] for at in regrouped)
    apart = Pair(Segment(reference.id, text, entities=entities), pair.heard, order)
    # Wrong speaker labels in the hypothesis must not count as wrong words.
    return min(pair, apart, key=lambda way: word_errors([way.reference], [way.hypothesis]).errors)


def _has_crosstalk(words: Iterable[Word]) -> bool:
    return any(a.speaker != b.speaker and (b.start or 0) < (a.end or 0) for a, b in pairwise(words))


def _by_speaker(words: Iterable[Word]) -> list[list[int]]:
    """The positions of each speaker's words, from the speaker who says most."""
    places: dict[str | None, list[int]] = {}
    for at, word in enumerate(words):
        places.setdefault(word.speaker, []).append(at)
    return sorted(places.values(), key=len, reverse=True)


def _joined(name: str, segments: Iterable[Segment]) -> Segment:
    tokens: list[str] = []
    entities: list[int] = []
    for segment in segments:
        entities += [len(tokens) + at for at in segment.entities]
        tokens += segment.text.split()
    return Segment(name, " ".join(tokens), entities=tuple(entities))
