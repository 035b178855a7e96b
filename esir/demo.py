"""A tour of esir on the sample that it ships. Every figure is computed when it is asked for."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from esir.collection import Collection
from esir.errors import UsageError
from esir.evaluation.judged import JudgedRanking
from esir.evaluation.tables import Cell, Table
from esir.formats.qrels import read_qrels
from esir.formats.topics import read_topics
from esir.records import Hit

SAMPLE = Path(__file__).parent / "sample"

_MODELS = ("lnn.ntn", "lnc.ltc", "bm25", "in_expc2")
_FIELD_SETS = (
    "text",
    "phonetic",
    "sounds",
    "text,sounds^0.3",
    "text,keywords",
    "text,sounds^0.3,keywords,names",
)


class Rescue(NamedTuple):
    """A search whose words are in no transcript, and the right hit that esir still gives first."""

    query: str
    hit: Hit


class Demo:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self._topics, self._qrels = read_topics(SAMPLE / "topics.txt"), read_qrels(SAMPLE / "qrels.txt")

    def index(self) -> None:
        """Builds the collection, unless one of that name holds anything but the sample."""
        if self.collection.exists():
            sources = (entry.source for entry in self.collection.revision().catalogue.entries.values())
            if not all(source and Path(source).parts[-3:-1] == SAMPLE.parts[-2:] for source in sources):
                raise UsageError(
                    f"{self.collection.name} holds your own recordings; run `esir demo -c OTHER_NAME`"
                )
        self.collection.index(SAMPLE / "interviews.jsonl", metadata=SAMPLE / "metadata.jsonl", replace=True)

    def rescues(self) -> dict[str, Rescue]:
        """A topic that words miss and sound alone finds, and another that a recovered name finds."""
        missed = [topic for topic in self._topics if not self.collection.search(topic.title, 1, model="bm25")]
        chosen: dict[str, Rescue] = {}
        for kind, fields in (("sound", "sounds"), ("name", None)):
            found = [
                (ratio(match.heard, match.likely.lower()), Rescue(topic.title, hit))
                for topic in missed
                for hit in self.collection.search(topic.title, 1, fields=fields)
                if self._qrels[topic.id].get(hit.segment.id, 0) > 0
                for match in hit.matches
                if match.kind == kind
            ]
            if found:  # the one that was heard worst
                chosen[kind] = min(found, key=lambda pair: pair[0])[1]
                missed = [topic for topic in missed if topic.title != chosen[kind].query]
        return chosen

    def table(self) -> Table:
        rows: list[list[Cell]] = [
            [each, *(self._map(model, each) for model in _MODELS)] for each in _FIELD_SETS
        ]
        return Table(
            f"MAP over {len(self._topics)} topics",
            ("fields", *_MODELS),
            rows,
            notes=[f"The default ranker: {self._map(None, None):.4f}"],
        )

    def _map(self, model: str | None, fields: str | None) -> float:
        run = self.collection.run(self._topics, model=model, fields=fields)
        return fmean(
            JudgedRanking.of(run[topic].ids, judged, 1).average_precision
            for topic, judged in self._qrels.items()
        )
