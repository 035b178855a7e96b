"""Semantic coherence as evidence: how close each word's vector is to those of the words around it.

The vectors hold whole numbers, so every sum here is exact.
"""

from collections.abc import Iterator

import numpy as np

from esir.speech.arrays import Floats, Integers, pair
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.coherence import WINDOW
from esir.speech.similarity.measure import UNKNOWN
from esir.speech.similarity.vectors import LENGTH, shipped_vectors

_NEAR = 3
_RELATED = 200
"""Of LENGTH squared: a smaller product is what any two words may have."""

_DOUBT = 20 * LENGTH
"""Added to a topic's length, so that a few words make a weak topic."""


def vector_rows(batch: Batch, places: Integers) -> Integers:
    known = shipped_vectors().stems
    return np.array([known.get(stem, UNKNOWN) for stem in batch.stems], np.int64)[batch.stem[places]]


def coherence_columns(batch: Batch, places: Integers) -> Iterator[tuple[str, Floats]]:
    """With the segment, the recording and the slides' window of content words."""
    rows, stems, recordings = vector_rows(batch, places), batch.stem[places], batch.recording[places]
    yield "fit to segment", topic_fit(rows, stems, batch.segment[places])
    yield "fit to recording", topic_fit(rows, stems, recordings)

    vectors = shipped_vectors().vectors[rows].astype(np.float32)
    rarity = shipped_vectors().rarity[rows].astype(np.float32)
    total, related, closest = np.zeros((3, len(places)), np.float32)
    for step in range(1, WINDOW // 2 + 1):
        earlier, later = slice(None, -step), slice(step, None)
        products = np.einsum("ij,ij->i", vectors[earlier], vectors[later])
        products *= (stems[earlier] != stems[later]) & (recordings[earlier] == recordings[later])
        excess = np.maximum(products - _RELATED, 0)
        for word, other, side in (later, earlier, "previous"), (earlier, later, "next"):
            total[word] += products * rarity[other]
            related[word] += excess * rarity[other]
            np.maximum(closest[word], products, out=closest[word])
            if step == 1:
                adjacent = np.zeros(len(places), np.float32)
                adjacent[word] = products
                yield f"fit to {side} word", adjacent
        if step == _NEAR:
            yield "fit to phrase", total.copy()
    yield "fit to window", total
    yield "related in window", related
    yield "closest in window", closest


def topic_fit(rows: Integers, stems: Integers, groups: Integers) -> Floats:
    """The cosine of each word with the sum of the other stems in its group. Rare stems weigh more."""
    _, firsts, inverse, counts = np.unique(
        pair(groups, stems), return_index=True, return_inverse=True, return_counts=True
    )
    _, starts, group = np.unique(groups[firsts], return_index=True, return_inverse=True)
    vectors = shipped_vectors().vectors[rows[firsts]].astype(float)
    weights = np.rint(4 * np.sqrt(counts)) * shipped_vectors().rarity[rows[firsts]]
    own = vectors * weights[:, None]
    others = np.add.reduceat(own, starts)[group]
    others -= own
    lengths = np.sqrt(np.einsum("ij,ij->i", others, others))
    return np.asarray(np.einsum("ij,ij->i", others, vectors) / (LENGTH * (lengths + _DOUBT)))[inverse]
