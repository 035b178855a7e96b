"""Which recordings a command adds, replaces or leaves alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import count, islice
from pathlib import Path

import orjson

from esir.engine.batches import any_of
from esir.engine.catalogue import Catalogue, Entry
from esir.engine.revision import Revision
from esir.errors import UsageError
from esir.formats import corpus
from esir.formats.metadata import match_recordings
from esir.records import Metadata, MetadataSheet, Name, Recording

_IDS_AT_ONCE = 5000


def fingerprint(recording: Recording) -> str:
    content = orjson.dumps((recording.segments, recording.metadata), default=tuple)
    return blake2b(content, digest_size=12).hexdigest()


class Plan:
    """The difference between a collection and what it should hold."""

    def __init__(self, base: Revision | None) -> None:
        self.base = base
        self.before = base.catalogue if base else Catalogue()
        self.after = Catalogue(dict(self.before.entries), dict(self.before.rows))
        self.variants: tuple[Name, ...] = base.summary.variants if base else ()
        self.incoming: dict[str, str] = {}
        """The recordings to read from files: each one's id in the collection, by its id in the files."""
        self.unchanged = 0
        self._files: Iterable[Recording] = ()
        self._by_source = {entry.source: id for id, entry in self.before.entries.items() if entry.digest}

    def knows(self, source: str, digest: str) -> bool:
        """Whether a transcript file is in the collection just as it is now, so need not be parsed."""
        entry = self.before.entries.get(self._by_source.get(source, ""))
        return entry is not None and entry.digest == digest

    def take(self, files: Iterable[Recording]) -> None:
        self._files = files
        claimed: set[str] = set()
        for read in files:
            id = self._identify(read, claimed)
            claimed.add(id)
            recording = read if id == read.id else corpus.renamed(read, id)
            entry, old = _entry(recording), self.before.entries.get(id)
            if old and old.fingerprint == entry.fingerprint:
                self.after.entries[id] = replace(entry, first=old.first, media=entry.media or old.media)
                self.unchanged += 1
            else:
                self.after.entries[id] = entry
                self.incoming[read.id] = id
        if self.base and self.incoming:
            self._refuse_duplicates(self.base)

    def drop(self, ids: Iterable[str]) -> None:
        for id in ids:
            del self.after.entries[id]
            self.after.rows.pop(id, None)

    def describe(self, sheet: MetadataSheet) -> list[str]:
        """Takes in a metadata file, and returns its rows that match no recording."""
        held, _ = self._by_recording(self.after.rows)
        rows, unmatched = self._by_recording(sheet.recordings)
        self.after.rows = held | rows
        redefined = {form.casefold() for group in sheet.variants for form in group}
        kept = (group for group in self.variants if redefined.isdisjoint(map(str.casefold, group)))
        self.variants = tuple(sorted({*kept, *sheet.variants}))
        return unmatched

    def kept(self) -> list[str]:
        """The recordings whose segments stay as they are."""
        incoming = set(self.incoming.values())
        return [id for id in self.after.entries if id not in incoming]

    def redescribed(self) -> list[str]:
        """The kept recordings whose metadata changes."""
        if self.base and self.variants != self.base.summary.variants:
            return self.kept()
        return [id for id in self.kept() if self.before.rows.get(id) != self.after.rows.get(id)]

    def recordings(self, stored: Sequence[str]) -> Iterator[Recording]:
        """Some that the collection holds and then the incoming ones, each with all its metadata."""
        for recording in self.base.recordings(stored) if self.base and stored else ():
            yield replace(recording, metadata=self.after.metadata(recording.id))
        for read in self._files:
            if (id := self.incoming.get(read.id)) is not None:
                recording = read if id == read.id else corpus.renamed(read, id)
                yield replace(recording, metadata=self.after.metadata(id))

    def _refuse_duplicates(self, base: Revision) -> None:
        """A segment that comes in may not have the id of one that stays."""
        replaced = set(self.incoming.values())
        ids = (segment.id for recording in self.recordings([]) for segment in recording.segments)
        while batch := list(islice(ids, _IDS_AT_ONCE)):
            for page in base.pages(("id", "recording"), any_of("id", batch)):
                for holder in page:
                    if (owner := holder.get("recording", holder["id"])) not in replaced:
                        raise UsageError(
                            f"duplicate id {holder['id']}: the collection has it already, in {owner}; "
                            f"change the id, or first run `esir remove {owner}`"
                        )

    def _by_recording(self, rows: dict[str, Metadata]) -> tuple[dict[str, Metadata], list[str]]:
        if not rows:
            return {}, []
        matched, unmatched = match_recordings(MetadataSheet(rows), self.after.entries)
        return matched | {name: rows[name] for name in unmatched}, unmatched

    def _identify(self, recording: Recording, claimed: set[str]) -> str:
        """An id that comes from a file's name must not displace another recording with that name."""
        if not recording.digest or not recording.source:
            return recording.id
        known = self._by_source.get(recording.source)
        if known is not None and known not in claimed:
            return known
        return next(
            id
            for id in _qualified(recording.id, Path(recording.source))
            if id not in claimed and (id not in self.before.entries or self._is_same(id, recording))
        )

    def _is_same(self, id: str, recording: Recording) -> bool:
        """Whether the file holds a recording that was indexed from another place or format."""
        assert self.base
        (held,) = self.base.recordings([id])
        old, new = (" ".join(part.text for part in one.segments) for one in (held, recording))
        # While a recording's own file is still there, a similar one elsewhere is another transcript of it.
        has_file = bool(held.digest and held.source and Path(held.source).exists())
        return corpus.same_transcript(old, new, corrected=not has_file)


def _qualified(id: str, source: Path) -> Iterator[str]:
    yield id
    longer = id
    for folder in source.parents[id.count("/") : -1]:
        longer = f"{'_'.join(folder.name.split())}/{longer}"
        yield longer
    yield from (f"{id}~{number}" for number in count(2))


def _entry(recording: Recording) -> Entry:
    segments = recording.segments
    return Entry(
        first=-1,
        segments=len(segments),
        seconds=max((segment.end or 0.0 for segment in segments), default=0.0),
        fingerprint=fingerprint(recording),
        metadata=recording.metadata,
        source=recording.source,
        media=recording.media,
        digest=recording.digest,
    )
