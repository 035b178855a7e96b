"""Which transcripts are one recording saved several ways, and what different ones of one name are called."""

import hashlib
import heapq
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from esir.formats import media, values, words
from esir.formats.source import Source
from esir.records import Recording, Segment

_READER_VERSION = 1
"""Raise this when a change to the readers should make stored transcripts be read again."""


def as_id(name: str) -> str:
    """Ids go in run files, whose columns are split at white space."""
    return values.tidy(name).replace(" ", "_") or "_"


def stem(source: Source) -> str:
    return media.without_suffix(source.stem)


def file_digest(source: Source) -> str:
    digest = hashlib.sha256()
    for block in source.data():
        digest.update(block)
    return digest.hexdigest()


def digest(file_digests: Iterable[str], options: object) -> str:
    """Changes with any of a recording's files, and with the options that cut it."""
    inputs = repr((_READER_VERSION, sorted(set(file_digests)), options))
    return hashlib.sha256(inputs.encode()).hexdigest()[:32]


def renamed(recording: Recording, new_id: str) -> Recording:
    """The recording under another id, with the ids of its passages to match."""

    def moved(segment: Segment) -> Segment:
        is_passage = segment.id.startswith(f"{recording.id}.")
        name = new_id + segment.id.removeprefix(recording.id) if is_passage else segment.id
        return replace(segment, id=name, recording=new_id)

    return replace(recording, id=new_id, segments=tuple(map(moved, recording.segments)))


def same_transcript(text_a: str, text_b: str, corrected: bool = False) -> bool:
    """Whether two texts are one transcript, as two formats would give it.

    Formats add things, such as labels and headings, but hardly change a word: so nearly all of the shorter
    text must stand in the longer, in order, and make up most of it. If one may be `corrected` from the
    other, half will do: unrelated speech shares about a quarter.
    """
    shorter, longer = sorted((_tokens(text_a), _tokens(text_b)), key=len)
    if "".join(shorter) == "".join(longer):
        return bool(shorter) or text_a.split() == text_b.split()
    corrected = corrected and len(shorter) >= 100  # short texts may share half by chance
    if len(shorter) < (0.7 if corrected else 0.85) * len(longer):
        return False
    from rapidfuzz.distance import LCSseq

    needed = len(shorter) - len(shorter) // (2 if corrected else 100)
    return bool(LCSseq.similarity(shorter, longer, score_cutoff=needed) >= needed)


def sketch(text: str) -> list[int]:
    """A few numbers of which two copies of a transcript share some, and different ones seldom any."""
    letters = "".join(_tokens(text)).encode()
    pieces = letters.split(b"e")
    shingles = (b"".join(pieces[at : at + 4]) for at in range(max(len(pieces) - 3, 1)))
    return heapq.nsmallest(8, set(map(zlib.crc32, shingles)))


def qualified(name: str, paths: Sequence[Path]) -> list[str]:
    """An id for each of the recordings that share a name, with as many parent folders as tell them apart."""
    if len(paths) == 1:
        return [name]
    in_folder = Counter(path.parent for path in paths)
    stems = Counter((path.parent, path.stem) for path in paths)
    parts = []
    for path in paths:
        if as_id(stem(Source(path))) != name:  # one of several recordings in its file
            file = path.name if stems[path.parent, path.stem] > 1 else path.stem
            parts.append((*path.parent.parts[1:], file, name))
        else:
            parts.append((*path.parent.parts[1:], path.name if in_folder[path.parent] > 1 else name))
    ids: dict[int, str] = {}
    for depth in range(1, max(map(len, parts)) + 1):
        tails = [as_id("/".join(own[-depth:])) for own in parts]
        counts = Counter(tails)
        ids = {index: tail for index, tail in enumerate(tails) if counts[tail] == 1} | ids
    return [ids.get(index, f"{name}-{index + 1}") for index in range(len(paths))]


def _tokens(text: str) -> list[str]:
    return list(filter(None, map(words.letters, text.split())))
