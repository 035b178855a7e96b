"""What a collection can be browsed and filtered by."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

from esir.engine.catalogue import Catalogue
from esir.engine.revision import Revision

CHOICES = 200
"""A filter with more values than this is typed, with suggestions, and not picked from a list."""


@dataclass(frozen=True, slots=True)
class Facets:
    revision: str
    catalogue: Catalogue
    recordings: list[str]
    speakers: list[str]
    fields: dict[str, list[str]]
    """The commonest values of each metadata field. Like `speakers`, at most one more than `CHOICES`."""

    @classmethod
    def of(cls, revision: Revision) -> Self:
        catalogue = revision.catalogue
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for recording in catalogue.entries:
            for name, values in catalogue.metadata(recording).fields.items():
                counts[name].update(values)
        fields = {
            name: sorted((value for value, _ in values.most_common(CHOICES + 1)), key=_natural)
            for name, values in counts.items()
        }
        recordings = sorted(catalogue.entries, key=_natural)
        return cls(revision.head.revision, catalogue, recordings, _speakers(revision), fields)

    def find(self, text: str) -> list[str]:
        """The recordings whose id or metadata has every word of `text`."""
        if not (words := text.casefold().split()):
            return self.recordings
        described = ((recording, self._description(recording)) for recording in self.recordings)
        return [recording for recording, about in described if all(word in about for word in words)]

    def _description(self, recording: str) -> str:
        metadata = self.catalogue.metadata(recording)
        groups = (*metadata.names, *metadata.fields.values())
        return " ".join([recording, *(value for group in groups for value in group)]).casefold()


def _speakers(revision: Revision) -> list[str]:
    # `speakers` has those of single words too, but in lower case; `speaker` has the spelling.
    found = (name for field in ("speakers", "speaker") for name in revision.commonest(field, CHOICES + 1))
    return sorted({name.lower(): name for name in found}.values(), key=_natural)[: CHOICES + 1]


def _natural(text: str) -> str:
    """Sorts tape 2 before tape 10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(12), text.casefold())
