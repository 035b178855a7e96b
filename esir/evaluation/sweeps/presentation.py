"""A sweep as people read it: the best settings, what they are worth beside BM25, and charts."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from esir.evaluation.charts import Curves, Differences, HeatMap
from esir.evaluation.judged import JudgedRanking
from esir.evaluation.measure_names import RECALL_LEVELS
from esir.evaluation.report import Report, Section
from esir.evaluation.significance import paired_test
from esir.evaluation.sweeps.grid import Setting
from esir.evaluation.sweeps.validation import CrossValidation
from esir.evaluation.tables import Cell, Table
from esir.phrasing import listing
from esir.ranking.smart import IDF, NORM, TF

if TYPE_CHECKING:
    from esir.evaluation.sweeps.sweep import Sweep

_LONGEST_SIDE = 72
_NAMED = 5


def report(sweep: "Sweep", top: int | None, charts: bool) -> Report:
    experiment = sweep.experiment
    baseline = Setting("bm25", topic_fields=sweep.best.topic_fields)
    before = experiment.scores([baseline])[0]
    sections: list[Section] = [*_heat_maps(sweep), _curves(sweep, baseline)] if charts else []
    if charts and sweep.best != baseline:
        by_topic = dict(zip(experiment.ids, (sweep.scores[0] - before).tolist(), strict=True))
        sections.append(Differences(f"{sweep.best} minus {baseline}", by_topic, "Average precision"))
    sections.append(_leaders(sweep, top, () if charts else sweep.verdict))
    if sweep.validation:
        sections += [_folds(sweep.validation), _gain(sweep.validation, baseline, before.tolist())]
    scope = (
        f"{len(experiment.ids):,} topics, depth {experiment.depth:,}, relevant from grade {experiment.level}."
    )
    return Report(f"Sweep of {experiment.collection.name}", sections, [*sweep.verdict, scope])


def _leaders(sweep: "Sweep", top: int | None, notes: Sequence[str]) -> Table:
    """Settings that score alike on every topic share a row, or one scheme would fill the table."""
    alike: dict[bytes, list[Setting]] = {}
    for setting, scores in zip(sweep.settings, sweep.scores, strict=True):
        if len(alike) != top or scores.tobytes() in alike:
            alike.setdefault(scores.tobytes(), []).append(setting)
    rows: list[list[Cell]] = []
    for first, *others in alike.values():
        names = [
            " ".join(a or "none" for a, b in zip(other, first, strict=True) if a != b) for other in others
        ]
        rows.append([*first, sweep.maps[first], listing(names, _NAMED)])
    shown, total = sum(map(len, alike.values())), len(sweep.settings)
    title = f"The best {shown:,} of {total:,} settings" if shown < total else "Settings by MAP"
    return Table(title, ["model", "fields", "feedback", "topics", "MAP", "the same with"], rows, notes)


def _folds(validation: CrossValidation) -> Table:
    rows = [
        (number, str(fold.setting), len(fold.topics), fold.training, fold.held_out)
        for number, fold in enumerate(validation.folds, 1)
    ]
    columns = ["fold", "best on the other folds", "topics", "MAP there", "held-out MAP"]
    return Table("Cross-validation", columns, rows)


def _gain(validation: CrossValidation, baseline: Setting, before: Sequence[float]) -> Table:
    test = paired_test(before, validation.scores)
    row: list[Cell] = [validation.mean, float(np.mean(before)), test.difference]
    row += [f"{test.low:+.4f} {test.high:+.4f}", f"{test.wins}/{test.ties}/{test.losses}"]
    return Table(
        f"The held-out choices against {baseline}",
        ["held-out MAP", "baseline", "diff", "95% interval", "W/T/L", "p_t", "p_rand"],
        [[*row, test.p_t, test.p_randomisation]],
        ["W/T/L: topics won, tied and lost. Two-sided paired t and randomisation tests."],
        {"diff": "+.4f", "p_t": ".2g", "p_rand": ".2g"},
    )


def _heat_maps(sweep: "Sweep") -> list[HeatMap]:
    """SMART schemes by their two triples, and models by everything else; each if both sides vary."""

    def best(cell: Callable[[Setting], tuple[str, str] | None]) -> dict[tuple[str, str], float]:
        return {key: sweep.maps[setting] for setting in sweep.settings[::-1] if (key := cell(setting))}

    schemes = best(lambda s: (s.model[:3], s.model[4:]) if s.model[3:4] == "." else None)
    rest = best(lambda s: (" ".join(filter(None, s[1:])), s.model))
    maps = []
    if len(schemes) > 1:
        rows, columns = (sorted(set(side), key=_triple_order) for side in zip(*schemes, strict=True))
        notes = ["Each cell is the scheme's best over the other options."] * (
            len(rest) > len({s.model for s in sweep.settings})
        )
        values = [[schemes.get((row, column)) for column in columns] for row in rows]
        maps.append(HeatMap("MAP by SMART scheme", rows, columns, values, "Documents", "Queries", notes))
    if len(rest) > 1 and (not maps or len({options for options, _ in rest}) > 1):
        ordered = sorted(rest, key=rest.__getitem__, reverse=True)
        sides = [list(dict.fromkeys(side)) for side in zip(*ordered, strict=True)]
        rows, columns = (side[:_LONGEST_SIDE] for side in sides)
        notes = [f"Only the best {_LONGEST_SIDE} of a side are shown."] * (
            max(map(len, sides)) > _LONGEST_SIDE
        )
        values = [[rest.get((row, column)) for column in columns] for row in rows]
        maps.append(HeatMap("MAP by model and options", rows, columns, values, notes=notes))
    return maps


def _triple_order(triple: str) -> list[int]:
    return [list(TF).index(triple[0]), list(IDF).index(triple[1]), list(NORM).index(triple[2])]


def _curves(sweep: "Sweep", baseline: Setting) -> Curves:
    settings = sweep.settings
    roles = {
        "best": sweep.best,
        "baseline": baseline,
        "worst": settings[-1],
        "median": settings[len(settings) // 2],
    }
    series: dict[Setting, str] = {}
    for role, setting in roles.items():
        series.setdefault(setting, f"{role}: {setting}")
    lines = {name: _curve(sweep.experiment.run(setting)) for setting, name in series.items()}
    return Curves("Interpolated precision and recall", lines)


def _curve(rankings: Sequence[JudgedRanking]) -> list[tuple[float, float]]:
    means = np.mean([ranking.interpolated_precisions(RECALL_LEVELS) for ranking in rankings], axis=0)
    return list(zip(RECALL_LEVELS, means.tolist(), strict=True))
