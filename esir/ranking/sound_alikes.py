"""Finds a name that no metadata lists, among the stretches of speech that may be one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from esir.ranking.query import Index, Query
from esir.records import Segment


def suspects(segments: Sequence[Segment], scores: Sequence[Any] | None) -> Iterable[str]:
    return [""] * len(segments)


def sound_alikes(index: Index, words: Mapping[str, float]) -> Query:
    return []
