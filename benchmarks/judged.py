"""The public collections that have judgments, as the benchmarks index them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from esir import Collection, Topic, read_qrels, read_topics
from esir.evaluation.judged import JudgedRanking
from esir.ranking.fields import FIELDS
from esir.records import Qrels, Run


@dataclass(frozen=True)
class Judged:
    name: str
    folder: Path
    documents: str
    topic_file: str = "topics.tsv"
    qrels_file: str = "qrels.txt"
    metadata: str | None = None
    without: str | None = None
    """A field that is left out of the index."""

    @cached_property
    def topics(self) -> list[Topic]:
        return read_topics(self.folder / self.topic_file)

    @cached_property
    def qrels(self) -> Qrels:
        return read_qrels(self.folder / self.qrels_file)

    @property
    def collection(self) -> Collection:
        return Collection("bench-" + self.name.replace(" ", "-").lower())

    def indexed(self, reuse: bool = False) -> Collection:
        collection = self.collection
        if not (reuse and collection.exists()):
            metadata = self.metadata and self.folder / self.metadata
            fields = [field for field in FIELDS if field != self.without]
            collection.index(self.folder / self.documents, metadata=metadata, fields=fields, replace=True)
        return collection

    def map(self, run: Run) -> float:
        """Over the run's topics that are judged, those with no hit too."""
        judged = (topic for topic in run if topic in self.qrels)
        return fmean(JudgedRanking.of(run[id].ids, self.qrels[id], 1).average_precision for id in judged)


def judged(data: Path) -> dict[str, Judged]:
    calls = ("wer13", "wer18", "wer49")
    listed = [
        *(
            Judged(f"squad {v}", data / "squad", f"{v}.jsonl.gz")
            for v in ("wer23", "wer44", "wer54", "reference")
        ),
        Judged("meetings", data / "meetings", "asr.jsonl.gz"),
        Judged("meetings without keywords", data / "meetings", "asr.jsonl.gz", without="keywords"),
        Judged("Cranfield", data / "cranfield", "cran.all.1400.xml", qrels_file="cranqrel.trec.txt"),
        Judged("Vaswani", data / "vaswani", "corpus", "query-text.trec", "qrels"),
        *(Judged(f"calls {v}", data / "calls", f"{v}.jsonl.gz", metadata="metadata.jsonl") for v in calls),
    ]
    return {each.name: each for each in listed}
