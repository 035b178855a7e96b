"""Whether a sweep fits in memory, worked out before any counts are fetched."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from esir.errors import UsageError
from esir.ranking.query import Index

GIGABYTE = 1 << 30

# In bytes.
_PROGRAM = 250 << 20
_POSTING = 10
_DOCUMENT = 400
_DOCUMENT_IN_A_FIELD = 1500
"""Its norms under every weighting, and its share of one topic's postings and scores."""
_SETTING = 1500
_RESULT = 20
"""One setting's figure on one topic, and the copies that ordering them takes."""


def check_fits(index: Index, fields: Iterable[str], settings: int, topics: int, limit: float | None) -> None:
    """`limit` is in gigabytes; with none, all that is free may be used."""
    counts = 0
    for field in fields:
        documents = int(index.statistics(field, []).documents)
        counts = counts or documents * _DOCUMENT
        counts += int(index.table(field)[1].sum()) * _POSTING + documents * _DOCUMENT_IN_A_FIELD
    results = settings * (_SETTING + topics * _RESULT)
    room = _free() if limit is None else limit * GIGABYTE
    if (needed := _PROGRAM + counts + results) > room:
        raise UsageError(
            f"this sweep needs about {needed / GIGABYTE:,.2f} GB of memory, and {room / GIGABYTE:,.2f} GB "
            f"is {'free' if limit is None else 'allowed'}: {counts / GIGABYTE:,.2f} GB for term counts, and "
            f"{results / GIGABYTE:,.2f} GB for {settings:,} settings on {topics:,} topics. Sweep fewer "
            f"{'fields' if counts > results else 'settings'} at a time, or score one setting with `esir run`"
        )


def _free() -> int:
    """What this process holds and what it can still get, within its container's limit if it has one."""
    free: int = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    with suppress(OSError, ValueError):
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free
