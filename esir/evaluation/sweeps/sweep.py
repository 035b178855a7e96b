"""A sweep: every setting scored, the winner confirmed on the engine, and the choice cross-validated."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from esir.errors import UsageError
from esir.evaluation.sweeps.experiment import Experiment, Progress
from esir.evaluation.sweeps.grid import DEFAULT, Grid, Setting
from esir.evaluation.sweeps.memory import check_fits
from esir.evaluation.sweeps.validation import CrossValidation, cross_validate
from esir.evaluation.tables import Cell, Table
from esir.formats.files import StrPath
from esir.ranking.model import Floats
from esir.ranking.query import Index
from esir.records import Qrels, Topic

if TYPE_CHECKING:
    from esir.collection import Collection
    from esir.evaluation.report import Report

log = logging.getLogger(__name__)

_AGREEMENT = 0.001
"""Rounding in the engine moves MAP by less than this."""


@dataclass(frozen=True)
class Sweep:
    experiment: Experiment
    settings: list[Setting]
    """Best first; of equals, the first that was named."""
    scores: Floats
    """Average precision for each setting, and each topic of `experiment.ids`."""
    engine_map: float
    """The best setting's MAP when the engine scores it."""
    validation: CrossValidation | None
    """None with one setting or one topic, where nothing can be chosen or held out."""

    @cached_property
    def maps(self) -> dict[Setting, float]:
        return dict(zip(self.settings, self.scores.mean(axis=1).tolist(), strict=True))

    @property
    def best(self) -> Setting:
        return self.settings[0]

    @property
    def held_out_map(self) -> float | None:
        return self.validation.mean if self.validation else None

    @property
    def verdict(self) -> list[str]:
        """The result in sentences."""
        ranker = "the default ranker, " * (self.best.model == DEFAULT)
        lines = [
            f"Best of {len(self.settings):,}: {ranker}{self.best.arguments}. "
            f"MAP {self.maps[self.best]:.4f}; rerun on the engine, {self.engine_map:.4f}."
        ]
        if self.validation:
            lines.append(
                f"Held-out MAP {self.validation.mean:.4f}, by {len(self.validation.folds)}-fold "
                "cross-validation. Report this figure: the best was chosen on the topics that scored it."
            )
        return lines

    def table(self, top: int | None = None) -> Table:
        """A row for each setting. The first also has the engine's figure and the held-out one."""
        extras: list[Sequence[Cell]] = [(self.engine_map, self.held_out_map), (None, None)]
        rows = [(*s, self.maps[s], *extras[place > 0]) for place, s in enumerate(self.settings[:top])]
        return Table("Settings by MAP", [*Setting._fields, "map", "engine_map", "held_out_map"], rows)

    def report(self, top: int | None = 20, *, charts: bool = True) -> "Report":
        """Tables for people; with `charts`, a heat map, P-R curves and the differences by topic."""
        from esir.evaluation.sweeps.presentation import report

        return report(self, top, charts)


def sweep(
    collection: "Collection",
    topics: StrPath | Sequence[Topic],
    qrels: StrPath | Qrels,
    *,
    models: str | Iterable[str] | None = None,
    fields: str | Iterable[str] | None = None,
    weights: str | Iterable[str | float] | None = None,
    tune: bool = False,
    feedback: str | Iterable[str] | None = None,
    topic_fields: str | Iterable[str] | None = None,
    config: StrPath | None = None,
    folds: int = 5,
    seed: int = 0,
    memory: float | None = None,
    progress: Progress | None = None,
    **judging: Any,
) -> Sweep:
    """Crosses the lists, which replace those in the TOML file `config`. `judging` is as for `Experiment`."""
    lists: dict[str, Any] = {"models": models, "fields": fields, "weights": weights, "tune": tune}
    lists |= {"feedback": feedback, "topic_fields": topic_fields}
    grid = Grid.parse(**lists) if config is None else Grid.read(config, **lists)
    if folds < 2:
        raise UsageError("cross-validation needs 2 folds or more")
    experiment = Experiment(collection, topics, qrels, grid.topic_fields, **judging)
    for letters in grid.topic_fields:
        if not experiment.has(letters):
            log.warning("the topics do not have every part of %s; it is scored on those they have", letters)

    def check(index: Index) -> None:
        names = grid.field_names(index.fields)
        for name in names:
            index.terms(name, [])  # refuses a field that was not indexed
            if name not in index.fields:
                log.warning("%s has nothing in the field %s", collection.name, name)
        check_fits(index, names, grid.size, len(experiment.ids), memory)

    collection.read(check)
    settings = list(dict.fromkeys(grid))
    scores = experiment.scores(settings, progress)
    # Before sorting: the order by MAP would let the held-out topics break the folds' ties.
    validation = cross_validate(settings, scores, folds, seed) if min(scores.shape) > 1 else None
    order = np.argsort(-scores.mean(axis=1), kind="stable")
    rerun = experiment.run(settings[order[0]], "engine")
    engine_map = float(np.mean([judged.average_precision for judged in rerun]))
    result = Sweep(experiment, [settings[at] for at in order], scores[order], engine_map, validation)
    if abs(result.maps[result.best] - engine_map) > _AGREEMENT:
        log.warning("the engine gives the best setting another MAP; report the engine's figure")
    return result
