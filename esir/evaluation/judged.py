"""A ranking reduced to what measures see, and the measures that pytrec_eval lacks or computes otherwise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count
from typing import Self

from esir.errors import UsageError
from esir.evaluation.measure_names import RECALL_LEVELS, Measure


@dataclass(frozen=True, slots=True)
class JudgedRanking:
    """One topic's ranking, as the positions of the documents that the qrels list."""

    length: int
    found: dict[int, int]
    """Position, from 0, to relevance. A negative relevance means pooled but not judged."""
    missed: list[int]
    """The relevance of each listed document that was not retrieved."""
    level: int
    """The least relevance that counts as relevant."""

    @classmethod
    def of(cls, ids: Sequence[str], judgments: Mapping[str, int], level: int) -> Self:
        unseen = dict(judgments)
        try:
            found = {at: unseen.pop(ids[at]) for at in compress(count(), map(judgments.__contains__, ids))}
        except KeyError as error:
            raise UsageError(f"the run ranks document {error} twice for one topic") from None
        return cls(len(ids), found, list(unseen.values()), level)

    @property
    def grades(self) -> list[int]:
        return [*self.found.values(), *self.missed]

    def unjudged(self, depth: int) -> list[int]:
        return [at for at in range(min(depth, self.length)) if self.found.get(at, -1) < 0]

    @property
    def relevant(self) -> int:
        return sum(grade >= self.level for grade in self.grades)

    @property
    def precisions(self) -> list[float]:
        """At each relevant document that was retrieved."""
        hits = (at for at, grade in self.found.items() if grade >= self.level)
        return [n / (at + 1) for n, at in enumerate(hits, 1)]

    @property
    def average_precision(self) -> float:
        return sum(self.precisions) / (self.relevant or 1)

    def interpolated_precisions(self, recalls: Sequence[float]) -> list[float]:
        """The best precision at each recall or beyond. trec_eval 10 rounds to the nearest document."""
        best, relevant = list(accumulate(reversed(self.precisions), max))[::-1], self.relevant
        needed = [int(recall * relevant + 0.5) or 1 for recall in recalls]
        return [best[n - 1] if n <= len(best) else 0.0 for n in needed]


def _eleven_point(ranking: JudgedRanking, measure: Measure) -> float:
    recalls = [float(r) for r in measure.parameters.split(",")] if measure.parameters else RECALL_LEVELS
    return sum(ranking.interpolated_precisions(recalls)) / len(recalls)


def _persistence(measure: Measure) -> float:
    return float(measure.parameters.removeprefix("p=") or 0.9)


def _rank_biased_precision(ranking: JudgedRanking, measure: Measure) -> float:
    """(1 - p) Σ gain pⁱ, with gains scaled to at most 1 (Moffat and Zobel 2008)."""
    p, top = _persistence(measure), max([1, *ranking.grades])
    return (1 - p) * sum(grade / top * p**at for at, grade in ranking.found.items() if grade > 0)


def _rank_biased_residual(ranking: JudgedRanking, measure: Measure) -> float:
    """What rank-biased precision would gain if every unjudged document were relevant."""
    p, unjudged = _persistence(measure), ranking.unjudged(ranking.length)
    return (1 - p) * sum(p**at for at in unjudged) + p**ranking.length if unjudged else 0.0


def _relevance_string(ranking: JudgedRanking, measure: Measure) -> str:
    grades = map(ranking.found.get, range(min(int(measure.parameters or 10), ranking.length)))
    return "".join("-" if g is None else "." if g < 0 else ">" if g > 9 else str(g) for g in grades)


# Each gives a measure's values in the order of its labels.
OWN_MEASURES: dict[str, Callable[[JudgedRanking, Measure, Sequence[float]], Sequence[float | str]]] = {
    "num_ret": lambda ranking, measure, cutoffs: [ranking.length],
    "iprec_at_recall": lambda ranking, measure, cutoffs: ranking.interpolated_precisions(cutoffs),
    "11pt_avg": lambda ranking, measure, cutoffs: [_eleven_point(ranking, measure)],
    "rbp": lambda ranking, measure, cutoffs: [_rank_biased_precision(ranking, measure)],
    "rbp_resid": lambda ranking, measure, cutoffs: [_rank_biased_residual(ranking, measure)],
    "unj": lambda ranking, measure, cutoffs: [len(ranking.unjudged(int(k))) / k for k in cutoffs],
    "relstring": lambda ranking, measure, cutoffs: [_relevance_string(ranking, measure)],
}
