"""Carries out a plan: in the index that there is if it can, in a new one if it must."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from esir.engine.catalogue import Settings
from esir.engine.mapping import by_sound, lexicon
from esir.engine.writer import Writer
from esir.errors import InputError
from esir.indexing.enrichment import Enricher, detector_for
from esir.indexing.plan import Plan
from esir.records import Name, Recording

log = logging.getLogger(__name__)

Progress = Callable[[float, float], None]
"""Called with how much is done, and the total."""

_COUNTED_TOKENS = 1_000_000


@dataclass(frozen=True, slots=True)
class Report:
    """What `Collection.index` did. The counts are of recordings, unless they say otherwise."""

    added: int
    replaced: int
    unchanged: int
    redescribed: int
    """Indexed again because their metadata changed."""
    segments: int
    """In the collection now."""
    skipped: int
    """Files that are not transcripts."""
    problems: tuple[InputError, ...]
    """Files that could not be read, and were left out whole."""
    unmatched: tuple[str, ...]
    """Rows of the metadata that match no recording. They are kept for recordings yet to come."""


def carry_out(writer: Writer, plan: Plan, settings: Settings, progress: Progress | None = None) -> None:
    base, entries = plan.base, plan.after.entries
    stored = plan.redescribed()
    gone = [id for id in plan.before.entries if id not in entries]
    same_settings = base is not None and settings == base.summary.settings
    if base and same_settings and plan.after == plan.before and plan.variants == base.summary.variants:
        return

    detector = detector_for(settings, counted=bool(plan.incoming or stored or not same_settings))
    counts_collection = detector and detector.needs_collection and not settings.background
    reads_collection = bool(counts_collection and (plan.incoming or gone or stored))
    if base and same_settings and not reads_collection:
        change = writer.amend(base, settings)
        outgoing = chain(gone, stored, (id for id in plan.incoming.values() if id in plan.before.entries))
        change.retire(serial for id in outgoing for serial in plan.before.entries[id].serials)
    else:
        stored = plan.kept()
        if base:
            why = f"{settings.outliers} reads all of it" if same_settings else "its settings change"
            log.info("Building %s anew, since %s.", writer.aliases.collection, why)
        if detector and detector.needs_collection:
            detector = detector.fit(plan.recordings(stored))
        rules = (
            lexicon(_commonest(plan.recordings(stored), plan.variants)) if by_sound(settings.fields) else []
        )
        change = writer.build(settings, rules)

    first = change.serials
    total = sum(entries[id].segments for id in chain(stored, plan.incoming.values()))

    def numbered() -> Iterator[Recording]:
        serial = first
        for recording in plan.recordings(stored):
            entries[recording.id] = replace(entries[recording.id], first=serial)
            serial += len(recording.segments)
            yield recording

    def watched(sources: Iterable[dict[str, object]]) -> Iterator[dict[str, object]]:
        for done, source in enumerate(sources):
            if progress and done % 100 == 0:
                progress(done, total)
            yield source

    if total:
        change.add(watched(Enricher(settings, plan.variants, detector).sources(numbered())))
    change.commit(plan.after, plan.variants)


def _commonest(recordings: Iterable[Recording], variants: Iterable[Name]) -> list[str]:
    """The listed names, then the tokens of the transcripts from the commonest down."""
    names = dict.fromkeys(chain.from_iterable(variants))
    tokens: Counter[str] = Counter()
    for recording in recordings:
        names.update(dict.fromkeys(chain.from_iterable(recording.metadata.names)))
        for segment in recording.segments:
            names.update(dict.fromkeys(segment.names))
            tokens.update(" ".join((segment.text, *segment.keywords)).split())
        if len(tokens) > _COUNTED_TOKENS:
            tokens = Counter(dict(tokens.most_common(_COUNTED_TOKENS // 2)))
    return [*names, *(token for token, _ in tokens.most_common())]
