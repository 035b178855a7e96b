"""Several runs merged into one, by weighted score or by reciprocal rank."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

from esir.errors import UsageError
from esir.evaluation.overlap import align_topics
from esir.phrasing import listing
from esir.records import Ranked, Run

log = logging.getLogger(__name__)

Method = Literal["score", "rrf"]
Norm = Literal["minmax", "max", "none"]

RRF_K = 60


def _min_max(scores: Sequence[float]) -> Sequence[float]:
    """(s - min) / (max - min), or 1 where all are equal."""
    low, high = min(scores), max(scores)
    return [(score - low) / (high - low) for score in scores] if high > low else [1.0] * len(scores)


def _by_max(scores: Sequence[float]) -> Sequence[float]:
    """s / max"""
    if min(scores) < 0:
        raise UsageError("a run has negative scores, which cannot be divided by the best; use --norm minmax")
    high = max(scores) or 1
    return [score / high for score in scores]


_NORMS: dict[Norm, Callable[[Sequence[float]], Sequence[float]]] = {
    "minmax": _min_max,
    "max": _by_max,
    "none": lambda scores: scores,
}


def fuse_rankings(
    rankings: Sequence[Ranked],
    weights: Sequence[float] | None = None,
    method: Method = "score",
    *,
    norm: Norm = "minmax",
    k: float = RRF_K,
    depth: int = 1000,
) -> Ranked:
    """One topic: Σ weight · normalised score, or Σ weight / (k + rank). An absent document adds nothing."""
    weights = [1.0] * len(rankings) if weights is None else weights
    if len(weights) != len(rankings):
        raise UsageError(f"there are {len(rankings)} runs and {len(weights)} weights; give one for each run")
    if not all(0 <= weight < math.inf for weight in weights) or not any(weights):
        raise UsageError("weights must be 0 or more, and at least one above 0")
    if not 0 <= k < math.inf or depth < 1:
        raise UsageError("k must be 0 or more, and the depth 1 or more")
    totals: defaultdict[str, float] = defaultdict(float)
    for (ids, scores), weight in zip(rankings, weights, strict=True):
        if not len(ids) or not weight:
            continue
        if method == "rrf":
            scores = [1 / (k + rank) for rank in range(1, len(ids) + 1)]
        elif math.isinf(scores[0]) or math.isinf(scores[-1]):
            raise UsageError("a run has an infinite score; use --method rrf")
        else:
            scores = _NORMS[norm](scores)
        for document, score in zip(ids, scores, strict=True):
            totals[document] += weight * score
    # Rounded as a run file will be, so that the ties here are the ties that trec_eval sees.
    best = sorted(
        zip([float(f"{total:.9g}") for total in totals.values()], totals, strict=True), reverse=True
    )
    return Ranked([document for _, document in best[:depth]], [score for score, _ in best[:depth]])


def fuse(
    runs: Sequence[Run],
    weights: Sequence[float] | None = None,
    method: Method = "score",
    *,
    norm: Norm = "minmax",
    k: float = RRF_K,
    depth: int = 1000,
) -> Run:
    """Every topic that any run has, under the id that it first had: `051` and `51` are one topic."""
    topics: dict[str, list[Ranked]] = {}
    for n, run in enumerate(runs):
        overlap = align_topics(topics, run)
        for topic, own in (overlap.pairs | {new: new for new in overlap.unjudged}).items():
            topics.setdefault(topic, [Ranked((), ())] * len(runs))[n] = run[own]
    if partial := [topic for topic, rankings in topics.items() if not all(len(r.ids) for r in rankings)]:
        if len(partial) == len(topics):
            raise UsageError("no topic is in all the runs; are they for the same topics?")
        log.warning("topics that only some of the runs have: %s", listing(partial, 10))
    return {
        topic: fuse_rankings(rankings, weights, method, norm=norm, k=k, depth=depth)
        for topic, rankings in topics.items()
    }
