"""Turns transcript files into recordings: unchanged ones go unread, and copies are kept once."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from esir.formats import identity, media, passages, registry, values
from esir.formats.readers import Options, Transcript
from esir.formats.source import Source
from esir.formats.spool import Spool
from esir.records import Recording

_FEW = 16
"""Up to this many files of one name are read together when one changes, since it may be a copy of another."""


class File(NamedTuple):
    """A file that holds running speech."""

    path: str
    format: registry.Format
    encoding: str | None
    piped: Source | None

    def open(self) -> Source:
        source = self.piped or Source(self.path)
        source.encoding = self.encoding  # finding it again would take as long as reading a short file
        return source

    @property
    def folder(self) -> Path:
        return Path(self.path).parent


@dataclass(slots=True)
class _Draft:
    """What is remembered of a recording while it waits in the spool."""

    number: int
    path: str
    richness: tuple[bool, ...]
    digests: list[str]
    """Of the files that it stands for; empty if its id is not their name."""
    copies: list[int] = field(default_factory=list)


@dataclass
class Gathering:
    spool: Spool
    options: Options
    known: Callable[[str, str], bool] | None
    guard: Callable[[str], AbstractContextManager[None]]
    """Catches and records what goes wrong with a file."""
    unchanged: list[str]
    _drafts: dict[str, list[_Draft]] = field(default_factory=dict)

    def read(self, files: list[File]) -> None:
        """Reads all the files that share a stem."""
        digests: dict[File, str] = {}
        self._beside = cache(media.beside)
        for file in files:
            with self.guard(file.path):
                source = file.open()
                played = self._beside(source.path, identity.stem(source))
                digests[file] = f"{identity.file_digest(source)} {source.suffix} {played}"
        for folder in _by_folder(self._changed(digests)):
            self._read_folder({file: digests[file] for file in folder})

    def finish(self) -> None:
        """Settles which drafts are recordings, and under what ids."""
        for name, drafts in self._drafts.items():
            kept = self._distinct(drafts) if len(drafts) > 1 else drafts
            finals = identity.qualified(name, [Path(draft.path) for draft in kept])
            for draft, final in zip(kept, finals, strict=True):
                digest = identity.digest(draft.digests, self.options) if draft.digests else None
                if digest and self.known and self.known(draft.path, digest):
                    self.unchanged.append(draft.path)
                    continue
                recording = replace(self.spool.draft(draft.number), digest=digest)
                for copy in map(self.spool.draft, draft.copies):
                    metadata = copy.metadata | recording.metadata
                    recording = replace(recording, metadata=metadata, media=recording.media or copy.media)
                if final != name:
                    recording = identity.renamed(recording, final)
                with self.guard(draft.path):
                    self.spool.accept(draft.number, recording)

    def _changed(self, digests: dict[File, str]) -> list[File]:
        """A stored recording may stand for all these files, for those of one folder, or for one."""
        if not self.known:
            return list(digests)
        left, found = dict(digests), []
        for group in (list(digests), *_by_folder(list(digests)), *([file] for file in digests)):
            if all(file in left for file in group):
                digest = identity.digest((left[file] for file in group), self.options)
                if stored := next((file.path for file in group if self.known(file.path, digest)), None):
                    found.append(stored)
                    for file in group:
                        del left[file]
        if left and len(digests) <= _FEW:
            return list(digests)
        self.unchanged += found
        return list(left)

    def _read_folder(self, digests: dict[File, str]) -> None:
        """A lattice lends its words to a timed transcript beside it, or else is a transcript itself."""
        lattices: dict[File, Transcript] = {}
        lent = False
        for file in sorted(digests, key=lambda file: file.format is not registry.LATTICE):
            with self.guard(file.path):
                if file.format is registry.LATTICE:
                    (lattices[file],) = self._transcripts(file)
                    continue
                lent |= self._add(file, digests[file], {digests[f]: one for f, one in lattices.items()})
        for file in () if lent else lattices:
            with self.guard(file.path):
                self._add(file, digests[file], {})

    def _transcripts(self, file: File) -> Iterator[Transcript]:
        source = file.open()
        with values.located(source):
            yield from file.format.read(source, self.options)

    def _add(self, file: File, digest: str, lattices: dict[str, Transcript]) -> bool:
        """Parks the file's recordings, and says whether they took the lattices' words."""
        source = file.open()
        stem = identity.stem(source)
        drafts, lent = [], False
        for transcript in self._transcripts(file):
            written = media.without_suffix(transcript.name) if transcript.name else stem
            name, digests = identity.as_id(written), [digest]
            times = (word.start for cue in transcript.cues for word in cue)
            if lattices and written == stem and any(time is not None for time in times):
                for lattice in lattices.values():
                    transcript.alternatives += lattice.alternatives
                digests, lent = [digest, *lattices], True
            if segments := passages.cut(transcript, name, self.options):
                played = self._beside(source.path, written)
                if not played and transcript.media:
                    played = media.named(source.path, transcript.media)
                recording = Recording(name, segments, transcript.metadata, file.path, played)
                richness = _richness(transcript, recording)
                drafts.append((name, _Draft(self.spool.add_draft(recording), file.path, richness, digests)))
        if not drafts:
            raise source.error("holds no text")
        for name, draft in drafts:
            if len(drafts) > 1 or name != identity.as_id(stem):
                draft.digests = []
            self._drafts.setdefault(name, []).append(draft)
        return lent

    def _distinct(self, drafts: list[_Draft]) -> list[_Draft]:
        """The richest of each set of copies, in the order of their paths."""
        kept: list[_Draft] = []
        alike: dict[object, list[_Draft]] = {}
        for draft in sorted(drafts, key=lambda draft: draft.richness, reverse=True):
            text = self._text(draft)
            keys = [Path(draft.path).parent, *identity.sketch(text)]
            rivals = {rival.number: rival for key in keys for rival in alike.get(key, [])[-4:]}
            original = next((rival for rival in rivals.values() if self._is_copy(draft, text, rival)), None)
            if original:
                original.copies.append(draft.number)
                original.digests += draft.digests if original.digests else []
            else:
                kept.append(draft)
                for key in keys:
                    alike.setdefault(key, []).append(draft)
        return sorted(kept, key=lambda draft: draft.path)

    def _is_copy(self, draft: _Draft, text: str, rival: _Draft) -> bool:
        if Path(draft.path).suffix == Path(rival.path).suffix:  # one format cannot explain a difference
            return text == self._text(rival)
        return identity.same_transcript(text, self._text(rival))

    def _text(self, draft: _Draft) -> str:
        return " ".join(segment.text for segment in self.spool.draft(draft.number).segments)


def _by_folder(files: list[File]) -> list[list[File]]:
    return [list(group) for _, group in groupby(sorted(files, key=lambda f: f.folder), lambda f: f.folder)]


def _richness(transcript: Transcript, recording: Recording) -> tuple[bool, ...]:
    segments = recording.segments
    return (
        bool(transcript.points),
        transcript.word_times,
        segments[0].start is not None,
        any(segment.speaker for segment in segments),
        any(segment.alternatives for segment in segments),
        any(segment.words and segment.words[0].confidence is not None for segment in segments),
    )
