"""Retrieval measures as trec_eval 10 gives them, computed by pytrec_eval."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

# The extension itself: its Python wrapper imports NumPy and drops parameters such as `ndcg.1=3`.
from pytrec_eval_ext import RelevanceEvaluator

from esir.errors import UsageError
from esir.evaluation.judged import OWN_MEASURES, JudgedRanking
from esir.evaluation.measure_names import SUMMARY_ONLY, Measure, parse_measures
from esir.evaluation.overlap import align_topics
from esir.records import Qrels, Run

if TYPE_CHECKING:
    from esir.evaluation.report import Report

log = logging.getLogger(__name__)

MAX_RELEVANCE = 10_000  # the library keeps an array as long as the highest grade
_NEED_EVERY_RANK = ("set_", "utility", "Rndcg")


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A run's scores under trec_eval's names. `evaluation["map"]` is the figure over all topics."""

    summary: dict[str, float]
    topics: list[str]
    """The topics scored, under their ids in the qrels."""
    values: dict[str, list[float]]
    """Each measure's values, parallel to `topics`."""
    relstrings: dict[str, list[str]]
    missing: list[str]
    """Judged topics that the run lacks."""
    labels: list[str]
    """Everything that was asked for, in trec_eval's order."""

    def __getitem__(self, label: str) -> float:
        return self.summary[label]

    def by_topic(self, label: str = "map") -> dict[str, float]:
        return dict(zip(self.topics, self.values[label], strict=True))

    def rows(
        self, *, tag: str = "", topics: bool = False, summary: bool = True
    ) -> Iterator[tuple[str, str, float | str]]:
        """(measure, topic or "all", value), in the order of trec_eval's lines."""
        quoted = {label: [f"'{text}'" for text in texts] for label, texts in self.relstrings.items()}
        columns: dict[str, Sequence[float | str]] = {**self.values, **quoted}
        labels = [label for label in self.labels if label in columns]
        for at, topic in enumerate(self.topics if topics else ()):
            yield from ((label, topic, columns[label][at]) for label in labels)
        if summary:
            totals: dict[str, float | str] = {"runid": tag, **self.summary}
            yield from ((label, "all", totals[label]) for label in self.labels if label in totals)

    def report(self, *, tag: str = "", topics: bool = False, summary: bool = True) -> "Report":
        """The same rows as a table, and the P-R curve if its points were computed."""
        from esir.evaluation.charts import Curves
        from esir.evaluation.report import Report
        from esir.evaluation.tables import Table

        rows = list(self.rows(tag=tag, topics=topics, summary=summary))
        table = Table(f"Measures on {len(self.topics):,} topics", ["measure", "topic", "value"], rows)
        curve = [
            (float(recall), precision)
            for label, precision in self.summary.items()
            if (recall := label.removeprefix("iprec_at_recall_")) != label
        ]
        charts = [Curves("Interpolated precision and recall", {tag: curve})] if curve else []
        return Report(tag or "Evaluation", [*charts, table])


def trec_lines(rows: Iterable[tuple[str, str, float | str]]) -> str:
    """The rows as trec_eval prints them."""
    return "".join(
        f"{label:22}\t{topic}\t{value:{'6.4f' if isinstance(value, float) else ''}}\n"
        for label, topic, value in rows
    )


def evaluate(
    qrels: Qrels,
    run: Run,
    measures: str | Iterable[str] = "official",
    *,
    complete: bool = True,
    level: int = 1,
    depth: int | None = None,
    judged_only: bool = False,
    allow_mismatch: bool = False,
    name: str = "the run",
) -> Evaluation:
    """Scores a run. The options are trec_eval's `-m`, `-c`, `-l`, `-M` and `-J`.

    Topics that only one side has are logged, under the run's `name`. If the two barely overlap,
    TopicMismatch is raised, unless `allow_mismatch`.
    """
    chosen = parse_measures([measures] if isinstance(measures, str) else measures)
    if level < 1 or (depth is not None and depth < 1):
        raise UsageError("the relevance level (-l) and the depth (-M) must be at least 1")
    overlap = align_topics(qrels, (topic for topic, ranked in run.items() if len(ranked.ids)))
    overlap.check(name, complete=complete, allow_mismatch=allow_mismatch)

    topics = sorted(qrels if complete else overlap.pairs)
    rankings = []
    for topic in topics:
        ids = run[overlap.pairs[topic]].ids if topic in overlap.pairs else ()
        if depth is not None:
            ids = ids[:depth]
        if judged_only:
            ids = [document for document in ids if qrels[topic].get(document, -1) >= 0]
        rankings.append(JudgedRanking.of(ids, qrels[topic], level))
    if not any(ranking.found for ranking in rankings):
        log.warning("%s retrieves no judged document; are its document ids those of the qrels?", name)

    columns = _library_columns(rankings, chosen, level) | _own_columns(rankings, chosen)
    labels = [label for measure in chosen for label in measure.labels]
    summary: dict[str, float] = {}
    values, relstrings = {}, {}
    for label in labels:
        if label == "num_q":
            summary[label] = len(topics)
        elif label.startswith("relstring"):
            relstrings[label] = list(map(str, columns[label]))
        elif label != "runid":
            column: list[float] = list(map(int if label.startswith("num_") else float, columns[label]))
            summary[label] = _summarise(label, column)
            if label not in SUMMARY_ONLY:
                values[label] = column
    return Evaluation(summary, topics, values, relstrings, overlap.missing, labels)


def mean_average_precision(qrels: Qrels, run: Run) -> float:
    """MAP over every judged topic."""
    return evaluate(qrels, run, "map")["map"]


def _summarise(label: str, column: list[float]) -> float:
    if label.startswith("num_"):
        return sum(column)
    mean = sum(column) / len(column)
    return math.exp(mean) if label.startswith("gm_") else mean  # the library gives gm_ values as logarithms


def _own_columns(rankings: list[JudgedRanking], chosen: list[Measure]) -> dict[str, Sequence[float | str]]:
    columns: dict[str, Sequence[float | str]] = {}
    for measure in chosen:
        if compute := OWN_MEASURES.get(measure.name):
            cutoffs = measure.cutoffs
            rows = [compute(ranking, measure, cutoffs) for ranking in rankings]
            columns.update(zip(measure.labels, zip(*rows, strict=True), strict=True))
    return columns


def _library_columns(
    rankings: list[JudgedRanking], chosen: list[Measure], level: int
) -> dict[str, Sequence[float | str]]:
    """Hands the library positions in place of ids and scores.

    Its 32-bit scores then tie nothing, and it is spared the ranks below the last judged document.
    """
    wanted = [m for m in chosen if m.name not in OWN_MEASURES and m.name not in ("runid", "num_q")]
    if not wanted:
        return {}
    whole = any(measure.name.startswith(_NEED_EVERY_RANK) for measure in wanted)
    lengths = [ranking.length if whole else max(ranking.found, default=-1) + 1 for ranking in rankings]
    names = [f"{at:07}" for at in range(max(lengths))]
    ranked = cache(lambda length: dict(zip(names, range(length, 0, -1), strict=False)))
    evaluator = RelevanceEvaluator(
        {str(n): _judgments(ranking, names) for n, ranking in enumerate(rankings)},
        {measure.explicit for measure in wanted},
        level,
    )
    results = evaluator.evaluate({str(n): ranked(length) for n, length in enumerate(lengths)})
    rows = [results[str(n)] for n in range(len(rankings))]
    return {
        label: [row[label if measure.cutoffs else measure.name] for row in rows]
        for measure in wanted
        for label in measure.labels
    }


def _judgments(ranking: JudgedRanking, names: list[str]) -> dict[str, int]:
    judgments = {names[at]: grade for at, grade in ranking.found.items()}
    judgments.update((f"m{n}", grade) for n, grade in enumerate(ranking.missed))
    top = max(judgments.values(), default=-1)
    if top > MAX_RELEVANCE:
        raise UsageError(f"the qrels have a relevance of {top}, and the limit is {MAX_RELEVANCE:,}")
    if min(judgments.values(), default=-1) < 0:
        judgments = {name: max(grade, -1) for name, grade in judgments.items()}
    # The library crashes on a topic with negative grades only; with nothing relevant, this changes no value.
    return judgments | {"none": 0} if top < 0 else judgments
