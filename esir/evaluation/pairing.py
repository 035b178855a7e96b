"""Which recognised text belongs to which reference text."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from esir.errors import UsageError
from esir.evaluation.overlap import listing
from esir.records import Recording, Segment

log = logging.getLogger(__name__)

_SAME_START = 2.0  # seconds


class Pair(NamedTuple):
    """A stretch of the reference, and the segments in which the recogniser heard it, if any."""

    reference: Segment
    heard: tuple[Segment, ...]

    @property
    def hypothesis(self) -> str:
        return " ".join(segment.text for segment in self.heard)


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
            pairs.append(Pair(_joined(recording.id, recording.segments), partner.segments))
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
    starts = {segment.id: segment.start for segment in hypothesis.segments}
    shared = [(segment.start, starts[segment.id]) for segment in reference.segments if segment.id in starts]
    return bool(shared) and all(a is None or b is None or abs(a - b) <= _SAME_START for a, b in shared)


def _joined(name: str, segments: Iterable[Segment]) -> Segment:
    tokens: list[str] = []
    entities: list[int] = []
    for segment in segments:
        entities += [len(tokens) + at for at in segment.entities]
        tokens += segment.text.split()
    return Segment(name, " ".join(tokens), entities=tuple(entities))
