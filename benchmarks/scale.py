"""Indexing, search and sweeps on generated collections many times the size of meetings.

python -m benchmarks.scale --data DIR --work DIR [--times 1 10 100]

Each copy of the meetings has a share of its rarer words replaced by other dictionary words and by
made-up ones, so that the vocabulary keeps growing; and loses a tenth of its words, so that no two
copies tie.
"""

import argparse
import gzip
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import orjson

from benchmarks.judged import Judged, judged
from benchmarks.speed_search import one_more_recording, top_ten
from benchmarks.timing import ESIR, HEADING, Row, process
from esir import Collection
from esir.speech.sounds import dictionary

_RARE = 20
"""Words with fewer occurrences are the ones that differ from copy to copy."""
_MADE_UP = 0.15
_CHECKED_TOPICS = 60
_STALE_SIZES = 11
"""For how many seconds the engine may report an index's earlier size."""


def generate(source: Path, times: int, path: Path) -> tuple[int, int]:
    """Writes the copies, and returns how many words and distinct words they have."""
    with gzip.open(source) as lines:
        segments = list(map(orjson.loads, lines))
    texts = [segment["text"].split() for segment in segments]
    rare = [word for word, count in Counter(word for text in texts for word in text).items() if count < _RARE]
    known, dice = [word for word in dictionary() if word.isalpha()], random.Random(times)

    def other() -> str:
        word = dice.choice(known)
        return word[:4] + dice.choice(known)[-4:] if dice.random() < _MADE_UP else word

    words, vocabulary = 0, set[str]()
    with gzip.open(path, "wb", compresslevel=1) as file:
        for copy in range(times):
            changed = {word: other() for word in rare if copy and dice.random() < 0.5}
            for segment, text in zip(segments, texts, strict=True):
                said = [changed.get(word, word) for word in text if not copy or dice.random() > 0.1] or text
                ids = {key: f"{copy}-{segment[key]}" if copy else segment[key] for key in ("id", "recording")}
                file.write(orjson.dumps(segment | ids | {"text": " ".join(said)}) + b"\n")
                words += len(said)
                vocabulary.update(said)
    return words, len(vocabulary)


def measure(meetings: Judged, times: int, work: Path) -> Iterator[Row]:
    source, collection, size = work / "scaled.jsonl.gz", Collection(f"bench-scale-{times}"), f"{times}x"
    words, distinct = generate(meetings.folder / meetings.documents, times, source)
    built = process(ESIR, "index", source, "-c", collection.name, "--replace")
    time.sleep(_STALE_SIZES)
    stats = collection.engine.request("GET", f"/esir-{collection.name}/_stats/store")
    stored = stats["_all"]["primaries"]["store"]["size_in_bytes"] / 1e6
    note = (
        f"{collection.info().segments:,} segments, {words / 1e6:.1f}M words, {distinct:,} distinct; "
        f"{built.seconds / words * 1e6:.1f} µs a word, {built.megabytes:.0f} MB of memory, "
        f"{stored:,.0f} MB on disk"
    )
    yield Row("`esir index`", size, built.seconds, note=note)
    added = process(ESIR, "index", one_more_recording(source, work), "-c", collection.name)
    yield Row("`esir index`, adding a recording", size, added.seconds, "a rebuild", built.seconds)
    yield from searching(collection, meetings, size)
    if times <= 10:
        files = (meetings.folder / meetings.topic_file, meetings.folder / meetings.qrels_file)
        swept = process(ESIR, "sweep", *files, "-c", collection.name, "--models", "smart", "--json")
        yield Row(
            "`esir sweep --models smart`", size, swept.seconds, note=f"{swept.megabytes:.0f} MB of memory"
        )


def searching(collection: Collection, meetings: Judged, size: str) -> Iterator[Row]:
    (row,) = top_ten(collection, [topic.title for topic in meetings.topics], size)
    topics = meetings.topics[:: len(meetings.topics) // _CHECKED_TOPICS]
    exact = collection.run(topics, depth=10)
    kept = fmean(
        hit.segment.id in exact[topic.id].ids for topic in topics for hit in collection.search(topic.title)
    )
    yield row._replace(note=f"{row.note}; {kept:.1%} of the hits are in the exhaustive top 10")


def field_sizes(collection: Collection) -> dict[str, int]:
    """Bytes by field, with its subfields. Only Elasticsearch tells."""
    usage = collection.engine.request(
        "POST", f"/esir-{collection.name}/_disk_usage", run_expensive_tasks="true"
    )
    sizes: Counter[str] = Counter()
    for field, figures in usage[collection.revision().head.backing]["fields"].items():
        sizes[field.partition(".")[0]] += figures["total_in_bytes"]
    return dict(sizes.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--times", type=int, nargs="*", default=[1, 10, 100])
    parser.add_argument("--by-field", action="store_true", help="Give the index size of meetings by field.")
    parser.add_argument("--keep", action="store_true", help="Do not delete the collections afterwards.")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    meetings = judged(options.data)["meetings"]
    if options.by_field:
        for field, size in field_sizes(meetings.indexed()).items():
            print(f"{field}: {size / 1e6:.2f} MB")
        return
    print(HEADING)
    for times in options.times:
        for row in measure(meetings, times, options.work):
            print(row, flush=True)
        if not options.keep:
            Collection(f"bench-scale-{times}").delete()


if __name__ == "__main__":
    main()
