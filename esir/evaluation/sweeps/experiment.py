"""A collection, its topics and their judgments: what every setting is scored against."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from esir.errors import UsageError
from esir.evaluation.judged import JudgedRanking
from esir.evaluation.overlap import align_topics
from esir.evaluation.sweeps.crossing import RAW, Crossing, plainest
from esir.evaluation.sweeps.grid import Setting
from esir.formats.files import StrPath
from esir.formats.qrels import read_qrels
from esir.formats.topics import query_text, read_topics
from esir.ranking.local import LocalScorer
from esir.ranking.model import Floats
from esir.ranking.query import Index
from esir.ranking.retrieval import formulate
from esir.ranking.settings import Field, Ranking
from esir.records import Qrels, Topic

if TYPE_CHECKING:
    from esir.collection import Collection

Progress = Callable[[float, float], None]


class Experiment:
    """Scores as `esir run` and then `esir eval` would: a judged topic that finds nothing counts 0."""

    def __init__(
        self,
        collection: "Collection",
        topics: StrPath | Sequence[Topic],
        qrels: StrPath | Qrels,
        topic_fields: Iterable[str] = ("T",),
        *,
        translate: str | Iterable[str] = (),
        depth: int = 1000,
        level: int = 1,
        allow_mismatch: bool = False,
    ) -> None:
        if depth < 1 or level < 1:
            raise UsageError("the relevance level and the depth must be at least 1")
        letters = "".join(topic_fields)
        listed = read_topics(topics, letters) if isinstance(topics, str | PathLike) else topics
        judgments = qrels if isinstance(qrels, Mapping) else read_qrels(qrels)
        by_id = {topic.id: topic for topic in listed}
        overlap = align_topics(judgments, by_id)
        overlap.check("the topics", allow_mismatch=allow_mismatch)
        self.collection, self.depth, self.level = collection, depth, level
        self.ids = sorted(judgments)
        """The judged topics, in the order of every list of figures."""
        self._judgments = [judgments[id] for id in self.ids]
        self._places = [place for place, id in enumerate(self.ids) if id in overlap.pairs]
        self.topics = [by_id[overlap.pairs[self.ids[place]]] for place in self._places]
        if translators := [translate] if isinstance(translate, str) else list(translate):
            from esir.ranking import translation

            self.topics = translation.translate(self.topics, translators, letters)

    def has(self, topic_fields: str) -> bool:
        """Whether each of these parts is in some topic."""
        return all(any(query_text(topic, letter) for topic in self.topics) for letter in topic_fields)

    def run(self, setting: Setting, scorer: Literal["engine", "local"] = "local") -> list[JudgedRanking]:
        """One setting, through the code of `esir run`."""
        run = self.collection.run(self.topics, depth=self.depth, scorer=scorer, **setting.options)
        found = {place: run[topic.id].ids for place, topic in zip(self._places, self.topics, strict=True)}
        return [
            JudgedRanking.of(found.get(place, ()), judgments, self.level)
            for place, judgments in enumerate(self._judgments)
        ]

    def scores(self, settings: Sequence[Setting], progress: Progress | None = None) -> Floats:
        """Average precision: a row for each setting, and a column for each topic."""
        return self.collection.read(
            lambda revision: self._scores(revision, revision.local, settings, progress), check=True
        )

    def _scores(
        self, index: Index, local: LocalScorer, settings: Sequence[Setting], progress: Progress | None
    ) -> Floats:
        # Settings that must give the same order are scored once.
        jobs: defaultdict[tuple[str, ...], defaultdict[Ranking, list[int]]]
        jobs = defaultdict(lambda: defaultdict(list))
        texts = {
            letters: tuple(query_text(topic, letters) for topic in self.topics)
            for letters in {setting.topic_fields for setting in settings}
        }
        queues = {letters: jobs[own] for letters, own in texts.items()}
        for place, setting in enumerate(settings):
            queues[setting.topic_fields][plainest(setting.ranking)].append(place)

        relevant, scores, done = self._relevant(local), np.zeros((len(settings), len(self.ids))), 0.0
        report = progress or (lambda done, total: None)
        for own_texts, places in jobs.items():
            crossed: defaultdict[tuple[str, ...], list[Ranking]] = defaultdict(list)
            for ranking, rows in places.items():
                if ranking.fields and not ranking.feedback:
                    crossed[tuple(field.name for field in ranking.fields)].append(ranking)
                else:
                    scores[rows] = [judged.average_precision for judged in self.run(settings[rows[0]])]
                    report(done := done + len(rows), len(settings))
            for rankings in crossed.values():
                every = np.array([row for ranking in rankings for row in places[ranking]])
                times = np.array([len(places[ranking]) for ranking in rankings])
                columns = self._crossed(index, local, rankings, own_texts, relevant)
                for place, column in zip(self._places, columns, strict=True):
                    scores[every, place] = column.repeat(times)
                    report(done := done + len(every) / len(self._places), len(settings))
        return scores

    def _crossed(
        self,
        index: Index,
        local: LocalScorer,
        rankings: Sequence[Ranking],
        texts: Sequence[str],
        relevant: Sequence[tuple[NDArray[np.intp], int]],
    ) -> Iterator[Floats]:
        """Topic by topic, the average precision of each ranking."""
        by_field = [
            formulate(index, local, Ranking((Field(field.name, RAW),)), texts) for field in rankings[0].fields
        ]
        crossing = Crossing(local, rankings)
        for (rows, number), *queries in zip(relevant, *by_field, strict=True):
            parts = [query[0] if query else None for query in queries]
            yield crossing.precision_sums(parts, rows, self.depth) / max(number, 1)

    def _relevant(self, local: LocalScorer) -> list[tuple[NDArray[np.intp], int]]:
        """For each topic: the rows of its relevant documents, and how many the qrels have."""
        ids, relevant = local.ids.tolist(), []
        for place in self._places:
            wanted = [id for id, grade in self._judgments[place].items() if grade >= self.level]
            rows = [row for id in wanted if (row := bisect_left(ids, id)) < len(ids) and ids[row] == id]
            relevant.append((np.array(rows, np.intp), len(wanted)))
        if not any(len(rows) for rows, _ in relevant):
            raise UsageError(
                f"{self.collection.name} holds no document that the qrels grade {self.level} or more; "
                "are the qrels for this collection, and its document ids theirs?"
            )
        return relevant
