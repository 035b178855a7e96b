"""Transcript files with their metadata, as the outlier and keyphrase commands read them."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from esir.errors import UsageError
from esir.formats.corpus import Corpus
from esir.formats.files import StrPath
from esir.formats.metadata import match_recordings, read_metadata
from esir.phrasing import listing
from esir.records import Metadata, MetadataSheet, Name, Recording
from esir.speech.outliers.detector import Paths
from esir.speech.words import spoken

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Transcripts:
    """Yields the recordings, each with all the names known for it, any number of times."""

    corpus: Corpus
    sheet: MetadataSheet
    """The metadata, under the recordings' own ids."""

    def __iter__(self) -> Iterator[Recording]:
        return map(self.described, self.corpus)

    def described(self, recording: Recording) -> Recording:
        metadata = recording.metadata | self.sheet.recordings.get(recording.id, Metadata())
        return with_variants(replace(recording, metadata=metadata), self.sheet.variants)

    def name_words(self) -> set[str]:
        """Every spoken word of every recording's names."""
        forms = {form for recording in self for name in recording.metadata.names for form in name}
        return {word for form in forms for word in spoken(form)}


def with_variants(recording: Recording, variants: Iterable[Name]) -> Recording:
    """The recording with the collection's variants of its names listed too."""
    forms = {form.casefold() for name in recording.metadata.names for form in name}
    own = tuple(name for name in variants if forms.intersection(map(str.casefold, name)))
    return replace(recording, metadata=recording.metadata | Metadata(own)) if own else recording


@contextmanager
def open_transcripts(paths: Paths, metadata: StrPath | None, asr_field: str | None) -> Iterator[Transcripts]:
    """Raises the first broken file's problem."""
    sheet = read_metadata(metadata) if metadata else MetadataSheet()
    with Corpus(paths, asr_field=asr_field) as corpus:
        if corpus.problems:
            raise corpus.problems[0]
        ids = [recording.id for recording in corpus]
        if not ids:
            raise UsageError("found no transcripts; name their files, or a folder that holds them")
        given, unmatched = match_recordings(sheet, ids)
        if unmatched:
            log.warning("no recording matches the metadata for %s", listing(unmatched, 5))
        rows = match_recordings(corpus.sheet, ids)[0] | given
        yield Transcripts(corpus, MetadataSheet(rows, corpus.sheet.variants + sheet.variants))
