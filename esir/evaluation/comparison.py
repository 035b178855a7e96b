"""Runs side by side: which differences are significant, and on which topics they arise."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from esir.errors import UsageError
from esir.evaluation.charts import Curves, Differences
from esir.evaluation.measure_names import RECALL_LEVELS, Measure, topic_labels
from esir.evaluation.measures import Evaluation, evaluate
from esir.evaluation.report import Report, Section
from esir.evaluation.significance import PairedTest, holm, paired_test
from esir.evaluation.tables import Table
from esir.records import Qrels, Run

_CURVE = Measure("iprec_at_recall")
_MOST_CHARTS = 12


@dataclass(frozen=True, slots=True)
class Contrast:
    """One run against one baseline on one measure."""

    measure: str
    baseline: str
    run: str
    test: PairedTest
    p_t: float
    p_randomisation: float
    """Both after Holm's correction over all the contrasts made; `test` has them uncorrected."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """Several runs on the same topics."""

    topics: list[str]
    scores: dict[str, dict[str, list[float]]]
    """Measure to run to its values, parallel to `topics`."""
    contrasts: list[Contrast]
    curves: Curves

    def table(self) -> Table:
        """A row for each contrast."""
        columns = "measure run mean baseline baseline_mean difference ci_low ci_high wins ties losses"
        rows = [
            (
                *(c.measure, c.run, fmean(self.scores[c.measure][c.run])),
                *(c.baseline, fmean(self.scores[c.measure][c.baseline])),
                *(c.test.difference, c.test.low, c.test.high, c.test.wins, c.test.ties, c.test.losses),
                *(c.p_t, c.p_randomisation),
            )
            for c in self.contrasts
        ]
        corrected = f", Holm-corrected for {len(rows)} comparisons" if len(rows) > 1 else ""
        note = f"Two-sided paired t and randomisation tests{corrected}. Each 95% interval is uncorrected."
        formats = dict.fromkeys(("difference", "ci_low", "ci_high"), "+.4f") | {"p_t": ".2g", "p_rand": ".2g"}
        title = f"Paired tests on {len(self.topics):,} topics"
        return Table(title, [*columns.split(), "p_t", "p_rand"], rows, [note], formats)

    def compact_tables(self) -> list[Table]:
        """The same, narrow enough for a terminal or a paper: a table for each measure and baseline."""
        whole = self.table()
        groups: dict[tuple[str, str], list[list[str | float]]] = {}
        for c in self.contrasts:
            means = {name: fmean(self.scores[c.measure][name]) for name in (c.baseline, c.run)}
            rows = groups.setdefault((c.measure, c.baseline), [[c.baseline, means[c.baseline], *[""] * 5]])
            interval = f"{c.test.low:+.4f} {c.test.high:+.4f}" if len(self.topics) > 1 else ""
            tally = f"{c.test.wins}/{c.test.ties}/{c.test.losses}"
            rows.append([c.run, means[c.run], c.test.difference, interval, tally, c.p_t, c.p_randomisation])
        notes = ["W/T/L: topics won, tied and lost against the first row.", *whole.notes]
        return [
            Table(
                f"{measure} on {len(self.topics):,} topics, against {baseline}",
                ["run", measure, "diff", "95% interval", "W/T/L", "p_t", "p_rand"],
                rows,
                notes if n == len(groups) else (),
                {**whole.formats, "diff": "+.4f"},
            )
            for n, ((measure, baseline), rows) in enumerate(groups.items(), 1)
        ]

    def differences(self, contrast: Contrast) -> dict[str, float]:
        """Run minus baseline, by topic."""
        scores = self.scores[contrast.measure]
        columns = zip(self.topics, scores[contrast.baseline], scores[contrast.run], strict=True)
        return {topic: after - before for topic, before, after in columns}

    def topic_table(self) -> Table:
        """Every contrast's topics, from the greatest gain to the greatest loss."""
        rows = []
        for c in self.contrasts:
            scores = self.scores[c.measure]
            columns = zip(self.topics, scores[c.run], scores[c.baseline], strict=True)
            for topic, after, before in sorted(columns, key=lambda row: row[2] - row[1]):
                rows.append((c.measure, topic, c.run, after, c.baseline, before, after - before))
        names = ["measure", "topic", "run", "score", "baseline", "baseline_score", "difference"]
        return Table("By topic", names, rows, formats={"difference": "+.4f"})

    def report(self, *, by_topic: bool = False) -> Report:
        sections: list[Section] = [*self.compact_tables(), self.curves]
        for c in self.contrasts[:_MOST_CHARTS]:
            sections.append(Differences(f"{c.run} minus {c.baseline}", self.differences(c), c.measure))
        return Report("Comparison of runs", [*sections, self.topic_table()] if by_topic else sections)


def compare(
    qrels: Qrels,
    runs: Mapping[str, Run] | Iterable[tuple[str, Run]],
    measures: str | Sequence[str] = "map",
    *,
    all_pairs: bool = False,
    complete: bool = True,
    level: int = 1,
    depth: int | None = None,
    allow_mismatch: bool = False,
    seed: int = 0,
) -> Comparison:
    """Tests each named run against the first, or with `all_pairs` against every earlier one.

    Without `complete`, only the topics that all the runs have are used. Runs are read one at a time.
    """
    measures = [measures] if isinstance(measures, str) else measures
    labels = list(dict.fromkeys(label for text in measures for label in topic_labels(text)))
    # A family with no cut-offs is spelled out, so that P and P.7 together give both.
    wanted = [*(Measure.parse(text).explicit for text in measures), _CURVE.explicit]
    evaluations = {
        name: evaluate(
            qrels,
            run,
            wanted,
            complete=complete,
            level=level,
            depth=depth,
            allow_mismatch=allow_mismatch,
            name=name,
        )
        for name, run in (runs.items() if isinstance(runs, Mapping) else runs)
    }
    if len(evaluations) < 2:
        raise UsageError("a comparison needs two runs or more, under different names")
    topics = sorted(set.intersection(*(set(evaluation.topics) for evaluation in evaluations.values())))
    if not topics:
        raise UsageError("no judged topic is in all the runs")

    def on_topics(evaluation: Evaluation, label: str) -> list[float]:
        return list(map(evaluation.by_topic(label).__getitem__, topics))

    scores = {label: {name: on_topics(e, label) for name, e in evaluations.items()} for label in labels}
    first, *others = evaluations
    pairs = list(combinations(evaluations, 2)) if all_pairs else [(first, other) for other in others]
    keys = [(label, baseline, run) for label in labels for baseline, run in pairs]
    tests = [paired_test(scores[m][baseline], scores[m][run], seed=seed) for m, baseline, run in keys]
    corrected = holm([test.p_t for test in tests]), holm([test.p_randomisation for test in tests])
    contrasts = [
        Contrast(*key, test, p_t, p_randomisation)
        for key, test, p_t, p_randomisation in zip(keys, tests, *corrected, strict=True)
    ]
    curves = {
        name: list(zip(RECALL_LEVELS, (fmean(on_topics(e, label)) for label in _CURVE.labels), strict=True))
        for name, e in evaluations.items()
    }
    return Comparison(topics, scores, contrasts, Curves("Interpolated precision and recall", curves))
