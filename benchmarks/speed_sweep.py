"""Sweeps and in-process scoring, beside bm25s with pytrec_eval, and beside Terrier."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bm25s
import pytrec_eval
import Stemmer

from benchmarks.judged import Judged, judged
from benchmarks.timing import ESIR, Row, elapsed, median_time, process
from esir import Collection, read_recordings
from esir.ranking.retrieval import formulate
from esir.ranking.settings import Ranking
from esir.records import Ranked, Run

SCHEMES = 3600
DEPTH = 1000


class BM25s:
    """The peer, with the texts already cut into terms."""

    def __init__(self, each: Judged) -> None:
        segments = [
            s for recording in read_recordings(each.folder / each.documents) for s in recording.segments
        ]
        cut = partial(
            bm25s.tokenize, stopwords="en_plus", stemmer=Stemmer.Stemmer("english"), show_progress=False
        )
        self._each, self._ids = each, [segment.id for segment in segments]
        self._documents = cut([segment.text for segment in segments])
        self._queries = cut([topic.title for topic in each.topics])
        self.index()

    def index(self) -> None:
        self._model = bm25s.BM25(k1=1.2)
        self._model.index(self._documents, show_progress=False)

    def retrieve(self) -> bm25s.Results:
        return self._model.retrieve(self._queries, k=DEPTH, show_progress=False)

    def run(self) -> Run:
        rows, scores = self.retrieve()
        ids = ([self._ids[row] for row in own] for own in rows.tolist())
        return dict(
            zip((topic.id for topic in self._each.topics), map(Ranked, ids, scores.tolist()), strict=True)
        )

    def configuration(self) -> None:
        """What a change of weighting costs it: index, retrieve and evaluate."""
        self.index()
        run = {topic: dict(zip(*ranked, strict=True)) for topic, ranked in self.run().items()}
        pytrec_eval.RelevanceEvaluator(self._each.qrels, {"map"}).evaluate(run)


def measure(data: Path, work: Path) -> Iterator[Row]:
    chosen = [judged(data)[name] for name in ("Vaswani", "meetings")]
    collections = [Collection(f"bench-sweep-{each.name}") for each in chosen]
    for each, collection in zip(chosen, collections, strict=True):
        collection.index(each.folder / each.documents, fields="keywords,phonetic", replace=True)
        yield from _sweeps(each, collection, work)
    for each, collection in zip(chosen, collections, strict=True):
        yield from _terrier(each, collection, work)
        collection.delete()


def _sweeps(each: Judged, collection: Collection, work: Path) -> Iterator[Row]:
    files = each.folder / each.topic_file, each.folder / each.qrels_file
    inputs, size = (*files, "-c", collection.name), f"{each.name}, {len(each.topics)} topics"
    cold = process(ESIR, "sweep", *inputs, "--models", "smart", "--json")
    peer = BM25s(each)
    theirs = "bm25s and pytrec_eval, one configuration x 3,600", SCHEMES * median_time(peer.configuration)
    note = f"counts not yet cached; the winner rerun on the engine; {cold.megabytes:.0f} MB"
    yield Row("`esir sweep --models smart`", size, cold.seconds, *theirs, note)
    seconds = elapsed(lambda: collection.sweep(*files, models="smart"))
    yield Row("`Collection.sweep`, the same", size, seconds, *theirs)
    tuning = "--fields", "text,keywords,phonetic", "--tune", "-o", work / "sweep.html"
    yield Row(
        "`esir sweep --tune`, 100 weightings, HTML", size, process(ESIR, "sweep", *inputs, *tuning).seconds
    )
    yield Row("`esir tables`", size, process(ESIR, "tables", *inputs).seconds)

    revision, titles = collection.revision(), [topic.title for topic in each.topics]
    queries = formulate(revision, revision.local, Ranking.parse("bm25"), titles)
    seconds = median_time(lambda: revision.local.rank(queries, DEPTH), 9)
    whole = median_time(lambda: collection.run(each.topics, model="bm25", scorer="local"), 9)
    note = f"{whole * 1000:.0f} ms from the topics' text, through `Collection.run`"
    yield Row("local BM25 scoring", size, seconds, "bm25s's `retrieve`", median_time(peer.retrieve, 9), note)


def _terrier(each: Judged, collection: Collection, work: Path) -> Iterator[Row]:
    from benchmarks.terrier import Terrier  # it starts a JVM in this process

    terrier = Terrier(collection, each.topics, work / f"terrier-{each.name}")
    terrier.search("dph")
    for feedback in (None, "kl") if each.name == "Vaswani" else (None,):
        theirs = elapsed(partial(terrier.search, "in_expc2", feedback))
        for scorer in ("local", "engine"):
            run = partial(collection.run, each.topics, model="in_expc2", feedback=feedback, scorer=scorer)
            job = f"`Collection.run`, In_expC2{' and KL' if feedback else ''}, {scorer}"
            yield Row(job, each.name, elapsed(run), "Terrier through PyTerrier, in memory", theirs)
