"""Indexing, runs and searches, beside Anserini and a plain elasticsearch-py program."""

import gzip
import statistics
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import orjson

from benchmarks import plain_client
from benchmarks.anserini import Anserini
from benchmarks.judged import Judged, judged
from benchmarks.timing import ESIR, Row, elapsed, median_time, process
from esir import Collection
from esir.demo import SAMPLE

_LOOPED_TOPICS = 150


def measure(data: Path, work: Path) -> Iterator[Row]:
    anserini, meetings = Anserini(work), judged(data)["meetings"]
    yield from _indexing(meetings, anserini, work)
    yield from _runs(meetings, anserini, work)
    yield from top_ten(meetings.collection, [topic.title for topic in meetings.topics], "meetings")
    plain_client.client().indices.delete(index=plain_client.INDEX)

    baseline = process(sys.executable, "-c", "import elasticsearch, typer, rich", repeats=7).seconds
    yield Row("`esir demo`", "sample", process(ESIR, "demo", "-c", "bench-demo").seconds)
    sample = (SAMPLE / "interviews.jsonl", "--metadata", SAMPLE / "metadata.jsonl", "--replace")
    yield Row("`esir index`", "sample", process(ESIR, "index", *sample, "-c", "bench-demo").seconds)
    for size, name, query in (
        ("sample", "bench-demo", "Bialystok"),
        ("meetings", meetings.collection.name, "kinetic battery for the remote control"),
    ):
        seconds = process(ESIR, "search", query, "-c", name, repeats=7).seconds
        yield Row("`esir search`", size, seconds, "importing elasticsearch, typer and rich", baseline)
    Collection("bench-demo").delete()


def _indexing(each: Judged, anserini: Anserini, work: Path) -> Iterator[Row]:
    source, name = each.folder / each.documents, each.collection.name
    words = process(ESIR, "index", source, "-c", "bench-words", "--replace", "--fields", "text", repeats=3)
    Collection("bench-words").delete()
    plain = process(sys.executable, "-m", "benchmarks.plain_client", source, repeats=3)
    yield Row("`esir index --fields text`", each.name, words.seconds, "`helpers.bulk`", plain.seconds)

    whole = process(ESIR, "index", source, "-c", name, "--replace", repeats=3)
    peer = anserini.index(source).seconds
    yield Row(
        "`esir index`", each.name, whole.seconds, "Anserini, words only", peer, f"{whole.megabytes:.0f} MB"
    )

    added = process(ESIR, "index", one_more_recording(source, work), "-c", name)
    yield Row("`esir index`, adding a recording", each.name, added.seconds, "a rebuild", whole.seconds)
    yield Row("`esir remove`", each.name, process(ESIR, "remove", "added", "-c", name).seconds)
    yield Row(
        "`esir export`", each.name, process(ESIR, "export", "-c", name, "-o", work / "all.jsonl").seconds
    )


def one_more_recording(source: Path, work: Path) -> Path:
    """The file's first recording under the id `added`."""
    with gzip.open(source) as lines:
        own = list(next(groupby(map(orjson.loads, lines), itemgetter("recording")))[1])
    path = work / "added.jsonl"
    path.write_bytes(
        b"\n".join(orjson.dumps(s | {"id": f"added.{s['id']}", "recording": "added"}) for s in own)
    )
    return path


def _runs(each: Judged, anserini: Anserini, work: Path) -> Iterator[Row]:
    topics, collection = each.folder / each.topic_file, each.collection
    peer = anserini.run(topics).seconds

    def run(*options: str, repeats: int = 3) -> float:
        command = (ESIR, "run", topics, "-c", collection.name, "-o", work / "esir.run", *options)
        return process(*command, repeats=repeats).seconds

    es, queries = plain_client.client(), [topic.title for topic in each.topics[:_LOOPED_TOPICS]]
    loop = median_time(lambda: plain_client.search(es, queries, 1000)) * len(each.topics) / len(queries)
    smart = run("--model", "lnc.ltc")
    yield Row("`esir run --model lnc.ltc`", each.name, smart, "a loop of `search` calls", loop)
    yield Row("`esir run --model lnc.ltc`", each.name, smart, "Anserini's BM25", peer)
    local = run("--model", "bm25", "--scorer", "local")
    yield Row("`esir run --model bm25 --scorer local`", each.name, local, "Anserini's BM25", peer)
    yield Row("`esir run`, default ranker", each.name, run(repeats=1), "Anserini's BM25", peer)
    yield Row(
        "`esir run --scorer local`, default ranker",
        each.name,
        run("--scorer", "local"),
        "Anserini's BM25",
        peer,
    )


def top_ten(collection: Collection, queries: Sequence[str], size: str) -> Iterator[Row]:
    """Warm, through Python, with highlights and reasons; the peer matches `text` in the same index."""
    es, alias = plain_client.client(), f"esir-{collection.name}"
    ours, plain = [], []
    for query in queries[:100]:
        collection.search(query)
        plain_client.search(es, [query], 10, alias)
    for query in queries[100:]:
        ours.append(elapsed(partial(collection.search, query)))
        plain.append(elapsed(partial(plain_client.search, es, [query], 10, alias)))
    slowest = [statistics.quantiles(times, n=100)[-1] * 1000 for times in (ours, plain)]
    note = "p99 {:.0f} ms and {:.0f} ms".format(*slowest)
    medians = statistics.median(ours), statistics.median(plain)
    yield Row("`Collection.search`, default top 10", size, medians[0], "a plain `match`", medians[1], note)
