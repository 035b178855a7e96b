"""A segment as the engine stores it, and back."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from esir.records import Mention, Metadata, Segment, Word

_PLAIN = ("id", "text", "recording", "start", "end", "speaker", "summary")
SOURCE_FIELDS = (*_PLAIN, "keywords", "alternatives", "stored")
"""The parts of a document from which its `Passage` is read."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A segment with what esir found in it."""

    segment: Segment
    scores: NDArray[np.floating[Any]] | None = None
    """The outlier score of each word."""
    mentions: tuple[Mention, ...] = ()


def to_source(passage: Passage, metadata: Metadata, fields: dict[str, Any]) -> dict[str, Any]:
    """`fields` has the values of the index fields that are derived from the segment."""
    segment = passage.segment
    stored = {
        "words": segment.words and list(zip(*segment.words, strict=True)),
        "names": segment.names,
        "auto_keywords": segment.auto_keywords,
        "entities": segment.entities,
        "mentions": passage.mentions,
        "scores": passage.scores is not None and base64.b64encode(passage.scores.astype("<f2").data).decode(),
    }
    lists = {
        "keywords": segment.keywords,
        "alternatives": segment.alternatives,
        "speakers": sorted(filter(None, {segment.speaker, *(word.speaker for word in segment.words)})),
        "metadata": [f"{name}={value}" for name, values in metadata.fields.items() for value in values],
        **fields,
        "stored": {name: value for name, value in stored.items() if value},
    }
    plain = {name: value for name in _PLAIN if (value := getattr(segment, name)) is not None}
    return plain | {name: value for name, value in lists.items() if value}


def from_source(source: dict[str, Any]) -> Passage:
    stored = source.get("stored", {})
    segment = Segment(
        **{name: source[name] for name in _PLAIN if name in source},
        keywords=tuple(source.get("keywords", ())),
        alternatives=tuple(source.get("alternatives", ())),
        names=tuple(stored.get("names", ())),
        auto_keywords=tuple(stored.get("auto_keywords", ())),
        entities=tuple(stored.get("entities", ())),
        words=tuple(map(Word, *stored["words"])) if "words" in stored else (),
    )
    scores = np.frombuffer(base64.b64decode(stored["scores"]), "<f2") if "scores" in stored else None
    mentions = (Mention(**found | {"name": tuple(found["name"])}) for found in stored.get("mentions", ()))
    return Passage(segment, scores, tuple(mentions))
